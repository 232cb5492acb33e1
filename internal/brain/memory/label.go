package memory

import (
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// "Send mail without asking" means the opposite under "## Never". So a line that is quoted away
// from its note takes its labels along: the headings, the lead-in and the parent items above it.

// topic holds the words that say no more than what a note is. A heading of only those is no label.
type topic struct {
	words []string
	// periods is set where a heading's date, week or quarter is read separately.
	periods bool
}

// plainHeading starts a part of a note that has no label.
const plainHeading = "Notes"

func topicOf(names ...string) topic {
	const anywhere = "notes note log general other md my the "
	return topic{words: strings.Fields(anywhere + markdown.Words(strings.Join(names, " ")))}
}

func (t topic) withPeriods() topic {
	t.periods = true
	return t
}

func (t topic) covers(heading string) bool {
	if t.periods {
		_, start, end := dates.Find(heading)
		heading = heading[:start] + " " + heading[end:]
	}
	for word := range strings.FieldsSeq(markdown.Words(heading)) {
		if !slices.Contains(t.words, word) && (!t.periods || !isPeriod(word)) {
			return false
		}
	}
	return true
}

// isPeriod reports whether a word is like 2027, q1 or w01.
func isPeriod(word string) bool {
	number := strings.TrimLeft(word, "qw")
	return number != "" && strings.Trim(number, "0123456789") == ""
}

// isTitle reports whether a heading names its note, as "# SOUL.md - Who you are" does.
func (t topic) isTitle(s markdown.Section) bool {
	name, _, found := strings.Cut(s.Title, ".md")
	return s.Level == 1 && found && t.covers(name)
}

// headingsByLine returns, for each line, the headings above it that are labels.
func (t topic) headingsByLine(doc *markdown.Doc) [][]string {
	above := make([][]string, len(doc.Lines))
	for _, s := range doc.Sections() {
		if t.covers(s.Title) || t.isTitle(s) {
			continue
		}
		labels := append(slices.Clone(above[s.Line]), s.Title)
		for i := s.From; i < s.To; i++ {
			above[i] = labels
		}
	}
	return above
}

// labelsByLine returns, for each line, the labels above it as one text.
func (t topic) labelsByLine(doc *markdown.Doc) []string {
	labels := make([]string, len(doc.Lines))
	for i, headings := range t.headingsByLine(doc) {
		labels[i] = joinLabels(headings)
	}
	for _, s := range statements(doc, t) {
		for i := s.from; i < s.to; i++ {
			labels[i] = s.under()
		}
	}
	return labels
}

// LabelsAt returns the labels above a line of any note. Lines count from one.
func LabelsAt(path string, doc *markdown.Doc, line int) string {
	if line < 1 || line > len(doc.Lines) {
		return ""
	}
	return topicOf(vault.Stem(path)).withPeriods().labelsByLine(doc)[line-1]
}

// A longer label loses its middle, so that it leaves room for its line.
const longestLabel = 120

func joinLabels(labels []string) string {
	var texts []string
	for _, label := range labels {
		text := []rune(markdown.Unescape(strings.Trim(markdown.OneLine(label), "*_:： ")))
		if len(text) > longestLabel {
			text = slices.Concat(text[:longestLabel/2], []rune("…"), text[len(text)-longestLabel/2:])
		}
		texts = append(texts, string(text))
	}
	return strings.Join(texts, " › ")
}

// Labelled puts a line's labels before it.
func Labelled(under, text string) string {
	if under == "" {
		return text
	}
	return under + ": " + text
}

// leadIn is the way in which a paragraph introduces what follows it.
type leadIn int

const (
	noLeadIn leadIn = iota
	// boldLabel, such as "**Never**", holds until the next one or the next heading.
	boldLabel
	// introduction, such as "Never:" or a table's head, holds for the list or paragraph after it.
	introduction
	// openingSentence introduces a list too, but may also say something by itself.
	openingSentence
)

func leadInOf(doc *markdown.Doc, s, next statement) leadIn {
	bare := strings.Trim(s.text, "*_ ")
	endsSentence := strings.TrimRight(bare, ".!?。") != bare
	touches := next.from == s.to
	switch {
	case s.isItem() || next.part != s.part:
		return noLeadIn
	case isBold(s.text) && !endsSentence && (next.isItem() || !isBold(next.text)):
		return boldLabel
	case strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "："):
		return introduction
	case strings.HasPrefix(s.text, "[!") && touches:
		return introduction // a callout's title
	case s.to < len(doc.Lines) && isTableRule(doc.Lines[s.to].Text):
		return introduction
	case !next.isItem():
		return noLeadIn
	case touches && !endsSentence, markdown.HasWords(bare, "the following", "these", "below"):
		return openingSentence
	}
	return noLeadIn
}

func isBold(text string) bool {
	text = strings.TrimSuffix(text, ":")
	for _, mark := range []string{"**", "__"} {
		if strings.HasPrefix(text, mark) && strings.HasSuffix(text, mark) && strings.Count(text, mark) == 2 {
			return true
		}
	}
	return false
}

func isTableRule(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == ""
}

// withLeadIns hands each lead-in to the statements that it introduces, and drops those that say
// nothing by themselves.
func withLeadIns(doc *markdown.Doc, all []statement, t topic) []statement {
	var kept []statement
	var bold, intros []statement // the lead-ins in force
	above := statement{part: -1}
	aboveKind := noLeadIn
	for i, s := range all {
		kind := noLeadIn
		if i+1 < len(all) {
			kind = leadInOf(doc, s, all[i+1])
		}
		endsList := above.isItem() && !s.isItem() && kind == noLeadIn
		if above.part != s.part || kind == boldLabel || endsList {
			bold, intros = nil, nil
		}
		if aboveKind == noLeadIn && (kind == introduction || !sameBlock(above, s)) {
			intros = nil
		}
		for _, lead := range slices.Concat(bold, intros) {
			if !t.covers(lead.text) {
				s = s.ledBy(lead)
			}
		}
		if kind == noLeadIn || kind == openingSentence || len(s.text) > longestLabel {
			kept = append(kept, s)
		}
		switch kind {
		case boldLabel:
			bold = []statement{s}
		case introduction, openingSentence:
			intros = append(intros, s)
		}
		above, aboveKind = s, kind
	}
	return kept
}

// sameBlock reports whether two statements are of one list or of one paragraph.
func sameBlock(above, s statement) bool {
	if above.isItem() || s.isItem() {
		return above.isItem() && s.isItem()
	}
	return above.to == s.from
}

// addUnlabelled adds an item to the list, unless a label there would change what it means. It
// then goes under a plain heading.
func (l list) addUnlabelled(tx *vault.Tx, t topic, text string) error {
	doc, err := seeded(tx, l.path, l.seed)
	if err != nil {
		return err
	}
	for _, find := range []func(*markdown.Doc) (markdown.Section, bool){l.section, lastPlainSection} {
		section, found := find(doc)
		if found && !t.wouldLabel(doc, section) {
			return list{path: l.path, find: find}.add(tx, text)
		}
	}
	framed := markdown.Parse(doc.AppendBlock("## " + plainHeading))
	section, _ := lastSection(framed)
	if t.wouldLabel(framed, section) {
		framed = markdown.Parse(doc.AppendBlock("# " + plainHeading))
	}
	if err := tx.Frame(l.path, framed.Src); err != nil {
		return err
	}
	return list{path: l.path, find: lastSection}.add(tx, text)
}

func lastPlainSection(doc *markdown.Doc) (markdown.Section, bool) {
	for _, s := range slices.Backward(doc.Sections()) {
		if s.Title == plainHeading {
			return s, true
		}
	}
	return markdown.Section{}, false
}

// wouldLabel reports whether an item added to a section would be under a label.
func (t topic) wouldLabel(doc *markdown.Doc, section markdown.Section) bool {
	return len(t.tryItem(doc, section).labels) > 0
}

// tryItem returns an item as it would be read if it were added to a section.
func (t topic) tryItem(doc *markdown.Doc, section markdown.Section) statement {
	const probe = "chief's next line"
	added, _ := doc.AddItem(section, probe) // adding the real line reports it
	for _, s := range statements(markdown.Parse(added), t) {
		if s.text == probe {
			return s
		}
	}
	return statement{}
}

// addAboveLeadIns adds an item to a section whose heading gives it its meaning, as a goal's
// does. It keeps clear of a lead-in there, such as "Not now:".
func (l list) addAboveLeadIns(tx *vault.Tx, t topic, text string, children ...string) error {
	doc, err := seeded(tx, l.path, l.seed)
	if err != nil {
		return err
	}
	section, found := l.section(doc)
	if !found {
		return l.add(tx, text, children...)
	}
	end := section.Own
	for {
		item := t.tryItem(doc, section)
		if !item.isLed || item.leadAt < section.From || item.leadAt >= section.Own {
			break
		}
		section.Own = item.leadAt
	}
	// Without a blank line, the lead-in would read as the rest of the new item.
	if section.Own < end && (section.Own == 0 || !doc.Lines[section.Own-1].Blank()) {
		if err := tx.Frame(l.path, doc.Splice(section.Own, section.Own, "")); err != nil {
			return err
		}
	}
	l.find = func(*markdown.Doc) (markdown.Section, bool) { return section, true }
	return l.add(tx, text, children...)
}
