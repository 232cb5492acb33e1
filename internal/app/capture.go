package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/duty/approval"
	"chief/internal/duty/capture"
	"chief/internal/duty/clerk"
	"chief/internal/duty/fleet"
	"chief/internal/duty/meter"
)

func (a *App) newCapturer(
	c *clerk.Clerk,
	models meter.Meter,
	approvals approval.Keeper,
	f *fleet.Fleet,
) capture.Capturer {
	return capture.Capturer{
		Vault:      a.Vault,
		Memory:     a.confined(),
		Desk:       a.Desk,
		Model:      models,
		ModelName:  a.modelFor(capture.Actor),
		Operations: a.client(),
		Scope:      a.Scope,
		Approve:    approvals.Request,
		Paused:     c.Paused,
		Typed:      f.Typed,
	}
}

// Captures reports whether agent sessions are captured on this machine.
func (a *App) Captures() bool { return a.HasModel() == nil && !a.Machine.Agents.NoCapture }

// Capture finds the sessions that no hook reported, and works through the queue.
func (a *App) Capture(ctx context.Context) (r vault.Report) {
	if !a.Captures() {
		return r
	}
	for _, agent := range agents.All.Connectable() {
		since, connected := a.Options.Dirs.ConnectedSince(agent)
		if !connected {
			continue
		}
		// Years of old sessions are not news.
		sessions := agent.Sessions(a.Options.Dirs.Home)
		r.Fail(a.Capturer.Sweep(slices.DeleteFunc(sessions, func(f agentcli.SessionFile) bool {
			return since.Sub(f.Modified) > 24*time.Hour || a.Vault.Now().Sub(f.Modified) > 14*24*time.Hour
		})))
	}
	r.Merge(a.Capturer.Work(ctx))
	r.Add(a.Capturer.Review())
	return r
}

// CaptureFile enqueues a transcript that the user names, wherever its session ran.
func (a *App) CaptureFile(path string) error {
	path, err := a.Options.Dirs.Expand(path)
	if info, missing := os.Stat(path); err != nil || missing != nil || info.IsDir() || filepath.Ext(path) != ".jsonl" {
		return fmt.Errorf("%s is not a session's .jsonl file", path)
	}
	return a.Capturer.Enqueue(path, a.Vault.Dir)
}
