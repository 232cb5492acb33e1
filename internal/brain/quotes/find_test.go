package quotes

import (
	"slices"
	"testing"
)

const diary = "diary (not synced).md"

func finderOf(private string, public ...string) Finder {
	return Finder{Private: slices.Values([]Note{{diary, private}}), Public: slices.Values(public)}
}

func TestAQuoteIsFiveWordsInARowOrAllOfAShorterLine(t *testing.T) {
	const long = "Marta plans to leave Orbit for a rival bakery"
	for _, c := range []struct{ name, private, text, wantLine string }{
		{"five words", long, "I hear she plans to leave Orbit for good", long},
		{"the last five words", long, "Orbit for a rival bakery", long},
		{"four words", long, "I hear she plans to leave Orbit soon", ""},
		{"the words in another order", long, "Orbit plans for Marta to leave", ""},
		{"other case and punctuation", long, "**MARTA** plans, to leave: orbit!", long},
		{"a line break within them", long, "Marta plans to\nleave Orbit", long},
		{"a whole short line", "Sell the boat", "You meant to sell the boat today", "Sell the boat"},
		{"part of a short line", "Sell the boat", "You meant to sell the car and the boat", ""},
		{"a list item", "- Sell the boat", "sell the boat", "Sell the boat"},
		{"a task without its date", "- [ ] Sell the boat 📅 2027-01-08", "sell the boat", "Sell the boat"},
		{"what follows a dash", "Boat — buyer backed out", "The buyer backed out", "buyer backed out"},
		{"one rare word", "Chemotherapy", "Ask about chemotherapy", "Chemotherapy"},
		{"a long number", "4471902", "The code is 4471902", "4471902"},
		{"one everyday word", "Tomorrow", "See you tomorrow", ""},
		{"only little words", "It is what it is", "Well, it is what it is", ""},
		{"only a date", "Monday 4 January 2027", "Today is Monday 4 January 2027", ""},
		{"a short heading", "## Open threads", "Open threads", ""},
		{"a property", "---\ntags: garden shed\n---\n", "tags: garden shed", ""},
		{"no text", long, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want []Quote
			if c.wantLine != "" {
				want = []Quote{{diary, c.wantLine}}
			}
			if got := finderOf(c.private).Find(c.text)[0]; !slices.Equal(got, want) {
				t.Errorf("found %q, want %q", got, want)
			}
		})
	}
}

func TestAPhraseThatIsPublicTooGivesNothingAway(t *testing.T) {
	finder := finderOf("Sell the boat\nDismiss the gardener\n", "Nothing here", "We should sell the boat.")
	got := finder.Find("Sell the boat, and dismiss the gardener")[0]
	if want := []Quote{{diary, "Dismiss the gardener"}}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestEachTextGetsItsOwnQuotesOnce(t *testing.T) {
	got := finderOf("Sell the boat\nDismiss the gardener\n").Find(
		"Sell the boat. Yes, sell the boat. Then sell the",
		"boat",
		"Dismiss the gardener",
	)
	want := [][]Quote{{{diary, "Sell the boat"}}, nil, {{diary, "Dismiss the gardener"}}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestPublicNotesAreNotReadPastTheLastPhraseToClear(t *testing.T) {
	read := 0
	finder := finderOf("Sell the boat")
	finder.Public = func(yield func(string) bool) {
		for read < 100 && yield("Sell the boat") {
			read++
		}
	}
	finder.Find("Sell the boat")
	if read != 1 {
		t.Errorf("%d public notes were read, want 1", read)
	}
}
