// Package memory holds the typed operations on what the chief knows: goals,
// threads, preferences, decisions, people, projects, tasks, journal and notes.
// Each is one Change, and repeating one changes nothing.
package memory

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// MaxText is the length, in characters, of the longest one-line text.
const MaxText = 10_000

// Memory reads and edits a vault.
type Memory struct {
	Vault *vault.Vault
	Index *index.Index
	// Week is a day of the week whose goals are meant; "" for this week.
	Week dates.Day
	// Source names the outside text that the writer has read. New tasks and notes are marked with it.
	Source string
	// Manager, if set, holds the new tasks.
	Manager Manager
}

// tidy reduces a text to one line with no credential, and refuses an empty or an overlong one.
func tidy(what string, text *string) error {
	if *text = markdown.OneLine(redact.Keys(*text)); *text == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	if utf8.RuneCountInString(*text) > MaxText {
		return fmt.Errorf("the %s is over %d characters; save it with `chief note`", what, MaxText)
	}
	return nil
}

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

// pick finds the one candidate that the user means: the one with that very text,
// else the only one that contains it.
func pick[T any](what, query string, candidates []T, text func(T) string) (T, error) {
	var found []T
	var names []string
	for _, c := range candidates {
		if markdown.Key(text(c)) == markdown.Key(query) {
			return c, nil
		}
		if strings.Contains(markdown.Key(text(c)), markdown.Key(query)) {
			found, names = append(found, c), append(names, fmt.Sprintf("%q", markdown.Clip(text(c), 80)))
		}
	}
	var none T
	switch len(found) {
	case 0:
		return none, fmt.Errorf("no %s holds the words %q; give part of its text", what, query)
	case 1:
		return found[0], nil
	}
	return none, fmt.Errorf("%q matches %d: %s; give more of the text", query, len(found), strings.Join(names[:min(len(names), 8)], ", "))
}

// dated writes a line that starts with its date.
func dated(day dates.Day, text string) string { return string(day) + " — " + markdown.Escape(text) }

// Undate splits a date off the start or the end of a line.
func Undate(line string) (dates.Day, string) {
	const trim = " *_[]():—–-,"
	day, start, end := dates.Find(line)
	switch {
	case day == "":
	case strings.Trim(line[:start], trim) == "":
		if text, ok := strings.CutPrefix(line[end:], " — "); ok {
			return day, text
		}
		return day, strings.TrimLeft(strings.TrimLeft(line[end:], "*_])"), " :—–-,")
	case strings.Trim(line[end:], trim) == "" && strings.HasSuffix(strings.TrimRight(line[:start], "*_"), "("):
		return day, strings.TrimRight(line[:start], " *_(")
	}
	return "", line
}

// statements returns what lines [from, to) say: each list item with its nested
// lines, and each other line. Headings, code and comments say nothing.
func statements(doc *markdown.Doc, from, to int) []statement {
	headings := map[int]bool{}
	for _, s := range doc.Sections() {
		headings[s.Line], headings[s.From-1] = true, true
	}
	var all []statement
	for i := from; i < to; i++ {
		text := doc.Lines[i].Visible(0)
		if it, ok := doc.Item(i); ok {
			s := statement{item: it, from: i, to: doc.ItemEnd(it), text: it.Text}
			for i = s.from + 1; i < s.to; i++ {
				s.detail += " " + doc.Lines[i].Visible(0)
			}
			if i--; s.text != "" {
				all = append(all, s)
			}
		} else if n := len(all) - 1; headings[i] || strings.Trim(doc.Lines[i].Prose, "\x00\x01 \t>-*_=`~") == "" || strings.HasPrefix(text, "```") {
			continue
		} else if text = strings.TrimLeft(text, "> "); n >= 0 && all[n].to == i && wraps(doc.Lines[i-1].Text, text) {
			all[n].text, all[n].to = all[n].text+" "+text, i+1
		} else {
			all = append(all, statement{from: i, to: i + 1, text: text})
		}
	}
	return all
}

// wraps reports whether a line is the rest of a sentence that was hard-wrapped.
func wraps(above, line string) bool {
	const wrappedAt = 60
	first, _ := utf8.DecodeRuneInString(line)
	return len(above) >= wrappedAt && !strings.ContainsAny(above[len(above)-1:], ".!?") && unicode.IsLower(first)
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

type statement struct {
	item         markdown.Item // zero for a paragraph
	from, to     int
	text, detail string // markdown
}

func (s statement) isItem() bool { return s.item.Marker != "" }

// plain returns the statement with its nested lines, as text.
func (s statement) plain() string { return markdown.Unescape(markdown.OneLine(s.text + s.detail)) }

// Statements returns what a note says, an item or paragraph at a time.
func (m Memory) Statements(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	doc, err := m.Vault.Doc(path)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, s := range statements(doc, doc.Body, len(doc.Lines)) {
		texts = append(texts, s.plain())
	}
	return texts, nil
}
