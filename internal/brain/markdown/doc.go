// Package markdown reads notes as Obsidian does and edits them by byte range,
// so that everything outside an edit stays as the user saved it.
package markdown

import "strings"

const bom = "\ufeff"

// Line is one line of a note. Offsets index Doc.Src.
type Line struct {
	Start, End int // End excludes the line end
	Next       int // where the following line starts
	Text       string
	// Prose is Text with code, comments and frontmatter blanked out byte for
	// byte, so a match in Prose has the same offsets in Text.
	Prose string
}

// Blank reports whether the line holds only white space.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// Visible returns the line from byte offset from, without its comments.
func (l Line) Visible(from int) string {
	if strings.IndexByte(l.Prose, maskHidden) < 0 {
		return strings.TrimSpace(l.Text[from:])
	}
	var b strings.Builder
	for i := from; i < len(l.Text); i++ {
		if l.Prose[i] != maskHidden {
			b.WriteByte(l.Text[i])
		}
	}
	return strings.TrimSpace(b.String())
}

// Doc is a parsed note. Line indexes count from zero.
type Doc struct {
	Src   string
	Lines []Line
	Body  int // index of the first line after the frontmatter
	front frontmatter
}

// Parse never fails: what it cannot read is left as plain lines.
func Parse(src string) *Doc {
	d := &Doc{Src: src, Lines: SplitLines(src)}
	d.findFrontmatter()
	prose := mask(src, d.Offset(d.Body))
	for i := range d.Lines {
		d.Lines[i].Prose = prose[d.Lines[i].Start:d.Lines[i].End]
	}
	return d
}

// SplitLines splits at LF, CRLF and CR, and skips a byte order mark. It does
// not fill in Prose.
func SplitLines(src string) []Line {
	lines := make([]Line, 0, strings.Count(src, "\n")+1)
	hasCR := strings.Contains(src, "\r")
	for start := len(src) - len(strings.TrimPrefix(src, bom)); start < len(src); {
		var n int
		if hasCR {
			n = strings.IndexAny(src[start:], "\r\n")
		} else {
			n = strings.IndexByte(src[start:], '\n')
		}
		end := len(src)
		next := len(src)
		if n >= 0 {
			end = start + n
			next = start + n + 1
			if strings.HasPrefix(src[end:], "\r\n") {
				next++
			}
		}
		lines = append(lines, Line{Start: start, End: end, Next: next, Text: src[start:end]})
		start = next
	}
	return lines
}

// Offset returns where line i starts, or the end of the note past the last.
func (d *Doc) Offset(i int) int {
	if i >= len(d.Lines) {
		return len(d.Src)
	}
	return d.Lines[i].Start
}

// Texts returns the text of lines [from, to).
func (d *Doc) Texts(from, to int) []string {
	texts := make([]string, 0, to-from)
	for _, l := range d.Lines[from:to] {
		texts = append(texts, l.Text)
	}
	return texts
}

// BodyText returns what follows the frontmatter, trimmed, with LF line ends.
func (d *Doc) BodyText() string {
	return strings.TrimSpace(strings.Join(d.Texts(d.Body, len(d.Lines)), "\n"))
}

// EOL returns the line end that the note uses.
func (d *Doc) EOL() string {
	if len(d.Lines) > 0 && d.Lines[0].Next > d.Lines[0].End {
		return d.Src[d.Lines[0].End:d.Lines[0].Next]
	}
	return "\n"
}

// Splice returns the note with lines [from, to) replaced.
func (d *Doc) Splice(from, to int, lines ...string) string {
	head := d.Src[:d.Offset(from)]
	tail := d.Src[d.Offset(to):]
	if len(lines) == 0 {
		return head + tail
	}
	eol := d.EOL()
	if from > 0 && d.Lines[from-1].Next == d.Lines[from-1].End {
		head += eol
	}
	last := eol
	if to > from {
		last = d.Src[d.Lines[to-1].End:d.Lines[to-1].Next]
	}
	return head + strings.Join(lines, eol) + last + tail
}

// AppendBlock returns the note with lines added at its end, after a blank line.
func (d *Doc) AppendBlock(lines ...string) string {
	n := len(d.Lines)
	if n > 0 && !d.Lines[n-1].Blank() {
		lines = append([]string{""}, lines...)
	}
	return d.Splice(n, n, lines...)
}
