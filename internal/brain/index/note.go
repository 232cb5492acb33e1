package index

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// The kinds of label that a note is found by.
const (
	nameLabel = iota // its file name, title or an alias
	tagLabel
	kindLabel // what it says that it is, such as person
	linkLabel // the name of a note that it links to
)

type label struct {
	kind int
	text string
}

func tagKey(tag string) string { return markdown.Key(strings.Trim(tag, "#/ ")) }

// nameKey is the same for a name however its case, accents and spacing are typed.
func nameKey(name string) string {
	if words := prose.NewPhrase(name); len(words) > 0 {
		return strings.Join(words, " ")
	}
	return markdown.Key(name)
}

// note is what reading a file gave.
type note struct {
	job
	gone     bool
	evicted  bool // its download may end with no change of stamp, so it is read again
	parsed   bool // false if the file is unchanged or unreadable; its rows then stay
	sum      string
	title    string
	day      dates.Day
	span     dates.Span // of its own date and its entries'
	terms    string
	length   int
	labels   []label
	tasks    []task.Task
	problems []*vault.Problem
}

func (ix *Index) read(j job, terms termCache) note {
	n := note{job: j, title: vault.Stem(j.path)}
	text, err := ix.v.Read(j.path)
	if err != nil {
		n.gone = errors.Is(err, fs.ErrNotExist)
		n.evicted = errors.Is(err, vault.ErrUnavailable)
		if n.evicted {
			n.stamp = recheck
		}
		n.problems = []*vault.Problem{vault.AsProblem(j.path, err)}
		return n
	}
	n.sum = vault.Sum(text)
	if n.sum == j.known.sum {
		return n
	}
	n.parsed = true
	doc := markdown.Parse(text)
	props, err := doc.Properties()
	if err != nil {
		n.problems = append(n.problems, vault.AsProblem(j.path, err))
	}
	n.readLabels(doc, props)
	n.day = ix.dayOf(j, props)
	n.span = dates.Span{From: n.day, To: n.day}
	// The guides for agents name every kind of thing, so they would match any question.
	if j.path != "AGENTS.md" && j.path != "CLAUDE.md" {
		blocks := prose.Blocks(doc, props)
		n.terms, n.length = terms.indexed(vault.Stem(j.path), blocks)
		for _, b := range blocks {
			if b.Day != "" {
				n.span = dates.Span{From: min(n.span.From, b.Day), To: max(n.span.To, b.Day)}
			}
		}
	}
	if !vault.Within(j.path, ix.v.Layout.Folders.Desk) && !vault.Within(j.path, ix.v.Layout.Drop()) {
		var faults []markdown.SyntaxError
		n.tasks, faults = task.Parse(j.path, doc)
		for _, f := range faults {
			n.problems = append(n.problems, &vault.Problem{
				Path: j.path,
				Line: f.Line,
				What: f.What,
				Fix:  "write the date as YYYY-MM-DD",
			})
		}
	}
	return n
}

func (n *note) readLabels(doc *markdown.Doc, props markdown.Properties) {
	add := func(kind int, text string) {
		if l := (label{kind, text}); text != "" && !slices.Contains(n.labels[max(0, len(n.labels)-50):], l) {
			n.labels = append(n.labels, l)
		}
	}
	names := slices.Concat([]string{n.title}, props["aliases"], props["alias"], props["name"], props["title"],
		props["email"])
	if title := props.Get("title"); title != "" {
		n.title = markdown.OneLine(title)
	}
	for _, name := range names {
		add(nameLabel, nameKey(name))
	}
	for _, tag := range doc.Tags(props) {
		for tag = tagKey(tag); tag != "." && tag != "/"; tag = path.Dir(tag) {
			add(tagLabel, tag)
		}
	}
	for _, kind := range slices.Concat([]string{path.Base(path.Dir(n.path))}, props["type"], props["tags"],
		props["category"], props["categories"]) {
		switch strings.TrimLeft(markdown.Words(kind), "0123456789 ") {
		case "person", "people", "contact", "contacts":
			add(kindLabel, "person")
		case "project", "projects":
			add(kindLabel, "project")
		}
	}
	for _, ref := range doc.Refs(props) {
		add(linkLabel, nameKey(LinkName(ref.Target)))
	}
}

// LinkName returns the name of the note that a link's target gives.
func LinkName(target string) string {
	name := target[strings.LastIndexByte(target, '/')+1:]
	if vault.IsNote(name) {
		return vault.Stem(name)
	}
	return name
}

// dayOf dates a note by its date property, its file name, when it says that it
// was created, or else when it was last saved.
func (ix *Index) dayOf(j job, props markdown.Properties) dates.Day {
	for _, text := range []string{props.Get("date"), vault.Stem(j.path), props.Get("created")} {
		if day, _, _ := dates.Find(text); day != "" {
			return day
		}
	}
	return dates.Of(time.Unix(0, j.modified).In(ix.v.Now().Location()))
}
