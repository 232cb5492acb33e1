package cli

import (
	"context"
	"errors"
	"time"

	"chief/internal/duty/source"
	"chief/internal/operation"

	"github.com/spf13/cobra"
)

func (c *cli) briefCmd() *cobra.Command {
	return c.command("brief", `Write today's page and print it

The page is computed from the files as they are now. Whatever else is written on
it is kept. Its layout is the note compass/brief-template.md.`,
		cobra.NoArgs, func([]string) error {
			page, _, err := call(c, operation.WriteBrief, operation.None{})
			if err != nil && !errors.Is(err, operation.ErrPageNotSaved) {
				return err
			}
			if err := c.show(page, page.Text); err != nil {
				return err
			}
			c.warnUnread(page.Problems...)
			return c.partly(err)
		})
}

func (c *cli) contextCmd() *cobra.Command {
	return c.command("context", `Print what an agent needs to start warm

It is never over 9,500 characters, and names what it left out.`,
		cobra.NoArgs, func([]string) error {
			c.app.Operations.Sources.Refresh(context.Background(), source.Tasks, time.Minute, source.BriefWait)
			primed := c.app.Context(workingDir(), nil)
			c.warnUnread(primed.Problems...)
			return c.show(primed, primed.Text)
		})
}
