// Package quotes finds the words of private notes in a text that is about to be synced. Code that
// copies words says so itself. This is for what it cannot know: what a model wrote, and what was
// written before a note became private.
package quotes

import (
	"iter"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/task"
)

// Note is a text and the file that it is from.
type Note struct{ Path, Text string }

// Quote is a line of a private note, of which a text holds a phrase.
type Quote struct {
	Source string `json:"source"`
	Line   string `json:"line"`
}

// Finder compares texts with the notes of a vault. It reads each list only if it must.
type Finder struct {
	Private iter.Seq[Note]
	// Public are the texts that are synced anyway. A phrase in one of them gives nothing away.
	Public iter.Seq[string]
}

// A phrase is this many words in a row, or all of a shorter line.
const phraseWords = 5

// Find returns, for each text, the private lines that it quotes.
func (f Finder) Find(texts ...string) [][]Quote {
	quoted := f.phrasesUsed(texts)
	for public := range f.Public {
		if len(quoted.lines) == 0 {
			break
		}
		quoted.each(public, func(phrase string) { delete(quoted.lines, phrase) })
	}
	found := make([][]Quote, len(texts))
	for i, text := range texts {
		seen := map[Quote]bool{}
		quoted.each(text, func(phrase string) {
			if q := quoted.lines[phrase]; !seen[q] {
				seen[q] = true
				found[i] = append(found[i], q)
			}
		})
	}
	return found
}

// phrasesUsed returns the private phrases that stand in any of the texts.
func (f Finder) phrasesUsed(texts []string) phraseSet {
	vocabulary := map[string]bool{}
	for _, text := range texts {
		for w := range prose.Words(text) {
			vocabulary[w.Text] = true
		}
	}
	candidates := newPhraseSet()
	used := newPhraseSet()
	if len(vocabulary) == 0 {
		return used
	}
	isUnused := func(word string) bool { return !vocabulary[word] }
	for note := range f.Private {
		for _, line := range statements(note) {
			for phrase := range phrasesOf(line) {
				if !slices.ContainsFunc(phrase, isUnused) && isTelling(phrase) {
					candidates.add(strings.Join(phrase, " "), Quote{note.Path, line})
				}
			}
		}
	}
	for _, text := range texts {
		candidates.each(text, func(phrase string) { used.add(phrase, candidates.lines[phrase]) })
	}
	return used
}

// statements returns what a note says, in the pieces that chief quotes it in.
func statements(note Note) []string {
	doc := markdown.Parse(note.Text)
	var lines []string
	tasks, _ := task.Parse(note.Path, doc)
	for _, t := range tasks {
		lines = append(lines, t.Text)
	}
	_, generated := doc.Generated()
	for i := doc.Body; i < len(doc.Lines); i++ {
		text := doc.Lines[i].Visible(0)
		if item, isItem := doc.Item(i); isItem {
			text = item.Text
		}
		// Short headings are the same in everyone's notes, and in chief's pages.
		isLabel := strings.HasPrefix(text, "#") && len(prose.NewPhrase(text)) < 3
		if !generated[i] && !isLabel {
			lines = append(lines, strings.Split(text, " — ")...)
		}
	}
	return lines
}

func phrasesOf(line string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		words := prose.NewPhrase(line)
		size := min(phraseWords, len(words))
		for at := 0; size > 0 && at+size <= len(words); at++ {
			if !yield(words[at : at+size]) {
				return
			}
		}
	}
}

// isTelling reports whether a phrase is unlikely to be written twice by chance.
func isTelling(phrase []string) bool {
	const longWord = 8
	count := 0
	for _, word := range phrase {
		if !carriesMeaning(word) {
			continue
		}
		if len(word) >= longWord && !isCommon(word) || strings.ContainsAny(word, "0123456789") {
			return true
		}
		count++
	}
	return count >= 2
}

func carriesMeaning(word string) bool {
	const longestYear = 4
	if strings.Trim(word, "0123456789") == "" {
		return len(word) > longestYear
	}
	_, isMonth := dates.Month(word)
	_, isWeekday := dates.Weekday(word)
	isWeekOrQuarter := len(word) <= 3 && strings.Trim(word, "wq0123456789") == ""
	return !isMonth && !isWeekday && !isWeekOrQuarter && !prose.IsStop(word)
}

// phraseSet holds phrases, each with the line that it is from.
type phraseSet struct {
	lines      map[string]Quote
	firstWords map[string]bool
}

func newPhraseSet() phraseSet { return phraseSet{map[string]Quote{}, map[string]bool{}} }

func (s phraseSet) add(phrase string, from Quote) {
	first, _, _ := strings.Cut(phrase, " ")
	s.lines[phrase] = from
	s.firstWords[first] = true
}

// each visits the phrases of the set that stand in a text.
func (s phraseSet) each(text string, visit func(phrase string)) {
	if len(s.lines) == 0 {
		return
	}
	words := prose.NewPhrase(text)
	for at, word := range words {
		if !s.firstWords[word] {
			continue
		}
		for end := at + 1; end <= min(len(words), at+phraseWords); end++ {
			phrase := strings.Join(words[at:end], " ")
			if _, found := s.lines[phrase]; found {
				visit(phrase)
			}
		}
	}
}
