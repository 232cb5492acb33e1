package fleet

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// Signals is where the agents' hooks record what their sessions last did.
type Signals string

// signal is a session's latest event.
type signal struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	Pane    string    `json:"pane"`
	Dir     string    `json:"dir"`
	Event   string    `json:"event"`
	Subject string    `json:"subject"`
}

func (s Signals) latest() spool.Dir[signal] { return spool.Dir[signal](s) }
func (s Signals) verdicts() spool.Dir[agentcli.Verdict] {
	return spool.Dir[agentcli.Verdict](filepath.Join(string(s), "verdicts"))
}

// Note records an event of an agent in a pane, and returns the event's id.
func (s Signals) Note(agent, pane string, e agentcli.Event) (string, error) {
	id := vault.NewID(10)
	data, _ := json.Marshal(signal{
		ID:      id,
		Time:    time.Now(),
		Agent:   agent,
		Session: e.Session,
		Pane:    pane,
		Dir:     e.Dir,
		Event:   e.Name,
		Subject: e.Subject(),
	})
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	// It is only a hint and runs on every prompt, so it does not wait for the disk.
	temp := filepath.Join(string(s), id+".tmp")
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return "", err
	}
	return id, os.Rename(temp, filepath.Join(string(s), vault.Sum(e.Session)+".json"))
}

func (s Signals) all() (signals []signal) {
	s.latest().Prune(time.Now().Add(-7 * 24 * time.Hour))
	for _, name := range s.latest().Names() {
		if one, found, _ := s.latest().Get(name); found {
			signals = append(signals, one)
		}
	}
	return signals
}

// Await keeps a hook beside an open dialog, which stays usable, so that an answer from
// elsewhere needs no keystrokes. It gives up once the dialog has gone. id is that of
// the hook's own signal, and status asks the agent's process.
func (s Signals) Await(id, session string, status func() agentcli.Status) (v agentcli.Verdict, answered bool) {
	const opensWithin = 2 * time.Second
	began := time.Now()
	agentPID := os.Getppid()
	var whenOpened agentcli.Status
	for os.Getppid() == agentPID {
		now := status()
		if whenOpened.Activity == "" && now.Activity == agentcli.Waiting {
			whenOpened = now
		}
		latest, _, _ := s.latest().Get(vault.Sum(session))
		mayStillOpen := whenOpened.Activity == "" && time.Since(began) <= opensWithin
		if now.Session != session || latest.ID != id || now != whenOpened && !mayStillOpen {
			break
		}
		// Whoever removes the file has the verdict: this hook, or the sender taking it back.
		if verdict, found, _ := s.verdicts().Get(id); found && s.verdicts().Take(id) {
			return verdict, true
		}
		time.Sleep(4 * pollInterval)
	}
	return agentcli.Verdict{}, false
}

// give reports whether a waiting hook took a verdict.
func (s Signals) give(id string, v agentcli.Verdict) bool {
	if s.verdicts().Put(id, v) != nil {
		return false
	}
	for range 12 {
		time.Sleep(pollInterval)
		if _, there, _ := s.verdicts().Get(id); !there {
			return true
		}
	}
	return !s.verdicts().Take(id)
}
