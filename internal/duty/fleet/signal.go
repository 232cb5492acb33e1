package fleet

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// Signals is where the agents' hooks leave word of their sessions.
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
	data, _ := json.Marshal(signal{id, time.Now(), agent, e.Session, pane, e.Dir, e.Name, e.Subject()})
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

const poll = 50 * time.Millisecond

// Await keeps Claude Code's hook beside an open dialog, which stays usable, so that
// an answer from elsewhere needs no keystrokes. It returns once the dialog has gone.
func (s Signals) Await(id, home string, e agentcli.Event) (reply string) {
	const opensWithin = 2 * time.Second
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	var opened agentcli.Status
	for began, parent := time.Now(), os.Getppid(); os.Getppid() == parent; time.Sleep(4 * poll) {
		status := agentcli.StatusOf(home, pid)
		if opened.Status == "" && status.Status == "waiting" {
			opened = status
		}
		latest, _, _ := s.latest().Get(vault.Sum(e.Session))
		if status.Session != e.Session || latest.ID != id || status != opened && (opened.Status != "" || time.Since(began) > opensWithin) {
			break
		}
		// Whoever removes the file has the verdict: this hook, or the sender taking it back.
		if v, found, _ := s.verdicts().Get(id); found && s.verdicts().Take(id) {
			return e.Reply(v)
		}
	}
	return ""
}

// give reports whether a waiting hook took a verdict.
func (s Signals) give(id string, v agentcli.Verdict) bool {
	if s.verdicts().Put(id, v) != nil {
		return false
	}
	for range 12 {
		time.Sleep(poll)
		if _, there, _ := s.verdicts().Get(id); !there {
			return true
		}
	}
	return !s.verdicts().Take(id)
}
