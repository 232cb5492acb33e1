package operation

import (
	"context"
	"fmt"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// ListThreads lists the open threads.
var ListThreads = query("thread list", func(_ context.Context, c *Caller, _ None) ([]memory.Thread, error) {
	return c.Memory.Threads()
})

// ThreadStatus is where a piece of work stands. With no state, a thread keeps the one that it has.
type ThreadStatus struct {
	Name   string `json:"name"`
	Status string `json:"status,omitempty" jsonschema:"one line"`
	State  string `json:"state,omitempty" jsonschema:"in-flight, blocked, attention or closed"`
}

// SetThread opens a thread, or updates it.
var SetThread = Op[ThreadStatus, memory.Thread]{
	Name: "thread set", Effect: ChangesVault,
	Describe: func(c *Caller, in ThreadStatus) Sentence {
		sentence := says("Set the thread “%s” to: %s", in.Name, in.Status).with("; it is now ", in.State)
		return sentence.editing(c.Vault.Layout.Files.Context)
	},
	Do: func(_ context.Context, c *Caller, in ThreadStatus) (memory.Thread, vault.Change, error) {
		state, err := memory.ParseState(in.State)
		if err != nil {
			return memory.Thread{}, vault.Change{}, BadInput{err}
		}
		return c.Memory.SetThread(c.Actor, in.Name, in.Status, state)
	},
}

// CloseThread takes the thread with a name off the list.
var CloseThread = Op[string, memory.Thread]{
	Name: "thread close", Effect: ChangesVault,
	Describe: func(c *Caller, name string) Sentence {
		thread, _, _ := c.dryRun().Memory.CloseThread(c.Actor, name) // it has been checked
		return says("Close the thread “%s”", thread.Name).on(thread.Name).editing(c.Vault.Layout.Files.Context)
	},
	Do: func(_ context.Context, c *Caller, name string) (memory.Thread, vault.Change, error) {
		return c.Memory.CloseThread(c.Actor, name)
	},
}

func threadTool() Tool {
	const description = "Record where a piece of work stands, as soon as it moves, stalls or ends."
	return defineTool("thread", description, func(args ThreadStatus) (call, error) {
		if args.State == "closed" || args.State == "done" {
			return bind(CloseThread, args.Name, func(t memory.Thread) string { return "Closed: " + t.String() }), nil
		}
		return bind(SetThread, args, func(t memory.Thread) string { return fmt.Sprintf("(%s) %s", t.State, t) }), nil
	})
}
