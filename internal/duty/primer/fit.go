package primer

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
)

// Limit is the size of the longest context. Agents cut hook output at 10,000
// characters. It is counted in bytes, which no way of counting characters exceeds.
const Limit = 9500

// An item is cut to its section's share, but never to less than this many bytes.
const shortestCut = 400

// item is a line of a section, and its place among those that are shown.
type item struct {
	text  string
	place int
}

// reader returns a section's items, the one to be cut last first.
type reader func() ([]item, error)

type section struct {
	title string
	where string // where the rest is
	rank  int
	share int  // the bytes that it gets before any section gets more
	most  int  // the most items to show; 0 for all
	open  bool // there may be more items than were read
	read  reader

	items []item // in the order in which they are kept
	err   error
	lines []item // those that fit, as printed
	used  int
}

// frame is what a section prints besides its items, given how many are left out.
func (s *section) frame(omitted int) (head, foot string) {
	if len(s.items) == 0 && s.err == nil {
		return "", ""
	}
	where := clipBytes(s.where, 100)
	switch {
	case omitted > 0 && s.open:
		foot = "Left out: earlier lines, in " + where + "\n"
	case omitted > 0:
		foot = fmt.Sprintf("Left out: %d more, in %s\n", omitted, where)
	}
	if s.err != nil {
		foot += "Could not be read: " + clipBytes(markdown.OneLine(s.err.Error()), 160) + "\n"
	}
	return "\n## " + s.title + "\n", foot
}

// take adds items in order while they fit in limit bytes and in the room left.
func (s *section) take(limit int, room *int) {
	for len(s.lines) < len(s.items) && (s.most == 0 || len(s.lines) < s.most) {
		next := s.items[len(s.lines)]
		line := "- " + markdown.OneLine(next.text) + "\n"
		if longest := max(shortestCut, s.share/2); len(line) > longest {
			more := " (cut; see " + clipBytes(s.where, 100) + ")\n"
			line = clipBytes(line, longest-len(more)) + more
		}
		if s.used+len(line) > limit || len(line) > *room {
			return
		}
		s.lines = append(s.lines, item{line, next.place})
		s.used += len(line)
		*room -= len(line)
	}
}

func (s *section) body() string {
	slices.SortStableFunc(s.lines, func(a, b item) int { return a.place - b.place })
	var text strings.Builder
	for _, line := range s.lines {
		text.WriteString(line.text)
	}
	return text.String()
}

func clipBytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n-len("…")], "") + "…"
}

// fit gives every section its share, then the rest of the room by rank.
func fit(head string, sections []*section) (string, []Omitted) {
	room := Limit - len(head)
	for _, s := range sections {
		top, foot := s.frame(len(s.items))
		room -= len(top) + len(foot)
	}
	ranked := slices.SortedStableFunc(slices.Values(sections), func(a, b *section) int { return a.rank - b.rank })
	for _, s := range ranked {
		s.take(s.share, &room)
	}
	for _, s := range ranked {
		s.take(Limit, &room)
	}
	text := head
	omitted := []Omitted{}
	for _, s := range sections {
		left := len(s.items) - len(s.lines)
		top, foot := s.frame(left)
		text += top + s.body() + foot
		if left > 0 {
			omitted = append(omitted, Omitted{s.title, left, s.where})
		}
	}
	return text, omitted
}
