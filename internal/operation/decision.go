package operation

import (
	"context"
	"errors"
	"strings"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// ListDecisions lists every decision, newest first.
var ListDecisions = query("decision list", func(_ context.Context, c *Caller, _ None) ([]memory.Decision, error) {
	return c.Memory.Decisions()
})

// Decide records a decision, and returns it with the earlier ones on the same matter.
var Decide = Op[memory.Decision, memory.Decided]{
	Name: "decide", Effect: ChangesVault,
	Describe: func(c *Caller, d memory.Decision) Sentence {
		trial, _, _ := c.dryRun().Memory.Decide(c.Actor, d) // it has been checked
		return says("Record the decision “%s”", d.Title).
			with(". Why: ", strings.Join(d.Why, "; ")).
			with(". Instead of: ", strings.Join(d.InsteadOf, "; ")).
			with(". It supersedes: ", trial.Supersedes).
			on(trial.Supersedes).
			editing(c.Vault.Layout.Files.Decisions)
	},
	Do: func(_ context.Context, c *Caller, d memory.Decision) (memory.Decided, vault.Change, error) {
		if d.Title == "" || len(d.Why) == 0 {
			return memory.Decided{}, vault.Change{}, BadInput{
				errors.New("a decision needs a title and a reason (--why)"),
			}
		}
		return c.Memory.Decide(c.Actor, d)
	},
}

type decisionArgs struct {
	Title      string   `json:"title"`
	Why        string   `json:"why"`
	InsteadOf  []string `json:"instead_of,omitempty"`
	Supersedes string   `json:"supersedes,omitempty" jsonschema:"words from the title of the decision that this replaces"`
}

func decisionTool() Tool {
	const description = "Record a decision that the user made. It returns earlier decisions on the same matter."
	return defineTool("decision", description, func(args decisionArgs) (call, error) {
		d := memory.Decision{
			Title:      args.Title,
			Why:        []string{args.Why},
			InsteadOf:  args.InsteadOf,
			Supersedes: args.Supersedes,
		}
		return bind(Decide, d, memory.Decided.Text), nil
	})
}
