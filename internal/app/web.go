package app

import (
	"chief/internal/brain/index"
	"chief/internal/brain/search"
)

// CachedSearcher is the searcher for a page that must answer at once. It reads the index as it
// stands, through a connection of its own that the caller closes.
func (a *App) CachedSearcher() search.Searcher {
	ix := index.New(a.Vault, a.cacheDir())
	ix.Passive = true
	return search.Searcher{Vault: a.Vault, Index: ix}
}

// BriefWithoutAgenda is today's page for a surface that shows the meetings itself.
func (a *App) BriefWithoutAgenda() (string, error) {
	b, sources := a.Operations.Briefer, a.Operations.Sources
	sources.Calendars = nil
	b.Outside = func() (today, drifting []string) { return sources.BriefLines(), a.noticer.Waiting() }
	page, err := b.Build()
	return page.Text, err
}
