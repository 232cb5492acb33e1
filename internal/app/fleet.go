package app

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/cmux"
	"chief/internal/connector/conffile"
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
	// Commands has a key fleet.NAME for each agent, with what starts it.
	Commands map[string][]string `toml:"-"`
}

// agentCommandKeys lists the keys that readCommands reads.
func agentCommandKeys() (keys []string) {
	for _, name := range agents.All.InTerminals().Names() {
		keys = append(keys, "fleet."+name)
	}
	return keys
}

// readCommands reads the keys that are named after agents, and so cannot be fields.
func (c *FleetConfig) readCommands(path, text string) (problems []*vault.Problem) {
	config, _ := conffile.Decode[struct{ Fleet map[string]any }](text) // decode reports broken syntax
	c.Commands = map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(config.Fleet)) {
		name := strings.ToLower(key)
		if !slices.Contains(agents.All.InTerminals().Names(), name) {
			continue
		}
		command, valid := asStrings(config.Fleet[key])
		if !valid {
			problems = append(problems, &vault.Problem{
				Path: path,
				Line: lineOf(text, "fleet."+key),
				What: fmt.Sprintf("fleet.%s is the wrong kind of value, and was ignored", key),
				Fix:  fmt.Sprintf("give a list of words, such as [%q]", name),
			})
			continue
		}
		c.Commands[name] = command
	}
	return problems
}

func asStrings(value any) (words []string, valid bool) {
	list, isList := value.([]any)
	for _, item := range list {
		word, isString := item.(string)
		if !isString {
			return nil, false
		}
		words = append(words, word)
	}
	return words, isList
}

// Signals is shared by every vault, so that a hook need open none.
func (d Dirs) Signals() fleet.Signals { return fleet.Signals(filepath.Join(d.State, "signals")) }

func (a *App) wireFleet() {
	c, dirs := a.Machine.Fleet, a.Options.Dirs
	if c.TmuxSocket != "" {
		c.TmuxSocket, _ = dirs.Expand(c.TmuxSocket)
	}
	a.Fleet = &fleet.Fleet{
		Memory:           a.Memory,
		Desk:             a.Desk,
		Signals:          dirs.Signals(),
		Home:             dirs.Home,
		Directors:        c.Directors,
		Agents:           agents.All,
		Commands:         c.Commands,
		ListProcesses:    terminal.ListProcesses,
		WaitBeforeAsking: a.Settings.Thresholds.TerminalWait.Duration,
		Project: func(dir string) string {
			project, _ := a.Scope(dir)
			return project
		},
	}
	if !c.Off && !dirs.Scratch {
		a.Fleet.Muxes = []terminal.Mux{
			tmux.Server{Socket: c.TmuxSocket, Unset: agents.All.MarkerVariables()},
			cmux.App{Command: c.Cmux, Password: c.CmuxPassword},
		}
	}
	if a.HasModel() == nil {
		a.Fleet.Model, a.Fleet.ModelName = a.Meter, a.modelFor("fleet")
	}
	a.Clerk.Terminals = a.Fleet.Message
	a.Clerk.HostOf = func(name string) string { return a.Fleet.HostOf(name, a.Home()) }
	a.Clerk.Handlers[desk.Pulse] = a.Fleet.Handler()
	a.Clerk.Handlers[fleet.RouteAsk] = a.Fleet.RouteHandler()
	a.Capturer.Typed = a.Fleet.Typed
}
