package routine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// The types of a routine's own asks.
const (
	FailedAsk     = "routine-failed"
	SilentAsk     = "routine-silent"
	BrokenAsk     = "routine-broken"
	UnfinishedAsk = desk.Question + "-unfinished"
)

// tellBroken gives the user ten minutes to finish typing.
func (r *Runner) tellBroken(p *vault.Problem) (vault.Change, error) {
	if r.Vault.Now().Sub(time.Unix(0, r.Vault.Stamp(p.Path).Modified)) < 10*time.Minute && !r.Stateless {
		return vault.Change{}, nil
	}
	return r.Desk.FileOnce(desk.Ask{
		Type: BrokenAsk, From: vault.Chief, Subject: vault.Stem(p.Path), Key: desk.Occurrence(BrokenAsk, p.Error()),
		Question: "The routine " + vault.Stem(p.Path) + " cannot run. Can you fix it?",
		Facts:    []desk.Fact{{Label: "Why", Text: markdown.Clip(p.Error(), 500)}},
		Options:  []desk.Option{{Label: "I know", Sends: "ok"}},
	}, 60)
}

// BrokenHandler withdraws that ask once the routine is mended or gone.
func (r *Runner) BrokenHandler() desk.Handler {
	return desk.Handler{WhyObsolete: func(n desk.Note) string {
		_, err := r.Find(n.Subject)
		if _, broken := errors.AsType[*vault.Problem](err); !broken {
			return "it is no longer broken"
		}
		return ""
	}}
}

// silentAfter is how long another machine has to show a receipt.
const silentAfter = 2 * time.Hour

// watch asks when a routine's own machine shows no receipt for a slot.
func (r *Runner) watch(one Routine, last Run) (vault.Change, error) {
	if r.Remote == nil || last.Routine == "" {
		return vault.Change{}, nil
	}
	slots := one.between(last.Slot, r.Remote.Fetched().In(r.Vault.Now().Location()).Add(-silentAfter))
	if last.Status == Running && r.Remote.Fetched().Sub(last.Slot) > 12*silentAfter {
		slots = append([]time.Time{last.Slot}, slots...)
	}
	if len(slots) == 0 {
		return vault.Change{}, nil
	}
	return r.Desk.FileOnce(desk.Ask{
		Type: SilentAsk, From: vault.Chief, Subject: one.Name, Key: desk.Occurrence(SilentAsk, last.id()),
		Question: fmt.Sprintf("%s has not run on %s. Is that machine on?", one.Name, one.Host),
		Facts: []desk.Fact{
			{Label: "No receipt since", Text: slots[0].Format("Mon 2 Jan 15:04")},
			{Label: "To do", Text: "Run `chief doctor` there, or give the routine another `host`."},
		},
		Options: []desk.Option{{Label: "I know", Sends: "ok"}},
	}, 60)
}

// SilentHandler withdraws that ask once there is a receipt.
func (r *Runner) SilentHandler() desk.Handler {
	return desk.Handler{WhyObsolete: func(n desk.Note) string {
		_, all, err := r.active()
		if last, known := all.last(n.Subject); err == nil && known && desk.Occurrence(SilentAsk, last.id()) != n.Key {
			return "it has run since"
		}
		return ""
	}}
}

const tryAgain = "try again"

// FailedHandler acts on the ask about a failed run.
func (r *Runner) FailedHandler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			run, _, err := r.Latest(n.Subject)
			if run.Status != Failed || !slices.Contains(n.Chosen(answer), tryAgain) {
				return "left as it is", err
			}
			if run.leg(expectsLeg).Status == Failed {
				run.set(modelLeg, "", errors.New("to be run again"))
			}
			return "it will be tried again", r.queue().Restart(jobOf(&run))
		},
		WhyObsolete: func(n desk.Note) string {
			if latest, _, _ := r.Latest(n.Subject); latest.Status == OK {
				return "it has run well since"
			}
			return ""
		},
	}
}

func remedy(leg string) string {
	switch leg {
	case modelLeg:
		return "`chief doctor` tests the model, and `chief trace` shows the run."
	case expectsLeg:
		return "Make the prompt say how to change it, or take it out of `expects`."
	case pushLeg:
		return "The work is saved here. `chief sync` shows what the remote says."
	}
	return "Mend that, and try again. `chief routine runs` shows what landed."
}

func failedAsk(name string) desk.Ask {
	return desk.Ask{
		Type:     FailedAsk,
		From:     vault.Chief,
		Subject:  name,
		Key:      desk.Occurrence(FailedAsk, name),
		Question: "The routine " + name + " failed. Try again?",
		Options:  []desk.Option{{Label: "Try again", Sends: tryAgain}, {Label: "Leave it", Sends: "leave it"}},
	}
}
