package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// statement is a list item with its nested lines, or a line of a paragraph.
type statement struct {
	item         markdown.Item // zero for a paragraph
	from, to     int
	text, detail string   // markdown
	labels       []string // the headings and lead-ins above it, outermost first
	part         int      // counts the headings and rules above it
	isLed        bool     // it has a lead-in
	leadAt       int      // the line of the first one
}

func (s statement) isItem() bool { return s.item.Marker != "" }

// plain returns the statement with its nested lines, as text.
func (s statement) plain() string { return markdown.Unescape(markdown.OneLine(s.text + s.detail)) }

func (s statement) under() string { return joinLabels(s.labels) }

func (s statement) ledBy(lead statement) statement {
	s.labels = append(slices.Clone(s.labels), lead.text)
	if !s.isLed {
		s.isLed, s.leadAt = true, lead.from
	}
	return s
}

// statements returns what a note says. Code and comments say nothing, and headings and lead-ins
// become the labels of what is under them.
func statements(doc *markdown.Doc, t topic) []statement {
	isHeading := map[int]bool{}
	for _, s := range doc.Sections() {
		isHeading[s.Line], isHeading[s.From-1] = true, true
	}
	headings := t.headingsByLine(doc)
	var all []statement
	part := 0
	for i := doc.Body; i < len(doc.Lines); i++ {
		line := doc.Lines[i]
		it, isItem := doc.Item(i)
		text := strings.TrimLeft(line.Visible(0), "> ")
		last := len(all) - 1
		switch {
		case isItem:
			s := itemStatement(doc, it)
			s.labels = headings[i]
			s.part = part
			if s.text != "" {
				all = append(all, s)
			}
			i = s.to - 1
		case isHeading[i] || isRule(line.Prose):
			part++
		case saysNothing(line):
		case last >= 0 && all[last].to == i && wraps(doc.Lines[i-1].Text, text):
			all[last].text += " " + text
			all[last].to = i + 1
		default:
			all = append(all, statement{from: i, to: i + 1, text: text, labels: headings[i], part: part})
		}
	}
	return withLeadIns(doc, all, t)
}

func isRule(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) >= 3 && strings.Trim(line, "-*_ ") == ""
}

func saysNothing(line markdown.Line) bool {
	isEmpty := strings.Trim(line.Prose, "\x00\x01 \t>-*_=`~") == ""
	return isEmpty || isTableRule(line.Text) || strings.HasPrefix(line.Visible(0), "```")
}

func itemStatement(doc *markdown.Doc, it markdown.Item) statement {
	end := doc.ItemEnd(it)
	return statement{item: it, from: it.Line, to: end, text: it.Text, detail: nestedText(doc, it.Line+1, end)}
}

// nestedText joins lines [from, to). What is nested deeper goes in brackets, so that it is still
// clear which item it belongs to.
func nestedText(doc *markdown.Doc, from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		text.WriteString(" " + doc.Lines[i].Visible(0))
		it, isItem := doc.Item(i)
		if !isItem {
			continue
		}
		end := min(doc.ItemEnd(it), to)
		if len(doc.Items(i+1, end)) > 0 {
			text.WriteString(" (" + strings.TrimSpace(nestedText(doc, i+1, end)) + ")")
			i = end - 1
		}
	}
	return text.String()
}

// wraps reports whether a line is the rest of a sentence that was hard-wrapped.
func wraps(above, line string) bool {
	const wrappedAt = 60
	first, _ := utf8.DecodeRuneInString(line)
	return len(above) >= wrappedAt && !strings.ContainsAny(above[len(above)-1:], ".!?") && unicode.IsLower(first)
}

// split makes a statement of each item nested in a long one, as the end of a long line is cut.
func (s statement) split(doc *markdown.Doc) []statement {
	const longestWhole = 300
	if len(s.text)+len(s.detail) <= longestWhole {
		return []statement{s}
	}
	children := doc.Items(s.from+1, s.to)
	if len(children) == 0 {
		return []statement{s}
	}
	var parts []statement
	parent := s
	parent.detail = ""
	next := s.from + 1
	for _, it := range children {
		parent.detail += nestedText(doc, next, it.Line)
		child := itemStatement(doc, it)
		child.labels = s.labels
		parts = append(parts, child.ledBy(s).split(doc)...)
		next = child.to
	}
	parent.detail += nestedText(doc, next, s.to)
	if strings.TrimSpace(parent.detail) == "" && len(parent.text) <= longestLabel {
		return parts // their label says it all
	}
	return append([]statement{parent}, parts...)
}

// date returns the latest day up to today that a statement gives, else that of its nearest label.
func (s statement) date(today dates.Day) dates.Day {
	texts := append(slices.Clone(s.labels), s.text+s.detail)
	for _, text := range slices.Backward(texts) {
		if day := latestDay(text, today); day != "" {
			return day
		}
	}
	return ""
}

func latestDay(text string, today dates.Day) dates.Day {
	var latest dates.Day
	for {
		day, _, end := dates.Find(text)
		if day == "" {
			return latest
		}
		if day <= today {
			latest = max(latest, day)
		}
		text = text[end:]
	}
}

func readLines(doc *markdown.Doc, t topic, today dates.Day) []Line {
	var lines []Line
	for _, whole := range statements(doc, t) {
		for _, s := range whole.split(doc) {
			lines = append(lines, Line{Under: s.under(), Text: s.plain(), Date: s.date(today)})
		}
	}
	return lines
}

// topicAt returns the topic of the note about the user, the soul or the memory.
func (m Memory) topicAt(path string) topic {
	switch path {
	case m.Vault.Layout.Files.Self:
		return topicOf(vault.Stem(path), "about me user profile")
	case m.Vault.Layout.Files.Memory:
		return topicOf(vault.Stem(path), "long term memory")
	}
	return topicOf(vault.Stem(path))
}

// Statements returns what a note says, an item or paragraph at a time.
func (m Memory) Statements(path string) ([]Line, error) {
	if path == "" {
		return nil, nil
	}
	doc, err := m.Vault.Doc(path)
	if err != nil {
		return nil, err
	}
	return readLines(doc, m.topicAt(path), m.Vault.Today()), nil
}
