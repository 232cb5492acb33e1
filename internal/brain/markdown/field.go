package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// fieldLabel matches "**Role:** ", "**Role**: ", "Role:: " and "Role: ", in a list item too.
var fieldLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:[-*+] +)?(?:\*\*|__)?([\pL ]+?)(?:\*\*|__)? ?::?(?:\*\*|__)?(?:[ \t]+|$)`)
})

// SetField changes a value where the top of a note keeps it in a line such as "**Role:** Baker".
// A line further down, under a heading of its own, is about something else.
func (d *Doc) SetField(key, value string) (text string, found bool) {
	headings := 0
	for i := d.Body; i < len(d.Lines); i++ {
		line := d.Lines[i]
		if strings.HasPrefix(line.Prose, "#") {
			headings++
		}
		label := fieldLabel().FindStringSubmatch(line.Prose)
		if label == nil || !strings.EqualFold(strings.TrimSpace(label[1]), key) {
			continue
		}
		if headings > 1 && !d.isInOverview(i) {
			continue
		}
		lead := strings.TrimRight(line.Text[:len(label[0])], " \t")
		return d.Splice(i, i+1, lead+" "+Escape(value)), true
	}
	return d.Src, false
}

// isInOverview reports whether a line is in a section that holds the facts of the whole note.
func (d *Doc) isInOverview(line int) bool {
	for _, s := range slices.Backward(d.Sections()) {
		if s.Line < line {
			return HasWords(s.Title, "overview", "summary", "details", "facts", "about", "contact", "status")
		}
	}
	return false
}
