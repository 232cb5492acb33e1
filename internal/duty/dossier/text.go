package dossier

import (
	"cmp"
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
	Lines []string // the one to be cut last first
	// places, if set, says where each line goes among those that are shown.
	places []int
}

// shownLines returns the lines that there is room for, in the order in which they are read.
func (s Section) shownLines() []string {
	kept := s.Lines[:min(shown, len(s.Lines))]
	if s.places == nil {
		return kept
	}
	var texts []string
	for _, place := range slices.Sorted(slices.Values(s.places[:len(kept)])) {
		texts = append(texts, kept[slices.Index(s.places, place)])
	}
	return texts
}

// notes shows what the subject is first, in the note's order, and then the newest news.
func (d Dossier) notes() Section {
	all := d.Subject.Lines
	section := Section{Title: "Notes"}
	keep := memory.KeepOrder(all)
	reading := slices.Clone(keep)
	slices.SortStableFunc(reading, func(a, b int) int {
		switch {
		case all[a].Date == "" && all[b].Date == "":
			return a - b
		case all[a].Date == "":
			return -1
		case all[b].Date == "":
			return 1
		}
		return cmp.Compare(all[b].Date, all[a].Date)
	})
	placeOf := make([]int, len(all))
	for place, i := range reading {
		placeOf[i] = place
	}
	for _, i := range keep {
		section.Lines = append(section.Lines, all[i].String())
		section.places = append(section.places, placeOf[i])
	}
	return section
}

func openAskLine(a desk.Ask) string { return "[" + a.ID + "] " + a.Question }

func answeredAskLine(a desk.Ask) string {
	return a.Closed.Format("2006-01-02 ") + a.Question + " → " + a.Answer
}

// Sections returns the dossier's lists, the most pressing first.
func (d Dossier) Sections() []Section {
	return []Section{
		{Title: "On you", Lines: lines(d.OnYou, Pending.String)},
		{Title: "Waiting on others", Lines: lines(d.WaitingOn, Pending.String)},
		{Title: "Open asks", Lines: lines(d.OpenAsks, openAskLine)},
		{Title: "Decisions", Lines: lines(d.Decisions, memory.Decision.String)},
		{Title: "Answered asks", Lines: lines(d.AnsweredAsks, answeredAskLine)},
		d.notes(),
		{Title: "Latest mentions", Lines: lines(d.Mentions, hitLine)},
	}
}

// Head says who or what the subject is, and when it was last heard of.
func (d Dossier) Head() []string {
	who := slices.DeleteFunc([]string{d.Name, d.Role, d.Email, d.Status, d.Path},
		func(s string) bool { return s == "" })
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
	first := d.Head()
	rest := []string(nil)
	for _, s := range d.Sections() {
		for i, line := range s.Lines[:min(shown, len(s.Lines))] {
			line = s.Title + ": " + line
			if i < leading {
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
		for _, line := range s.shownLines() {
			text += "- " + markdown.Clip(markdown.OneLine(line), 400) + "\n"
		}
		if more := len(s.Lines) - shown; more > 0 {
			text += fmt.Sprintf("- …and %d more\n", more)
		}
	}
	return text
}
