package memory

import (
	"fmt"

	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// list is a list under a heading of a note.
type list struct {
	path    string
	seed    string // the note's text if it has to be created
	heading string // "" for the whole note
	// find locates the list's section. It defaults to matching the heading.
	find func(*markdown.Doc) (markdown.Section, bool)
}

func (l list) section(doc *markdown.Doc) (markdown.Section, bool) {
	switch {
	case l.find != nil:
		return l.find(doc)
	case l.heading == "":
		return doc.Whole(), true
	}
	return doc.Section(l.heading)
}

// add appends an item, creating the note and the heading if need be.
func (l list) add(tx *vault.Tx, text string, children ...string) error {
	doc, err := seeded(tx, l.path, l.seed)
	if err != nil {
		return err
	}
	if _, ok := l.section(doc); !ok {
		doc = markdown.Parse(doc.AppendBlock("## " + l.heading))
		if err := tx.Frame(l.path, doc.Src); err != nil {
			return err
		}
	}
	section, ok := l.section(doc)
	if !ok {
		return vault.AsProblem(l.path, markdown.ErrSwallowed)
	}
	out, err := doc.AddItem(section, text, children...)
	if err != nil {
		return vault.AsProblem(l.path, err)
	}
	return tx.Write(l.path, out)
}

// seeded returns a note, first creating it from seed if it is absent.
func seeded(tx *vault.Tx, path, seed string) (*markdown.Doc, error) {
	if _, exists, err := tx.Read(path); err != nil {
		return nil, err
	} else if !exists {
		if err := tx.Frame(path, seed); err != nil {
			return nil, err
		}
	}
	return tx.Doc(path)
}

// remove deletes lines [from, to) of a note. An open task nested there is still
// to do, so it goes to the Inbox.
func (m Memory) remove(tx *vault.Tx, path string, doc *markdown.Doc, from, to int) error {
	err := tx.Write(path, doc.Splice(from, to))
	if to > from+1 {
		tx.Summary += fmt.Sprintf(" (with the lines under it: %d)", to-from-1)
	}
	tasks, _ := task.Parse(path, doc)
	for _, t := range tasks {
		if it, _ := doc.Item(t.Line - 1); err == nil && !t.Done && it.Line > from && it.Line < to {
			tx.Summary += "; to the Inbox: " + t.Text
			err = m.bucket(Inbox).add(tx, doc.Lines[it.Line].Text[it.BoxAt-1:])
		}
	}
	return err
}
