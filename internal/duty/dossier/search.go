package dossier

import (
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
)

// SearchRequest is a search as every surface takes it.
type SearchRequest struct {
	Text                            string
	Folders, Tags, People, Projects []string
	Since, Until                    string
	Limit                           int
}

// BadInput is a fault in what was asked, rather than in the vault.
type BadInput struct{ error }

// Search reads a request's names and dates, and runs it.
func (c Compiler) Search(r SearchRequest) ([]search.Hit, error) {
	q := search.Query{Text: r.Text, Tags: r.Tags, Limit: r.Limit}
	for _, dir := range r.Folders {
		q.Folders = append(q.Folders, strings.TrimPrefix(dir, c.Memory.Vault.Dir))
	}
	since, err := c.past(r.Since)
	if err != nil {
		return nil, err
	}
	until, err := c.past(r.Until)
	if err != nil {
		return nil, err
	}
	q.Within = dates.Span{From: since.From, To: until.To}
	for kind, names := range map[memory.Kind][]string{memory.Person: r.People, memory.Project: r.Projects} {
		for _, name := range names {
			about, err := c.About(kind, name)
			if err != nil {
				return nil, err
			}
			q.About = append(q.About, about)
		}
	}
	return c.Searcher.Search(q)
}

func (c Compiler) past(text string) (dates.Span, error) {
	if text == "" {
		return dates.Span{}, nil
	}
	span, err := dates.ParsePast(text, c.Memory.Vault.Today())
	if err != nil {
		return span, BadInput{err}
	}
	return span, nil
}
