package gitsync

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// hunk replaces the lines [from, to) of a base.
type hunk struct {
	from, to int
	lines    []string
	theirs   bool
}

func hunks(base, side string, theirs bool) (all []hunk) {
	for _, e := range udiff.Lines(base, side) {
		h := hunk{
			strings.Count(base[:e.Start], "\n"), strings.Count(base[:e.End], "\n"),
			slices.Collect(strings.Lines(e.New)), theirs,
		}
		if n := len(all) - 1; n >= 0 && all[n].to == h.from {
			all[n].to, all[n].lines = h.to, append(all[n].lines, h.lines...)
		} else {
			all = append(all, h)
		}
	}
	return all
}

func ended(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "\n"
	}
	return text
}

// mergeLines joins two edits of a text. Lines that both add at one place all stay, if
// the text is a list. Where both rewrote the same line there are two results.
func mergeLines(base, ours, theirs string, list bool) (withOurs, withTheirs string) {
	base = ended(base)
	ours = ended(ours)
	theirs = ended(theirs)
	if base == "" && list { // both made the file, so what they share is its base
		shared, _ := udiff.Apply(ours, deletionsOnly(udiff.Lines(ours, theirs)))
		base = shared
	}
	old := slices.Collect(strings.Lines(base))
	all := append(hunks(base, ours, false), hunks(base, theirs, true)...)
	slices.SortStableFunc(all, func(a, b hunk) int { return 2*(a.from-b.from) + min(1, max(-1, a.to-b.to)) })
	at := 0
	for i := 0; i < len(all); {
		from := all[i].from
		to := all[i].to
		n := i + 1
		for ; n < len(all) && (all[n].from < to || all[n].to == from); n++ {
			to = max(to, all[n].to)
		}
		a, b := resolve(old[from:to], sideOf(old, from, to, all[i:n], false), sideOf(old, from, to, all[i:n], true),
			list)
		before := strings.Join(old[at:from], "")
		withOurs = withOurs + before + strings.Join(a, "")
		withTheirs = withTheirs + before + strings.Join(b, "")
		at = to
		i = n
	}
	rest := strings.Join(old[at:], "")
	return withOurs + rest, withTheirs + rest
}

func deletionsOnly(edits []udiff.Edit) []udiff.Edit {
	for i := range edits {
		edits[i].New = ""
	}
	return edits
}

// sideOf returns lines [from, to) as one side left them.
func sideOf(old []string, from, to int, group []hunk, theirs bool) (lines []string) {
	for _, h := range group {
		if h.theirs == theirs {
			lines = slices.Concat(lines, old[from:h.from], h.lines)
			from = h.to
		}
	}
	return append(lines, old[from:to]...)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func resolve(old, ours, theirs []string, list bool) (withOurs, withTheirs []string) {
	ourNew := without(ours, old)
	theirNew := without(theirs, old)
	bothRemoved := len(without(without(old, ours), theirs)) > 0
	switch {
	case slices.Equal(old, theirs), slices.Equal(ours, theirs):
		return ours, ours
	case slices.Equal(old, ours):
		return theirs, theirs
	case !list, bothRemoved && len(without(ourNew, theirNew)) > 0 && len(without(theirNew, ourNew)) > 0:
		return ours, theirs
	}
	// Each side's block stays whole, since two entries may well share a line.
	added := theirs
	switch {
	case len(old) > 0:
		added = without(theirNew, ours)
	case len(without(theirs, ours)) == 0:
		added = nil
	case len(without(ours, theirs)) == 0:
		ours = nil
	}
	joined := append(without(ours, without(old, theirs)), added...)
	return joined, joined
}
