package brief

import (
	"maps"
	"slices"

	"chief/internal/brain/vault"
)

// The day's page is synced. It links to what is in a note that is not, and leaves out the words.

// quotedNotes lists the page itself and every note that a line of it may quote.
func (b Briefer) quotedNotes(f facts, last snapshot, page string) []string {
	files := f.layout.Files
	paths := vault.PathSet{
		page: true, files.Context: true, files.Decisions: true, files.Preferences: true, files.BriefTemplate: true,
	}
	for _, m := range b.moves(f) {
		if m.note != nil && last.exists() && !last.marks[m.mark] {
			paths[m.note.Path] = true
		}
	}
	for _, t := range f.tasks {
		paths[t.Path] = true
	}
	for _, g := range f.goals {
		paths[g.Path] = true
	}
	for _, e := range f.journal {
		paths[e.Path] = true
	}
	for _, n := range f.asks {
		paths[n.Path] = true
	}
	for _, p := range f.archivedPaths {
		paths[p] = true
	}
	return slices.Collect(maps.Keys(paths))
}

// words returns a text from a note for one line of the page, or a link in its place.
func (f facts) words(path, text string) string {
	if f.hidden[path] {
		return "see " + noteLink(path)
	}
	return short(text)
}

func (f facts) threadWords(text string) string { return f.words(f.layout.Files.Context, text) }
