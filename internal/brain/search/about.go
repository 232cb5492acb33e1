package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/prose"
)

// About is something that goes by several names, any of which a text may use.
type About struct {
	names  []prose.Phrase
	first  prose.Phrase
	others []prose.Phrase
}

// NewAbout takes full names, and an optional first name. That counts only with a
// capital and with no other surname after it.
func NewAbout(first string, names ...string) About {
	a := About{first: prose.NewPhrase(first)}
	for _, name := range names {
		if p := prose.NewPhrase(name); len(p) > 0 && !slices.ContainsFunc(a.names, func(known prose.Phrase) bool {
			return slices.Equal(known, p)
		}) {
			a.names = append(a.names, p)
		}
	}
	return a
}

// Excluding sets aside the longer names of other things, such as api-v2 for api.
func (a About) Excluding(other string) About {
	if slices.ContainsFunc(a.names, func(name prose.Phrase) bool {
		return name.In(other) && !slices.Equal(name, prose.NewPhrase(other))
	}) {
		a.others = append(slices.Clone(a.others), prose.NewPhrase(other))
	}
	return a
}

func (a About) phrases() []prose.Phrase {
	if len(a.first) > 0 {
		return append(slices.Clone(a.names), a.first)
	}
	return a.names
}

// Find returns a place in the text that names it.
func (a About) Find(text string) (start, end int, found bool) {
	for _, other := range a.others {
		for start, end := range other.Find(text) {
			text = text[:start] + strings.Repeat(".", end-start) + text[end:]
		}
	}
	for _, name := range a.names {
		for start, end := range name.Find(text) {
			return start, end, true
		}
	}
	capital := func(s string) bool {
		r, size := utf8.DecodeRuneInString(s)
		next, _ := utf8.DecodeRuneInString(s[size:])
		return unicode.IsUpper(r) && unicode.IsLower(next)
	}
	for start, end := range a.first.Find(text) {
		after, spaced := strings.CutPrefix(text[end:], " ")
		if capital(text[start:]) && (!spaced || !capital(after) || isTime(after)) {
			return start, end, true
		}
	}
	return 0, 0, false
}

// In reports whether the text names it.
func (a About) In(text string) bool {
	_, _, found := a.Find(text)
	return found
}

// isTime spots the capital in "Call Dana Friday".
func isTime(text string) bool {
	for w := range prose.Words(text) {
		_, isWeekday := dates.Weekday(w.Text)
		return isWeekday
	}
	return false
}
