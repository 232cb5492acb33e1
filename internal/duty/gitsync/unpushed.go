package gitsync

import (
	"context"
	"fmt"

	"chief/internal/brain/vault"
)

// takeBackUnpushed turns chief's commits that never reached any remote back into edits, if one of them
// holds a file that has become private since. They are then checked again, and committed without it.
// The remote must have just been fetched.
func (s Syncer) takeBackUnpushed(ctx context.Context, last State) (tookBack bool, err error) {
	repo := s.repo()
	head := repo.Resolve(ctx, "HEAD")
	pushed, err := repo.LastPushed(ctx, head, last.Commit)
	if err != nil || head == pushed {
		return false, err
	}
	unpushed := head
	if pushed != "" {
		unpushed = pushed + ".." + head
	}
	if !repo.AllOwn(ctx, unpushed) {
		return false, nil // the user's own commits are theirs
	}
	// Format 1 did not check its commits for quotes.
	isUnchecked := !last.Checked && !last.Tried.IsZero()
	holdsPrivate, err := s.addsPrivateFile(ctx, unpushed)
	if err != nil || !holdsPrivate && !isUnchecked {
		return false, err
	}
	// Those commits may hold the only copy of the files that the user is being asked about.
	if undecided := s.Undecided(); len(undecided) > 0 {
		return false, fmt.Errorf("it %s, and pushes nothing until you answer that ask here; `chief inbox` lists it",
			undecided[0].What)
	}
	return true, s.Vault.Locked(func() error { return repo.Uncommit(ctx, head, pushed) })
}

func (s Syncer) addsPrivateFile(ctx context.Context, commits string) (bool, error) {
	revisions, err := s.repo().Revisions(ctx, commits)
	inQuestion := vault.PathSet{}
	for _, h := range s.allHolds() {
		for _, p := range h.Paths {
			inQuestion[p] = !h.Allowed && !h.keepsPrivate()
		}
	}
	var written []string
	for _, r := range revisions {
		if r.After == "" || vault.Within(r.Path, ".obsidian") {
			continue
		}
		// A note that is gone may have been moved to a private place.
		isChiefs := s.isBookkeeping(r.Path) || vault.Within(r.Path, s.Vault.Layout.Folders.Desk)
		if !s.Vault.Exists(r.Path) && !isChiefs && !inQuestion[r.Path] {
			return true, nil
		}
		written = append(written, r.Path)
	}
	if err != nil {
		return false, err
	}
	ignored, err := s.repo().Ignored(ctx, written)
	return len(ignored) > 0, err
}
