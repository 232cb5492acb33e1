package cli

import (
	"errors"
	"fmt"

	"chief/internal/brain/prose"

	"github.com/spf13/cobra"
)

func (c *cli) syncCmd() *cobra.Command {
	var url string
	var off bool
	cmd := c.command("sync", `Commit, merge and push the vault over git
It pushes nowhere until you give it a private repository with --setup. From then on the
daemon and tick sync too.`,
		cobra.NoArgs, func([]string) error {
			ctx, stop := untilSignal()
			defer stop()
			switch {
			case off:
				if err := c.installer().StopSync(); err != nil {
					return err
				}
				return c.showText("Sync is off. The repository stays.")
			case url != "":
				if err := c.installer().SetUpSync(ctx, url); err != nil {
					return err
				}
			case !c.app.Syncer.On():
				var cloned bool
				c.app.Syncer.Link, cloned = c.app.Syncer.Cloned(ctx)
				if !cloned || c.app.SyncStopped() {
					return errors.New("sync is off; turn it on with `chief sync --setup URL`, giving a private " +
						"repository")
				}
			}
			state, r := c.app.Syncer.Sync(ctx)
			for _, change := range r.Changes {
				c.say("%s", change.Summary)
			}
			var gaps []error
			text := fmt.Sprintf("In step with %s, at %.10s.", c.app.Syncer.Link.Remote, state.Commit)
			for _, gap := range state.Gaps {
				text = fmt.Sprintf("Synced with %s at %.10s, but not all of the vault.", c.app.Syncer.Link.Remote,
					state.Commit)
				gaps = append(gaps, gap)
			}
			if len(state.Held) > 0 {
				text += fmt.Sprintf(" Held back: %s.", prose.Count(len(state.Held), "file"))
			}
			if len(r.Problems) > 0 {
				text = ""
			}
			return c.showPartly(state, text, append(r.Problems, gaps...))
		})
	cmd.Flags().StringVar(&url, "setup", "", "turn sync on, with the repository at this `address`")
	cmd.Flags().BoolVar(&off, "off", false, "turn it off again")
	return cmd
}
