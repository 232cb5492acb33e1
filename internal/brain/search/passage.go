package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

// matcher tells which of a question's terms a word is, stemming as few as it can.
type matcher struct {
	terms    []string
	initials map[string]bool
	known    map[string]match
}

// match is a term's place in a block. Its strength is 0 for no match.
type match struct {
	term, word, offset int
	strength           float64
}

func newMatcher(terms []string) *matcher {
	m := &matcher{terms, map[string]bool{}, map[string]match{}}
	for _, term := range terms {
		m.initials[term[:min(2, len(term))]] = true
	}
	return m
}

func (m *matcher) match(w prose.Word) match {
	if w.Text != "" && w.Text[0] >= 0xe0 && w.IsPair() {
		if i := slices.IndexFunc(m.terms, func(term string) bool { return strings.Contains(w.Text, term) }); i >= 0 {
			return match{term: i, strength: 1}
		}
		return match{}
	}
	if !m.initials[prose.Initials(w.Text)] {
		return match{}
	}
	found, known := m.known[w.Text]
	if !known {
		own := index.Term(w.Text)
		if i := slices.Index(m.terms, own); i >= 0 {
			found = match{term: i, strength: 1}
		} else if i := slices.IndexFunc(m.terms, func(term string) bool { return index.Begins(own, term) }); i >= 0 {
			found = match{term: i, strength: partialMatch}
		}
		m.known[w.Text] = found
	}
	return found
}

// block is a prose.Block with the question's terms found in it.
type block struct {
	prose.Block
	words   int
	matches []match
	wanted  bool
}

func (m *matcher) scan(b prose.Block) block {
	scanned := block{Block: b}
	for w := range prose.Words(b.Text) {
		if found := m.match(w); found.strength > 0 {
			found.word, found.offset = scanned.words, w.Start
			scanned.matches = append(scanned.matches, found)
		}
		scanned.words++
	}
	return scanned
}

func (b block) together(pair [2]int) bool {
	for i, m := range b.matches {
		for _, next := range b.matches[i+1:] {
			if next.word-m.word > togetherWithin {
				break
			}
			if pair == [2]int{m.term, next.term} || pair == [2]int{next.term, m.term} {
				return true
			}
		}
	}
	return false
}

// candidate is a note that has been read.
type candidate struct {
	index.Note
	title     block
	blocks    []block
	hasWanted bool
	best      int // the first block of the best passage
	score     float64
}

// load returns nil if the note lacks a phrase that it must have.
func (r *ranker) load(n index.Note, m *matcher) *candidate {
	doc, err := r.Vault.Doc(n.Path)
	if err != nil {
		return nil // the index reports it
	}
	props, _ := doc.Properties()
	c := &candidate{Note: n, title: m.scan(prose.Block{Text: vault.Stem(n.Path)})}
	blocks := prose.Blocks(doc, props)
	says := func(in func(string) bool) bool {
		return in(c.title.Text) || slices.ContainsFunc(blocks, func(b prose.Block) bool { return in(b.Text) })
	}
	if slices.ContainsFunc(r.phrases, func(p prose.Phrase) bool {
		return !says(p.In)
	}) || slices.ContainsFunc(r.about, func(a About) bool { return !says(a.In) }) {
		return nil
	}
	for _, b := range blocks {
		scanned := m.scan(b)
		_, scanned.wanted = r.wanted(b.Text)
		c.blocks = append(c.blocks, scanned)
		c.hasWanted = c.hasWanted || scanned.wanted
	}
	return c
}

// wanted finds what the passage shown must hold: a quoted phrase, or with nothing
// else to go by, a name.
func (r *ranker) wanted(text string) (at int, found bool) {
	for _, p := range r.phrases {
		for start := range p.Find(text) {
			return start, true
		}
	}
	for _, a := range r.about {
		if start, _, found := a.Find(text); found && len(r.terms) == 0 {
			return start, true
		}
	}
	return 0, false
}

// passage is a block and the next, unless that starts another section or entry.
func (c *candidate) passage(i int) []block {
	if i+1 < len(c.blocks) && !c.blocks[i+1].Heading && c.blocks[i+1].Day == c.blocks[i].Day {
		return c.blocks[i : i+2]
	}
	return c.blocks[i : i+1]
}

func (c *candidate) firstHeading() int {
	return slices.IndexFunc(c.blocks, func(b block) bool { return b.Heading })
}

func (c *candidate) bestPassage() []block {
	if len(c.blocks) == 0 {
		return nil
	}
	return c.passage(c.best)
}

func (c *candidate) day() dates.Day {
	if len(c.blocks) == 0 {
		return c.Day
	}
	return cmp.Or(c.blocks[c.best].Day, c.Day)
}

const snippetChars = 320

// hit shows the best passage from its weightiest line.
func (r *ranker) hit(c *candidate) Hit {
	h := Hit{Path: c.Path, Title: c.Title, Date: c.day(), Line: 1, Score: math.Round(c.score*100) / 100}
	var text string
	at := 0
	heaviest := -1.0
	for _, b := range c.bestPassage() {
		offset := 0
		for i, line := range strings.Split(b.Text, "\n") {
			first, weight := r.weigh(b, offset, line)
			if weight > heaviest {
				h.Line = b.Line + i
				at = len(text) + first
				heaviest = weight
			}
			offset += len(line) + 1
		}
		text += b.Text + "\n"
	}
	h.Snippet = around(text, at)
	return h
}

// weigh adds up the distinct terms on a line of a block, and finds the rarest.
func (r *ranker) weigh(b block, offset int, line string) (rarest int, weight float64) {
	if at, found := r.wanted(line); found {
		return offset + at, namedBonus
	}
	var counted []int
	rarest, top := offset, 0.0
	for _, m := range b.matches {
		if m.offset < offset || m.offset >= offset+len(line) || slices.Contains(counted, m.term) {
			continue
		}
		counted = append(counted, m.term)
		weight += r.weights[m.term]
		if r.weights[m.term] > top {
			rarest = m.offset
			top = r.weights[m.term]
		}
	}
	return rarest, weight
}

// around cuts a text down to a snippet that holds the given offset.
func around(text string, at int) string {
	before := []rune(text[:at])
	if keep := max(snippetChars/3, snippetChars-utf8.RuneCountInString(text[at:])); len(before) > keep {
		lead := string(before[len(before)-keep:])
		if space := strings.IndexAny(lead, " \n"); space >= 0 && space < len(lead)/3 {
			lead = lead[space+1:]
		}
		text = "…" + lead + text[at:]
	}
	return markdown.Clip(markdown.Unescape(markdown.OneLine(text)), snippetChars+1)
}
