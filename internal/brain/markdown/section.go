package markdown

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Section is a heading and the lines under it.
type Section struct {
	Title string
	Level int
	Line  int // the heading
	From  int // the first line under the heading
	Own   int // the next heading of any level
	To    int // the next heading that is not a subheading
}

// Sections lists the note's headings in order.
func (d *Doc) Sections() []Section {
	var all []Section
	var open []int
	for i := d.Body; i < len(d.Lines); i++ {
		s, ok := d.heading(i)
		if !ok {
			continue
		}
		if len(all) > 0 {
			all[len(all)-1].Own = i
		}
		for len(open) > 0 && all[open[len(open)-1]].Level >= s.Level {
			all[open[len(open)-1]].To = i
			open = open[:len(open)-1]
		}
		s.Own = len(d.Lines)
		s.To = len(d.Lines)
		open = append(open, len(all))
		all = append(all, s)
		i = s.From - 1
	}
	return all
}

func (d *Doc) heading(i int) (Section, bool) {
	line := d.Lines[i]
	prose := strings.TrimLeft(line.Prose, " ")
	rest := strings.TrimLeft(prose, "#")
	if level := len(prose) - len(rest); level >= 1 && level <= 6 && rest != "" && (rest[0] == ' ' || rest[0] == '\t') {
		title := line.Visible(len(line.Text) - len(rest))
		if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
			title = strings.TrimSpace(bare)
		}
		return Section{Title: title, Level: level, Line: i, From: i + 1}, true
	}
	if i+1 == len(d.Lines) || prose == "" || prose[0] < ' ' || (i > d.Body && !d.Lines[i-1].Blank()) {
		return Section{}, false
	}
	under := strings.TrimSpace(d.Lines[i+1].Prose)
	for level, mark := range []string{"=", "-"} {
		if len(under) >= 3 && strings.Trim(under, mark) == "" {
			_, isItem := d.Item(i)
			return Section{Title: line.Visible(0), Level: level + 1, Line: i, From: i + 2}, !isItem
		}
	}
	return Section{}, false
}

// Whole is the note's body as one section.
func (d *Doc) Whole() Section {
	return Section{Line: d.Body - 1, From: d.Body, Own: len(d.Lines), To: len(d.Lines)}
}

// Section finds the first heading that reads as title, whatever its letter
// case, emoji or punctuation.
func (d *Doc) Section(title string) (Section, bool) {
	for _, s := range d.Sections() {
		if Words(s.Title) == Words(title) {
			return s, true
		}
	}
	return Section{}, false
}

// Words reduces text to its lower-case words, for matching names as people
// type them.
func Words(s string) string {
	return strings.Join(strings.FieldsFunc(Key(s), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.Is(unicode.Mc, r)
	}), " ")
}

// HasWords reports whether a text holds one of some phrases, which are written as Words gives them.
func HasWords(text string, phrases ...string) bool {
	words := " " + Words(text) + " "
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(words, " "+p+" ") })
}

// Key is the same for texts that differ only in letter case, spacing or Unicode
// form. Unlike Words, it tells C from C++.
func Key(s string) string {
	return strings.ToLower(norm.NFC.String(OneLine(s)))
}
