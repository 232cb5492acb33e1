package source

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// BriefLines is today as the copies have it, in markdown. What is missing comes first.
func (s Sources) BriefLines() []string {
	lines := []string{}
	agenda := s.WithPeople(s.KnownAgenda(s.midnight(0), s.midnight(1)))
	letters, faults := s.Letters()
	for _, fault := range slices.Concat(agenda.Faults, faults, s.Faults(Tasks)) {
		lines = append(lines, "Not current: "+markdown.EscapeAll(fault.Error()))
	}
	link := func(p string) string { return markdown.Link(p, vault.Stem(p)) }
	for _, l := range agenda.Day(s.Memory.Vault.Today(), s.now()) {
		if !l.Free {
			lines = append(lines, l.When+" "+l.words(withoutLinks, link))
		}
	}
	if len(s.Calendars) > 0 && len(agenda.Events)+len(agenda.Faults) == 0 {
		lines = append(lines, "No meetings")
	}
	if len(letters) == 0 {
		return lines
	}
	counts := map[string]int{}
	unread := 0
	var known []string
	for _, l := range letters {
		counts[l.State]++
		if l.Unread {
			unread++
		}
		if l.State == Awaiting && l.Person != "" && len(known) < 3 && !slices.Contains(known, link(l.Person)) {
			known = append(known, link(l.Person))
		}
	}
	line := fmt.Sprintf("Mail: %d to answer", counts[Awaiting])
	if len(known) > 0 {
		line += " (" + strings.Join(known, ", ") + ")"
	}
	return append(lines, fmt.Sprintf("%s, %d unread, %d that you are waiting on", line, unread, counts[Waiting]))
}

// withoutLinks keeps a stranger's words from linking to a note.
func withoutLinks(text string) string {
	return markdown.EscapeAll(strings.ReplaceAll(text, "[[", "[ ["))
}
