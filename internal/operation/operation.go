// Package operation is all that anyone can ask of chief, and who may. Each operation is declared once.
// Commands, tools, chats, the page and the boxes of an ask parse their input, call it, and show the result.
package operation

import (
	"context"
	"errors"
	"fmt"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Effect is what an operation touches.
type Effect int

// The effects.
const (
	Reads Effect = iota
	ChangesVault
	ActsOutside
)

// Approval says when a model's call waits for the user.
type Approval int

// The rules. An operation that only reads never waits.
const (
	// AfterOutsideText is for a change that outside text could have led a model to.
	AfterOutsideText Approval = iota
	// Never is for a change that is marked with its source, or reaches no later session.
	Never
	Always
)

// Op is an operation with its input and result.
type Op[In, Out any] struct {
	Name   string
	Effect Effect
	// Approval is the usual rule. ApprovalFor, if set, gives the rule for one call in its place.
	Approval    Approval
	ApprovalFor func(c *Caller, in In) Approval
	// NotFromShell, if set, refuses a coding agent that runs the command, in these words.
	NotFromShell string
	// Check says whether a call would work, before it is put to the user. Without one, a change to
	// the vault is tried out, and nothing is written.
	Check func(ctx context.Context, c *Caller, in In) error
	// Describe says what a call does, for a person.
	Describe func(c *Caller, in In) Sentence
	Do       func(ctx context.Context, c *Caller, in In) (Out, vault.Change, error)
}

// Sentence is a call as an approval shows it.
type Sentence struct {
	Text string
	// Detail is the whole of something long, such as a diff.
	Detail string
	// Target names the item that a few words of the input picked out, if they did.
	Target string
	// Edits are the notes that it changes, where that is known.
	Edits []string
}

// None is the input or the result of an operation that has none.
type None struct{}

// BadInput is a fault in what was asked, rather than in the vault.
type BadInput struct{ error }

func (b BadInput) Unwrap() error { return b.error }

// Run carries the operation out.
func (op Op[In, Out]) Run(ctx context.Context, c *Caller, in In) (Out, vault.Change, error) {
	if op.NotFromShell != "" && c.InAgentShell {
		var none Out
		return none, vault.Change{}, errors.New(op.NotFromShell)
	}
	return op.Do(ctx, c, in)
}

// Get is Run for an operation that changes nothing.
func (op Op[In, Out]) Get(ctx context.Context, c *Caller, in In) (Out, error) {
	out, _, err := op.Run(ctx, c, in)
	return out, err
}

func (op Op[In, Out]) approval(c *Caller, in In) Approval {
	switch {
	case op.Effect == Reads:
		return Never
	case op.ApprovalFor != nil:
		return op.ApprovalFor(c, in)
	}
	return op.Approval
}

func (op Op[In, Out]) check(ctx context.Context, c *Caller, in In) error {
	if op.Check != nil {
		return op.Check(ctx, c, in)
	}
	if op.Effect != ChangesVault {
		return nil
	}
	_, _, err := op.Do(ctx, c.dryRun(), in)
	return err
}

// query declares an operation that only reads.
func query[In, Out any](name string, get func(ctx context.Context, c *Caller, in In) (Out, error)) Op[In, Out] {
	return Op[In, Out]{
		Name: name, Effect: Reads,
		Do: func(ctx context.Context, c *Caller, in In) (Out, vault.Change, error) {
			out, err := get(ctx, c, in)
			return out, vault.Change{}, err
		},
	}
}

// says builds a Sentence. Users' text is shown whole, on one line.
func says(format string, values ...string) Sentence {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = markdown.OneLine(value)
	}
	return Sentence{Text: fmt.Sprintf(format, args...)}
}

// with adds a clause to a sentence, if the value is given.
func (s Sentence) with(clause, value string) Sentence {
	if value != "" {
		s.Text += clause + markdown.OneLine(value)
	}
	return s
}

// on names the item that the call picked out.
func (s Sentence) on(target string) Sentence {
	s.Target = target
	return s
}

// editing names the note that the call changes.
func (s Sentence) editing(path string) Sentence {
	s.Edits = append(s.Edits, listIfGiven(path)...)
	return s
}
