package memory

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"chief/internal/brain/markdown"
)

// statements returns what lines [from, to) say: each list item with its nested
// lines, and each other line. Headings, code and comments say nothing.
func statements(doc *markdown.Doc, from, to int) []statement {
	headings := map[int]bool{}
	for _, s := range doc.Sections() {
		headings[s.Line], headings[s.From-1] = true, true
	}
	var all []statement
	for i := from; i < to; i++ {
		text := doc.Lines[i].Visible(0)
		if it, ok := doc.Item(i); ok {
			s := statement{item: it, from: i, to: doc.ItemEnd(it), text: it.Text}
			for i = s.from + 1; i < s.to; i++ {
				s.detail += " " + doc.Lines[i].Visible(0)
			}
			if i--; s.text != "" {
				all = append(all, s)
			}
		} else if n := len(all) - 1; headings[i] || strings.Trim(doc.Lines[i].Prose, "\x00\x01 \t>-*_=`~") == "" || strings.HasPrefix(text, "```") {
			continue
		} else if text = strings.TrimLeft(text, "> "); n >= 0 && all[n].to == i && wraps(doc.Lines[i-1].Text, text) {
			all[n].text, all[n].to = all[n].text+" "+text, i+1
		} else {
			all = append(all, statement{from: i, to: i + 1, text: text})
		}
	}
	return all
}

// wraps reports whether a line is the rest of a sentence that was hard-wrapped.
func wraps(above, line string) bool {
	const wrappedAt = 60
	first, _ := utf8.DecodeRuneInString(line)
	return len(above) >= wrappedAt && !strings.ContainsAny(above[len(above)-1:], ".!?") && unicode.IsLower(first)
}

type statement struct {
	item         markdown.Item // zero for a paragraph
	from, to     int
	text, detail string // markdown
}

func (s statement) isItem() bool { return s.item.Marker != "" }

// plain returns the statement with its nested lines, as text.
func (s statement) plain() string { return markdown.Unescape(markdown.OneLine(s.text + s.detail)) }

// Statements returns what a note says, an item or paragraph at a time.
func (m Memory) Statements(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	doc, err := m.Vault.Doc(path)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, s := range statements(doc, doc.Body, len(doc.Lines)) {
		texts = append(texts, s.plain())
	}
	return texts, nil
}
