package memory

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
)

// relinker keeps links leading to the same files through a move. It resolves them as they are before it.
type relinker struct {
	searcher search.Searcher
	move     Move
}

// sources lists the other notes that link to the moved one.
func (r relinker) sources() ([]string, error) {
	backlinks, err := r.searcher.Backlinks(r.move.From, nil, math.MaxInt)
	var paths []string
	for _, link := range backlinks {
		paths = append(paths, link.Path)
	}
	return slices.Compact(paths), err
}

// update returns the text that a note is to have after the move.
func (r relinker) update(p string, doc *markdown.Doc) string {
	newPlace := p
	if p == r.move.From {
		newPlace = r.move.To
	}
	return doc.Relink(func(target string, isWikilink bool) string {
		resolved := r.searcher.Resolve(p, target)
		isRelative := !isWikilink || strings.HasPrefix(target, ".")
		if resolved == r.move.From {
			resolved = r.move.To
		} else if resolved == "" || !isRelative || path.Dir(newPlace) == path.Dir(p) {
			return ""
		}
		if isWikilink {
			return r.wikilinkTo(resolved, target)
		}
		relative, _ := filepath.Rel(path.Dir(newPlace), resolved) // both are in the vault
		return relative
	})
}

// wikilinkTo is as short as the old link, unless another note has the same name.
func (r relinker) wikilinkTo(p, old string) string {
	whole := p
	if vault.IsNote(path.Base(p)) {
		whole = strings.TrimSuffix(p, path.Ext(p))
	}
	named, _ := r.searcher.Index.Named(vault.Stem(p)) // the whole path is always right
	isShared := slices.ContainsFunc(named, func(n index.Note) bool {
		return n.Path != p && n.Path != r.move.From && strings.EqualFold(vault.Stem(n.Path), vault.Stem(p))
	})
	if isShared || strings.Contains(old, "/") {
		return whole
	}
	return path.Base(whole)
}
