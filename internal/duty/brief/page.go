package brief

import (
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// The brief ends with a comment that holds a short sum of each of its lines. That
// is how the next run tells its own lines from those that someone else wrote,
// even in the middle of a section, on any machine and with no other record.
const (
	markerOpen  = "<!-- chief:brief "
	markerClose = " -->"
	sumLength   = 5
)

func lineSum(line string) string { return vault.Sum(strings.TrimSpace(line))[:sumLength] }

// passage is a run of lines that someone else wrote within the brief.
type passage struct {
	lines   []string
	after   string // the brief's line above it; "" at the top of the page
	heading string // the brief's heading above it
}

// mergePage returns the page with its brief replaced and all else kept.
func mergePage(page, brief *markdown.Doc) string {
	fresh := brief.Texts(0, len(brief.Lines))
	marker := markerOpen
	for _, line := range fresh {
		if line != "" {
			marker += lineSum(line)
		}
	}
	marker += markerClose

	end, own, found := findMarker(page)
	if !found {
		// With the marker deleted, what is the same as before is still the brief's.
		_, own, _ = findMarker(markdown.Parse(marker))
		if end = len(page.Lines); !slices.Contains(page.Texts(0, end), fresh[0]) {
			return page.AppendBlock(append(fresh, marker)...)
		}
	}
	kept := make([][]string, len(fresh)+1)
	for _, p := range passages(page, end, own) {
		at := p.place(fresh)
		kept[at] = append(kept[at], p.lines...)
	}
	var lines []string
	for i, line := range append(fresh, marker) {
		lines = append(append(lines, kept[i]...), line)
	}
	if !found {
		return page.Splice(page.Body, end, lines...)
	}
	// Typing at the very end of the page can land on the marker's line.
	if _, typed, _ := strings.Cut(page.Lines[end].Text, markerClose); strings.TrimSpace(typed) != "" {
		lines = append(lines, strings.TrimSpace(typed))
	}
	return page.Splice(page.Body, end+1, lines...)
}

// findMarker returns the marker's line, and how often each sum is in it.
func findMarker(page *markdown.Doc) (line int, sums map[string]int, found bool) {
	for i := page.Body; i < len(page.Lines); i++ {
		rest, opens := strings.CutPrefix(page.Lines[i].Text, markerOpen)
		all, _, closes := strings.Cut(rest, markerClose)
		if !opens || !closes {
			continue
		}
		sums = map[string]int{}
		for ; len(all) >= sumLength; all = all[sumLength:] {
			sums[all[:sumLength]]++
		}
		return i, sums, true
	}
	return 0, nil, false
}

func passages(page *markdown.Doc, end int, own map[string]int) []passage {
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
	for _, line := range page.Texts(page.Body, end) {
		if !written(line) || own[lineSum(line)] == 0 {
			current.lines = append(current.lines, line)
			continue
		}
		own[lineSum(line)]--
		flush()
		if current = (passage{after: line, heading: current.heading}); strings.HasPrefix(line, "#") {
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
