package quotes

import (
	"iter"
	"slices"
	"strings"

	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

// Reading is what a model has been shown, so that chief can tell when it repeats a private note.
type Reading struct{ texts []string }

// mostRemembered bounds a long session's reading, in bytes. Whole phrases are found without it.
const mostRemembered = 1 << 20

// Add notes a text that the model was shown.
func (r *Reading) Add(text string) {
	r.texts = append(r.texts, text)
	size := 0
	for i, text := range slices.Backward(r.texts) {
		if size > mostRemembered {
			r.texts = r.texts[i+1:]
			return
		}
		size += len(text)
	}
}

// Sources returns the private notes that a model's text draws on. It does so if it holds a phrase
// of one, or a word of a private line that it was shown, unless a public note or the user said the same.
func (r *Reading) Sources(v *vault.Vault, text, userWords string) []string {
	notes := List(v)
	if len(notes.Private) == 0 {
		return nil
	}
	finder := Finder{Private: notes.Read(notes.Private), Public: notes.PublicTexts(userWords)}
	found := finder.Find(text, strings.Join(r.texts, "\n"))
	quoted := found[0]
	shown := found[1]
	var sources []string
	for _, q := range quoted {
		sources = append(sources, q.Source)
	}
	if len(sources) == 0 {
		sources = retold(text, shown, finder.Public)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// retold returns the sources of the lines that share words with a text, and with no public one: one
// rare word, or two common ones.
func retold(text string, shown []Quote, public iter.Seq[string]) []string {
	written := prose.TermsOf(text)
	linesWith := map[string][]Quote{}
	for _, q := range shown {
		for w := range prose.Words(q.Line) {
			term := prose.Term(w.Text)
			if written[term] && carriesMeaning(w.Text) && !slices.Contains(linesWith[term], q) {
				linesWith[term] = append(linesWith[term], q)
			}
		}
	}
	// Finding a word's stem is slow, so each word is looked at once.
	looked := map[string]bool{}
	for known := range public {
		if len(linesWith) == 0 {
			break
		}
		for w := range prose.Words(known) {
			if !looked[w.Text] {
				looked[w.Text] = true
				delete(linesWith, prose.Term(w.Text))
			}
		}
	}
	var sources []string
	shared := map[Quote]int{}
	for term, lines := range linesWith {
		for _, q := range lines {
			shared[q]++
			if shared[q] > 1 || !commonTerms()[term] {
				sources = append(sources, q.Source)
			}
		}
	}
	return sources
}
