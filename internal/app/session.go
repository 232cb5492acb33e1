package app

import (
	"context"

	"chief/internal/brain/memory"
	"chief/internal/duty/primer"
	"chief/internal/operation"
)

// Context is what a session in a folder starts with. refresh may be nil.
func (a *App) Context(dir string, refresh func() error) primer.Context {
	c := a.Operations.For(memory.Author{})
	c.Dir = dir
	// It names its own problems.
	primed, _ := operation.Context.Get(context.Background(), c, operation.ContextRequest{Refresh: refresh})
	return primed
}

// confined is memory as a model may write to it.
func (a *App) confined() memory.Memory { return a.Memory.For(memory.Author{IsModel: true}) }

func (a *App) client() operation.Client { return operation.Client{Services: a.Operations} }
