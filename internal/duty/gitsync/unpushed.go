package gitsync

import (
	"context"

	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// takeBackUnpushed turns chief's commits that never reached the remote back into edits, if one of them
// holds a file that has become private since. They are then checked again, and committed without it.
func (s Syncer) takeBackUnpushed(ctx context.Context, state State, branch string) error {
	repo := s.repo()
	head := repo.Resolve(ctx, "HEAD")
	pushed := repo.Base(ctx, head, git.Tracking(s.Link.Remote, branch))
	if head == pushed || ctx.Err() != nil {
		return ctx.Err()
	}
	unpushed := head
	if pushed != "" {
		unpushed = pushed + ".." + head
	}
	if !repo.AllOwn(ctx, unpushed) {
		return nil // the user's own commits are theirs
	}
	// Format 1 did not check its commits for quotes.
	isUnchecked := state.Settings == vault.Stamp{} && !state.Tried.IsZero()
	holdsPrivate, err := s.addsPrivateFile(ctx, unpushed)
	if err != nil || !holdsPrivate && !isUnchecked {
		return err
	}
	return s.Vault.Locked(func() error { return repo.Uncommit(ctx, pushed) })
}

func (s Syncer) addsPrivateFile(ctx context.Context, commits string) (bool, error) {
	revisions, err := s.repo().Revisions(ctx, commits)
	var written []string
	for _, r := range revisions {
		if r.After == "" || vault.Within(r.Path, ".obsidian") {
			continue
		}
		if !s.Vault.Exists(r.Path) && s.Vault.Exists(vault.PrivateName(r.Path)) {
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
