package prose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

// A block is cut at a line end once it is this long, and within a line at twice that.
const blockBytes = 400

// Block is a paragraph, a heading, or a part of a long list.
type Block struct {
	Text    string // without comments
	Line    int    // where it starts, from 1
	Heading bool
	// Day is set for an entry of a running note, such as a dated line or decision.
	Day dates.Day
}

// Properties that are bookkeeping, or that become the note's date.
var unsearched = []string{"date", "created", "closed", "modified", "updated", "id", "key", "host", "cssclasses"}

// And those that are bookkeeping in an ask, which has a key.
var unsearchedInAsks = []string{"receipt", "answer", "task", "task_twins", "subject"}

// Blocks returns what a note says: first its properties, then its body. The lines
// that chief generated on a daily page repeat other notes, and are left out.
func Blocks(doc *markdown.Doc, props markdown.Properties) []Block {
	var blocks []Block
	var values []string
	for _, key := range slices.Sorted(maps.Keys(props)) {
		if !slices.Contains(unsearched, key) && (props.Get("key") == "" || !slices.Contains(unsearchedInAsks, key)) {
			values = append(values, props[key]...)
		}
	}
	if len(values) > 0 {
		blocks = append(blocks, Block{Text: strings.Join(values, ", "), Line: 1})
	}
	_, generated := doc.Generated()
	sections := doc.Sections()
	var dated markdown.Section
	var sectionDay dates.Day
	open := false
	for i := doc.Body; i < len(doc.Lines); i++ {
		b := Block{Text: doc.Lines[i].Visible(0), Line: i + 1}
		if i >= dated.To {
			sectionDay = ""
		}
		if len(sections) > 0 && sections[0].Line == i {
			if day := dayOfSection(doc, sections[0]); day != "" {
				dated = sections[0]
				sectionDay = day
			}
			b.Heading = true
			open = false
			sections = sections[1:]
		}
		if b.Text == "" || generated[i] {
			open = false
			continue
		}
		own := leadingDay(b.Text)
		b.Day = cmp.Or(own, sectionDay)
		if last := len(blocks) - 1; open && own == "" && len(blocks[last].Text) < blockBytes &&
			len(b.Text) <= 2*blockBytes &&
			(blocks[last].Day == b.Day || doc.Lines[i].Text[0] <= ' ') {
			blocks[last].Text += "\n" + b.Text
			continue
		}
		blocks = appendCut(blocks, b)
		open = !b.Heading
	}
	return blocks
}

func appendCut(blocks []Block, b Block) []Block {
	for len(b.Text) > 2*blockBytes {
		at := strings.LastIndex(b.Text[:2*blockBytes], ". ") + 1
		if at < blockBytes {
			at = blockBytes + strings.IndexAny(b.Text[blockBytes:], " 。")
			if at < blockBytes {
				break
			}
		}
		head := b
		head.Text = b.Text[:at]
		b.Text = b.Text[at:]
		blocks = append(blocks, head)
	}
	return append(blocks, b)
}

// dayOfSection reads a date in a heading, or in a "Date:" line just under it.
func dayOfSection(doc *markdown.Doc, s markdown.Section) dates.Day {
	if day, _, _ := dates.Find(s.Title); day != "" {
		return day
	}
	for _, line := range doc.Lines[s.From:min(s.From+3, s.Own)] {
		if label, value, _ := strings.Cut(line.Prose, ":"); len(label) < 12 && markdown.Words(label) == "date" {
			day, _, _ := dates.Find(value)
			return day
		}
	}
	return ""
}

func leadingDay(line string) dates.Day {
	line = strings.TrimLeft(line, "-*+ [_")
	if len(line) < 8 || line[0] < '0' || line[0] > '9' || line[1] == '.' && line[2] == ' ' {
		return ""
	}
	day, _, _ := dates.Scan(line)
	return day
}
