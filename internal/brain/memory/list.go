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
	_, exists, err := tx.Read(path)
	if err != nil {
		return nil, err
	}
	if !exists {
		if err := tx.Frame(path, seed); err != nil {
			return nil, err
		}
	}
	return tx.Doc(path)
}

// remove deletes lines [from, to) of a note. An open task nested there is still
// to do, so it goes to the Inbox with the lines under it.
func (m Memory) remove(tx *vault.Tx, path string, doc *markdown.Doc, from, to int) error {
	if err := tx.Write(path, doc.Splice(from, to)); err != nil {
		return err
	}
	if to > from+1 {
		tx.Summary += fmt.Sprintf(" (with the lines under it: %d)", to-from-1)
	}
	tasks, _ := task.Parse(path, doc)
	next := from + 1 // the first line that has not gone with a task
	for _, t := range tasks {
		it, _ := doc.Item(t.Line - 1)
		if t.Done || it.Line < next || it.Line >= to {
			continue
		}
		tx.Summary += "; to the Inbox: " + t.Text
		line := doc.Lines[it.Line].Text[it.BoxAt-1:]
		if err := m.Quoting(path).bucket(Inbox).add(tx, line, doc.Children(it)...); err != nil {
			return err
		}
		next = doc.ItemEnd(it)
	}
	return nil
}
