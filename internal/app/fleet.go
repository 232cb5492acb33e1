package app

import (
	"chief/internal/brain/desk"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/cmux"
	"chief/internal/connector/terminal"
	"chief/internal/connector/tmux"
	"chief/internal/duty/fleet"
	"chief/internal/duty/meter"
)

func (a *App) newFleet(models meter.Meter) *fleet.Fleet {
	c, dirs := a.Machine.Fleet, a.Options.Dirs
	if c.TmuxSocket != "" {
		c.TmuxSocket, _ = dirs.Expand(c.TmuxSocket)
	}
	f := &fleet.Fleet{
		Memory:           a.Memory,
		Desk:             a.Desk,
		Signals:          dirs.Signals(),
		Home:             dirs.Home,
		Directors:        c.Directors,
		Agents:           agents.All,
		Commands:         c.Commands,
		ListProcesses:    terminal.ListProcesses,
		WaitBeforeAsking: a.Settings.Thresholds.TerminalWait.Duration,
		Project:          a.projectOf,
	}
	if !c.Off && !dirs.Scratch {
		f.Muxes = []terminal.Mux{
			tmux.Server{Socket: c.TmuxSocket, Unset: agents.All.MarkerVariables()},
			cmux.App{Command: c.Cmux, Password: c.CmuxPassword},
		}
	}
	if a.HasModel() == nil {
		f.Model = models
		f.ModelName = a.modelFor("fleet")
	}
	return f
}

func (a *App) projectOf(dir string) string {
	project, _ := a.Scope(dir)
	return project
}

func (a *App) hostOfTerminal(name string) string { return a.Operations.Fleet.HostOf(name, a.Home()) }

func (a *App) messageTerminal(id, kind string, n desk.Note) (string, error) {
	return a.Operations.Fleet.Message(id, kind, n)
}
