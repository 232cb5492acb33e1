package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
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
	all, lookErr := f.look(ctx, true)
	s, err := resolve(all, name, false)
	if err != nil {
		return Reading{}, errors.Join(err, lookErr)
	} else if err := c.may(s, false); err != nil {
		return Reading{}, err
	}
	screens, err := f.mux(s).Screens(ctx, []terminal.Pane{s.Pane})
	return Reading{s.Terminal, redact.All(strings.Join(agentcli.Plain(screens[s.Pane.ID]), "\n"))}, err
}

// Stop ends an agent's own processes, and leaves its pane and shell.
func (f *Fleet) Stop(ctx context.Context, c Caller, name string) (receipt string, err error) {
	err = f.withHands(ctx, c.String(), func(h hands, all []sighting) error {
		if h.s, err = resolve(all, name, false); err != nil {
			return err
		} else if err := c.may(h.s, false); err != nil {
			return err
		} else if len(h.s.PIDs) == 0 || h.s.Blind != "" {
			return refuse("the agent in %s is not a process of this machine that chief knows, so nothing was stopped", h.s.Name)
		} else if err := h.record("(stopped)"); err != nil {
			return err
		}
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			for _, pid := range h.s.PIDs {
				_ = syscall.Kill(pid, signal) // whether it worked is seen below
			}
			for deadline := time.Now().Add(reactWithin); time.Now().Before(deadline); time.Sleep(2 * poll) {
				if now, _ := f.look(ctx, true); earlier(now, h.s).Agent == "" {
					receipt = "stopped " + h.s.Name
					return f.spawned().Remove(vault.Sum(markdown.Key(h.s.Name)))
				}
			}
		}
		return refuse("%s did not stop", h.s.Name)
	})
	return receipt, err
}

// Order is a terminal to start.
type Order struct{ Name, Dir, Agent, Prompt string }

const startWithin = 30 * time.Second

// Spawn starts an agent. One that a Director starts is its Worker.
func (f *Fleet) Spawn(ctx context.Context, c Caller, o Order) (Terminal, string, error) {
	all, _ := f.look(ctx, true) // a fault shows when it is started
	_, directs := area(o.Name)
	_, configured := f.workersOf(o.Name)
	info, err := os.Stat(o.Dir)
	switch {
	case len(f.Muxes) == 0:
		err = errors.New("the fleet is off in this machine's config")
	case c.Name != "" && (c.Role != Director || directs || configured):
		err = errors.New("only a Director can start a terminal, and only a Worker")
	case !regexp.MustCompile(`^[\pL\pN][\pL\pN _-]{0,59}$`).MatchString(o.Name):
		err = fmt.Errorf("%q is not a terminal's name; use letters, digits, spaces and hyphens", o.Name)
	case slices.ContainsFunc(live(all), func(s sighting) bool { return sameName(s.Pane.Name, o.Name) }):
		err = fmt.Errorf("a terminal is named %s already", o.Name)
	case f.Agents[o.Agent] == nil:
		err = fmt.Errorf("%q is not an agent; use claude or codex", o.Agent)
	case err != nil || !info.IsDir():
		err = fmt.Errorf("%s is not a folder", o.Dir)
	default:
		err = f.spawned().Put(vault.Sum(markdown.Key(o.Name)), c.Name)
	}
	if err == nil {
		err = f.muxFor(c, all).Spawn(ctx, o.Name, o.Dir, f.Agents[o.Agent])
	}
	if err != nil {
		return Terminal{}, "", err
	}
	var s sighting
	for deadline := time.Now().Add(startWithin); s.Screen.Agent == "" || s.busy(); time.Sleep(4 * poll) {
		if time.Now().After(deadline) || ctx.Err() != nil {
			return s.Terminal, "", fmt.Errorf("%s did not come to its prompt; check that `%s` runs in %s", o.Name, f.Agents[o.Agent][0], o.Dir)
		}
		all, _ = f.look(ctx, true)
		s, _ = resolve(all, o.Name, false)
	}
	switch id := vault.NewID(10); {
	case o.Prompt == "":
		return s.Terminal, "started", nil
	case s.Screen.Dialog != nil:
		l := letter{From: c.String(), To: s.Name, Target: s.Target, Process: s.Process, Text: o.Prompt, Queued: time.Now()}
		return s.Terminal, "started; its prompt is queued behind a dialog that the user must answer", f.letters().Put(id, l)
	default:
		receipt, err := f.Send(ctx, c, id, s.Target, o.Prompt)
		return s.Terminal, "started; its prompt is " + receipt, err
	}
}

// muxFor chooses the caller's multiplexer, else one in use, else the first.
func (f *Fleet) muxFor(c Caller, all []sighting) terminal.Mux {
	all = live(all)
	if len(all) == 0 {
		return f.Muxes[0]
	}
	return f.mux(all[max(0, slices.IndexFunc(all, func(s sighting) bool { return s.Target == c.Target }))])
}

// CheckReach says why the chief may not message a terminal, and else gives its name.
func (f *Fleet) CheckReach(ctx context.Context, name string) (string, error) {
	all, lookErr := f.look(ctx, true)
	s, err := resolve(all, name, true)
	if err != nil {
		return "", errors.Join(err, lookErr)
	}
	return s.Name, Caller{Chief: true}.may(s, true)
}
