package memory

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

const markKey = "unreviewed"

// afterReading starts the line that marks a section in a note of the user's own.
const afterReading = "Written after reading outside text: "

func noteSeal(doc *markdown.Doc) string { return "-" + vault.Sum(markdown.OneLine(doc.BodyText()))[:6] }

func markOf(doc *markdown.Doc) string {
	props, _ := doc.Properties()
	if source, sealed := strings.CutSuffix(props.Get(markKey), noteSeal(doc)); sealed {
		return source
	}
	return ""
}

// SourceOf names the outside text that a note holds and the user has not accepted, if any.
func (m Memory) SourceOf(p string) string {
	if vault.Within(p, m.Vault.Layout.Drop()) {
		return "transcript"
	}
	if vault.Within(p, m.Vault.Layout.Archive()) && strings.HasSuffix(p, vault.OutsideMonthNote) {
		return "outside"
	}
	doc, err := m.Vault.Doc(p)
	if err != nil {
		return ""
	}
	if props, _ := doc.Properties(); vault.Within(p, m.Vault.Layout.Folders.Desk) {
		return props.Get("source")
	}
	if _, rest, found := strings.Cut(doc.Src, "\n"+afterReading); found {
		source, _, _ := strings.Cut(rest, ".")
		return cmp.Or(markOf(doc), vault.FileName(markdown.Clip(source, 12)), "outside")
	}
	return markOf(doc)
}

// marking runs an edit of a note. It marks a new one with the writer's source, and keeps
// the mark on an old one, as only the user's own edit lifts it.
func (m Memory) marking(tx *vault.Tx, p string, edit func() error) error {
	before, err := tx.Doc(p)
	if err != nil {
		return err
	}
	source := markOf(before)
	tx.Source = m.Source
	if before.Src == "" {
		source = m.Source
	}
	if err := edit(); err != nil || source == "" {
		return err
	}
	after, err := tx.Doc(p)
	if err != nil {
		return err
	}
	text, err := markdown.SetProperties(after.Src, markdown.Prop(markKey, source+noteSeal(after)))
	if err != nil {
		return err
	}
	return tx.Write(p, text)
}

// CreateMarked writes a new note of outside text, as part of a Change.
func (m Memory) CreateMarked(tx *vault.Tx, p, text string) error {
	return m.marking(tx, p, func() error { return tx.Create(p, redact.All(text)) })
}

// Accept lifts the mark from a note, by its path, or from a task. The tasks with the given ids
// are accepted with the note.
func (m Memory) Accept(actor, ref string, taskIDs ...string) (vault.Change, error) {
	if !vault.IsNote(path.Base(ref)) {
		_, change, err := m.editTask(actor, ref, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
			tx.Describe(vault.Accepted, "Accept task", t.Text)
			return tx.Write(t.Path, doc.Splice(t.Line-1, t.Line, task.Unmark(doc, *t)))
		})
		return change, err
	}
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Accepted
		tx.Summary = "Accept " + ref
		if err := m.acceptTasks(tx, taskIDs); err != nil {
			return err
		}
		text, exists, err := tx.Read(ref)
		if err != nil {
			return err
		}
		if !exists {
			return fmt.Errorf("%s does not exist; give its path in the vault", ref)
		}
		text, err = markdown.SetProperties(text, markdown.Prop(markKey, ""))
		if err != nil {
			return err
		}
		return tx.Write(ref, strings.ReplaceAll(text, "\n"+afterReading, "\nAccepted, from: "))
	})
}

// acceptTasks lifts the marks that are left. A marked task is always in the todo list.
func (m Memory) acceptTasks(tx *vault.Tx, ids []string) error {
	todos := m.Vault.Layout.Files.Todos
	for _, id := range ids {
		for _, p := range []string{todos, vault.PrivateName(todos)} {
			doc, t, err := findIn(tx, p, func(t task.Task) bool { return t.ID == id && t.Source != "" })
			if err == nil && t.ID != "" {
				err = tx.Write(p, doc.Splice(t.Line-1, t.Line, task.Unmark(doc, t)))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Guarded is a task's text for a model that has not chosen to read outside text.
func Guarded(t task.Task) string {
	if t.Source != "" {
		return "(from " + t.Source + ", not yet accepted)"
	}
	return t.Text
}
