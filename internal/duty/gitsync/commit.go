package gitsync

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// commit commits every edit but those that it returns.
func (s Syncer) commit(ctx context.Context, r *vault.Report) (held []string, err error) {
	check := s.newScreening(ctx)
	// Under the vault's lock, so that no change is caught half made.
	err = s.Vault.Locked(func() error {
		if err := check.run(); err != nil {
			return err
		}
		paths := check.passed()
		if len(paths) == 0 {
			return nil
		}
		names := markdown.Clip(markdown.OneLine(strings.Join(paths, ", ")), 100)
		return s.repo().Commit(ctx, fmt.Sprintf("Sync %s: %s", s.Vault.Host, names), paths)
	})
	for _, a := range check.asks {
		_, change, err := s.Desk.File(vault.Chief, a)
		r.Add(change, err)
	}
	return slices.Sorted(maps.Keys(check.held)), err
}

const heldAside = " (conflicted copy held back "

// setAside renames the held files that a commit would overwrite, so that one of them
// does not stop all sync.
func (s Syncer) setAside(ctx context.Context, held []string, commit string) error {
	for _, p := range held {
		ours := s.repo().Resolve(ctx, "HEAD:"+p)
		if !s.Vault.Exists(p) || ours == s.repo().Resolve(ctx, commit+":"+p) {
			continue
		}
		err := s.renameBeside(ctx, p, heldAside+vault.NewID(4)+")")
		if err == nil && ours != "" {
			err = s.repo().Restore(ctx, []string{p})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Syncer) renameBeside(ctx context.Context, p, label string) error {
	ignored, err := s.repo().Ignored(ctx, []string{p})
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		label += " " + vault.NotSynced // the rule may not match the new name
	}
	beside := strings.TrimSuffix(p, path.Ext(p)) + label + path.Ext(p)
	return os.Rename(s.Vault.Abs(p), s.Vault.Abs(beside))
}
