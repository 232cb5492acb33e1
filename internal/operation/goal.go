package operation

import (
	"cmp"
	"context"
	"errors"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// ListGoals lists the current goals. It returns those that it could read along with any error.
var ListGoals = query("goal list", func(_ context.Context, c *Caller, _ None) ([]memory.Goal, error) {
	return c.Memory.Goals()
})

// NewGoal is a goal to add. With no horizon it is for this week.
type NewGoal struct{ Text, Horizon string }

// AddGoal adds a goal.
var AddGoal = Op[NewGoal, memory.Goal]{
	Name: "goal add", Effect: ChangesVault,
	Describe: func(c *Caller, in NewGoal) Sentence {
		horizon := cmp.Or(in.Horizon, string(memory.Week))
		note := c.Vault.Layout.Files.Goals
		if horizon == string(memory.Week) {
			note = c.Memory.WeekGoalsPath()
		}
		return says("Add the goal (%s): %s", horizon, in.Text).editing(note)
	},
	Do: func(_ context.Context, c *Caller, in NewGoal) (memory.Goal, vault.Change, error) {
		horizon, err := memory.ParseHorizon(cmp.Or(in.Horizon, string(memory.Week)))
		if err != nil {
			return memory.Goal{}, vault.Change{}, BadInput{err}
		}
		return c.Memory.AddGoal(c.Actor, in.Text, horizon)
	},
}

// ReachGoal strikes out the goal that holds some words.
var ReachGoal = Op[string, memory.Goal]{
	Name: "goal done", Effect: ChangesVault,
	Describe: func(c *Caller, words string) Sentence {
		goal := c.goalHolding(words)
		return says("Mark the goal “%s” as reached", goal).on(goal)
	},
	Do: func(_ context.Context, c *Caller, words string) (memory.Goal, vault.Change, error) {
		return c.Memory.FinishGoal(c.Actor, words, false)
	},
}

// DropGoal removes the goal that holds some words.
var DropGoal = Op[string, memory.Goal]{
	Name: "goal drop", Effect: ChangesVault,
	Describe: func(c *Caller, words string) Sentence {
		goal := c.goalHolding(words)
		return says("Drop the goal “%s”", goal).on(goal)
	},
	Do: func(_ context.Context, c *Caller, words string) (memory.Goal, vault.Change, error) {
		return c.Memory.FinishGoal(c.Actor, words, true)
	},
}

func (c *Caller) goalHolding(words string) string {
	goal, _, _ := c.dryRun().Memory.FinishGoal(c.Actor, words, true) // the check reports it
	return goal.Text
}

type goalArgs struct {
	Text    string `json:"text"`
	Horizon string `json:"horizon,omitempty" jsonschema:"week (default), quarter, year or north-star"`
	Done    bool   `json:"done,omitempty"`
	Drop    bool   `json:"drop,omitempty"`
}

func goalTool() Tool {
	return defineTool("goal", "Add a goal, mark it reached, or drop it.", func(args goalArgs) (call, error) {
		if args.Done && args.Drop {
			return nil, errors.New("a goal is either done or dropped")
		}
		if args.Drop {
			return bind(DropGoal, args.Text, func(g memory.Goal) string { return "Dropped: " + g.Text }), nil
		}
		if args.Done {
			return bind(ReachGoal, args.Text, func(g memory.Goal) string { return "Reached: " + g.Text }), nil
		}
		return bind(AddGoal, NewGoal{args.Text, args.Horizon}, func(g memory.Goal) string { return g.Text }), nil
	})
}
