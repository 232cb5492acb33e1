package task

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

type kind int

const (
	due kind = iota + 1
	scheduled
	start
	created
	closed
	repeat
	parent
	id
	source
	blockID
	priority
)

func (k kind) isDate() bool { return k >= due && k <= closed }

// field is a piece of metadata on a task's line. Offsets index the line.
type field struct {
	kind           kind
	start, end     int
	value          string
	day            dates.Day
	dayAt, dayEnd  int
	emoji, bracket bool
}

func kindOf(label string) kind {
	switch strings.ToLower(label) {
	case "📅", "📆", "🗓", "due":
		return due
	case "⏳", "⌛", "scheduled":
		return scheduled
	case "🛫", "start":
		return start
	case "➕", "created":
		return created
	case "✅", "❌", "completion", "cancelled":
		return closed
	case "🔁", "repeat":
		return repeat
	case "🆔", "id":
		return id
	case "unreviewed":
		return source
	case "parent":
		return parent
	}
	return priority
}

type grammar struct{ label, leadingID, blockID, rule, word, dateLike, clock *regexp.Regexp }

var patterns = sync.OnceValue(func() grammar {
	return grammar{
		label: regexp.MustCompile(`(?i)([📅📆🗓⏳⌛🛫➕✅❌🔁🆔🔺⏫🔼🔽⏬])\x{FE0F}?[ \x{A0}]*` +
			`|([\[(] *)?\b(?:(due|scheduled|start|created|completion|cancelled|repeat|id|unreviewed)::|(due|parent):)[ \x{A0}]*`),
		leadingID: regexp.MustCompile(`^\[([tT]-[\w.-]+)\] `),
		blockID:   regexp.MustCompile(` \^[A-Za-z0-9-]+\s*$`),
		rule:      regexp.MustCompile(`^[A-Za-z0-9, !]*[A-Za-z0-9]`),
		word:      regexp.MustCompile(`^[\w-]+`),
		dateLike: regexp.MustCompile(`(?i)^(\d+[-/.]\d+\S*|today\b|tomorrow\b|next \w+|(mon|tues|wednes|thurs|fri|satur|sun)day\b|` +
			`(\d+\w* )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b( \d+)?)`),
		clock: regexp.MustCompile(`^[T ]\d\d?:\d\d(:\d\d)?(Z|[+-]\d\d:\d\d)?`),
	}
})

// scanFields finds the fields of a task whose text starts at from. A date that
// cannot be read stays part of the text, and the error says why.
func scanFields(line markdown.Line, from int) (fields []field, fault error) {
	prose := line.Prose
	g := patterns()
	if !strings.ContainsFunc(prose[from:], func(r rune) bool {
		return r > '\u2300' || r == ':' || r == '[' || r == '^'
	}) {
		return nil, nil
	}
	if m := g.leadingID.FindStringSubmatch(prose[from:]); m != nil {
		fields = append(fields, field{kind: id, start: from, end: from + len(m[0]), value: m[1]})
		from += len(m[0])
	}
	labels := g.label.FindAllStringSubmatchIndex(prose[from:], -1)
	for i, m := range labels {
		f := field{start: from + m[0], end: from + m[1], emoji: m[2] >= 0, bracket: m[4] >= 0}
		for _, group := range []int{2, 6, 8} {
			if m[group] >= 0 {
				f.kind = kindOf(prose[from+m[group] : from+m[group+1]])
			}
		}
		limit := len(prose)
		if i+1 < len(labels) {
			limit = from + labels[i+1][0]
		}
		found, err := f.readValue(prose[f.end:limit])
		if found {
			fields = append(fields, f)
		} else if err != nil && f.kind <= start {
			fault = err
		}
	}
	if len(fields) > 0 {
		from = fields[len(fields)-1].end
	}
	if m := g.blockID.FindStringIndex(prose[from:]); m != nil {
		fields = append(fields, field{kind: blockID, start: from + m[0], end: from + m[1]})
	}
	return fields, fault
}

// readValue reads what follows the field's label and moves its end past it.
func (f *field) readValue(s string) (bool, error) {
	var n int
	switch {
	case f.kind.isDate():
		var err error
		n, err = f.readDate(s)
		if n == 0 {
			return false, err
		}
	case f.kind == repeat:
		f.value = patterns().rule.FindString(s)
	case f.kind == id || f.kind == source:
		f.value = patterns().word.FindString(s)
	case f.kind == parent:
		f.value, _, _ = strings.Cut(s, ",")
		f.value = strings.TrimRight(f.value, " )\x00\x01")
	default:
		return true, nil
	}
	n += len(f.value)
	if n == 0 {
		return false, nil
	}
	if after := strings.TrimLeft(s[n:], " "); f.bracket && after != "" && (after[0] == ']' || after[0] == ')') {
		n = len(s) - len(after) + 1
	}
	f.end += n
	return true, nil
}

func (f *field) readDate(s string) (int, error) {
	text, linked := strings.CutPrefix(s, "[[")
	day, n, err := dates.Scan(text)
	if errors.Is(err, dates.ErrNoDate) {
		// "amount due: $50" is prose, but "due: friday" is a date that would be missed.
		if like := patterns().dateLike.FindString(text); like != "" {
			return 0, fmt.Errorf("%q does not name a day, month and year", like)
		}
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	f.day = day
	f.dayAt = f.end + len(s) - len(text)
	f.dayEnd = f.dayAt + n
	if end := strings.Index(text, "]]"); linked && end >= 0 {
		n = end + 2
	}
	return len(s) - len(text) + n + len(patterns().clock.FindString(text[n:])), nil
}
