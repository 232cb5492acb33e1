package desk

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// A month of old archived notes is merged into one, archive/2027/2027-01.md, which holds each whole.
const partOpens = "<!-- chief:note "

// MonthNotePath is where a month's notes go. Those that hold outside text are kept apart, so that they stay marked.
func (d *Desk) MonthNotePath(month string, outside bool) string {
	if outside {
		return path.Join(d.v.Layout.Archive(), month[:4], month+vault.OutsideMonthNote)
	}
	return path.Join(d.v.Layout.Archive(), month[:4], month+".md")
}

// AsMonthPart is a note as a part of a month's note. Its properties become a code block.
func AsMonthPart(name string, n Note) string {
	doc := markdown.Parse(n.Src)
	text := partOpens + name + " -->\n# " + markdown.Escape(vault.Stem(name)) + "\n"
	if n.Project != "" {
		text += markdown.Escape(n.Project) + "\n"
	}
	if doc.Body > 0 {
		text += strings.Join(markdown.Fence("yaml", strings.Join(doc.Texts(0, doc.Body), "\n")), "\n") + "\n"
	}
	return text + strings.ReplaceAll(strings.Join(doc.Texts(doc.Body, len(doc.Lines)), "\n"), partOpens, "<!-- note ") +
		"\n\n"
}

// AsksIn returns the asks that an archived file holds: itself, or those merged into it.
func (d *Desk) AsksIn(p string) (asks []Note) {
	if path.Dir(p) == d.v.Layout.Archive() {
		if n, err := d.Read(p); err == nil && n.IsAsk() {
			asks = append(asks, n)
		}
		return asks
	}
	text, _ := d.v.Read(p) // the index reports it
	for _, part := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), partOpens)[1:] {
		if name, _, _ := strings.Cut(part, " -->"); idInName(name) == "" { // a message, or a spare copy
			continue
		}
		_, part, _ = strings.Cut(part, "`yaml\n")
		head, body, _ := strings.Cut(part, "\n```")
		if n, err := ParseNote(p, head+strings.TrimLeft(body, "`"), d.v.Now().Location()); err == nil && n.IsAsk() {
			asks = append(asks, n)
		}
	}
	return asks
}

// MonthNoteHolding returns the month's note that an archived note of this name was merged into, or "".
// The name is its heading there.
func MonthNoteHolding(v *vault.Vault, stem string) string {
	day, err := time.Parse(time.DateOnly, stem[:min(len(stem), len(time.DateOnly))])
	if err != nil {
		return ""
	}
	month := path.Join(v.Layout.Archive(), day.Format("2006/2006-01"))
	for _, monthNote := range []string{month + ".md", month + vault.OutsideMonthNote} {
		text, _ := v.Read(monthNote) // the index reports it
		if strings.Contains(markdown.Key(text), markdown.Key(partOpens+stem+".md -->")) {
			return monthNote
		}
	}
	return ""
}

func (d *Desk) findInMonthNotes(id string) (Note, bool) {
	monthNotes, _ := fs.Glob(os.DirFS(d.v.Abs(d.v.Layout.Archive())), "????/????-??*.md")
	for _, name := range slices.Backward(monthNotes) {
		p := path.Join(d.v.Layout.Archive(), name)
		if text, _ := d.v.Read(p); !strings.Contains(text, "("+id+").md") {
			continue
		}
		for _, n := range d.AsksIn(p) {
			if n.ID == id {
				return n, true
			}
		}
	}
	return Note{}, false
}
