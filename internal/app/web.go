package app

import (
	"chief/internal/brain/index"
	"chief/internal/brain/search"
)

// WebConfig is the [web] table of the machine's config.
type WebConfig struct {
	Listen string `toml:"listen,omitempty"`
	// URL is the address that a phone uses, through a private network or a tunnel.
	URL string `toml:"url,omitempty"`
	Off bool   `toml:"off,omitempty"`
}

// Glance is the searcher for a page that must answer at once. It reads the index as it
// stands, through a connection of its own that the caller closes.
func (a *App) Glance() search.Searcher {
	ix := index.New(a.Vault, a.cacheDir())
	ix.Passive = true
	return search.Searcher{Vault: a.Vault, Index: ix}
}

// BriefWithoutAgenda is today's page for a surface that shows the meetings itself.
func (a *App) BriefWithoutAgenda() (string, error) {
	b, sources := a.Briefer, a.Sources
	sources.Calendars = nil
	b.Outside = func() (today, drifting []string) { return sources.BriefLines(), a.Noticer.Waiting() }
	page, err := b.Build()
	return page.Text, err
}
