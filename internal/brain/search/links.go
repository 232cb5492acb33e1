package search

import (
	"math"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Graph is a note's place among the others.
type Graph struct {
	Path      string    `json:"path"`
	Links     []Link    `json:"links"`
	Backlinks []Link    `json:"backlinks"`
	Related   []Related `json:"related"`
}

// Link is a link as seen from one end. Path is the note at the other end, or ""
// if the link leads nowhere. Line is in the note that holds the link.
type Link struct {
	Path    string `json:"path"`
	Target  string `json:"target"`
	Heading string `json:"heading,omitempty"`
	Embed   bool   `json:"embed,omitempty"`
	Line    int    `json:"line"`
	Snippet string `json:"snippet"`
}

// Links returns the graph around the note that Locate finds.
func (s Searcher) Links(name string) (Graph, error) {
	p, err := s.Locate(name)
	if err != nil {
		return Graph{}, err
	}
	doc, err := s.Vault.Doc(p)
	if err != nil {
		return Graph{}, err
	}
	props, _ := doc.Properties() // the index reports broken frontmatter
	r := &resolver{Searcher: s}
	g := Graph{Path: p, Links: []Link{}}
	for _, ref := range doc.Refs(props) {
		to := r.resolve(p, ref.Target)
		ref.Heading = s.HeadingIn(to, ref.Target, ref.Heading)
		g.Links = append(g.Links, linkOf(doc, ref, to))
	}
	g.Backlinks = r.backlinks(p, slices.Concat([]string{vault.Stem(p)}, props["aliases"], props["alias"]), math.MaxInt)
	if r.err != nil {
		return g, r.err
	}
	g.Related, err = s.related(g, doc, props)
	return g, err
}

func linkOf(doc *markdown.Doc, ref markdown.Ref, other string) Link {
	line := doc.Lines[ref.Line-1].Text
	return Link{
		other, ref.Target, ref.Heading, ref.Embed, ref.Line, around(line, max(0, strings.Index(line, ref.Target))),
	}
}

func (r *resolver) backlinks(to string, names []string, most int) []Link {
	var sources []string
	for _, name := range names {
		linking, err := r.Index.Linking(name)
		r.keepFirst(err)
		for _, n := range linking {
			sources = append(sources, n.Path)
		}
	}
	slices.Sort(sources)
	links := []Link{}
	sources = slices.Compact(sources)
	for _, from := range sources[:min(most, len(sources))] {
		doc, err := r.Vault.Doc(from)
		if err != nil || from == to {
			continue
		}
		props, _ := doc.Properties()
		for _, ref := range doc.Refs(props) {
			named := slices.ContainsFunc(names, func(name string) bool {
				return markdown.Key(name) == markdown.Key(index.LinkName(ref.Target))
			})
			if named && r.resolve(from, ref.Target) == to {
				links = append(links, linkOf(doc, ref, from))
			}
		}
	}
	return links
}

// Backlinks lists the links to a note from its first so many sources.
func (s Searcher) Backlinks(p string, props markdown.Properties, most int) ([]Link, error) {
	r := &resolver{Searcher: s}
	links := r.backlinks(p, slices.Concat([]string{vault.Stem(p)}, props["aliases"], props["alias"]), most)
	return links, r.err
}

// Resolve returns the file that a link in a note means, or "".
func (s Searcher) Resolve(from, target string) string {
	return (&resolver{Searcher: s}).resolve(from, target)
}
