package app

import (
	"path/filepath"

	"chief/internal/brain/desk"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/cmux"
	"chief/internal/connector/secret"
	"chief/internal/connector/terminal"
	"chief/internal/connector/tmux"
	"chief/internal/duty/fleet"
)

// FleetConfig is the [fleet] table of the machine's config.
type FleetConfig struct {
	Off          bool                `toml:"off"`
	TmuxSocket   string              `toml:"tmux_socket"`
	Cmux         string              `toml:"cmux"`
	CmuxPassword secret.Ref          `toml:"cmux_password"`
	Directors    map[string][]string `toml:"directors"`
	Claude       []string            `toml:"claude"`
	Codex        []string            `toml:"codex"`
}

// Signals is shared by every vault, so that a hook need open none.
func (d Dirs) Signals() fleet.Signals { return fleet.Signals(filepath.Join(d.State, "signals")) }

func (a *App) wireFleet() {
	c, dirs := a.Machine.Fleet, a.Options.Dirs
	if c.TmuxSocket != "" {
		c.TmuxSocket, _ = dirs.Expand(c.TmuxSocket)
	}
	a.Fleet = &fleet.Fleet{
		Memory: a.Memory, Desk: a.Desk, Signals: dirs.Signals(), Home: dirs.Home, Directors: c.Directors, Patience: a.Settings.Thresholds.TerminalWait.Duration,
		// Under its shared daemon, Codex cannot tell which terminal it is in.
		Agents: map[string][]string{agentcli.Claude: {"claude"}, agentcli.Codex: {"codex", "--no-daemon"}},
		Project: func(dir string) string {
			project, _ := a.Scope(dir)
			return project
		},
	}
	for agent, command := range map[string][]string{agentcli.Claude: c.Claude, agentcli.Codex: c.Codex} {
		if len(command) > 0 {
			a.Fleet.Agents[agent] = command
		}
	}
	if !c.Off && !dirs.Scratch {
		a.Fleet.Muxes = []terminal.Mux{tmux.Server{Socket: c.TmuxSocket}, cmux.App{Command: c.Cmux, Password: c.CmuxPassword}}
	}
	if a.HasModel() == nil {
		a.Fleet.Model, a.Fleet.ModelName = a.Meter, a.modelFor("fleet")
	}
	a.Clerk.Terminals = a.Fleet.Message
	a.Clerk.HostOf = func(name string) string { return a.Fleet.HostOf(name, a.Home()) }
	a.Clerk.Handlers[desk.Pulse], a.Clerk.Handlers[fleet.RouteAsk] = a.Fleet.Handler(), a.Fleet.RouteHandler()
	a.Capturer.Typed = a.Fleet.Typed
}
