package search

import (
	"slices"
	"strings"
	"unicode"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/prose"
)

// maxTerms bounds the work for a pasted page. Its first words are used.
const maxTerms = 64

// question is a query's text, understood.
type question struct {
	terms   []string
	pairs   [][2]int // terms that stand next to each other
	phrases []prose.Phrase
	times   []dates.Mention
}

// understand never fails: any text is a question.
func understand(text string, today dates.Day) question {
	var q question
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`).Replace(text), `"`)
	for i, part := range parts {
		phrase := prose.NewPhrase(part)
		if quoted := i%2 == 1 && i < len(parts)-1; quoted && len(phrase) > 0 {
			q.phrases = append(q.phrases, phrase)
			q.add(part, !slices.ContainsFunc(phrase, func(word string) bool { return !prose.IsStop(word) }))
			continue
		}
		for _, m := range slices.Backward(dates.Mentions(part, today)) {
			q.times = append(q.times, m)
			if m.Relative {
				part = part[:m.Start] + part[m.End:]
			}
		}
		q.add(part, false)
	}
	if len(q.terms)+len(q.times) == 0 {
		q.add(text, true)
	}
	return q
}

func (q *question) add(text string, keepStops bool) {
	last := -1
	hasLowerCase := strings.ContainsFunc(text, unicode.IsLower)
	for w := range prose.Words(text) {
		// Will and IT are names, though will and it are not.
		typed := text[w.Start:w.End]
		before := strings.TrimRight(text[:w.Start], " ")
		named := hasLowerCase && len(typed) > 1 &&
			(typed == strings.ToUpper(typed) || typed == "Will" || typed == "Don" ||
				unicode.IsUpper(rune(typed[0])) && before != "" && !strings.ContainsAny(before[len(before)-1:], ".?!:"))
		if prose.IsStop(w.Text) && !keepStops && !named {
			continue
		}
		term := index.Term(w.Text)
		i := slices.Index(q.terms, term)
		if i < 0 && len(q.terms) == maxTerms {
			return
		}
		if i < 0 {
			i = len(q.terms)
			q.terms = append(q.terms, term)
		}
		if last >= 0 && last != i && !slices.Contains(q.pairs, [2]int{last, i}) {
			q.pairs = append(q.pairs, [2]int{last, i})
		}
		last = i
	}
}

// IsRelevant reports whether a passage has at least half of the words that a question is about.
func IsRelevant(passage, question string) bool {
	terms := understand(question, "").terms
	shared := map[string]bool{}
	for w := range prose.Words(passage) {
		if term := index.Term(w.Text); slices.Contains(terms, term) {
			shared[term] = true
		}
	}
	return len(shared) > 0 && 2*len(shared) >= len(terms)-1
}
