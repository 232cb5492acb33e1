package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/app"
	"chief/internal/brain/vault"
	"chief/internal/duty/routine"
)

const slotTime = "Mon 2006-01-02 15:04"

func (c *cli) routineCmd() *cobra.Command {
	return parent("routine", "List, run and review the routines", c.routineList(), c.routineRun(), c.routineRuns(),
		c.routineHistory())
}

func (c *cli) routineList() *cobra.Command {
	return c.command("list", "List the routines, and name any that is broken", cobra.NoArgs, func([]string) error {
		type listed struct {
			routine.Routine
			Next time.Time `json:"next,omitzero"`
		}
		routines, problems := c.app.Routines.List()
		warn(c, problems)
		var all []listed
		for _, one := range routines {
			all = append(all, listed{one, one.Next(c.app.Vault.Now())})
		}
		return showList(c, all, "No routines.", func(l listed) []string {
			next := "next " + l.Next.Format(slotTime)
			if l.Off || l.Next.IsZero() {
				next = "-"
			}
			return []string{l.Name, l.Schedule + l.At + l.On, "on " + l.Host, next}
		})
	})
}

func runText(run routine.Run) string {
	text := fmt.Sprintf("%s  %s  %s", run.Slot.Format(slotTime), run.Routine, run.Status)
	if run.Version != "" {
		text += fmt.Sprintf("  (%s on %s)", run.Version, run.Host)
	}
	if run.Trace != "" {
		text += fmt.Sprintf("  %d tokens; chief trace %s", run.Tokens, run.Trace)
	}
	for _, l := range run.Legs {
		text += fmt.Sprintf("\n    %-8s %-7s %s", l.Name, l.Status, l.Receipt)
	}
	return text + "\n"
}

func (c *cli) routineRun() *cobra.Command {
	var dryRun bool
	cmd := c.command("run NAME", "Run a routine now, on this machine; its schedule is not affected",
		cobra.MinimumNArgs(1), func(args []string) error {
			one, err := c.app.Routines.Find(words(args))
			switch {
			case err != nil:
				return err
			case dryRun && (one.Step == routine.Remind || one.Skill+one.Prompt == ""):
				return c.show(one, "It runs the step "+one.Step+", and calls no model.")
			case dryRun:
				return c.preview(app.TurnFor(one, one.PromptFor(routine.Run{Slot: c.app.Vault.Now()})))
			}
			ctx, stop := untilSignal()
			defer stop()
			run, r := c.app.Routines.RunNow(ctx, one, routine.ByHand+" "+vault.NewID(6))
			if err := c.show(run, runText(run)); err != nil {
				return err
			}
			return errors.Join(r.Problems...)
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the exact prompt and tools, and run nothing")
	return cmd
}

func (c *cli) routineRuns() *cobra.Command {
	var limit int
	var cmd *cobra.Command
	cmd = c.command("runs [NAME]", "List the runs with their legs, newest first", nil, func(args []string) error {
		if c.json && !cmd.Flags().Changed("limit") {
			limit = 0
		}
		runs, err := c.app.Routines.Runs(words(args), limit)
		if err != nil {
			return err
		}
		if len(runs) == 0 && !c.json {
			c.say("No runs yet.")
		}
		var text strings.Builder
		for _, run := range runs {
			text.WriteString(runText(run))
		}
		return c.show(append([]routine.Run{}, runs...), text.String())
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "show this many; 0 for all, as with --json")
	return cmd
}

func (c *cli) routineHistory() *cobra.Command {
	return c.command("history NAME", "Show each text of a routine that has run, as diffs", cobra.MinimumNArgs(1),
		func(args []string) error {
			versions, err := c.app.Routines.History(words(args))
			if err != nil {
				return err
			}
			if len(versions) == 0 && !c.json {
				c.say("No routine of that name has run.")
			}
			var text string
			for _, v := range versions {
				text += fmt.Sprintf("%s, first run %s\n%s\n", v.Version, v.Time.Format(slotTime), v.Diff)
			}
			return c.show(append([]routine.Version{}, versions...), text)
		})
}
