package quotes

import (
	"slices"
	"strings"
	"testing"

	"chief/internal/brain/vault/vaulttest"
)

const secret = "The biopsy result comes on Friday, so call home tomorrow"

func TestWhatAModelWritesIsTracedToThePrivateLinesThatItWasShown(t *testing.T) {
	for _, c := range []struct {
		name, shown, public, userWords, text string
		isQuote                              bool
	}{
		{name: "a phrase, though it was not shown", text: "So the biopsy result comes on time", isQuote: true},
		{name: "one rare word", shown: secret, text: "Ask about a biopsy", isQuote: true},
		{name: "a rare word in another form", shown: secret, text: "Read up on biopsies", isQuote: true},
		{name: "two everyday words", shown: secret, text: "Call Dana tomorrow", isQuote: true},
		{name: "one everyday word", shown: secret, text: "Call Dana"},
		{name: "one everyday word twice", shown: secret, text: "Call Dana, and keep calling"},
		{name: "little words and a date", shown: secret, text: "So the deck is for Dana on Friday"},
		{name: "a rare word that was not shown", shown: "Some other text", text: "Ask about a biopsy"},
		{name: "a word of a line that was not shown", shown: secret, text: "Find a gardener"},
		{name: "a word that a synced note has", shown: secret, public: "On biopsies", text: "Ask about a biopsy"},
		{name: "a word that the user said", shown: secret, userWords: "Any biopsy news?", text: "No biopsy yet"},
		{name: "a phrase that the user said", shown: secret, userWords: secret, text: secret},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := vaulttest.New(t)
			v.Put(diary, secret+"\nDismiss the gardener\n")
			v.Put("notes/Public.md", c.public)
			var r Reading
			r.Add(c.shown)
			var want []string
			if c.isQuote {
				want = []string{diary}
			}
			if got := r.Sources(v.Vault, c.text, c.userWords); !slices.Equal(got, want) {
				t.Errorf("the sources are %q, want %q", got, want)
			}
		})
	}
}

func TestEverydayWordsOfDifferentLinesDoNotAddUp(t *testing.T) {
	const lines = "Call the oncologist\nBiopsy tomorrow\n"
	v := vaulttest.New(t)
	v.Put(diary, lines)
	var r Reading
	r.Add(lines)
	if got := r.Sources(v.Vault, "Call Dana tomorrow", ""); got != nil {
		t.Errorf("the sources are %q", got)
	}
}

func TestEachSourceIsNamedOnceAndInOrder(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("b (not synced).md", "Sell the boat\nDismiss the gardener\n")
	v.Put("a (not synced).md", "Pawn the violin\n")
	v.Put("c (not synced).md", "Paint the shed\n")
	got := new(Reading).Sources(v.Vault, "Sell the boat, dismiss the gardener and pawn the violin", "")
	if want := []string{"a (not synced).md", "b (not synced).md"}; !slices.Equal(got, want) {
		t.Errorf("the sources are %q, want %q", got, want)
	}
}

func TestALongReadingForgetsItsOldestWordsButNoPhrase(t *testing.T) {
	v := vaulttest.New(t)
	v.Put(diary, secret)
	var r Reading
	r.Add(secret)
	r.Add(strings.Repeat(" ", mostRemembered+1))
	if got := r.Sources(v.Vault, "Ask about a biopsy", ""); got != nil {
		t.Errorf("a word is still traced to %q", got)
	}
	if got := r.Sources(v.Vault, secret, ""); len(got) != 1 {
		t.Errorf("the whole line is traced to %q", got)
	}
}

func TestChiefsOwnPagesDoNotMakeAPrivateLinePublic(t *testing.T) {
	v := vaulttest.New(t)
	folders := v.Layout.Folders
	v.Put(diary, secret)
	v.Put(folders.Notes+"/Briefing on Dana.md", secret)
	v.Put(folders.Weekly+"/2027-W01-recap.md", secret)
	v.Put(v.Layout.Inbox()+"/An ask.md", secret)
	if got := new(Reading).Sources(v.Vault, secret, ""); !slices.Equal(got, []string{diary}) {
		t.Errorf("the sources are %q", got)
	}
}

func TestANoteThatTheRemoteIgnoresIsPrivateWhateverItsName(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("health/Doctor.md", secret)
	if got := new(Reading).Sources(v.Vault, secret, ""); got != nil {
		t.Errorf("while it is synced, the sources are %q", got)
	}
	v.KeptOffRemote = func([]string) []string { return []string{"health/Doctor.md"} }
	if got := new(Reading).Sources(v.Vault, secret, ""); !slices.Equal(got, []string{"health/Doctor.md"}) {
		t.Errorf("once it is ignored, the sources are %q", got)
	}
}
