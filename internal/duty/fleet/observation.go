package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// observation is all that is known of a terminal.
type observation struct {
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

	// HasPrivateKey is set if a private key was masked on its screen.
	HasPrivateKey bool `json:"keyed,omitempty"`
	// ScanError is why its multiplexer could not be asked this time.
	ScanError string `json:"blind,omitempty"`

	// Occurrence is new each time that the agent comes to a stop.
	Occurrence string `json:"occurrence"`
	// Unsure is set while the state is a guess that a model could correct.
	Unsure            bool `json:"unsure,omitempty"`
	ClassifiedByModel bool `json:"placed,omitempty"`
}

func (s observation) isLive() bool { return s.Agent != "" && s.State != Gone }

func (s observation) needsUser() bool { return s.State == Waiting || s.State == Stalled }

// atDialog reports whether only the user can move it on.
func (s observation) atDialog() bool {
	return s.Screen.Dialog != nil || s.Screen.Agent == "" && s.State == Waiting
}

// key identifies the ask about where it has stopped.
func (s observation) key() string { return desk.Occurrence(desk.Pulse, s.Occurrence) }

func filter(all []observation, keep func(observation) bool) []observation {
	return slices.DeleteFunc(slices.Clone(all), func(s observation) bool { return !keep(s) })
}

func live(all []observation) []observation { return filter(all, observation.isLive) }

// findProcess finds the same process in the same pane as s, or returns the zero observation.
func findProcess(all []observation, s observation) observation {
	for _, other := range all {
		if other.Target == s.Target && other.Process == s.Process && other.State != Gone {
			return other
		}
	}
	return observation{}
}

// readScreen masks secrets first, since a screen is kept on disk. If the process is not
// a known agent, as behind ssh, the layout tells which it is.
func (s observation) readScreen(agents agentcli.List, text string) agentcli.Screen {
	text = redact.Keys(text)
	if agent := agents.Named(s.Agent); agent != nil && len(s.PIDs) > 0 {
		return agent.ReadScreen(text)
	}
	return agents.ReadScreen(text)
}

func (s *observation) setScreen(agents agentcli.List, text string, at time.Time) {
	const keptLines, keptBytes = 40, 4000
	s.Screen = s.readScreen(agents, text)
	s.Read = at
	s.HasPrivateKey = strings.Contains(text, "PRIVATE KEY")
	s.Text = ""
	if s.Screen.Agent == "" && s.Agent != "" {
		lines := agentcli.Plain(text)
		end := strings.Join(lines[max(0, len(lines)-keptLines):], "\n")
		s.Text = markdown.Clip(redact.All(end), keptBytes)
	}
}

func (s *observation) keepScreenOf(old observation) {
	s.Screen = old.Screen
	s.Read = old.Read
	s.HasPrivateKey = old.HasPrivateKey
	s.Text = old.Text
}

// sameStop reports whether an agent is still where it stopped before. Any sign that it
// moved in between makes this another occurrence, however alike the two look.
func (s observation) sameStop(old observation) bool {
	return old.Occurrence != "" &&
		s.Status == old.Status &&
		s.Signal.ID == old.Signal.ID &&
		s.Screen.Working == old.Screen.Working &&
		s.Screen.Dialog.Identity() == old.Screen.Dialog.Identity() &&
		agentcli.Squash(s.Text) == agentcli.Squash(old.Text) &&
		sameHistory(s.Screen.History, old.Screen.History)
}

// sameHistory allows for a resize, which shows more or less of the start.
func sameHistory(a, b string) bool {
	if a == "" || b == "" {
		return a == b
	}
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// updateState works out the state, and whether it is new.
func (s *observation) updateState(old observation, now time.Time) {
	s.Agent = cmp.Or(s.Agent, s.Screen.Agent)
	if s.Agent == "" {
		return
	}
	s.State, s.Unsure = s.classify()
	if s.sameStop(old) || s.State == Working && old.State == Working {
		s.Occurrence = old.Occurrence
		s.Since = old.Since
		if old.ClassifiedByModel {
			s.setModelState(old.State)
		}
		return
	}
	s.Occurrence = vault.NewID(10)
	s.Since = now
	// On a first sight, the agent knows better than chief how long it has been so.
	if since := s.reportedSince(); old.Occurrence == "" && !since.IsZero() && since.Before(time.Now()) {
		s.Since = since.In(now.Location())
	}
}

func (s *observation) setModelState(state State) {
	s.State = state
	s.ClassifiedByModel = true
	s.Unsure = false
}

func (s observation) reportedSince() time.Time {
	switch {
	case s.Status.Since > 0:
		return s.Status.Time()
	case s.Signal.Time.IsZero() && s.State != Working:
		return s.Pane.Output
	}
	return s.Signal.Time
}
