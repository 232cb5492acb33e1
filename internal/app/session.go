package app

import (
	"slices"

	"chief/internal/app/tools"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/duty/dossier"
	"chief/internal/duty/primer"
)

// Context is what a session in a folder starts with. refresh may be nil.
func (a *App) Context(dir string, refresh func() error) primer.Context {
	project, _ := a.Scope(dir)
	return a.Primer.Build(primer.Occasion{Project: project, Refresh: refresh, Brief: func() ([]string, error) {
		d, err := a.guardedDossiers().Compile(memory.Project, project)
		if err != nil {
			return nil, err
		}
		return d.Lines(), nil
	}})
}

// confined is memory as a model may write to it.
func (a *App) confined() memory.Memory {
	m := a.Memory
	m.Vault = a.Vault.Confined()
	return m
}

func (a *App) guardedDossiers() dossier.Compiler {
	c := a.Dossiers
	c.Guard = true
	return c
}

// Tools returns the tools for one model, which works in the given folder.
func (a *App) Tools(actor, dir string) *tools.Session {
	granted := func(action desk.Action) (approved, decided bool) {
		return slices.Contains(a.Machine.Grants.Tools, action.Tool), false
	}
	return &tools.Session{Actor: actor, Approves: granted, Box: tools.Box{
		Memory: a.confined(), Clerk: a.Clerk, Dossiers: a.guardedDossiers(), Sources: a.Sources, Own: a.Own, Meetings: a.Meetings,
		Briefer: a.Briefer, Skills: a.Skills, Approvals: a.Approvals, Fleet: a.Fleet,
		Context: func() primer.Context { return a.Context(dir, nil) },
	}}
}
