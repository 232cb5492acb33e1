package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"chief/internal/brain/memory"
	"chief/internal/operation"
)

func (c *cli) threadCmd() *cobra.Command {
	list := c.command("list", "List the open threads", cobra.NoArgs, func([]string) error {
		return listAll(c, operation.ListThreads, operation.None{}, "No open threads.", func(t memory.Thread) []string {
			return []string{string(t.State), t.String()}
		})
	})
	var stateName string
	set := c.command("set NAME STATUS", "Open a thread, or update its status", cobra.MinimumNArgs(2),
		func(args []string) error {
			status := operation.ThreadStatus{Name: args[0], Status: words(args[1:]), State: stateName}
			t, change, err := call(c, operation.SetThread, status)
			return c.saved(t, string(t.State)+"  "+t.String(), change, err)
		})
	set.Flags().StringVar(&stateName, "state", "", "in-flight, blocked or attention (default: as it is, or in-flight)")
	closeCmd := c.command("close NAME", "Close a thread", cobra.MinimumNArgs(1), func(args []string) error {
		t, change, err := call(c, operation.CloseThread, words(args))
		return c.thenWithdraw(c.saved(t, change.Summary, change, err))
	})
	return parent("thread", "Track what is in flight, blocked or needs attention", list, set, closeCmd)
}

func (c *cli) decideCmd() *cobra.Command {
	var d memory.Decision
	var cmd *cobra.Command
	cmd = c.command("decide [TITLE --why TEXT]", "Record a decision with its reasons, or list the decisions", nil,
		func(args []string) error {
			if lists(args) && !anyChanged(cmd, "why", "instead-of", "supersedes") {
				return listAll(c, operation.ListDecisions, operation.None{}, "No decisions yet.",
					func(d memory.Decision) []string { return []string{d.String()} })
			}
			d.Title = words(args)
			decided, change, err := call(c, operation.Decide, d)
			return c.saved(decided, decided.Text(), change, err)
		})
	cmd.Flags().StringArrayVar(&d.Why, "why", nil, "a `reason`; repeat for more")
	cmd.Flags().StringArrayVar(&d.InsteadOf, "instead-of", nil, "an `alternative` that lost; repeat for more")
	cmd.Flags().StringVar(&d.Supersedes, "supersedes", "", "`words` from the title of the decision that this replaces")
	return cmd
}

func anyChanged(cmd *cobra.Command, flags ...string) bool {
	for _, name := range flags {
		if cmd.Flags().Changed(name) {
			return true
		}
	}
	return false
}

func (c *cli) preferCmd() *cobra.Command {
	var replaces string
	var remove bool
	cmd := c.command("prefer [TEXT]", "Record a preference or a correction, or list them", nil,
		func(args []string) error {
			if remove {
				p, change, err := call(c, operation.RemovePreference, words(args))
				return c.saved(p, change.Summary, change, err)
			}
			if lists(args) && replaces == "" {
				return listAll(c, operation.ListPreferences, operation.None{}, "No preferences yet.",
					func(p memory.Preference) []string { return []string{string(p.Date), p.Meaning()} })
			}
			p, change, err := call(c, operation.Prefer, operation.NewPreference{Text: words(args), Replaces: replaces})
			return c.saved(p, cmp.Or(change.Summary, p.Text), change, err)
		})
	cmd.Flags().StringVar(&replaces, "replaces", "", "`words` from the preference that this corrects")
	cmd.Flags().BoolVar(&remove, "remove", false, "take out the preference that holds TEXT")
	cmd.MarkFlagsMutuallyExclusive("replaces", "remove")
	return cmd
}

func goalRow(g memory.Goal) []string {
	if g.Done {
		g.Text += " (reached)"
	}
	return []string{string(g.Horizon), g.Meaning()}
}

func (c *cli) goalCmd() *cobra.Command {
	var horizon string
	list := func([]string) error {
		goals, err := get(c, operation.ListGoals, operation.None{})
		if err != nil {
			c.say("warning: %v", err)
		}
		return showList(c, goals, "No goals yet.", goalRow)
	}
	add := func(args []string) error {
		if len(args) == 0 {
			return list(nil)
		}
		g, change, err := call(c, operation.AddGoal, operation.NewGoal{Text: words(args), Horizon: horizon})
		return c.saved(g, words(goalRow(g)), change, err)
	}
	finish := func(op operation.Op[string, memory.Goal]) func([]string) error {
		return func(args []string) error {
			g, change, err := call(c, op, words(args))
			return c.saved(g, words(goalRow(g)), change, err)
		}
	}
	cmd := c.command("goal [TEXT]", "Add a goal, or list the goals", cobra.ArbitraryArgs, add)
	cmd.PersistentFlags().StringVar(&horizon, "horizon", "week", "north-star, year, quarter or week")
	cmd.AddCommand(
		c.command("add TEXT", "Add a goal", cobra.MinimumNArgs(1), add),
		c.command("list", "List the current goals", cobra.NoArgs, list),
		c.command("done WORDS", "Mark the goal that holds these words as reached", cobra.MinimumNArgs(1),
			finish(operation.ReachGoal)),
		c.command("drop WORDS", "Remove the goal that holds these words", cobra.MinimumNArgs(1),
			finish(operation.DropGoal)),
	)
	return cmd
}
