package vault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
)

const contextLines = 3

// Hunk is a run of whole lines that an edit replaced.
type Hunk struct {
	At    int      `json:"at"`   // byte offset in the text before the edit
	Line  int      `json:"line"` // line number in the text after it
	Old   string   `json:"old,omitempty"`
	New   string   `json:"new,omitempty"`
	Above []string `json:"above,omitempty"`
	Below []string `json:"below,omitempty"`
	// Twins counts the other places where New stood, so that undo can tell when
	// the lines alone do not identify the place.
	Twins int `json:"twins,omitempty"`
}

func diff(before, after string) []Hunk {
	if before == after {
		return nil
	}
	var hunks []Hunk
	for _, e := range udiff.Lines(before, after) {
		if n := len(hunks) - 1; n >= 0 && hunks[n].At+len(hunks[n].Old) == e.Start {
			hunks[n].Old += before[e.Start:e.End]
			hunks[n].New += e.New
			continue
		}
		hunks = append(hunks, Hunk{At: e.Start, Old: before[e.Start:e.End], New: e.New})
	}
	lines := markdown.SplitLines(after)
	texts := lineTexts(after)
	shift := 0
	for i := range hunks {
		h := &hunks[i]
		from, _ := slices.BinarySearchFunc(lines, h.At+shift, func(l markdown.Line, at int) int { return l.Start - at })
		added := lineTexts(h.New)
		to := min(from+len(added), len(texts))
		h.Line = from + 1
		h.Above = clipped(texts[max(0, from-contextLines):from])
		h.Below = clipped(texts[to:min(len(texts), to+contextLines)])
		if len(added) > 0 {
			h.Twins = len(places(texts, added)) - 1
		}
		shift += len(h.New) - len(h.Old)
	}
	return hunks
}

// lineTexts drops line ends, which an editor may have converted since.
func lineTexts(text string) []string {
	lines := markdown.SplitLines(text)
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return texts
}

func clip(line string) string { return markdown.Clip(line, 200) }

func clipped(lines []string) []string {
	var out []string
	for _, line := range lines {
		out = append(out, clip(line))
	}
	return out
}

// apply redoes hunks on the very text that they were made from.
func apply(text string, hunks []Hunk) string {
	var b strings.Builder
	at := 0
	for _, h := range hunks {
		b.WriteString(text[at:h.At] + h.New)
		at = h.At + len(h.Old)
	}
	return b.String() + text[at:]
}

// unapply undoes hunks on the very text that they made. It fails on a record
// that was tampered with.
func unapply(text string, hunks []Hunk) (string, bool) {
	for _, h := range hunks {
		if h.At < 0 || h.At > len(text) || !strings.HasPrefix(text[h.At:], h.New) {
			return "", false
		}
		text = text[:h.At] + h.Old + text[h.At+len(h.New):]
	}
	return text, true
}

// reverse undoes hunks on a text that has been edited since.
func reverse(text string, hunks []Hunk) (string, error) {
	texts := lineTexts(text)
	type splice struct {
		from, to int
		lines    []string
	}
	var splices []splice
	for _, h := range hunks {
		old := lineTexts(h.Old)
		added := lineTexts(h.New)
		// Appending to a last line with no line end shows as a change of that line.
		for len(old) > 0 && len(added) > 0 && old[0] == added[0] {
			h.Above = append(slices.Clone(h.Above), clip(old[0]))
			old = old[1:]
			added = added[1:]
			h.Line++
		}
		if len(old)+len(added) == 0 {
			continue
		}
		from, err := h.locate(texts, added)
		if err != nil {
			return "", err
		}
		if next := from + len(added); len(old) == 0 && next < len(texts) &&
			nestsUnder(texts[next], added[len(added)-1]) && !slices.Contains(h.Below, clip(texts[next])) {
			return "", fmt.Errorf("line %d has been nested under what it wrote", next+1)
		}
		splices = append(splices, splice{from, from + len(added), old})
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	for i, s := range slices.Backward(splices) {
		if i > 0 && splices[i-1].to > s.from {
			return "", fmt.Errorf("the lines near line %d have been rearranged since", s.from+1)
		}
		text = (&markdown.Doc{Src: text, Lines: markdown.SplitLines(text)}).Splice(s.from, s.to, s.lines...)
	}
	return text, nil
}

func nestsUnder(line, above string) bool {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	return strings.TrimSpace(line) != "" && strings.TrimSpace(above) != "" && indent(line) > indent(above)
}

// locate finds the hunk's lines, or for a deletion the gap that it left.
func (h Hunk) locate(texts, added []string) (int, error) {
	candidates := places(texts, added)
	if len(candidates) == 0 {
		return 0, fmt.Errorf("what it wrote at line %d has been edited since", h.Line)
	}
	distinct := strings.TrimSpace(strings.Join(added, "")) != ""
	if len(candidates) == 1 && h.Twins == 0 && distinct {
		return candidates[0], nil
	}
	best := 0
	bestScore := 0
	tied := false
	for _, at := range candidates {
		above, below := h.agreement(texts[:at], texts[at+len(added):])
		score := above + below
		if len(added) == 0 {
			// When a line was put in the gap both sides of it fit; keep to the one above.
			score = 2*score + min(above, 1)
		} else if len(candidates) <= h.Twins && (above == 0 || below == 0) {
			continue // one of the twins has gone, and this may be another
		}
		if score > bestScore {
			best = at
			bestScore = score
			tied = false
		} else if score == bestScore {
			tied = true
		}
	}
	if bestScore == 0 || tied {
		return 0, fmt.Errorf("the lines around line %d have been edited since, so its place is not certain", h.Line)
	}
	return best, nil
}

// agreement scores how well the lines next to a place match the hunk's context.
// Blank lines match without counting.
func (h Hunk) agreement(above, below []string) (up, down int) {
	count := func(want, have []string) (score int) {
		for i, line := range want {
			if i == len(have) || clip(have[i]) != line {
				return score
			}
			if strings.TrimSpace(line) != "" {
				score++
			}
		}
		if len(want) < contextLines && len(have) == len(want) {
			score++ // the edge of the file
		}
		return score
	}
	nearestFirst := func(lines []string) []string {
		lines = slices.Clone(lines[max(0, len(lines)-contextLines-2):])
		slices.Reverse(lines)
		return lines
	}
	return count(nearestFirst(h.Above), nearestFirst(above)), count(h.Below, below)
}

func places(texts, lines []string) []int {
	var found []int
	for at := 0; at+len(lines) <= len(texts); at++ {
		if slices.Equal(texts[at:at+len(lines)], lines) {
			found = append(found, at)
		}
	}
	return found
}

// merge joins two edits of the same text, unless they touch the same lines.
func merge(base, ours, theirs string) (string, bool) {
	edits, ok := udiff.Merge(udiff.Lines(base, ours), udiff.Lines(base, theirs))
	if !ok {
		return "", false
	}
	merged, err := udiff.Apply(base, edits)
	return merged, err == nil
}

// Diff shows the change as a unified diff.
func (c Change) Diff() string {
	var b strings.Builder
	write := func(sign string, lines []string) {
		for _, line := range lines {
			b.WriteString(sign + line + "\n")
		}
	}
	for _, f := range c.Files {
		from := "a/" + f.Path
		to := "b/" + f.Path
		if f.Created {
			from = "/dev/null"
		}
		if f.Removed {
			to = "/dev/null"
		}
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
		hunks := slices.Concat(f.Frame, f.Hunks)
		if f.Created && len(f.Frame) > 0 {
			hunks = diff("", apply(apply("", f.Frame), f.Hunks))
		}
		for _, h := range hunks {
			fmt.Fprintf(&b, "@@ line %d @@\n", h.Line)
			if c.HasKey { // part of a key would not be masked
				h.Above, h.Below = nil, nil
			}
			write(" ", h.Above)
			write("-", lineTexts(h.Old))
			write("+", lineTexts(h.New))
			write(" ", h.Below)
		}
	}
	return redact.Keys(b.String())
}
