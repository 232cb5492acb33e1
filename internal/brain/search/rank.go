package search

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
)

// A note's score is its BM25, that of its title and that of its best passage, and
// these times each further sign.
const (
	pairWeight = 0.75 // words of the question stand together in that passage
	dateWeight = 4    // it is from the time in question
	namedBonus = 1000 // an exact title or alias comes first
	// Even a word that is in every note tells one passage from another.
	passageFloor = 0.75
	// A longer word counts in part: postgres finds PostgreSQL.
	partialMatch = 0.4
	negligible   = 1e-9
)

// The usual lengths, in words.
const (
	passageWords   = 60
	titleWords     = 3
	togetherWithin = 5
)

// ranker scores the notes for one question.
type ranker struct {
	Searcher
	question
	filter    index.Filter
	about     []About
	weights   []float64 // of each term, by its rarity
	noteWords float64   // in an average note
	times     []period
	named     []string
	seen      map[string]*candidate // nil for a note that failed a check
}

// period is a time that the question names, weighted by how few notes it has.
type period struct {
	spans  []dates.Span
	weight float64
}

func rarity(holding, all int) float64 {
	return math.Log(1 + (float64(all-holding)+0.5)/(float64(holding)+0.5))
}

func (s Searcher) newRanker(q question, filter index.Filter) (*ranker, error) {
	totals, err := s.Index.Totals()
	if err != nil {
		return nil, err
	}
	r := &ranker{Searcher: s, question: q, filter: filter, seen: map[string]*candidate{}}
	r.noteWords = max(1, float64(totals.Words)/float64(max(1, totals.Notes)))
	for _, term := range q.terms {
		holding, err := s.Index.Frequency(term)
		if err != nil {
			return nil, err
		}
		r.weights = append(r.weights, rarity(holding, totals.Notes))
	}
	for _, m := range q.times {
		spans := m.Spans(totals.Earliest)
		holding, err := s.Index.Count(index.Filter{During: spans})
		if err != nil {
			return nil, err
		}
		r.times = append(r.times, period{spans, rarity(max(1, holding), totals.Notes)})
	}
	return r, nil
}

// read scores the notes that it has not seen, and counts those that pass.
func (r *ranker) read(notes []index.Note) (passed int) {
	scored := make([]*candidate, len(notes))
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 4)
	for first := range workers {
		wg.Go(func() {
			m := newMatcher(r.terms)
			for i := first; i < len(notes); i += workers {
				var seen bool
				scored[i], seen = r.seen[notes[i].Path]
				if !seen {
					scored[i] = r.score(notes[i], m)
				}
			}
		})
	}
	wg.Wait()
	for i, c := range scored {
		r.seen[notes[i].Path] = c
		if c != nil {
			passed++
		}
	}
	return passed
}

func (r *ranker) bm25(usualWords, floor float64, blocks ...block) (score float64) {
	const saturation, lengthPull = 1.5, 0.8
	counts := make([]float64, len(r.terms))
	words := 0
	for _, b := range blocks {
		words += b.words
		for _, m := range b.matches {
			counts[m.term] += m.strength
		}
	}
	norm := saturation * (1 - lengthPull + lengthPull*float64(words)/usualWords)
	for term, n := range counts {
		score += (r.weights[term] + floor) * n * (saturation + 1) / (n + norm)
	}
	return score
}

// timeliness is how well a day fits the times in question. People write things up
// afterwards, so the days just after count in part.
func (r *ranker) timeliness(day dates.Day) (score float64) {
	for _, t := range r.times {
		var fit float64
		for _, s := range t.spans {
			if s.Holds(day) {
				fit = 1
			} else if day > s.To {
				fit = max(fit, 0.8*math.Exp(-float64(day.Since(s.To)-1)/7))
			}
		}
		score += fit * t.weight
	}
	return score
}

func (r *ranker) togetherness(blocks []block) (score float64) {
	for _, pair := range r.pairs {
		if slices.ContainsFunc(blocks, func(b block) bool { return b.together(pair) }) {
			score += min(r.weights[pair[0]], r.weights[pair[1]])
		}
	}
	return score
}

func (r *ranker) score(n index.Note, m *matcher) *candidate {
	c := r.load(n, m)
	if c == nil {
		return nil
	}
	top := 0.0
	best := 0.0
	found := false
	for i := range c.blocks {
		passage := c.passage(i)
		day := cmp.Or(passage[0].Day, n.Day)
		if !r.filter.Within.Holds(day) || c.hasWanted && !passage[0].wanted {
			continue
		}
		score := dateWeight * r.timeliness(day)
		if slices.ContainsFunc(passage, func(b block) bool { return len(b.matches) > 0 }) {
			score += r.bm25(passageWords, passageFloor, passage...) + pairWeight*r.togetherness(passage)
		}
		// A note's own heading, with nothing under it, counts for the note but is shown last.
		top = max(top, score)
		if len(passage) == 1 && passage[0].Heading && i == c.firstHeading() {
			score = min(score, negligible)
		}
		// Of equals, the newest entry is shown, and the body rather than the properties.
		if score > best || !found || score == best &&
			(day > c.day() || c.blocks[c.best].Line == 1 && !passage[0].Heading) {
			best = score
			found = true
			c.best = i
		}
	}
	if !found && (len(c.blocks) > 0 || !r.filter.Within.Holds(n.Day)) {
		return nil
	}
	c.score = top + r.bm25(r.noteWords, 0, append(c.blocks, c.title)...) + r.bm25(titleWords, 0, c.title)
	if slices.Contains(r.named, n.Path) {
		c.score += namedBonus
	}
	if c.score < negligible && len(r.terms)+len(r.times) > 0 {
		return nil
	}
	return c
}

func (r *ranker) ranked() []*candidate {
	var ranked []*candidate
	for _, c := range r.seen {
		if c != nil {
			ranked = append(ranked, c)
		}
	}
	slices.SortFunc(ranked, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.day(), a.day()), cmp.Compare(a.Path, b.Path))
	})
	return ranked
}
