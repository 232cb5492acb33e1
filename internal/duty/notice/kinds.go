package notice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Kind is a sort of thing to notice. Its name is also an event that a routine can start on.
type Kind string

// allRules lists the kinds, the most pressing first. A new one is a file, and a line here.
func allRules() []rules {
	return []rules{
		meetingSoonRules(),
		clashRules(),
		deadlineRules(),
		unansweredRules(),
		transcriptRules(),
		threadRules(),
		goalRules(),
		tooActiveRules(),
	}
}

// rules say how one kind is found, and what its boxes do.
type rules struct {
	kind Kind
	// look returns the causes. If they are not whole, as with a calendar missing, no ask is withdrawn.
	look func(Noticer) (causes []cause, whole bool, err error)
	// lifetime, if set, is how long an ask can still matter then. It is a week otherwise.
	lifetime func(Limits) time.Duration
	// slow means that the daemon need look only now and then. needsIndex means that it reads the index.
	slow, needsIndex bool
	// cannotWait gives the kind the share of the day's limit that is kept back.
	cannotWait bool
	// act carries out a box of the kind's own. actOnWords, if set, takes a reply, which otherwise goes to the journal.
	act, actOnWords func(a answering, text string) (vault.Change, error)
}

// wholly is for a kind whose causes are all known unless there is an error.
func wholly(look func(Noticer) ([]cause, error)) func(Noticer) ([]cause, bool, error) {
	return func(n Noticer) ([]cause, bool, error) {
		causes, err := look(n)
		return causes, err == nil, err
	}
}

func kindsWhere(wanted func(rules) bool) []Kind {
	var kinds []Kind
	for _, r := range allRules() {
		if wanted(r) {
			kinds = append(kinds, r.kind)
		}
	}
	return kinds
}

// Kinds lists them all.
func Kinds() []Kind { return kindsWhere(func(rules) bool { return true }) }

// QuickKinds are those that the daemon looks for each minute.
func QuickKinds() []Kind { return kindsWhere(func(r rules) bool { return !r.slow }) }

// SlowKinds are the others.
func SlowKinds() []Kind { return kindsWhere(func(r rules) bool { return r.slow }) }

// UnmarshalText reads a kind's name in a config.
func (k *Kind) UnmarshalText(text []byte) error {
	*k = Kind(strings.ToLower(string(text)))
	if !slices.Contains(Kinds(), *k) {
		return fmt.Errorf("%q is not one of %v", text, Kinds())
	}
	return nil
}

// Type is that of the kind's asks.
func (k Kind) Type() string { return "notice-" + string(k) }

func quoted(text string) string { return "“" + markdown.Clip(markdown.OneLine(text), 100) + "”" }

// withoutLinks keeps a stranger's words from becoming a link in an ask.
func withoutLinks(text string) string {
	return quoted(strings.NewReplacer("[", "(", "]", ")").Replace(text))
}
