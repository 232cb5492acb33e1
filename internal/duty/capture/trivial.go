package capture

import (
	"regexp"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
)

var (
	// Words that make even a question or a short line worth a look.
	cues = strings.Fields("always never prefer no not wrong don dont stop use instead decided blocked shipped remember")
	// Words that start a routine order or a pleasantry.
	routine = strings.Fields("run fix commit push show list open read check try continue go explain test build hi " +
		"hello hey thanks thank ok okay good great")
	// A sentence, with its closing mark. A full stop inside a word does not end one.
	sentence = regexp.MustCompile(`(?:[^.!?？。\n]|[.!?][^\s.!?])+[.!?？。]*`)
)

// trivial reports whether there can be nothing to save: the user only greeted, asked
// or gave short routine orders, and the agent had little to report.
func (p part) trivial() bool {
	const report = 1500 // bytes
	reported := 0
	for _, turn := range p.turns {
		if !turn.Human {
			reported += len(turn.Text)
		} else if slices.ContainsFunc(sentence.FindAllString(turn.Text, -1), matters) {
			return false
		}
	}
	return reported < report
}

func matters(sentence string) bool {
	words := prose.NewPhrase(sentence)
	if len(words) > 1 && markdown.HasWords(sentence, cues...) || markdown.HasWords(sentence, "from now on") {
		return true
	}
	return len(words) > 1 && !asks(sentence) && (len(words) > 5 || !slices.Contains(routine, words[0]))
}

func asks(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
}
