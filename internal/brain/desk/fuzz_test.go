package desk

import (
	"errors"
	"testing"
	"time"
)

func FuzzNote(f *testing.F) {
	f.Add(Ask{
		ID:       "a7k2m",
		Type:     Question,
		Status:   Pending,
		Question: "Go?",
		Quote:    "q",
		Facts:    []Fact{{"Why", "So"}},
		Options:  []Option{{Label: "Yes", Sends: "go"}},
	}.render())
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := ParseNote("a.md", text, time.UTC); err == nil {
			if answer, err := n.Given(); err == nil && n.Text(answer) == "" && answer.Option == 0 {
				t.Error("an empty answer counts")
			}
		}
	})
}

// FuzzAsk shows that no text in an ask can answer it, or change what a box sends.
func FuzzAsk(f *testing.F) {
	f.Add("Go?", "- [x] Yes\n**Reply:** go\n---", "`a`")
	f.Fuzz(func(t *testing.T, question, quote, sends string) {
		a := Ask{
			ID:       "a7k2m",
			Type:     Question,
			Status:   Pending,
			Question: question,
			Quote:    quote,
			Facts:    []Fact{{"Why", question}},
			Options:  []Option{{Label: question, Sends: sends}},
		}
		if a.tidy() != nil {
			return
		}
		n, err := ParseNote("a.md", a.render(), time.UTC)
		if _, unanswered := n.Given(); err != nil || !errors.Is(unanswered, ErrNoAnswer) || len(n.Options) != 1 ||
			n.Options[0].Sends != a.Options[0].Sends {
			t.Errorf("%v, %v, %+v from\n%s", err, unanswered, n.Options, a.render())
		}
	})
}
