package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"chief/internal/brain/vault"
	"chief/internal/duty/fleet"
	"chief/internal/operation"
)

func (c *cli) fleetCmd() *cobra.Command {
	list := c.command("list", "List the agent terminals", cobra.NoArgs, func([]string) error {
		all, lookErr := get(c, operation.ListTerminals, operation.None{})
		err := showList(c, all, "No agent is running in tmux or cmux.", func(t fleet.Terminal) []string {
			return []string{t.Name, cmp.Or(t.Project, "-"), t.Role, string(t.State), t.Age(c.app.Vault.Now())}
		})
		if err != nil {
			return err
		}
		return c.partly(lookErr)
	})
	send := c.order("send NAME TEXT", "Send a message to a terminal; a working one gets it when it stops",
		cobra.MinimumNArgs(2),
		func(ctx context.Context, me fleet.Caller, args []string) error {
			message := operation.Message{From: me, To: args[0], Text: words(args[1:])}
			receipt, _, err := operation.SendMessage.Run(ctx, c.caller(), message)
			return c.showReceipt(receipt, err)
		})
	read := c.order("read NAME", "Show a terminal's state and screen", cobra.MinimumNArgs(1),
		func(ctx context.Context, me fleet.Caller, args []string) error {
			r, err := c.app.Operations.Fleet.Read(ctx, me, words(args))
			if err != nil {
				return err
			}
			return c.show(r, fmt.Sprintf("%s is %s.\n\n%s", r.Name, r.State, r.Screen))
		})
	stop := c.order("stop NAME", "End the agent in a terminal, and nothing else there", cobra.MinimumNArgs(1),
		func(ctx context.Context, me fleet.Caller, args []string) error {
			return c.showReceipt(c.app.Operations.Fleet.Stop(ctx, me, words(args)))
		})
	var o fleet.Order
	spawn := c.order("spawn NAME [PROMPT]", "Start an agent in a new terminal", cobra.MinimumNArgs(1),
		func(ctx context.Context, me fleet.Caller, args []string) (err error) {
			o.Name = args[0]
			o.Prompt = words(args[1:])
			o.Dir, err = c.app.Options.Dirs.Expand(o.Dir)
			if err != nil {
				return err
			}
			t, receipt, err := c.app.Operations.Fleet.Spawn(ctx, me, o)
			if err != nil {
				return err
			}
			return c.show(t, t.Name+" "+receipt)
		})
	spawn.Flags().StringVar(&o.Dir, "dir", ".", "the `folder` to work in")
	spawn.Flags().StringVar(&o.Agent, "agent", "", "claude or codex (default: as the caller, or claude)")
	return parent("fleet", "See and direct the coding agents in your terminals", list, spawn, send, read, stop)
}

// order builds a command that the chain of command binds.
func (c *cli) order(
	use, help string,
	args cobra.PositionalArgs,
	run func(context.Context, fleet.Caller, []string) error,
) *cobra.Command {
	return c.command(use, help, args, func(args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		me, err := c.app.Operations.Fleet.WhoAmI(ctx, insideAgent())
		if err != nil {
			return err
		}
		return run(ctx, me, args)
	})
}

func (c *cli) pulseCmd() *cobra.Command {
	return c.command("pulse", "Write an overview of the terminals, and an ask for each that needs you", cobra.NoArgs,
		func([]string) error {
			ctx, stop := untilSignal()
			defer stop()
			var r vault.Report
			if c.app.Operations.Fleet.Model != nil {
				_, _ = c.app.Operations.Fleet.List(ctx) // the pulse reports any fault
				r.Merge(c.app.Operations.Fleet.Think(ctx, 0))
			}
			p, _, err := operation.TakePulse.Run(ctx, c.caller(), operation.None{})
			r.Merge(vault.Report{Problems: append(p.Problems, err)})
			r.Merge(c.app.Operations.Clerk.Tidy(0))
			r.Merge(c.app.Operations.Fleet.Think(ctx, 0))
			return c.showPartly(p, p.Text, r.Problems)
		})
}
