// Package search answers questions from the notes, and follows their links.
package search

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

// Searcher reads a vault through its index, which it refreshes first.
type Searcher struct {
	Vault *vault.Vault
	Index *index.Index
}

// Query is what to look for. Every part is optional.
type Query struct {
	// Text is a question or keywords. A phrase in double quotes must be there.
	Text    string
	Folders []string // any of them
	Tags    []string // all of them
	About   []About  // each must be named
	Within  dates.Span
	Limit   int // 0 for DefaultLimit
}

// DefaultLimit is the number of hits unless a query says.
const DefaultLimit = 10

// Hit is a note with its best passage.
type Hit struct {
	Path    string    `json:"path"`
	Title   string    `json:"title"`
	Date    dates.Day `json:"date"`
	Line    int       `json:"line"`
	Snippet string    `json:"snippet"`
	Score   float64   `json:"score"`
}

// The index's best matches are read and ranked again, this many at least.
const candidates = 30

// Search returns the best notes first.
func (s Searcher) Search(q Query) ([]Hit, error) {
	if err := s.Index.Refresh(); err != nil {
		return nil, err
	}
	return s.AsIndexed(q)
}

// AsIndexed is Search for a caller that has just refreshed the index.
func (s Searcher) AsIndexed(q Query) ([]Hit, error) {
	asked := understand(q.Text, s.Vault.Today())
	filter := q.filter(asked)
	if strings.TrimSpace(q.Text) == "" && len(q.Folders)+len(q.Tags)+len(q.About) == 0 && q.Within == (dates.Span{}) {
		return []Hit{}, nil
	}
	r, err := s.newRanker(asked, filter)
	if err != nil {
		return nil, err
	}
	r.about = q.About
	limit := cmp.Or(q.Limit, DefaultLimit)
	if err := r.gather(q.Text, max(candidates, limit)); err != nil {
		return nil, err
	}
	hits := []Hit{}
	ranked := r.ranked()
	for _, c := range ranked[:min(limit, len(ranked))] {
		hits = append(hits, r.hit(c))
	}
	return hits, nil
}

func (q Query) filter(asked question) index.Filter {
	f := index.Filter{Terms: asked.terms, Tags: q.Tags, Within: q.Within}
	for _, dir := range q.Folders {
		dir = strings.Trim(path.Clean("/"+dir), "/")
		if dir == "" {
			f.Folders = nil
			break
		}
		f.Folders = append(f.Folders, dir)
	}
	for _, p := range asked.phrases {
		f.Phrases = append(f.Phrases, []prose.Phrase{p})
	}
	for _, about := range q.About {
		if phrases := about.phrases(); len(phrases) > 0 {
			f.Phrases = append(f.Phrases, phrases)
		}
	}
	return f
}

// gather reads the notes that could be among the best.
func (r *ranker) gather(text string, want int) error {
	if err := r.readNamed(strings.Trim(text, `"“” `)); err != nil {
		return err
	}
	hasText := strings.TrimSpace(text) != ""
	if len(r.terms) > 0 || !hasText {
		if err := r.readSelected(r.filter, want); err != nil {
			return err
		}
	}
	if len(r.times) == 0 {
		return nil
	}
	// What is from the time in question counts, even with other words or none.
	then := r.filter
	for _, t := range r.times {
		then.During = append(then.During, t.spans...)
	}
	if err := r.readSelected(then, want/2); err != nil {
		return err
	}
	if len(r.terms) == 0 {
		return r.readSelected(then, want)
	}
	then.Terms = nil
	return r.readSelected(then, want/3)
}

// readNamed reads the notes whose title or alias is the whole query.
func (r *ranker) readNamed(name string) error {
	named, err := r.Index.Named(name)
	if len(named) == 0 {
		return err
	}
	only := r.filter
	only.Terms = nil
	only.Paths = make([]string, len(named))
	for i, n := range named {
		only.Paths[i] = n.Path
	}
	r.named = only.Paths
	return r.readSelected(only, len(named))
}

// readSelected reads on until enough notes have passed the checks that need their text.
func (r *ranker) readSelected(f index.Filter, want int) error {
	for offset, page := 0, want; want > 0; offset, page = offset+page, page*4 {
		notes, err := r.Index.Select(f, page, offset)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(notes, want) {
			want -= r.read(batch)
			if want <= 0 {
				break
			}
		}
		if len(notes) < page {
			break
		}
	}
	return nil
}
