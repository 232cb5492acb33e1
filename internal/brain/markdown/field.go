package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// fieldLabel matches "**Role:** ", "**Role**: ", "Role:: " and "Role: " at the start of a line or a list item, after
// another field, or in brackets. It also matches the first cell of a table's row.
func fieldLabel(key string) *regexp.Regexp {
	const start, bold = `(?:^\s*(?:[-*+] +)?|[|·,;] +|[\[(])`, `(?:\*\*|__)`
	key = regexp.QuoteMeta(key)
	return regexp.MustCompile(`(?i)` + start + bold + `?` + key + bold + `? ?::?` + bold + `?(?:[ \t]+|$)` +
		`| \*\*` + key + `(?::\*\*|\*\*:) +` +
		`|^\| *` + bold + `?` + key + bold + `? *\| *`)
}

// nextField matches what ends a value: a bar, a dot, or another field's label.
var nextField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` +[|·](?: |$)|[,;] +\pL+(?: \pL+)?::? |[,;]? +\*\*[\pL ]+(?::\*\*|\*\*:)| +[\[(]\pL+::| +(?:%%|<!--)`)
})

// sentenceEnd matches a full stop that more prose follows. One after a short word, as in "Dr.", is none.
var sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\pL{4}|[)\]\d])\. +\pL`) })

// valueEnd returns where the value ends that follows a label.
func valueEnd(line string, label []int) int {
	rest := line[label[1]:]
	if closer, inBrackets := map[byte]rune{'[': ']', '(': ')'}[line[label[0]]]; inBrackets {
		depth := 0
		for i, r := range rest {
			if r == rune(line[label[0]]) {
				depth++
			}
			if r == closer && depth == 0 {
				return label[1] + i
			}
			if r == closer {
				depth--
			}
		}
	}
	if end := sentenceEnd().FindStringSubmatchIndex(rest); end != nil {
		rest = rest[:end[3]]
	}
	if next := nextField().FindStringIndex(rest); next != nil {
		return label[1] + next[0]
	}
	return label[1] + len(strings.TrimRight(rest, " |"))
}

// SetField changes a value where the top of a note keeps it in a line such as "**Role:** Baker".
// A line further down, under a heading of its own, is about something else.
func (d *Doc) SetField(key, value string) (text string, found bool) {
	pattern := fieldLabel(key)
	headings := 0
	for i := d.Body; i < len(d.Lines); i++ {
		line := d.Lines[i]
		if strings.HasPrefix(line.Prose, "#") {
			headings++
		}
		label := pattern.FindStringIndex(line.Prose)
		if label == nil || d.isTableHead(i) || headings > 1 && !d.isInOverview(i) {
			continue
		}
		isInSentence := strings.ContainsAny(line.Prose[label[0]:label[0]+1], ",;") &&
			!strings.Contains(line.Prose[:label[0]], ":")
		if isInSentence {
			continue
		}
		lead := strings.TrimRight(line.Text[:label[1]], " \t")
		return d.Splice(i, i+1, lead+" "+Escape(value)+line.Text[valueEnd(line.Text, label):]), true
	}
	return d.Src, false
}

func (d *Doc) isTableHead(line int) bool {
	return line+1 < len(d.Lines) && strings.HasPrefix(d.Lines[line].Text, "|") &&
		strings.Contains(d.Lines[line+1].Text, "--")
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
