package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chief/internal/app/config"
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

// SyncStopped reports whether the user has turned it off.
func (a *App) SyncStopped() bool {
	link, set := a.Machine.Sync[a.Options.Dirs.Short(a.Vault.Dir)]
	return set && link.Remote == ""
}

func (a *App) sync(ctx context.Context) (r vault.Report) {
	if a.Syncer.On() {
		_, r = a.Syncer.Sync(ctx)
	}
	return r
}

func (a *App) newSyncer() gitsync.Syncer {
	link := a.Machine.Sync[a.Options.Dirs.Short(a.Vault.Dir)]
	if config.Stateless() && link.Remote == "" {
		link.Remote = "origin"
	}
	return gitsync.Syncer{Vault: a.Vault, Desk: a.Desk, Link: link, Overdue: a.Settings.Thresholds.SyncOverdue.Duration}
}
