package search

import (
	"fmt"
	"strings"
)

// HitsText shows hits to a person or a model.
func HitsText(hits []Hit) string {
	parts := make([]string, len(hits))
	for i, h := range hits {
		parts[i] = fmt.Sprintf("%s:%d · %s · %s\n  %s\n", h.Path, h.Line, h.Title, h.Date, h.Snippet)
	}
	return strings.Join(parts, "\n")
}

// Text shows the graph to a person or a model.
func (g Graph) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nLinks (%d):\n", g.Path, len(g.Links))
	for _, l := range g.Links {
		to := l.Path
		if to == "" {
			to = l.Target + " (no such note)"
		} else if l.Heading != "" {
			to += "#" + l.Heading
		}
		if l.Embed {
			to += " (embedded)"
		}
		fmt.Fprintf(&b, "  line %d → %s\n", l.Line, to)
	}
	fmt.Fprintf(&b, "\nBacklinks (%d):\n", len(g.Backlinks))
	for _, l := range g.Backlinks {
		fmt.Fprintf(&b, "  %s:%d  %s\n", l.Path, l.Line, l.Snippet)
	}
	fmt.Fprintf(&b, "\nRelated (%d):\n", len(g.Related))
	for _, r := range g.Related {
		fmt.Fprintf(&b, "  %s: %s\n", r.Path, r.Why)
	}
	return b.String()
}
