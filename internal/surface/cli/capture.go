package cli

import (
	"errors"

	"chief/internal/brain/prose"

	"github.com/spf13/cobra"
)

func (c *cli) captureCmd() *cobra.Command {
	var queueOnly bool
	cmd := c.command("capture [TRANSCRIPT]", `Save what mattered in your agent sessions
Hooks and the daemon run this for you. TRANSCRIPT is a session file of Claude Code or Codex.`,
		cobra.MaximumNArgs(1), func(args []string) error {
			if err := c.app.HasModel(); err != nil {
				return err
			}
			if !c.app.Captures() || c.app.Operations.Clerk.Paused() {
				return errors.New("capture is off: the chief is paused, or the machine's config sets agents.no_capture")
			}
			if len(args) > 0 {
				if err := c.app.CaptureFile(args[0]); err != nil {
					return err
				}
			}
			ctx, stop := untilSignal()
			defer stop()
			if queueOnly {
				r := c.app.Capturer.Work(ctx)
				c.app.Options.Dirs.NoteHook("capture", errors.Join(r.Problems...))
				return nil
			}
			if err := c.app.Capturer.Retry(false); err != nil {
				return err
			}
			r := c.app.Capture(ctx)
			if len(r.Problems) == 0 {
				c.app.Options.Dirs.NoteHook("capture", nil)
			}
			if queued := c.app.Capturer.Queued(); queued > 0 {
				c.say("%s queued; `chief trace` and `chief usage` say why.", prose.Count(queued, "session"))
			} else if len(r.Changes) == 0 {
				c.say("Nothing new to save.")
			}
			return c.showReport(r)
		})
	cmd.Flags().BoolVar(&queueOnly, "worker", false, "run as a hook's detached worker")
	_ = cmd.Flags().MarkHidden("worker")
	return cmd
}
