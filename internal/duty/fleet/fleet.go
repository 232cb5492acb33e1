// Package fleet watches the coding agents in the user's terminals, asks about those
// that need them, and carries their answers back.
package fleet

import (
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
	// Agents is the command that starts each kind of agent.
	Agents map[string][]string
	// Project names the project that a folder is registered to.
	Project func(dir string) string
	// Patience is how long a terminal waits before the user is asked unprompted.
	Patience time.Duration

	mu        sync.Mutex
	processes terminal.Processes
	listed    time.Time // when the processes were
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

// sighting is all that is known of a terminal.
type sighting struct {
	Terminal
	Pane terminal.Pane `json:"pane"`
	// Process identifies the program in front. PIDs are its own, if it is a known agent.
	Process string `json:"process"`
	PIDs    []int  `json:"pids"`

	Screen agentcli.Screen `json:"screen"`
	Text   string          `json:"text,omitempty"` // the screen, if it is no known layout
	Read   time.Time       `json:"read"`
	Signal signal          `json:"signal"`
	Status agentcli.Status `json:"status"`

	// Keyed is set if a private key was masked on its screen.
	Keyed bool `json:"keyed,omitempty"`
	// Blind is why its multiplexer could not be asked this time.
	Blind string `json:"blind,omitempty"`

	// Occurrence is new each time that the agent comes to a stop.
	Occurrence string `json:"occurrence"`
	// Unsure is set while only a model could place it, and Placed once one has.
	Unsure bool `json:"unsure,omitempty"`
	Placed bool `json:"placed,omitempty"`
}

func (s sighting) needsUser() bool { return s.State == Waiting || s.State == Stalled }

// atDialog reports whether only the user can move it on.
func (s sighting) atDialog() bool {
	return s.Screen.Dialog != nil || s.Screen.Agent == "" && s.State == Waiting
}

func (f *Fleet) dir(name string) string { return filepath.Join(f.Memory.Vault.StateDir, "fleet", name) }

func (f *Fleet) sightings() spool.Dir[[]sighting] { return spool.Dir[[]sighting](f.dir("")) }

// last returns the fleet as it was last seen, without looking.
func (f *Fleet) last() []sighting {
	all, _, _ := f.sightings().Get("terminals") // the next look replaces a damaged file
	return all
}

func (f *Fleet) mux(s sighting) terminal.Mux {
	for _, m := range f.Muxes {
		if s.Target == m.Name()+":"+s.Pane.ID {
			return m
		}
	}
	return nil
}
