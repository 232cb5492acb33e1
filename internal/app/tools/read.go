package tools

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
)

func readTools() []Tool {
	return []Tool{
		readOnly(define("context", "Today's date and the user's preferences, goals, open threads, recent decisions, open asks and tasks due.",
			func(s *Session, _ struct{}) (string, error) { return s.Context().Text, nil })),
		readOnly(define("search", "Find notes and past decisions by a question or keywords. Search before you advise.", (*Session).search)),
		readOnly(define("read", "Read a note.", (*Session).read)),
	}
}

type searchInput struct {
	Query   string `json:"query" jsonschema:"a \"quoted phrase\" must match exactly"`
	Folder  string `json:"folder,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Person  string `json:"person,omitempty"`
	Project string `json:"project,omitempty"`
	Since   string `json:"since,omitempty" jsonschema:"2027-01-08, 2026-12, last week or 30d"`
	Until   string `json:"until,omitempty"`
	Limit   int    `json:"limit,omitempty"`
}

func optional(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func (s *Session) search(in searchInput) (string, error) {
	hits, err := s.Dossiers.Search(dossier.SearchRequest{
		Text: in.Query, Folders: optional(in.Folder), Tags: optional(in.Tag), People: optional(in.Person), Projects: optional(in.Project),
		Since: in.Since, Until: in.Until, Limit: min(max(0, in.Limit), 50),
	})
	return cmp.Or(search.HitsText(s.guarded(hits)), "Nothing found."), err
}

type readInput struct {
	Path  string `json:"path" jsonschema:"its path in the vault, or its name"`
	Line  int    `json:"line,omitempty" jsonschema:"the line to start at"`
	Links bool   `json:"links,omitempty" jsonschema:"list its links, backlinks and related notes instead"`
}

// pageChars keeps one read from filling a model's context.
const pageChars = 20_000

func (s *Session) read(in readInput) (string, error) {
	v := s.Memory.Vault
	p, err := v.Visible(strings.TrimPrefix(in.Path, v.Dir+"/"))
	if err == nil && (!vault.IsNote(path.Base(p)) || !v.Exists(p)) {
		if p, err = s.Dossiers.Searcher.Locate(in.Path); err == nil {
			p, err = v.Visible(p)
		}
	}
	if err != nil {
		return "", err
	} else if !vault.IsNote(path.Base(p)) {
		return "", fmt.Errorf("%s is not a markdown note", p)
	}
	if s.Distrust(s.SourceOf(p)); in.Links {
		g, err := s.Dossiers.Searcher.Links(p)
		for i, l := range g.Backlinks {
			g.Backlinks[i].Snippet = s.guarded([]search.Hit{{Path: l.Path, Line: l.Line, Snippet: l.Snippet}})[0].Snippet
		}
		return markdown.Clip(g.Text(), pageChars), err
	}
	text, err := v.Read(p)
	if err != nil {
		return "", err
	}
	all := markdown.SplitLines(text)
	var page strings.Builder
	for i := max(1, in.Line) - 1; i < len(all); i++ {
		if page.Len() > 0 && page.Len()+len(all[i].Text) > pageChars {
			fmt.Fprintf(&page, "\n(%d lines in all; read on from line %d.)", len(all), i+1)
			break
		}
		page.WriteString(markdown.Clip(all[i].Text, pageChars) + "\n")
	}
	return p + "\n\n" + page.String(), nil
}
