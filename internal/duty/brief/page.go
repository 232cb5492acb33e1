package brief

import (
	"slices"
	"strings"

	"chief/internal/brain/markdown"
)

// passage is a run of lines that someone else wrote within the brief.
type passage struct {
	lines   []string
	after   string // the brief's line above it; "" at the top of the page
	heading string // the brief's heading above it
}

// mergePage returns the page with its brief replaced and all else kept. The
// template's own lines are for the user to fill in, so each is written once.
func mergePage(page, brief *markdown.Doc, template []string) string {
	fresh := brief.Texts(0, len(brief.Lines))
	marker := markdown.Marker(fresh)
	end, own := page.Generated()
	found := end >= 0
	if !found {
		end = len(page.Lines)
		if !slices.Contains(page.Texts(0, end), fresh[0]) {
			return page.AppendBlock(append(fresh, marker)...)
		}
		// With the marker deleted, what is the same as before is still the brief's.
		_, own = markdown.Parse(page.AppendBlock(marker)).Generated()
	}
	kept := make([][]string, len(fresh)+1)
	for _, p := range passages(page, end, own) {
		at := p.place(fresh)
		kept[at] = append(kept[at], p.lines...)
	}
	var lines []string
	for i, line := range append(fresh, marker) {
		lines = append(lines, kept[i]...)
		filledIn := found && slices.Contains(template, line) && !strings.HasPrefix(line, "#") &&
			markdown.Claims(page.Lines[end].Text, line) && !slices.Contains(page.Texts(page.Body, end), line)
		if !filledIn {
			lines = append(lines, line)
		}
	}
	if !found {
		return page.Splice(page.Body, end, lines...)
	}
	// Typing at the very end of the page can land on the marker's line.
	if _, typed, _ := strings.Cut(page.Lines[end].Text, markdown.MarkerClose); strings.TrimSpace(typed) != "" {
		lines = append(lines, strings.TrimSpace(typed))
	}
	return page.Splice(page.Body, end+1, lines...)
}

func passages(page *markdown.Doc, end int, own map[int]bool) []passage {
	var all []passage
	var current passage
	written := func(line string) bool { return strings.TrimSpace(line) != "" }
	flush := func() {
		// Blank lines after a passage are the brief's, except at the top of the page.
		for n := len(current.lines); n > 0 && !written(current.lines[n-1]) && current.after != ""; n-- {
			current.lines = current.lines[:n-1]
		}
		if slices.ContainsFunc(current.lines, written) {
			all = append(all, current)
		}
	}
	for i := page.Body; i < end; i++ {
		line := page.Lines[i].Text
		if !own[i] {
			current.lines = append(current.lines, line)
			continue
		}
		flush()
		current = (passage{after: line, heading: current.heading})
		if strings.HasPrefix(line, "#") {
			current.heading = line
		}
	}
	flush()
	return all
}

// place returns where a passage goes in the new brief: below the line that it
// followed, else at the end of its section, else at the end.
func (p passage) place(fresh []string) int {
	if p.after == "" {
		return 0
	}
	from := max(0, slices.Index(fresh, p.heading))
	if p.heading == "" {
		from = 0
	}
	if i := slices.Index(fresh[from:], p.after); i >= 0 {
		return from + i + 1
	}
	if p.heading != "" && fresh[from] != p.heading {
		return len(fresh)
	}
	at := from + 1
	for at < len(fresh) && fresh[at] != "" && !strings.HasPrefix(fresh[at], "#") {
		at++
	}
	return at
}
