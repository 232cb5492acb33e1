package tools

import (
	"cmp"
	"fmt"
	"path"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/duty/brief"
)

func pageTools() []Tool {
	return []Tool{
		harmlessIf(define("page", "Write a section on today's page or this week's recap. The same heading replaces your earlier text.", (*Session).page),
			func(_ *Session, in pageInput) bool { return in.Page != "week" }),
		define("about", "Add a lasting fact about the user's role, company or way of working.", (*Session).about),
	}
}

type pageInput struct {
	Page    string `json:"page,omitempty" jsonschema:"today (default) or week"`
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

func (s *Session) page(in pageInput) (string, error) {
	v := s.Memory.Vault
	p := path.Join(v.Layout.Folders.Weekly, v.Today().Week()+"-recap.md")
	switch cmp.Or(in.Page, "today") {
	case "week":
	case "today":
		if p = brief.PagePath(v.Layout, v.Today()); !v.Exists(p) {
			page, err := s.Briefer.Build()
			if err == nil {
				_, err = s.Briefer.Write(vault.Chief, page)
			}
			if err != nil {
				return "", err
			}
		}
	default:
		return "", fmt.Errorf("%q is not a page; use today or week", in.Page)
	}
	change, err := s.Memory.SetSection(s.Actor, v.PlaceFor(p), in.Heading, markdown.Defuse(in.Text))
	return s.saved(in.Heading, change, err)
}

func (s *Session) about(in journalInput) (string, error) {
	change, err := s.Memory.AddAbout(s.Actor, in.Text)
	return s.saved(in.Text, change, err)
}
