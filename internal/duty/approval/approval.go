// Package approval holds actions until the user approves them. The actions stay
// on this machine; the note in the vault only selects among them.
package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// Type is that of an approval ask.
const Type = "approval"

const (
	approveAll = "approve"
	decline    = "decline"
	lapse      = 14 * 24 * time.Hour
)

// Most is the number of actions that one ask can list.
const Most = desk.MaxOptions - 2

// Keeper files approvals and carries them out.
type Keeper struct {
	Vault *vault.Vault
	Desk  *desk.Desk
	// Do carries out an action that the user has approved.
	Do func(ctx context.Context, actor string, a desk.Action) error
}

type held struct {
	Actor   string        `json:"actor"`
	Actions []desk.Action `json:"actions"`
	// Done are the numbers of the actions that were carried out, and Begun is the one that was last begun.
	Done  []int `json:"done,omitempty"`
	Begun int   `json:"begun,omitempty"`
	// SeenOld is when it was first found to be about to lapse.
	SeenOld time.Time `json:"seen_old,omitzero"`
}

func (k Keeper) store() spool.Dir[held] {
	return spool.Dir[held](filepath.Join(k.Vault.StateDir, "approvals"))
}

// Request files one ask for some actions. The ask gives the question and any facts.
func (k Keeper) Request(actor string, ask desk.Ask, actions []desk.Action) (desk.Ask, vault.Change, error) {
	identity := []string{Type, k.Vault.Host}
	ask.Options = []desk.Option{{Label: "Approve", Sends: approveAll}}
	for i, a := range actions {
		identity = append(identity, a.Tool, string(a.Args)+a.Target)
		ask.Data.Edits = append(ask.Data.Edits, a.Edits...)
		ask.Quote += fmt.Sprintf("**%d.** %s\n", i+1, markdown.EscapeAll(strings.ReplaceAll(a.Label, "[[", "[ [")))
		if a.Detail != "" {
			ask.Quote += strings.Join(markdown.Fence("diff", a.Detail), "\n") + "\n"
		}
		ask.Many = len(actions) > 1
		if ask.Many {
			ask.Options[0].Label = "Approve all"
			ask.Options = append(ask.Options, desk.Option{Label: fmt.Sprint("Approve ", i+1), Sends: only(i)})
		}
	}
	ask.Options = append(ask.Options, desk.Option{Label: "Decline", Sends: decline})
	ask.Type = Type
	ask.From = actor
	ask.Key = desk.Occurrence(identity...)
	k.store().Prune(time.Now().Add(-2 * lapse))
	request := held{Actor: actor, Actions: actions}
	// The same list again finds its ask still open, and that may have promised not to repeat an item.
	open, _ := k.Desk.Open() // filing reports it
	if slices.ContainsFunc(open, func(n desk.Note) bool { return n.Key == ask.Key }) {
		earlier, _, _ := k.store().Get(ask.Key)
		request.Done = earlier.Done
		request.Begun = earlier.Begun
	}
	if err := k.store().Put(ask.Key, request); err != nil {
		return desk.Ask{}, vault.Change{}, err
	}
	return k.Desk.File(actor, ask)
}

func only(i int) string { return fmt.Sprint(approveAll, " ", i+1) }

// Handler acts on an approval ask.
func (k Keeper) Handler() desk.Handler {
	return desk.Handler{Deliver: k.deliver, Once: true, Progress: k.progress, WhyObsolete: k.whyLapsed}
}

// whyLapsed must find an approval old twice, an hour apart, so that one tick with a wrong clock ends none.
func (k Keeper) whyLapsed(n desk.Note) string {
	now := k.Vault.Now()
	age := now.Sub(n.Created)
	if age < lapse-24*time.Hour {
		return ""
	}
	h, found, _ := k.store().Get(n.Key) // a damaged one can only lapse
	if found && (h.SeenOld.IsZero() || h.SeenOld.After(now)) {
		h.SeenOld = now
		_ = k.store().Put(n.Key, h) // the next pass tries again
	}
	if age < lapse || now.Sub(h.SeenOld) < time.Hour {
		return ""
	}
	return "it went unanswered for two weeks"
}

func (k Keeper) progress(n desk.Note) string {
	h, _, _ := k.store().Get(n.Key) // there is no more to say then
	var text string
	for _, number := range h.Done {
		text += fmt.Sprintf(". Item %d is done, and will not run again", number)
	}
	if h.Begun > 0 && !slices.Contains(h.Done, h.Begun) {
		text += fmt.Sprintf(". Item %d had begun, and may still be running", h.Begun)
	}
	return text
}

func (k Keeper) deliver(ctx context.Context, n desk.Note, answer desk.Answer) (string, error) {
	chosen := n.Chosen(answer)
	declined := slices.Contains(chosen, decline)
	h, found, err := k.store().Get(n.Key)
	switch {
	case declined && !found && err == nil:
		return "closed; nothing more was done", nil
	case declined && len(chosen) == 1 && len(h.Done) > 0:
		return "declined; nothing more was done", k.store().Remove(n.Key)
	case declined && len(chosen) == 1:
		return "declined; nothing was done", k.store().Remove(n.Key)
	case declined:
		return "", desk.Refusal("it is both approved and declined, so nothing was done")
	case answer.Reply != "":
		return "",
			desk.Refusal("words cannot approve or alter this, so nothing was done; clear the Reply and tick a box")
	}
	if err != nil {
		return "", desk.Refusal(err.Error())
	}
	if !found {
		return "", desk.Refusal("this machine holds no such request, so nothing was done; decline it")
	}
	var outcomes []string
	failed := false
	for i := range h.Actions {
		if !slices.Contains(chosen, approveAll) && !slices.Contains(chosen, only(i)) {
			continue
		}
		if err := k.doOnce(ctx, n.Key, &h, i+1); err != nil {
			failed = true
			outcomes = append(outcomes, fmt.Sprintf("item %d failed: %v", i+1, err))
		} else {
			outcomes = append(outcomes, fmt.Sprint("item ", i+1, " done"))
		}
	}
	receipt := strings.Join(outcomes, "; ")
	if failed && ctx.Err() != nil {
		return "", ctx.Err() // the user is told how far it came
	}
	if receipt == "" || failed {
		// What was done must not be done again when the ask is answered again.
		return "", errors.Join(desk.Refusal(cmp.Or(receipt, "no box names an item")+
			". Nothing more will be done; to close this, leave only Decline ticked"), k.store().Remove(n.Key))
	}
	return receipt, k.store().Remove(n.Key)
}

// doOnce carries out one action, unless that was done before a crash.
func (k Keeper) doOnce(ctx context.Context, key string, h *held, number int) error {
	if slices.Contains(h.Done, number) {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	h.Begun = number
	if err := k.store().Put(key, *h); err != nil {
		return err
	}
	err := k.Do(ctx, h.Actor, h.Actions[number-1])
	if err != nil && !errors.Is(err, vault.ErrUnlogged) { // the receipt records that
		return err
	}
	h.Done = append(h.Done, number)
	_ = k.store().Put(key, *h) // after a crash it would only read as begun
	return nil
}

// Reclaim withdraws an approval that the user has not touched and returns its actions, so
// that they can be filed again with more.
func (k Keeper) Reclaim(id string, room int) []desk.Action {
	n, err := k.Desk.Find(id)
	h, _, _ := k.store().Get(n.Key)
	if err != nil || n.Status != desk.Pending || !k.Desk.Untouched(n) || len(h.Actions) > room || h.Begun > 0 {
		return nil
	}
	if _, err := k.Desk.Withdraw(n, "a longer list replaces it"); err != nil {
		return nil
	}
	return h.Actions
}
