// Package fleet watches the coding agents in the user's terminals, asks about those
// that need them, and carries their answers back.
package fleet

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/spool"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/model"
	"chief/internal/connector/terminal"
)

// Fleet is the agent terminals of this machine. It is safe for several goroutines.
type Fleet struct {
	Memory  memory.Memory
	Desk    *desk.Desk
	Muxes   []terminal.Mux
	Signals Signals
	Home    string // the user's home folder
	// Model is nil if there is none. ModelName is the configured one to use.
	Model     model.Engine
	ModelName string
	// Directors lists the Workers of each Director that the config names.
	Directors map[string][]string
	Agents    agentcli.List
	// Commands holds what starts an agent, by its name, where the config says.
	Commands map[string][]string
	// ListProcesses gives the machine's process table.
	ListProcesses func(context.Context) (terminal.Processes, error)
	// Project names the project that a folder is registered to.
	Project func(dir string) string
	// WaitBeforeAsking is how long a terminal waits before the user is asked unprompted.
	WaitBeforeAsking time.Duration

	mu        sync.Mutex
	processes terminal.Processes
	listed    time.Time // when the processes were listed
	running   string    // what the panes ran then
	awake     time.Time
	published string
}

// State is what an agent is doing.
type State string

// The states.
const (
	Working State = "working"
	Waiting State = "waiting" // it needs the user
	Stalled State = "stalled"
	Idle    State = "idle"
	Gone    State = "gone"
	Unknown State = "unknown"
)

// The roles. A standalone terminal reports to the chief, as a Director does.
const (
	Director   = "director"
	Worker     = "worker"
	Standalone = "standalone"
)

// Terminal is an agent in a pane.
type Terminal struct {
	Name     string    `json:"name"`
	Project  string    `json:"project"`
	Role     string    `json:"role"`
	Director string    `json:"director,omitempty"`
	Agent    string    `json:"agent"`
	State    State     `json:"state"`
	Since    time.Time `json:"since"`
	Target   string    `json:"target"`
	Dir      string    `json:"dir"`
}

func (f *Fleet) dir(name string) string { return filepath.Join(f.Memory.Vault.StateDir, "fleet", name) }

func (f *Fleet) observations() spool.Dir[[]observation] { return spool.Dir[[]observation](f.dir("")) }

// last returns the fleet as it was last seen, without a scan.
func (f *Fleet) last() []observation {
	all, _, _ := f.observations().Get("terminals") // the next scan replaces a damaged file
	return all
}

func targetOf(m terminal.Mux, p terminal.Pane) string { return m.Name() + ":" + p.ID }

func (f *Fleet) mux(s observation) terminal.Mux {
	for _, m := range f.Muxes {
		if s.Target == targetOf(m, s.Pane) {
			return m
		}
	}
	return nil
}
