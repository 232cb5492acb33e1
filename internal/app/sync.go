package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/duty/gitsync"
)

// remote is sync as a routine needs it.
type remote struct{ gitsync.Syncer }

func (r remote) Fetched() time.Time { return r.State().Fetched }

func (r remote) Pull(ctx context.Context) (time.Time, error) {
	state, report := r.Sync(ctx)
	return state.Fetched, errors.Join(report.Problems...)
}

func (r remote) Push(ctx context.Context, paths []string) (string, error) {
	state, report := r.Sync(ctx)
	if len(report.Problems) > 0 {
		return "", errors.Join(report.Problems...)
	}
	for _, p := range paths {
		if !r.Holds(ctx, state, p) {
			return "", fmt.Errorf("the remote lacks %s, which is held back or ignored by git", p)
		}
	}
	return state.Commit[:min(10, len(state.Commit))], nil
}

// SetUpSync turns sync on for this vault on this machine.
func (a *App) SetUpSync(ctx context.Context, url string) (err error) {
	if dir, _ := a.Options.Dirs.Expand(url); vault.StampOf(dir) != (vault.Stamp{}) {
		url = dir // git would read a relative path from the vault
	}
	if a.Syncer.Link, err = a.Syncer.SetUp(ctx, url); err != nil {
		return err
	}
	return setConfig(a.Options.Dirs, a.Syncer.Link, "sync", a.Options.Dirs.Short(a.Vault.Dir))
}

// SyncStopped reports whether the user has turned it off.
func (a *App) SyncStopped() bool {
	link, set := a.Machine.Sync[a.Options.Dirs.Short(a.Vault.Dir)]
	return set && link.Remote == ""
}

// StopSync turns it off, and leaves the repository.
func (a *App) StopSync() error {
	// An empty link, since with none `chief sync` would take the vault for a fresh clone.
	return setConfig(a.Options.Dirs, gitsync.Link{}, "sync", a.Options.Dirs.Short(a.Vault.Dir))
}

func (a *App) sync(ctx context.Context) (r vault.Report) {
	if a.Syncer.On() {
		_, r = a.Syncer.Sync(ctx)
	}
	return r
}
