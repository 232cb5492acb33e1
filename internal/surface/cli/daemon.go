package cli

import (
	"io"

	"github.com/spf13/cobra"

	"chief/internal/app/daemon"
	"chief/internal/brain/vault"
	"chief/internal/operation"
)

func (c *cli) tickCmd() *cobra.Command {
	return c.command("tick", `Do the unattended work once, for cron and CI

It waits for files in the outbox to settle. It exits 3 if anything was left undone.`,
		cobra.NoArgs, func([]string) error {
			ctx, stop := untilSignal()
			defer stop()
			return c.showReport(c.app.Tick(ctx))
		})
}

func (c *cli) daemonCmd() *cobra.Command {
	return c.command("daemon", `Keep doing the unattended work, until stopped

It stays in the foreground. "chief status" names its log file.`,
		cobra.NoArgs, func([]string) error {
			ctx, stop := untilSignal()
			defer stop()
			// Redirected, the echo would be a second log with no bound.
			echo := io.Discard
			if isTerminal(c.stderr) {
				echo = c.stderr
			} else {
				c.say("Logging to %s", c.app.DaemonLog())
			}
			return daemon.Run(ctx, c.app, echo, servePage)
		})
}

func (c *cli) pauseCmd() *cobra.Command {
	return c.command("pause [REASON]", "Stop all unattended work but reading the outbox, on every machine", nil,
		func(args []string) error {
			_, change, err := call(c, operation.Pause, words(args))
			return c.showPaused("Paused. `chief resume` or the ask in the inbox ends it.", change, err)
		})
}

func (c *cli) resumeCmd() *cobra.Command {
	return c.command("resume", "End a pause", cobra.NoArgs, func([]string) error {
		_, change, err := call(c, operation.Resume, "")
		return c.showPaused("Running.", change, err)
	})
}

func (c *cli) showPaused(text string, change vault.Change, err error) error {
	return c.saved(struct {
		Paused bool `json:"paused"`
	}{c.app.Operations.Clerk.Paused()}, text, change, err)
}
