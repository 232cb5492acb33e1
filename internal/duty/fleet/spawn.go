package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// Order is a terminal to start. With no Agent, it runs the caller's, or else the first.
type Order struct{ Name, Dir, Agent, Prompt string }

const startWithin = 30 * time.Second

// spawned holds the Director that started each Worker, by the Worker's spawnKey.
func (f *Fleet) spawned() spool.Dir[string] { return spool.Dir[string](f.dir("spawned")) }

func spawnKey(name string) string { return vault.Sum(markdown.Key(name)) }

// Spawn starts an agent. One that a Director starts is its Worker.
func (f *Fleet) Spawn(ctx context.Context, c Caller, o Order) (Terminal, string, error) {
	all, _ := f.scan(ctx, true) // a fault shows when it is started
	if err := f.checkOrder(c, o, all); err != nil {
		return Terminal{}, "", err
	}
	command, err := f.command(cmp.Or(o.Agent, c.Agent))
	if err != nil {
		return Terminal{}, "", err
	}
	if err := f.spawned().Put(spawnKey(o.Name), c.Name); err != nil {
		return Terminal{}, "", err
	}
	if err := f.muxFor(c, all).Spawn(ctx, o.Name, o.Dir, command); err != nil {
		return Terminal{}, "", err
	}
	s, started := f.awaitStart(ctx, o.Name)
	if !started {
		err := fmt.Errorf("%s did not come to its prompt; check that `%s` runs in %s", o.Name, command[0], o.Dir)
		return s.Terminal, "", err
	}
	if o.Prompt == "" {
		return s.Terminal, "started", nil
	}
	id := vault.NewID(10)
	if s.Screen.Dialog != nil {
		l := letter{From: c.String(), To: s.Name, Target: s.Target, Process: s.Process, Text: o.Prompt}
		err := f.enqueue(id, l)
		return s.Terminal, "started; its prompt is queued behind a dialog that the user must answer", err
	}
	receipt, err := f.Send(ctx, c, id, s.Target, o.Prompt)
	return s.Terminal, "started; its prompt is " + receipt, err
}

var validName = agentcli.Pattern(`^[\pL\pN][\pL\pN _-]{0,59}$`)

func (f *Fleet) checkOrder(c Caller, o Order, all []observation) error {
	switch {
	case len(f.Muxes) == 0:
		return errors.New("the fleet is off in this machine's config")
	case c.Name != "" && (c.Role != Director || f.isDirector(o.Name)):
		return errors.New("only a Director can start a terminal, and only a Worker")
	case !validName().MatchString(o.Name):
		return fmt.Errorf("%q is not a terminal's name; use letters, digits, spaces and hyphens", o.Name)
	case slices.ContainsFunc(live(all), func(s observation) bool { return sameName(s.Pane.Name, o.Name) }):
		return fmt.Errorf("a terminal is named %s already", o.Name)
	}
	if info, err := os.Stat(o.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", o.Dir)
	}
	return nil
}

// command returns what starts an agent, or the first agent if the name is "".
func (f *Fleet) command(name string) ([]string, error) {
	startable := f.Agents.InTerminals()
	agent := startable.Named(cmp.Or(name, startable[0].Profile().Name))
	if agent == nil {
		return nil, fmt.Errorf("%q is not an agent; use %s", name, startable.Choices())
	}
	if configured := f.Commands[agent.Profile().Name]; len(configured) > 0 {
		return configured, nil
	}
	return agent.Profile().Command, nil
}

// muxFor chooses the caller's multiplexer, else one in use, else the first.
func (f *Fleet) muxFor(c Caller, all []observation) terminal.Mux {
	all = live(all)
	if len(all) == 0 {
		return f.Muxes[0]
	}
	i := slices.IndexFunc(all, func(s observation) bool { return s.Target == c.Target })
	return f.mux(all[max(0, i)])
}

// awaitStart waits until a new terminal shows its prompt or a dialog.
func (f *Fleet) awaitStart(ctx context.Context, name string) (s observation, started bool) {
	deadline := time.Now().Add(startWithin)
	for time.Now().Before(deadline) && ctx.Err() == nil {
		all, _ := f.scan(ctx, true)
		s, _ = resolve(all, name, false)
		time.Sleep(4 * pollInterval) // the first screen is drawn before keys are read
		if s.Screen.Agent != "" && !s.busy() {
			return s, true
		}
	}
	return s, false
}
