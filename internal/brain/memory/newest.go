package memory

import (
	"cmp"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
)

// Line is something that a note says, ready to be quoted.
type Line struct {
	// Under holds the headings, lead-in and parent items above it.
	Under string
	Text  string
	// Date is the day that the line or one of its labels gives, unless that is still to come.
	Date dates.Day
}

// String returns the line with its labels.
func (l Line) String() string { return Labelled(l.Under, l.Text) }

// timed is a line of a list that may be in either order. when sorts as text, and may be "".
type timed struct{ when, under string }

// newestFirst returns the indexes of the lines, newest first. A line that does not say when it
// was written is as new as the one above it under the same labels.
func newestFirst(lines []timed) []int {
	// A run is some lines in a row that are of one time.
	type run struct {
		when    string
		indexes []int
	}
	var runs []run
	for i, line := range lines {
		last := len(runs) - 1
		follows := i > 0 && line.when == "" && line.under == lines[i-1].under
		if i == 0 || !follows && line.when != runs[last].when {
			runs = append(runs, run{when: line.when})
			last++
		}
		runs[last].indexes = append(runs[last].indexes, i)
	}
	var dated []*run
	for i := range runs {
		slices.Reverse(runs[i].indexes)
		if runs[i].when != "" {
			dated = append(dated, &runs[i])
		}
	}
	// Each run goes the way of its neighbours, as chief adds at the end even of a note that is
	// kept newest first.
	for i := 1; i < len(dated); i++ {
		if dated[i].when >= dated[i-1].when {
			continue
		}
		slices.Sort(dated[i].indexes)
		if i == 1 {
			slices.Sort(dated[0].indexes)
		}
	}
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.when, a.when) })
	var order []int
	for _, r := range runs {
		order = append(order, r.indexes...)
	}
	return order
}

// inOrder returns the items at the given indexes.
func inOrder[T any](items []T, order []int) []T {
	sorted := make([]T, len(order))
	for i, at := range order {
		sorted[i] = items[at]
	}
	return sorted
}

// openingLines is how many lines at the top of a note are taken to say what it is about.
const openingLines = 3

// KeepOrder returns the indexes of a note's lines, in the order in which to keep them when not
// all fit: the newest, the opening lines, and then the rest, newest first. However many are
// kept, a correction is among them if what it corrects is.
func KeepOrder(lines []Line) []int {
	if len(lines) == 0 {
		return nil
	}
	times := make([]timed, len(lines))
	for i, line := range lines {
		times[i] = timed{string(line.Date), line.Under}
	}
	newest := newestFirst(times)
	first := []int{0, newest[0]} // with no dates, either end may be the new one
	dated := slices.IndexFunc(newest, func(i int) bool { return lines[i].Date != "" })
	if dated >= 0 {
		first = []int{newest[0], newest[dated]}
	}
	for i := 0; i < min(openingLines, len(lines)) && lines[i].Date == ""; i++ {
		first = append(first, i)
	}
	if last := len(lines) - 1; lines[last].Date == "" {
		first = append(first, last)
	}
	return newCorrections(lines, newest).before(append(first, newest...))
}

// KeepOrderOfNewest is KeepOrder for lines that are newest first already.
func KeepOrderOfNewest(lines []Line) []int {
	newest := make([]int, len(lines))
	for i := range newest {
		newest[i] = i
	}
	return newCorrections(lines, newest).before(newest)
}

const (
	// mostQuoted is more lines than any context or briefing has room for.
	mostQuoted = 300
	// mostRestated is how often a fact may be put right. More lines that are alike are a series.
	mostRestated = 10
	// mostExplicit is how many of the lines that say they correct something are kept for one fact.
	mostExplicit = 3
)

var correctingWords = []string{
	"correction", "corrected", "actually", "now", "no longer", "not anymore", "any more", "instead",
	"update", "updated", "changed", "moved", "wrong",
}

// corrections finds the lines that may correct another. It goes by their words, so it errs
// towards keeping a line.
type corrections struct {
	lines    []Line
	age      []int // 0 for the newest line
	terms    []prose.Terms
	holders  map[string][]int // the lines that hold a term
	corrects []bool           // the line says that it corrects something
}

func newCorrections(lines []Line, newest []int) corrections {
	c := corrections{lines: lines, age: make([]int, len(lines)), holders: map[string][]int{}}
	for age, i := range newest {
		c.age[i] = age
	}
	for i, line := range lines {
		_, text := Undate(markdown.Clip(line.Text, 300))
		c.terms = append(c.terms, prose.TermsOf(text))
		c.corrects = append(c.corrects, markdown.HasWords(line.Under+" "+text, correctingWords...))
		for term := range c.terms[i] {
			c.holders[term] = append(c.holders[term], i)
		}
	}
	return c
}

// before returns each line of an order once, with its corrections moved before it.
func (c corrections) before(order []int) []int {
	var kept []int
	seen := make([]bool, len(c.lines))
	visited := 0
	var keep func(int)
	keep = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		visited++
		if visited <= mostQuoted {
			for _, correction := range c.of(i) {
				keep(correction)
			}
		}
		kept = append(kept, i)
	}
	for _, i := range order {
		keep(i)
	}
	return kept
}

// of returns the corrections of a line, newest first.
func (c corrections) of(fact int) []int {
	shared := make([]int, len(c.lines))
	for term := range c.terms[fact] {
		for _, i := range c.holders[term] {
			shared[i]++
		}
	}
	var explicit, restated []int
	for i, count := range shared {
		switch {
		case count == 0 || i == fact:
		case c.corrects[i] && c.mayFollow(i, fact):
			explicit = append(explicit, i)
		case c.age[i] < c.age[fact] && 2*count > len(c.terms[fact]):
			restated = append(restated, i)
		}
	}
	if len(restated) > mostRestated {
		restated = nil
	}
	// The closest in wording, so that a note full of "now" does not crowd out its opening lines.
	slices.SortFunc(explicit, func(a, b int) int { return cmp.Or(shared[b]-shared[a], c.age[a]-c.age[b]) })
	found := slices.Concat(explicit[:min(len(explicit), mostExplicit)], restated)
	slices.SortFunc(found, func(a, b int) int { return c.age[a] - c.age[b] })
	return found
}

// mayFollow reports whether a line that says it corrects something can be newer than a fact.
// Where the dates do not tell, its words count for more than its place.
func (c corrections) mayFollow(i, fact int) bool {
	if c.age[i] < c.age[fact] {
		return true
	}
	date := c.lines[i].Date
	factDate := c.lines[fact].Date
	return !c.corrects[fact] && (date == "" || date == factDate)
}
