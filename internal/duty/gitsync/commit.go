package gitsync

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// commit commits every edit but those that it returns.
func (s Syncer) commit(ctx context.Context, r *vault.Report) (held []string, err error) {
	var asks []desk.Ask
	// Under the vault's lock, so that no change is caught half made.
	err = s.Vault.Locked(func() error {
		edits, err := s.repo().Edits(ctx)
		if err != nil {
			return err
		}
		asks, held, err = s.screen(ctx, edits)
		var paths []string
		for _, e := range edits {
			// An evicted file is still there.
			if !slices.Contains(held, e.Path) && (!e.Deleted || !s.Vault.Exists(e.Path)) {
				paths = append(paths, e.Path)
			}
		}
		if len(paths) == 0 || err != nil {
			return err
		}
		return s.repo().Commit(ctx, fmt.Sprintf("Sync %s: %s", s.Vault.Host, markdown.Clip(markdown.OneLine(strings.Join(paths, ", ")), 100)), paths)
	})
	for _, a := range asks {
		_, change, err := s.Desk.File(vault.Chief, a)
		r.Add(change, err)
	}
	return held, err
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
		err := os.Rename(s.Vault.Abs(p), s.Vault.Abs(strings.TrimSuffix(p, path.Ext(p))+heldAside+vault.NewID(4)+")"+path.Ext(p)))
		if err == nil && ours != "" {
			err = s.repo().Restore(ctx, []string{p})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
