package capture

import (
	"errors"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/prose"
)

var (
	negations = strings.Fields("no not never don dont doesn stop avoid without nor t")
	assents   = strings.Fields("yes yep agreed agree ok okay sure approved go good fine right option")
)

// verify checks an item against what was really said, and widens its quote to whole
// sentences, since a fragment can say the opposite.
func (p part) verify(it item) (item, error) {
	ownWords := it.Kind == preference || it.Kind == decision
	quote := prose.NewPhrase(it.Quote)
	if max(len([]rune(it.Name)), len([]rune(it.Text)), len([]rune(it.InsteadOf))) > maxField {
		return it, errors.New("it is too long")
	}
	for i, turn := range p.turns {
		for start, end := range quote.Find(turn.Text) {
			if turn.Human || !ownWords {
				it.Quote = sentencesAt(turn.Text, start, end)
				return it.grounded(p.turns[max(0, i-1)].Text, turn.Text)
			}
		}
	}
	if ownWords {
		return it, errors.New("its quote is not in the user's own words")
	}
	return it, errors.New("its quote is not in the transcript")
}

func sentencesAt(text string, start, end int) string {
	for _, at := range sentence.FindAllStringIndex(text, -1) {
		if at[0] < end && at[1] > start {
			start = min(start, at[0])
			end = max(end, at[1])
		}
	}
	return markdown.OneLine(text[start:end])
}

func negative(text string) bool {
	return markdown.HasWords(strings.TrimPrefix(strings.ToLower(text), "no, "), negations...)
}

// withoutReason cuts a sentence before its "because". A "not" in the reason does not turn a decision round.
func withoutReason(text string) string {
	decision, _, _ := strings.Cut(strings.ToLower(text), " because ")
	return decision
}

// grounded checks that an item says what its quote does.
func (it item) grounded(before, turn string) (item, error) {
	var ok bool
	grounds := before + "\n" + turn
	switch it.Kind {
	case preference:
		// Where the model's wording strays, the user's own is saved.
		ok = sharesWord(it.Text, it.Quote)
		if support(it.Text, turn) < 0.7 || negative(it.Text) != negative(it.Quote) {
			it.Text = it.Quote
		}
	case decision:
		// It may be a yes to what the agent had just put.
		if !markdown.HasWords(it.Quote, assents...) || negative(it.Quote) || asks(it.Quote) {
			grounds = it.Quote
		}
		ok = sharesWord(it.Name, grounds) &&
			(!negative(withoutReason(it.Quote)) || negative(it.Name) || it.InsteadOf != "" ||
				markdown.HasWords(it.Name, "drop", "dropping"))
	case person:
		first, _, _ := strings.Cut(it.Name, " ")
		ok = prose.NewPhrase(first).In(grounds) && sharesWord(it.Text, turn)
	default:
		ok = sharesWord(it.Name+" "+it.Text, grounds)
	}
	if !ok {
		return it, errors.New("its quote is about something else")
	}
	return it, nil
}

// support is the share of a text's terms that its grounds have.
func support(text, grounds string) float64 {
	return memory.TopicTerms(text).ShareIn(memory.TopicTerms(grounds))
}

func sharesWord(a, b string) bool { return support(a, b) > 0 }
