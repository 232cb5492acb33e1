package app

import (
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
func (a *App) Search(r SearchRequest) ([]search.Hit, error) {
	q := search.Query{Text: r.Text, Folders: r.Folders, Tags: r.Tags, Limit: r.Limit}
	since, err := a.past(r.Since)
	if err != nil {
		return nil, err
	}
	until, err := a.past(r.Until)
	if err != nil {
		return nil, err
	}
	q.Within = dates.Span{From: since.From, To: until.To}
	for kind, names := range map[memory.Kind][]string{memory.Person: r.People, memory.Project: r.Projects} {
		for _, name := range names {
			about, err := a.Dossiers.About(kind, name)
			if err != nil {
				return nil, err
			}
			q.About = append(q.About, about)
		}
	}
	return a.Searcher.Search(q)
}

func (a *App) past(text string) (dates.Span, error) {
	if text == "" {
		return dates.Span{}, nil
	}
	span, err := dates.ParsePast(text, a.Vault.Today())
	if err != nil {
		return span, BadInput{err}
	}
	return span, nil
}
