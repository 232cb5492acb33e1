package markdown

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Item is a list item, at any depth and inside quotes or callouts too.
type Item struct {
	Line   int
	Lead   string // the indentation and quote marks before the marker
	Marker string // "-", "*", "+", "1." or "1)"
	Box    rune   // what is in the checkbox; 0 with no checkbox
	BoxAt  int    // offset of Box in the line
	TextAt int    // offset of Text in the line
	Text   string // as written, without comments
}

// Ticked reports whether the box is marked as done.
func (it Item) Ticked() bool { return strings.ContainsRune("xX✓✔", it.Box) }

// Item reads line i as a list item.
func (d *Doc) Item(i int) (Item, bool) {
	prose := d.Lines[i].Prose
	at := len(prose) - len(strings.TrimLeft(prose, " \t>"))
	it := Item{Line: i, Lead: prose[:at], Marker: marker(prose[at:])}
	if it.Marker == "" {
		return Item{}, false
	}
	// A list may open inside an item on the same line: "- - [ ] task".
	for m := it.Marker; m != ""; m = marker(prose[at:]) {
		at = skipSpace(prose, at+len(m))
	}
	if at == len(prose) && strings.Count(prose, it.Marker) >= 3 {
		return Item{}, false // a rule: "* * *"
	}
	if rest, ok := strings.CutPrefix(prose[at:], "["); ok {
		box, size := utf8.DecodeRuneInString(rest)
		after, closed := strings.CutPrefix(rest[size:], "]")
		if closed && box >= ' ' && (box < '0' || box > '9') && (after == "" || skipSpace(after, 0) > 0) {
			it.Box = box
			it.BoxAt = at + 1
			at = skipSpace(prose, at+size+2)
		}
	}
	it.TextAt = at
	it.Text = d.Lines[i].Visible(at)
	return it, true
}

func marker(s string) string {
	n := len(s) - len(strings.TrimLeft(s, "0123456789"))
	marks := ".)"
	if n == 0 {
		marks = "-*+"
	}
	if n > 9 || n == len(s) || strings.IndexByte(marks, s[n]) < 0 {
		return ""
	}
	if n+1 < len(s) && skipSpace(s, n+1) == n+1 {
		return ""
	}
	return s[:n+1]
}

func skipSpace(s string, at int) int {
	return len(s) - len(strings.TrimLeft(s[at:], " \t\u00a0"))
}

func indent(line string) int {
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t>"))]
	return len(lead) + 3*strings.Count(lead, "\t")
}

// ItemEnd returns the line after an item and everything nested under it.
func (d *Doc) ItemEnd(it Item) int {
	end := it.Line + 1
	for i := end; i < len(d.Lines); i++ {
		if d.Lines[i].Blank() {
			continue
		}
		if indent(d.Lines[i].Text) <= indent(it.Lead) || !strings.HasPrefix(d.Lines[i].Text, it.Lead) ||
			d.Lines[i].Text[0] == '>' && !strings.Contains(it.Lead, ">") {
			break
		}
		end = i + 1
	}
	return end
}

// Items lists the outermost items of lines [from, to).
func (d *Doc) Items(from, to int) []Item {
	var items []Item
	for i := from; i < to; i++ {
		if it, ok := d.Item(i); ok {
			items = append(items, it)
			i = d.ItemEnd(it) - 1
		}
	}
	return items
}

// WithBox returns the item's line with its checkbox set.
func (d *Doc) WithBox(it Item, box rune) string {
	line := d.Lines[it.Line].Text
	return line[:it.BoxAt] + string(box) + line[it.BoxAt+utf8.RuneLen(it.Box):]
}

// Children returns the lines nested under an item, as AddItem takes them.
func (d *Doc) Children(it Item) []string {
	lines := d.Texts(it.Line+1, d.ItemEnd(it))
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], it.Lead)
	}
	return lines
}

// ErrSwallowed means that an added line would not show.
var ErrSwallowed = errors.New("it ends inside a code block or comment that is never closed")

// AddItem returns the note with an item added to the section's list, in that
// list's own style.
func (d *Doc) AddItem(s Section, text string, children ...string) (string, error) {
	at := s.Own
	lead := ""
	mark := "-"
	var lines []string
	if items := d.Items(s.From, s.Own); len(items) > 0 && !strings.Contains(items[len(items)-1].Lead, ">") {
		last := items[len(items)-1]
		at = d.ItemEnd(last)
		lead = last.Lead
		mark = nextMarker(last.Marker)
		for at < s.Own && d.continues(at) {
			at++
		}
	} else {
		for at > s.From && d.Lines[at-1].Blank() {
			at--
		}
		if at > 0 {
			lines = []string{""}
		}
	}
	added := at + len(lines)
	lines = append(lines, lead+mark+" "+text)
	for _, child := range children {
		lines = append(lines, lead+child)
	}
	out := d.Splice(at, at, lines...)
	if _, ok := Parse(out).Item(added); !ok {
		return "", ErrSwallowed
	}
	return out, nil
}

// continues reports whether line i is the unindented rest of the item above.
func (d *Doc) continues(i int) bool {
	prose := d.Lines[i].Prose
	return !d.Lines[i].Blank() && prose[0] > ' ' && !strings.ContainsAny(prose[:1], "`~>-*_|<")
}

func nextMarker(m string) string {
	n, err := strconv.Atoi(m[:len(m)-1])
	if err != nil {
		return m
	}
	return strconv.Itoa(n+1) + m[len(m)-1:]
}
