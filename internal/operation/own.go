package operation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/duty/source"
)

// ownTools returns the user's own tools. `chief doctor` names a server that does not start.
func (s *Services) ownTools(ctx context.Context) (tools []Tool) {
	all, _ := s.Own.Tools(ctx)
	for _, own := range all {
		if slices.Contains(ToolNames(), own.Name) {
			continue
		}
		route := func(args json.RawMessage) (call, error) { return bind(ownOp(own), args, asIs), nil }
		tools = append(tools, Tool{Tool: own.Tool, ReadOnly: own.ReadOnly, route: route})
	}
	return tools
}

// longestCall keeps one short enough to read on a phone.
const longestCall = 4000

func ownOp(own source.Tool) Op[json.RawMessage, string] {
	effect := ActsOutside
	if own.ReadOnly {
		effect = Reads
	}
	return Op[json.RawMessage, string]{
		Name: own.Name, Effect: effect, Approval: Always,
		Check: func(_ context.Context, _ *Caller, args json.RawMessage) error {
			shown, err := own.Show(args)
			if len(shown) > longestCall {
				return fmt.Errorf("a call for approval holds at most %d characters", longestCall)
			}
			return err
		},
		Describe: func(_ *Caller, args json.RawMessage) Sentence {
			sentence := says("Run %s", own.Name)
			if own.Description != own.Name {
				sentence = sentence.with(": ", markdown.Clip(own.Description, 120))
			}
			sentence.Detail, _ = own.Show(args) // it has been checked
			return sentence
		},
		Do: func(ctx context.Context, c *Caller, args json.RawMessage) (string, vault.Change, error) {
			c.Distrust("tool")
			text, err := own.Run(ctx, args)
			text = markdown.Clip(redact.All(text), pageChars)
			if own.ReadOnly || err != nil {
				return text, vault.Change{}, err
			}
			change, err := c.Memory.Vault.LogOutsideAction(c.Actor, "Run "+own.Name+" "+string(args))
			return text, change, err
		},
	}
}
