package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
	"chief/internal/duty/primer"
)

// ContextRequest can stand in for the index's own refresh, which can take long.
type ContextRequest struct{ Refresh func() error }

// Context is what a session in the caller's folder starts with.
var Context = query("context", func(_ context.Context, c *Caller, in ContextRequest) (primer.Context, error) {
	project, _ := c.Folders.Scope(c.Dir)
	briefing := func() ([]string, error) {
		guarded := c.Dossiers
		guarded.Guard = true
		d, err := guarded.Compile(memory.Project, project)
		if err != nil {
			return nil, err
		}
		return d.Lines(), nil
	}
	return c.Primer.Build(primer.Occasion{Project: project, Refresh: in.Refresh, Brief: briefing}), nil
})

func contextTool() Tool {
	const description = "Today's date and the user's preferences, goals, open threads, recent decisions, open asks " +
		"and tasks due."
	return defineTool("context", description, func(None) (call, error) {
		return bind(Context, ContextRequest{}, func(c primer.Context) string { return c.Text }), nil
	}).readOnly()
}

// Search finds notes by a question, keywords or filters.
var Search = query("search", func(_ context.Context, c *Caller, r dossier.SearchRequest) ([]search.Hit, error) {
	hits, err := c.Dossiers.Search(r)
	if _, isBad := errors.AsType[dossier.BadInput](err); isBad {
		err = BadInput{err}
	}
	return c.guarded(hits), err
})

type searchArgs struct {
	Query   string `json:"query" jsonschema:"a \"quoted phrase\" must match exactly"`
	Folder  string `json:"folder,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Person  string `json:"person,omitempty"`
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty" jsonschema:"2027-01-08, 2026-12, last week or 30d"`
	Until   string `json:"until,omitempty"`
	Limit   int    `json:"limit,omitempty"`
}

func searchTool() Tool {
	const description = "Find notes and past decisions by a question or keywords. Search before you advise."
	const mostHits = 50
	return defineTool("search", description, func(a searchArgs) (call, error) {
		return bind(Search, dossier.SearchRequest{
			Text: a.Query, Folders: listIfGiven(a.Folder), Tags: listIfGiven(a.Tag), People: listIfGiven(a.Person),
			Projects: listIfGiven(a.Project), Since: a.Since, Until: a.Until, Limit: min(max(0, a.Limit), mostHits),
		}, hitList), nil
	}).readOnly()
}

func hitList(hits []search.Hit) string { return cmp.Or(search.HitsText(hits), "Nothing found.") }

// locate finds a note that the caller is about to read.
func (c *Caller) locate(name string) (string, error) {
	p, err := c.pathOf(name)
	if err != nil {
		return "", err
	}
	c.Distrust(c.SourceOf(p))
	return p, nil
}

// pathOf finds a visible note, by its path or its name.
func (c *Caller) pathOf(name string) (string, error) {
	p, err := c.Vault.Visible(strings.TrimPrefix(name, c.Vault.Dir+"/"))
	if err != nil {
		return "", err
	}
	if !vault.IsNote(path.Base(p)) || !c.Vault.Exists(p) {
		named, err := c.Dossiers.Searcher.Locate(name)
		if err != nil {
			return "", err
		}
		p, err = c.Vault.Visible(named)
		if err != nil {
			return "", err
		}
	}
	if !vault.IsNote(path.Base(p)) {
		return "", fmt.Errorf("%s is not a markdown note", p)
	}
	return p, nil
}

// Links returns the links, backlinks and related notes of a note.
var Links = query("links", func(_ context.Context, c *Caller, name string) (search.Graph, error) {
	if !c.isModel {
		return c.Dossiers.Searcher.Links(name)
	}
	p, err := c.locate(name)
	if err != nil {
		return search.Graph{}, err
	}
	g, err := c.Dossiers.Searcher.Links(p)
	for i, l := range g.Backlinks {
		g.Backlinks[i].Snippet = c.guarded([]search.Hit{{Path: l.Path, Line: l.Line, Snippet: l.Snippet}})[0].Snippet
	}
	return g, err
})

// Place is a note, by its path or its name, and the line to start at.
type Place struct {
	Note string
	Line int
}

// ReadNote returns a note's path and a page of its text.
var ReadNote = query("read", func(_ context.Context, c *Caller, in Place) (string, error) {
	p, err := c.locate(in.Note)
	if err != nil {
		return "", err
	}
	text, err := c.Vault.Read(p)
	if err != nil {
		return "", err
	}
	lines := markdown.SplitLines(text)
	var page strings.Builder
	for i := max(1, in.Line) - 1; i < len(lines); i++ {
		if page.Len() > 0 && page.Len()+len(lines[i].Text) > pageChars {
			fmt.Fprintf(&page, "\n(%d lines in all; read on from line %d.)", len(lines), i+1)
			break
		}
		page.WriteString(markdown.Clip(lines[i].Text, pageChars) + "\n")
	}
	return p + "\n\n" + page.String(), nil
})

type readArgs struct {
	Path  string `json:"path" jsonschema:"its path in the vault, or its name"`
	Line  int    `json:"line,omitempty" jsonschema:"the line to start at"`
	Links bool   `json:"links,omitempty" jsonschema:"list its links, backlinks and related notes instead"`
}

func readTool() Tool {
	return defineTool("read", "Read a note.", func(a readArgs) (call, error) {
		if a.Links {
			return bind(Links, a.Path, linkList), nil
		}
		return bind(ReadNote, Place{a.Path, a.Line}, asIs), nil
	}).readOnly()
}

func linkList(g search.Graph) string { return markdown.Clip(g.Text(), pageChars) }
