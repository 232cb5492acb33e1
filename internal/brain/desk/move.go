package desk

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// Occurrence digests an ask's source and occurrence into its Key.
func Occurrence(parts ...string) string { return "k" + vault.Sum(strings.Join(parts, "\x00"))[:11] }

// Put files an ask in the inbox, as part of a Change. If an open ask has the same
// Key, that one is returned and nothing is written.
func (d *Desk) Put(tx *vault.Tx, a Ask) (Ask, error) {
	if err := a.tidy(); err != nil {
		return Ask{}, err
	}
	open, err := d.Open()
	if err != nil {
		return Ask{}, err
	}
	if i := slices.IndexFunc(open, func(n Note) bool { return n.Key == a.Key }); i >= 0 && a.Key != "" {
		return open[i].Ask, nil
	}
	if earlier, ok := d.evictedTwin(a); ok {
		return earlier, nil
	}
	for taken := true; taken; {
		a.ID = vault.NewID(5)
		archived, _ := d.archivedPath(a.ID)
		taken = archived != "" || slices.ContainsFunc(open, func(n Note) bool { return n.ID == a.ID })
	}
	a.Type = cmp.Or(a.Type, Question)
	a.Host = cmp.Or(a.Host, d.v.Host)
	a.Status = Pending
	a.Created = d.v.Now().Truncate(time.Minute)
	tx.Quote(a.Quotes...)
	stem := d.stemIn(tx, d.v.Layout.Inbox(), cmp.Or(vault.FileName(a.Name), shortName(a.Question), "Question"))
	if _, taken, _ := tx.Read(path.Join(d.v.Layout.Inbox(), stem+".md")); taken || d.holds(d.v.Layout.Outbox(), stem) {
		stem += " " + a.ID
	}
	a.Path, err = d.openPath(d.v.Layout.Inbox(), stem, a.ID)
	if err != nil {
		return Ask{}, err
	}
	tx.Summary = cmp.Or(tx.Summary, "Ask: "+a.Question)
	tx.Key = cmp.Or(tx.Key, askKey(a))
	tx.Source = a.Source
	tx.Kind = cmp.Or(tx.Kind, vault.AskFiled)
	return a, tx.Create(a.Path, a.render())
}

// stemIn returns a note's name in a folder, which keeps it off the remote if what it quotes is.
func (d *Desk) stemIn(tx *vault.Tx, dir, stem string) string {
	if !tx.QuotesPrivate() || d.v.AnyPrivate(path.Join(dir, stem+".md")) {
		return stem
	}
	return stem + " " + vault.NotSynced
}

// movedPath returns where an open ask goes in another folder.
func (d *Desk) movedPath(tx *vault.Tx, n Note, dir string) (string, error) {
	tx.Quote(n.Path)
	return d.openPath(dir, d.stemIn(tx, dir, vault.Stem(n.Path)), n.ID)
}

// archiveStem names an archived note "2027-01-04 Title (id)".
func (d *Desk) archiveStem(tx *vault.Tx, n Note, title string) string {
	tx.Quote(n.Path)
	title = strings.ReplaceAll(title, vault.NotSynced, "")
	stem := d.stemIn(tx, d.v.Layout.Archive(), strings.TrimSpace(string(d.v.Today())+" "+shortName(title)))
	if n.ID != "" {
		stem += " (" + n.ID + ")"
	}
	return stem
}

func (d *Desk) holds(dir, stem string) bool {
	free, _ := d.v.FreePath(dir, stem)
	return vault.Stem(free) != stem
}

// openPath tells two open asks of one name apart by id. A number could be in use in the other
// of the inbox and the outbox, and moving a note by hand would then overwrite an answer.
func (d *Desk) openPath(dir, stem, id string) (string, error) {
	if id != "" && d.holds(dir, stem) {
		stem += " " + id
	}
	return d.v.FreePath(dir, stem)
}

func askKey(a Ask) string { return "ask " + a.Key }

// evictedTwin finds the same ask in a note that is not downloaded, by the log.
func (d *Desk) evictedTwin(a Ask) (Ask, bool) {
	files, _ := d.List(d.v.Layout.Inbox())
	for _, f := range files {
		if a.Key == "" || !errors.Is(f.Err, vault.ErrUnavailable) {
			continue
		}
		filed, _ := d.v.ChangeByKey(askKey(a), d.v.Now().AddDate(-1, 0, 0))
		for _, edit := range filed.Files {
			if edit.Path == f.Path && edit.Created && len(edit.Hunks) == 1 {
				n, err := ParseNote(f.Path, edit.Hunks[0].New, d.v.Now().Location())
				closed, _ := d.WasClosed(n)
				return n.Ask, err == nil && !closed
			}
		}
	}
	return Ask{}, false
}

// rewrite replaces a note that is still as it was read, moving it if to is set.
func (d *Desk) rewrite(tx *vault.Tx, n Note, to, src string, props ...markdown.Property) (Note, error) {
	if now, exists, err := tx.Read(n.Path); err != nil {
		return Note{}, err
	} else if !exists || now != n.Src {
		return Note{}, fmt.Errorf("%s %w", n.Path, vault.ErrMoved)
	}
	tx.Kind = cmp.Or(tx.Kind, vault.AskChanged)
	src, err := markdown.SetProperties(src, props...)
	if err != nil {
		return Note{}, vault.AsProblem(n.Path, err)
	}
	if to == "" {
		to = n.Path
		err = tx.Write(n.Path, src)
	} else {
		err = errors.Join(tx.Create(to, src), tx.Remove(n.Path))
	}
	if err != nil {
		return Note{}, err
	}
	return ParseNote(to, src, d.v.Now().Location())
}

// Outcome is how a note ends.
type Outcome struct {
	Status  Status
	Receipt string
	// Answer is written into the note, when it was given elsewhere.
	Answer *Answer
}

// Close moves an ask or message to the archive, with its answer and receipt.
func (d *Desk) Close(tx *vault.Tx, n Note, o Outcome) (Note, error) {
	tx.Kind = vault.AskClosed
	src := n.Src
	title := n.Question
	var sent string
	if o.Answer != nil {
		src = n.withAnswer(*o.Answer)
		sent = n.Text(*o.Answer)
	} else if answer, err := n.Given(); err == nil && o.Status == Delivered {
		sent = n.Text(answer)
	}
	if n.IsAsk() {
		tx.Key = closeKey(n.ID)
		tx.Source = n.Source
	} else {
		title = vault.Stem(n.Path)
	}
	to, err := d.v.FreePath(d.v.Layout.Archive(), d.archiveStem(tx, n, title))
	if err != nil {
		return Note{}, err
	}
	if o.Status == Delivered { // the far end has it word for word, so the vault need not
		src = redact.Keys(src)
		sent = redact.Keys(sent)
	}
	p := markdown.Prop
	return d.rewrite(tx, n, to, src, p("status", string(o.Status)), p("until", ""), answerProp(sent),
		p("closed", stamp(d.v.Now())), p("receipt", markdown.OneLine(redact.Keys(o.Receipt))))
}

// answerProp leaves out an answer that would swamp the properties. It is then read
// from the body.
func answerProp(sent string) markdown.Property {
	if len(sent) > MaxLine {
		sent = ""
	}
	return markdown.Prop("answer", sent)
}

// Submit writes an answer into an ask and moves it to the outbox, for the machine
// that owns it.
func (d *Desk) Submit(tx *vault.Tx, n Note, answer Answer) (Note, error) {
	var to string
	if !d.Submitted(n) {
		var err error
		to, err = d.movedPath(tx, n, d.v.Layout.Outbox())
		if err != nil {
			return Note{}, err
		}
	}
	return d.rewrite(tx, n, to, n.withAnswer(answer), markdown.Prop("status", string(Answered)),
		markdown.Prop("until", ""), answerProp(n.Text(answer)))
}

// Return moves a submitted ask back to the inbox, with a line saying why.
func (d *Desk) Return(tx *vault.Tx, n Note, reason string) error {
	to, err := d.movedPath(tx, n, d.v.Layout.Inbox())
	if err == nil {
		_, err = d.rewrite(tx, n, to, n.withReturned(reason), markdown.Prop("status", string(Pending)),
			markdown.Prop("until", ""), markdown.Prop("answer", ""))
	}
	return err
}

// Snooze hides an ask until a time. The zero time wakes it.
func (d *Desk) Snooze(tx *vault.Tx, n Note, until time.Time) (Note, error) {
	status := Snoozed
	if until.IsZero() {
		status = Pending
	}
	return d.rewrite(tx, n, "", n.Src, markdown.Prop("status", string(status)), markdown.Prop("until", stamp(until)))
}

// Discard removes a copy that holds nothing new.
func (d *Desk) Discard(tx *vault.Tx, n Note) error {
	if _, err := d.rewrite(tx, n, "", n.Src); err != nil {
		return err
	}
	return tx.Remove(n.Path)
}

// ArchiveUnanswered moves a note to the archive without acting on it. It returns the new path.
func (d *Desk) ArchiveUnanswered(tx *vault.Tx, n Note, receipt string) (string, error) {
	stem := d.archiveStem(tx, n, cmp.Or(n.Question, vault.Stem(n.Path)))
	var props []markdown.Property
	if archived, _ := d.archivedPath(n.ID); archived != "" || !n.Status.Closed() {
		stem += " copy"
		props = []markdown.Property{markdown.Prop("status", string(Undelivered)), markdown.Prop("receipt", receipt)}
	}
	to, err := d.v.FreePath(d.v.Layout.Archive(), stem)
	if err == nil {
		_, err = d.rewrite(tx, n, to, n.Src, props...)
	}
	return to, err
}
