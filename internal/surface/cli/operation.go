package cli

import (
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/operation"
)

// caller is whoever runs the command.
func (c *cli) caller() *operation.Caller {
	caller := c.app.Operations.For(memory.Author{Actor: c.actor})
	caller.Dir = workingDir()
	caller.InAgentShell = insideAgent() != ""
	return caller
}

// call runs an operation until it ends or is interrupted.
func call[In, Out any](c *cli, op operation.Op[In, Out], in In) (Out, vault.Change, error) {
	ctx, stop := untilSignal()
	defer stop()
	return op.Run(ctx, c.caller(), in)
}

// get is call for an operation that only reads.
func get[In, Out any](c *cli, op operation.Op[In, Out], in In) (Out, error) {
	out, _, err := call(c, op, in)
	return out, err
}

// listAll runs an operation, and prints a row for each item.
func listAll[In, Item any](c *cli, op operation.Op[In, []Item], in In, none string, row func(Item) []string) error {
	items, err := get(c, op, in)
	if err != nil {
		return err
	}
	return showList(c, items, none, row)
}

// showChange runs an operation whose whole result is its change.
func showChange[In any](c *cli, op operation.Op[In, operation.None], in In) error {
	_, change, err := call(c, op, in)
	return c.showDone(change, err)
}
