package dossier

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
)

const shown = 8

func lines[T any](items []T, line func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = line(item)
	}
	return texts
}

func (p Pending) String() string {
	text := p.Text
	if p.ID != "" {
		text = "[" + p.ID + "] " + text
	}
	if p.Due != "" {
		text += " (due " + string(p.Due) + ")"
	}
	return text
}

func hitLine(h search.Hit) string {
	return fmt.Sprintf("%s, %s: %s", h.Date, h.Path, markdown.Clip(h.Snippet, 200))
}

// Section is a titled list of a dossier.
type Section struct {
	Title string
	Lines []string
}

// Sections returns the dossier's lists, the most pressing first.
func (d Dossier) Sections() []Section {
	notes := slices.Clone(d.Notes)
	// What it is comes first, then the newest news.
	if i := slices.IndexFunc(notes, func(note string) bool { day, _ := memory.Undate(note); return day != "" }); i >= 0 {
		slices.Reverse(notes[i:])
	}
	return []Section{
		{"On you", lines(d.OnYou, Pending.String)},
		{"Waiting on others", lines(d.WaitingOn, Pending.String)},
		{"Open asks", lines(d.OpenAsks, func(a desk.Ask) string { return "[" + a.ID + "] " + a.Question })},
		{"Decisions", lines(d.Decisions, memory.Decision.String)},
		{"Answered asks", lines(d.AnsweredAsks, func(a desk.Ask) string { return a.Closed.Format("2006-01-02 ") + a.Question + " → " + a.Answer })},
		{"Notes", notes},
		{"Latest mentions", lines(d.Mentions, hitLine)},
	}
}

// Head says who or what the subject is, and when it was last heard of.
func (d Dossier) Head() []string {
	who := slices.DeleteFunc([]string{d.Name, d.Role, d.Email, d.Status, d.Path}, func(s string) bool { return s == "" })
	last := "Last contact: "
	if d.Kind == memory.Project {
		last = "Last news: "
	}
	if d.LastContact == nil {
		return []string{strings.Join(who, " · "), last + "none recorded"}
	}
	return []string{strings.Join(who, " · "), last + hitLine(*d.LastContact)}
}

// Lines is the dossier as one list, with the first few of each kind leading.
func (d Dossier) Lines() []string {
	const leading = 3
	first, rest := d.Head(), []string(nil)
	for _, s := range d.Sections() {
		for i, line := range s.Lines[:min(shown, len(s.Lines))] {
			if line = s.Title + ": " + line; i < leading {
				first = append(first, line)
			} else {
				rest = append(rest, line)
			}
		}
	}
	return append(first, rest...)
}

// Text is the dossier as a page. Long lists are cut and counted.
func (d Dossier) Text() string {
	text := strings.Join(d.Head(), "\n") + "\n"
	for _, s := range d.Sections() {
		if len(s.Lines) > 0 {
			text += "\n" + s.Title + ":\n"
		}
		for _, line := range s.Lines[:min(shown, len(s.Lines))] {
			text += "- " + markdown.Clip(markdown.OneLine(line), 400) + "\n"
		}
		if more := len(s.Lines) - shown; more > 0 {
			text += fmt.Sprintf("- …and %d more\n", more)
		}
	}
	return text
}
