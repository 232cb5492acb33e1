package gitsync

import (
	"context"
	"path/filepath"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/prose"
	"chief/internal/brain/quotes"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// HoldAsk is the type of the ask about files that are held back.
const HoldAsk = "sync-hold"

// What the boxes of that ask send.
const (
	letThrough = "sync it"
	keepBack   = "keep it here"
	restore    = "restore"
)

// holdReason says why files are held back. The zero value is for what a file itself holds.
type holdReason string

const (
	forQuoting   holdReason = "quotes"
	forLostRule  holdReason = "was ignored"
	forDeletion  holdReason = "deleted"
	forOlderCopy holdReason = "older copy"
)

// hold is what such an ask is about. The note only selects what to do with it.
type hold struct {
	Paths   []string   `json:"paths"`
	Reason  holdReason `json:"reason,omitempty"`
	Allowed bool       `json:"allowed,omitempty"`
	// Quotes are the private lines that the files hold. Their own notes may lose them later.
	Quotes []quotes.Quote `json:"quotes,omitempty"`
}

func (h hold) keepsPrivate() bool {
	return !h.Allowed && h.Reason != forDeletion && h.Reason != forOlderCopy
}

func (s Syncer) holds() spool.Dir[hold] {
	return spool.Dir[hold](filepath.Join(s.Vault.StateDir, "sync", "holds"))
}

// allHolds returns them by the key of their ask.
func (s Syncer) allHolds() map[string]hold {
	all := map[string]hold{}
	for _, key := range s.holds().Names() {
		h, found, _ := s.holds().Get(key) // the next sync replaces a damaged one
		if !found {
			continue
		}
		// Format 1 has no reasons, and held several files at once only for their deletion.
		if h.Reason == "" && len(h.Paths) > 1 {
			h.Reason = forDeletion
		}
		all[key] = h
	}
	return all
}

// KeptOffRemote picks out the paths that git ignores or sync holds back. It also serves a user who
// runs git on the vault themselves.
func (s Syncer) KeptOffRemote(paths []string) []string {
	gitDir := s.Vault.Abs(".git")
	if vault.StampOf(gitDir) == (vault.Stamp{}) {
		return nil
	}
	// If git cannot run now, the check before a commit does this again.
	kept, _ := s.repo().Ignored(context.Background(), paths)
	held := vault.PathSet{}
	for _, h := range s.allHolds() {
		for _, p := range h.Paths {
			held[p] = held[p] || h.keepsPrivate()
		}
	}
	for _, p := range paths {
		if held[p] {
			kept = append(kept, p)
		}
	}
	if len(kept) > 0 {
		_ = git.Exclude(gitDir, notSyncedRule) // for the user's own git; sync checks the names itself
	}
	return kept
}

// HoldHandler acts on the user's choice.
func (s Syncer) HoldHandler() desk.Handler {
	return desk.Handler{Deliver: s.settleHold, WhyObsolete: s.holdEnded}
}

func (s Syncer) settleHold(ctx context.Context, n desk.Note, answer desk.Answer) (string, error) {
	h, found, _ := s.holds().Get(n.Key)
	chosen := n.Chosen(answer)
	if len(chosen) == 0 || !found {
		return "", desk.Refusal("only a box can decide this, on the machine that asked")
	}
	switch chosen[0] {
	case letThrough:
		h.Allowed = true
		return "it goes out with the next sync", s.holds().Put(n.Key, h)
	case restore:
		receipt, err := s.bringBack(ctx, h)
		if err != nil {
			return "", desk.Refusal(err.Error())
		}
		return receipt, s.holds().Remove(n.Key)
	}
	return "it stays on this machine", nil
}

func (s Syncer) holdEnded(n desk.Note) string {
	h, _, _ := s.holds().Get(n.Key)
	state := s.State()
	stillHeld := slices.ContainsFunc(h.Paths, func(p string) bool { return slices.Contains(state.Held, p) })
	if state.Error == "" && state.Tried.After(n.Created) && !stillHeld {
		return "nothing is held back any more"
	}
	return ""
}

// Undecided lists the losses that wait for the user's word before they are synced.
func (s Syncer) Undecided() []*vault.Problem {
	var problems []*vault.Problem
	for _, h := range s.allHolds() {
		if h.Allowed || h.keepsPrivate() {
			continue
		}
		what := prose.Count(len(h.Paths), "file") + " deleted here"
		if h.Reason == forOlderCopy {
			what = prose.Count(len(h.Paths), "file") + " missing or older here, as after a restore,"
		}
		problems = append(problems, &vault.Problem{
			Path: "sync", What: "holds back " + what + " such as " + h.Paths[0],
			Fix: "answer its ask; `chief inbox` lists it",
		})
	}
	return problems
}
