package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

// Related is a note on the same matter, with no link either way.
type Related struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	Why   string `json:"why"`
}

const (
	maxMentioned = 10
	maxSimilar   = 5
	tellingWords = 12
	leastShared  = 3
)

// related lists the notes that this one names without linking, then those that
// share its unusual words.
func (s Searcher) related(g Graph, doc *markdown.Doc, props markdown.Properties) ([]Related, error) {
	known := map[string]bool{g.Path: true}
	for _, l := range slices.Concat(g.Links, g.Backlinks) {
		known[l.Path] = true
	}
	related := []Related{}
	add := func(n index.Note, why string) bool {
		if known[n.Path] || s.isFurniture(n.Path) {
			return false
		}
		known[n.Path] = true
		related = append(related, Related{n.Path, n.Title, why})
		return true
	}
	blocks := prose.Blocks(doc, props)
	err := s.mentioned(blocks, add)
	if err == nil {
		err = s.similar(blocks, add)
	}
	return related, err
}

// isFurniture is true of the notes with a fixed role, whose names are everyday words.
func (s Searcher) isFurniture(p string) bool {
	l := s.Vault.Layout
	return p == "AGENTS.md" || p == "CLAUDE.md" || slices.ContainsFunc(l.Places(), func(place vault.Place) bool {
		return *place.Path == p
	})
}

func termsOf(text string) (terms []string) {
	for w := range prose.Words(text) {
		terms = append(terms, index.Term(w.Text))
	}
	return terms
}

func (s Searcher) mentioned(blocks []prose.Block, add func(index.Note, string) bool) error {
	const longest = 8
	runs := map[string]bool{}
	for _, b := range blocks {
		terms := termsOf(b.Text)
		for i := range terms {
			for n := 1; n <= longest && i+n <= len(terms); n++ {
				runs[strings.Join(terms[i:i+n], " ")] = true
			}
		}
	}
	names, err := s.Index.Names()
	names = slices.DeleteFunc(names, func(name string) bool {
		words := strings.Fields(name)
		telling := slices.ContainsFunc(words, func(w string) bool {
			return len(w) > 1 && !prose.IsStop(w) && strings.Trim(w, "0123456789") != ""
		})
		for i := range words {
			words[i] = index.Term(words[i])
		}
		return !telling || !runs[strings.Join(words, " ")]
	})
	// A longer name is less likely to be there by chance.
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	added := 0
	for _, name := range names {
		notes, err := s.Index.NamedAs(name)
		if err != nil {
			return err
		}
		for _, n := range notes {
			if added < maxMentioned && add(n, "named here, but not linked") {
				added++
			}
		}
	}
	return err
}

func (s Searcher) similar(blocks []prose.Block, add func(index.Note, string) bool) error {
	telling, typed, err := s.tellingTerms(blocks)
	if err != nil || len(telling) < leastShared {
		return err
	}
	r, err := s.newRanker(question{terms: telling}, index.Filter{Terms: telling})
	if err == nil {
		err = r.readSelected(r.filter, candidates)
	}
	if err != nil {
		return err
	}
	added := 0
	for _, c := range r.ranked() {
		var shared []string
		for i, term := range telling {
			if slices.ContainsFunc(c.blocks, func(b block) bool {
				return slices.ContainsFunc(b.matches, func(m match) bool { return m.term == i })
			}) {
				shared = append(shared, typed[term])
			}
		}
		if len(shared) >= leastShared && added < maxSimilar &&
			add(c.Note, "shares the words "+strings.Join(shared[:min(5, len(shared))], ", ")) {
			added++
		}
	}
	return nil
}

// tellingTerms picks what a note says often and few others do, each with a word
// that stands for it.
func (s Searcher) tellingTerms(blocks []prose.Block) (terms []string, typed map[string]string, err error) {
	const considered = 300
	weight := map[string]float64{}
	typed = map[string]string{}
	for _, b := range blocks {
		for w := range prose.Words(b.Text) {
			if term := prose.Term(w.Text); len(w.Text) > 2 && w.Text[0] > '9' && !prose.IsStop(w.Text) {
				weight[term]++
				typed[term] = cmp.Or(typed[term], w.Text)
			}
		}
	}
	heaviest := func(n int) []string {
		all := slices.SortedFunc(maps.Keys(weight), func(a, b string) int {
			return cmp.Or(cmp.Compare(weight[b], weight[a]), len(b)-len(a), cmp.Compare(a, b))
		})
		return all[:min(n, len(all))]
	}
	totals, err := s.Index.Totals()
	if err != nil {
		return nil, typed, err
	}
	terms = heaviest(considered)
	counts := maps.Clone(weight)
	clear(weight)
	for _, term := range terms {
		holding, err := s.Index.Frequency(term)
		if err != nil {
			return nil, typed, err
		}
		if holding > 1 && holding <= max(5, totals.Notes/4) {
			weight[term] = (1 + math.Log(counts[term])) * rarity(holding, totals.Notes)
		}
	}
	return heaviest(tellingWords), typed, nil
}
