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
}

func (k Keeper) store() spool.Dir[held] {
	return spool.Dir[held](filepath.Join(k.Vault.StateDir, "approvals"))
}

// Request files one ask for some actions. The ask gives the question and any facts.
func (k Keeper) Request(actor string, ask desk.Ask, actions []desk.Action) (desk.Ask, vault.Change, error) {
	identity := []string{Type, k.Vault.Host}
	ask.Options = []desk.Option{{Label: "Approve", Sends: approveAll}}
	for i, a := range actions {
		identity = append(identity, a.Tool, string(a.Args))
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
	if err := k.store().Put(ask.Key, held{actor, actions}); err != nil {
		return desk.Ask{}, vault.Change{}, err
	}
	return k.Desk.File(actor, ask)
}

func only(i int) string { return fmt.Sprint(approveAll, " ", i+1) }

// Handler acts on an approval ask.
func (k Keeper) Handler() desk.Handler {
	return desk.Handler{Deliver: k.deliver, Once: true, WhyObsolete: func(n desk.Note) string {
		if k.Vault.Now().Sub(n.Created) > lapse {
			return "it went unanswered for two weeks"
		}
		return ""
	}}
}

func (k Keeper) deliver(ctx context.Context, n desk.Note, answer desk.Answer) (string, error) {
	chosen := n.Chosen(answer)
	switch declined := slices.Contains(chosen, decline); {
	case declined && len(chosen) == 1:
		return "declined; nothing was done", k.store().Remove(n.Key)
	case declined:
		return "", desk.Refusal("it is both approved and declined, so nothing was done")
	case answer.Reply != "":
		return "",
			desk.Refusal("words cannot approve or alter this, so nothing was done; clear the Reply and tick a box")
	}
	h, found, err := k.store().Get(n.Key)
	if err != nil {
		return "", desk.Refusal(err.Error())
	}
	if !found {
		return "", desk.Refusal("this machine holds no such request, so nothing was done; decline it")
	}
	var outcomes []string
	for i, a := range h.Actions {
		if !slices.Contains(chosen, approveAll) && !slices.Contains(chosen, only(i)) {
			continue
		}
		if err := k.Do(ctx, h.Actor, a); err != nil && !errors.Is(err, vault.ErrUnlogged) { // the receipt records that
			outcomes = append(outcomes, fmt.Sprintf("item %d failed: %v", i+1, err))
		} else {
			outcomes = append(outcomes, fmt.Sprint("item ", i+1, " done"))
		}
	}
	receipt := strings.Join(outcomes, "; ")
	if receipt == "" || strings.Contains(receipt, " failed: ") {
		// What was done must not be done again when the ask is answered again.
		return "", errors.Join(desk.Refusal(cmp.Or(receipt, "no box names an item")+
			". Nothing more will be done; tick Decline to close this"), k.store().Remove(n.Key))
	}
	return receipt, k.store().Remove(n.Key)
}

// Reclaim withdraws an approval that the user has not touched and returns its actions, so
// that they can be filed again with more.
func (k Keeper) Reclaim(id string, room int) []desk.Action {
	n, err := k.Desk.Find(id)
	h, _, _ := k.store().Get(n.Key)
	if err != nil || n.Status != desk.Pending || !k.Desk.Untouched(n) || len(h.Actions) > room {
		return nil
	}
	if _, err := k.Desk.Withdraw(n, "a longer list replaces it"); err != nil {
		return nil
	}
	return h.Actions
}
