package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"chief/internal/connector/secret"
)

// maxCalls bounds the tool calls of one reply.
const maxCalls = 25

type toolCall struct {
	id, name, args string
	output         string
	failed         bool
}

// turn is one reply from an API.
type turn struct {
	text  string
	calls []toolCall
	usage Usage
}

// exchange gives the model the outputs of its last calls, and gets its next turn.
type exchange func(ctx context.Context, answered []toolCall) (turn, error)

// overAPI is an engine for which chief runs the loop itself.
type overAPI struct {
	key  secret.Ref
	open func(key string, r Request) (exchange, error)
}

func (api overAPI) Run(ctx context.Context, r Request) (Result, error) {
	key, err := api.key.Get(ctx)
	if err != nil {
		return Result{}, err
	}
	next, err := api.open(key, r)
	if err != nil {
		return Result{}, err
	}
	result, err := loop(ctx, r, next)
	return result, secret.Hide(err, key)
}

func loop(ctx context.Context, r Request, next exchange) (result Result, err error) {
	var t turn
	for n, sent := 1, r.size(); ; n++ {
		t, err = next(ctx, t.calls)
		received := len(t.text)
		for _, c := range t.calls {
			received += len(c.args)
		}
		if t.usage.Tokens() == 0 && received > 0 {
			t.usage = estimate(sent, received)
		}
		result = Result{Text: t.text, Usage: result.Usage.Plus(t.usage)}
		switch {
		case err != nil || len(t.calls) == 0:
			return result, err
		case n == r.MaxTurns || len(t.calls) > maxCalls:
			return result, ErrTurns
		case slices.ContainsFunc(t.calls, func(c toolCall) bool { return !json.Valid([]byte(cmp.Or(c.args, "{}"))) }):
			return result, fmt.Errorf("%w: a tool's arguments are not JSON", ErrMalformed)
		case t.text != "":
			r.OnText("\n\n")
		}
		for i, c := range t.calls {
			t.calls[i].output, t.calls[i].failed = r.call(ctx, c.name, json.RawMessage(cmp.Or(c.args, "{}")))
			sent += len(c.args) + len(t.calls[i].output)
		}
		if err := r.Proceed(result.Usage); err != nil {
			return result, err
		}
	}
}

// call runs only a tool that was offered.
func (r Request) call(ctx context.Context, name string, args json.RawMessage) (output string, failed bool) {
	if !slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == name }) {
		return fmt.Sprintf("There is no tool named %q.", name), true
	}
	output, err := r.Call(ctx, name, args)
	if err != nil {
		return "Error: " + err.Error(), true
	}
	return cmp.Or(output, "Done."), false
}
