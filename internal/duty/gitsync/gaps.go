package gitsync

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chief/internal/brain/vault"
)

// pushLFS uploads the content of the files that Git LFS keeps. It comes before their pointers are
// pushed, since a clone fails on a pointer to nothing.
func (s Syncer) pushLFS(ctx context.Context, state *State, commit string) error {
	tree, err := s.repo().Tree(ctx, commit)
	if err != nil {
		return err
	}
	files, err := s.repo().InLFS(ctx, slices.Sorted(maps.Keys(tree)))
	if len(files) == 0 || err != nil {
		return err
	}
	if err := s.repo().PushLFS(ctx, s.Link.Remote, commit, !state.LFSPushed); err != nil {
		return fmt.Errorf("the Git LFS content of %s is not on the remote (%w); make `git lfs push --all %s` work "+
			"in the vault, and sync goes on", files[0], err, s.Link.Remote)
	}
	state.LFSPushed = true
	return nil
}

// gaps lists what is in the vault, is not private, and would still be missing from a clone.
func (s Syncer) gaps(ctx context.Context, commit string) ([]*vault.Problem, error) {
	nested, err := s.repo().Nested(ctx)
	if err != nil {
		return nil, err
	}
	var gaps []*vault.Problem
	for _, dir := range nested {
		gaps = append(gaps, &vault.Problem{
			Path: dir,
			What: "is a git repository of its own, so it is not on the remote",
			Fix:  "delete its .git folder to sync it, or add it to .gitignore to leave it out",
		})
	}
	tree, err := s.repo().Tree(ctx, commit)
	for _, p := range slices.Sorted(maps.Keys(tree)) {
		if !tree[p].IsSubmodule() {
			continue
		}
		if fault := s.repo().SubmoduleFault(ctx, p, tree[p]); fault != "" {
			gaps = append(gaps, &vault.Problem{
				Path: p,
				What: "is a submodule with " + fault + ", so it is not on the remote as it is here",
				Fix:  "commit and push it with git, then commit it in the vault; or make it a plain folder",
			})
		}
	}
	return gaps, err
}

// IgnoreFaults lists the ignore rules that do not do what the user would expect.
func (s Syncer) IgnoreFaults(ctx context.Context) []*vault.Problem {
	l := s.Vault.Layout
	needed := []string{
		vault.ConfigFile, ".chief/changes/any.jsonl", l.Inbox() + "/any.md", l.Outbox() + "/any.md",
		l.Machines() + "/any.md",
	}
	ignored, _ := s.repo().Ignored(ctx, needed) // the check of git says so
	var faults []*vault.Problem
	for _, p := range ignored {
		faults = append(faults, &vault.Problem{
			Path: strings.TrimSuffix(strings.TrimSuffix(p, "/any.md"), "/changes/any.jsonl"),
			What: "is ignored by git, and your other machines need it",
			Fix: fmt.Sprintf("`git check-ignore -v --no-index %s` names the rule; "+
				"take it out, or override it with ! in .gitignore", p),
		})
	}
	return faults
}
