package operation

import (
	"context"
	"errors"

	"chief/internal/brain/vault"
)

// These are the user's own controls. No tool offers them.

// control declares one whose whole result is its change.
func control(name, sentence string, do func(c *Caller, in string) (vault.Change, error)) Op[string, None] {
	return Op[string, None]{
		Name: name, Effect: ChangesVault, Approval: Always,
		Check:    func(context.Context, *Caller, string) error { return errors.New("only the user can do that") },
		Describe: func(_ *Caller, in string) Sentence { return Sentence{Text: sentence}.with(": ", in) },
		Do: func(_ context.Context, c *Caller, in string) (None, vault.Change, error) {
			change, err := do(c, in)
			return None{}, change, err
		},
	}
}

// Undo reverses the change with an id, and keeps every later edit.
var Undo = control("undo", "Undo a change", func(c *Caller, id string) (vault.Change, error) {
	return c.Vault.Undo(c.Actor, id)
})

// Accept lifts the mark from a task or a note that came from outside. A meeting's tasks go with its note.
var Accept = func() Op[string, None] {
	op := control("accept", "Accept outside text", func(c *Caller, ref string) (vault.Change, error) {
		tasks, err := c.Meetings.TasksOf(ref)
		if err != nil {
			return vault.Change{}, err
		}
		return c.Memory.Accept(c.Actor, ref, tasks...)
	})
	op.NotFromShell = "only the user can accept outside text, in a terminal of their own"
	return op
}()

// Pause stops all unattended work but reading the outbox. Its input is the reason, if any.
var Pause = control("pause", "Pause the chief", func(c *Caller, reason string) (vault.Change, error) {
	return c.Clerk.Pause(c.Actor, reason)
})

// Resume ends a pause.
var Resume = control("resume", "Resume the chief", func(c *Caller, _ string) (vault.Change, error) {
	return c.Clerk.Resume(c.Actor)
})
