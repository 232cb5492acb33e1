package agentcli

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// List is a set of agents. Where several fit, the first is taken. A method that finds
// none returns nil.
type List []Agent

func (l List) first(fits func(Agent) bool) Agent {
	i := slices.IndexFunc(l, fits)
	if i < 0 {
		return nil
	}
	return l[i]
}

func (l List) filter(keep func(Agent) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(a Agent) bool { return !keep(a) })
}

// Connectable keeps the agents that `chief connect` can set up.
func (l List) Connectable() List {
	return l.filter(func(a Agent) bool { return a.Dir("/") != "" })
}

// WithHooks keeps the agents that run `chief hook`.
func (l List) WithHooks() List {
	return l.filter(func(a Agent) bool { return a.Profile().HasHooks })
}

// InTerminals keeps the agents that the fleet can drive.
func (l List) InTerminals() List {
	return l.filter(func(a Agent) bool { return a.Profile().Command != nil })
}

// Named finds an agent by its name, or by its name in the log.
func (l List) Named(name string) Agent {
	return l.first(func(a Agent) bool {
		p := a.Profile()
		return strings.EqualFold(name, p.Name) || strings.EqualFold(name, p.Actor)
	})
}

// ByClientName finds the agent that an MCP client says it is.
func (l List) ByClientName(name string) Agent {
	return l.first(func(a Agent) bool { return name != "" && strings.EqualFold(name, a.Profile().ClientName) })
}

// ByProcess finds the agent that a command line starts.
func (l List) ByProcess(args []string) Agent {
	return l.first(func(a Agent) bool { return a.IsProcess(args) })
}

// ByEnvironment finds the agent that runs this command.
func (l List) ByEnvironment() Agent {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	return l.first(func(a Agent) bool { return slices.ContainsFunc(a.Profile().MarkerVariables, isSet) })
}

// Session identifies the session of the agent that runs this command, or is "". If one
// agent has started another, both are part of it.
func (l List) Session() string {
	var session string
	for _, a := range l {
		session += os.Getenv(a.Profile().SessionVariable)
	}
	return session
}

// MarkerVariables names every variable that marks a command as run by an agent.
func (l List) MarkerVariables() (names []string) {
	for _, a := range l {
		names = append(names, a.Profile().MarkerVariables...)
	}
	return names
}

// SettingsVariables names every variable that moves an agent's settings.
func (l List) SettingsVariables() (names []string) {
	for _, a := range l {
		names = append(names, a.Profile().SettingsVariables...)
	}
	return names
}

// Names gives each agent's name.
func (l List) Names() (names []string) {
	for _, a := range l {
		names = append(names, a.Profile().Name)
	}
	return names
}

// Choices gives the names for a sentence: "a, b or c".
func (l List) Choices() string {
	names := l.Names()
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// ReadScreen reads a screen whose agent is not known, such as one behind ssh.
func (l List) ReadScreen(text string) Screen {
	for _, a := range l {
		if screen := a.ReadScreen(text); screen.Agent != "" {
			return screen
		}
	}
	return Screen{}
}

// OpenTranscript opens a transcript of any of the agents.
func (l List) OpenTranscript(path string) (Transcript, error) {
	for _, a := range l {
		transcript, err := a.OpenTranscript(path)
		if !errors.Is(err, ErrUnknownFormat) {
			return transcript, err
		}
	}
	return nil, ErrUnknownFormat
}

// Installed reports whether the user has an agent. It does not run it.
func Installed(a Agent, home string) bool {
	if _, err := exec.LookPath(a.Profile().Name); err == nil {
		return true
	}
	_, err := os.Stat(a.Dir(home))
	return err == nil
}
