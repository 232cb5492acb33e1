package fleet

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"chief/internal/brain/redact"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// Reading is a terminal with its screen.
type Reading struct {
	Terminal
	Screen string `json:"screen"`
}

// Read returns what a terminal shows, with secrets masked.
func (f *Fleet) Read(ctx context.Context, c Caller, name string) (Reading, error) {
	all, scanErr := f.scan(ctx, true)
	s, err := resolve(all, name, false)
	if err != nil {
		return Reading{}, errors.Join(err, scanErr)
	}
	if err := c.may(s, false); err != nil {
		return Reading{}, err
	}
	screens, err := f.mux(s).Screens(ctx, []terminal.Pane{s.Pane})
	text := strings.Join(agentcli.Plain(screens[s.Pane.ID]), "\n")
	return Reading{s.Terminal, redact.All(text)}, err
}

// Stop ends an agent's own processes, and leaves its pane and shell.
func (f *Fleet) Stop(ctx context.Context, c Caller, name string) (receipt string, err error) {
	err = f.withTypist(ctx, c.String(), func(t typist, all []observation) error {
		s, err := resolve(all, name, false)
		if err != nil {
			return err
		}
		if err := c.may(s, false); err != nil {
			return err
		}
		if len(s.PIDs) == 0 || s.ScanError != "" {
			return refuse("the agent in %s is not a process of this machine that chief knows, "+
				"so nothing was stopped", s.Name)
		}
		t.seen = s
		if err := t.record("(stopped)"); err != nil {
			return err
		}
		if !f.kill(ctx, s, syscall.SIGTERM) && !f.kill(ctx, s, syscall.SIGKILL) {
			return refuse("%s did not stop", s.Name)
		}
		receipt = "stopped " + s.Name
		return f.spawned().Remove(spawnKey(s.Name))
	})
	return receipt, err
}

// kill signals an agent, and reports whether it soon exits.
func (f *Fleet) kill(ctx context.Context, s observation, signal syscall.Signal) bool {
	for _, pid := range s.PIDs {
		_ = syscall.Kill(pid, signal) // whether it worked is seen below
	}
	deadline := time.Now().Add(reactWithin)
	for time.Now().Before(deadline) {
		all, _ := f.scan(ctx, true)
		if findProcess(all, s).Agent == "" {
			return true
		}
		time.Sleep(2 * pollInterval)
	}
	return false
}

// CheckReach says why the chief may not message a terminal, and else gives its name.
func (f *Fleet) CheckReach(ctx context.Context, name string) (string, error) {
	all, scanErr := f.scan(ctx, true)
	s, err := resolve(all, name, true)
	if err != nil {
		return "", errors.Join(err, scanErr)
	}
	return s.Name, Caller{Chief: true}.may(s, true)
}
