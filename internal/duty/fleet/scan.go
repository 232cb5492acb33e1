package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

const (
	// An agent that has exited is listed for this long.
	goneFor = time.Hour
	// Even with no sign of a change, screens and processes are read this often.
	rereadAfter = time.Minute
)

// List scans the terminals. What a multiplexer could not show stays as last seen.
func (f *Fleet) List(ctx context.Context) ([]Terminal, error) {
	all, err := f.scan(ctx, true)
	terminals := make([]Terminal, len(all))
	for i, s := range all {
		terminals[i] = s.Terminal
	}
	return terminals, err
}

// Known lists the terminals as they were last seen.
func (f *Fleet) Known() (terminals []Terminal) {
	for _, s := range f.last() {
		terminals = append(terminals, s.Terminal)
	}
	return terminals
}

// scan updates what is known. Unless force is set, it trusts the cheap signs that
// nothing has changed.
func (f *Fleet) scan(ctx context.Context, force bool) ([]observation, error) {
	return f.update(ctx, func(before []observation) ([]observation, error) {
		var now []observation
		var errs []error
		for _, m := range f.Muxes {
			own := filter(before, func(s observation) bool { return s.Target == targetOf(m, s.Pane) })
			seen, err := f.scanMux(ctx, m, own, force)
			if err != nil {
				errs = append(errs, err)
				seen = own
				for i := range seen {
					seen[i].ScanError = err.Error()
				}
			}
			now = append(now, seen...)
		}
		f.assignRoles(now)
		return now, errors.Join(errs...)
	})
}

// update changes what is known, one process at a time.
func (f *Fleet) update(ctx context.Context, edit func([]observation) ([]observation, error)) ([]observation, error) {
	unlock, err := f.observations().Lock(ctx, "scan")
	defer unlock()
	if err != nil {
		return nil, err
	}
	before := f.last()
	was, _ := json.Marshal(before)
	all, err := edit(before)
	if is, _ := json.Marshal(all); !bytes.Equal(is, was) {
		err = errors.Join(err, f.observations().Put("terminals", all))
	}
	return filter(all, func(s observation) bool { return s.Agent != "" }), err
}

// cachedProcesses lists the processes again only if a pane may run something else.
func (f *Fleet) cachedProcesses(ctx context.Context, panes []terminal.Pane, force bool) (terminal.Processes, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var running string
	for _, p := range panes {
		running += p.ID + cmp.Or(p.Running, time.Now().String())
	}
	if !force && running == f.running && time.Since(f.listed) <= rereadAfter {
		return f.processes, nil
	}
	processes, err := f.ListProcesses(ctx)
	if err != nil {
		return nil, err
	}
	f.processes = processes
	f.running = running
	f.listed = time.Now()
	return processes, nil
}

func (f *Fleet) scanMux(ctx context.Context, m terminal.Mux, before []observation, force bool) ([]observation, error) {
	panes, err := m.Panes(ctx)
	if err != nil {
		return nil, err
	}
	if len(panes) == 0 {
		return f.exited(before, nil), nil
	}
	processes, err := f.cachedProcesses(ctx, panes, force)
	if err != nil {
		return nil, err
	}
	signals := f.Signals.all()
	var now []observation
	var unread []terminal.Pane
	for _, p := range panes {
		s, occupied := f.identify(m, p, processes, signals)
		if !occupied {
			continue
		}
		old := findProcess(before, s)
		s.keepScreenOf(old)
		if s.Status.Activity != agentcli.Busy && (force || s.mayHaveChanged(old)) {
			unread = append(unread, p)
		}
		now = append(now, s)
	}
	began := time.Now()
	screens, err := m.Screens(ctx, unread)
	if err != nil {
		return nil, err
	}
	for i := range now {
		if text, read := screens[now[i].Pane.ID]; read {
			now[i].setScreen(f.Agents, text, began)
		}
		now[i].updateState(findProcess(before, now[i]), f.Memory.Vault.Now())
	}
	return append(now, f.exited(before, now)...), nil
}

func (s observation) mayHaveChanged(old observation) bool {
	if s.Pane.Output.IsZero() || s.Status != old.Status || time.Since(old.Read) >= rereadAfter {
		return true
	}
	// A pane's time has whole seconds, so a read in the same second may have missed some.
	return !old.Read.After(s.Pane.Output.Add(time.Second))
}

// exited lists the agents that have lately gone, unless another has taken their place.
func (f *Fleet) exited(before, now []observation) (gone []observation) {
	for _, s := range before {
		if s.State != Gone {
			s = observation{Terminal: s.Terminal, Pane: s.Pane}
			s.State = Gone
			s.Since = f.Memory.Vault.Now()
		}
		replaced := slices.ContainsFunc(now, func(n observation) bool {
			return n.Agent != "" && (n.Target == s.Target || n.Pane.Name == s.Pane.Name)
		})
		if s.Agent != "" && !replaced && f.Memory.Vault.Now().Sub(s.Since).Abs() < goneFor {
			gone = append(gone, s)
		}
	}
	return gone
}

// identify gathers what needs no screen. A pane at its shell is not occupied.
func (f *Fleet) identify(
	m terminal.Mux, p terminal.Pane, processes terminal.Processes, signals []signal,
) (s observation, occupied bool) {
	front := processes.InFront(p.TTY)
	if len(front) == 0 && p.TTY != "" {
		return s, false
	}
	s = observation{Terminal: Terminal{Target: targetOf(m, p), Dir: p.Dir}, Pane: p}
	i := slices.IndexFunc(front, func(process terminal.Process) bool { return f.Agents.ByProcess(process.Args) != nil })
	if i < 0 {
		if len(front) > 0 { // perhaps an agent behind ssh or a container
			s.Process = processID(front[0])
		}
		return s, true
	}
	agent := f.Agents.ByProcess(front[i].Args)
	s.Agent = agent.Profile().Name
	s.Process = processID(front[i])
	for _, process := range front {
		if agent.IsProcess(process.Args) {
			s.PIDs = append(s.PIDs, process.PID)
		}
	}
	s.Status = agent.Status(f.Home, front[i].PID)
	for _, one := range signals {
		if s.sent(agent, one) && one.Time.After(s.Signal.Time) {
			s.Signal = one
		}
	}
	return s, true
}

func processID(p terminal.Process) string { return fmt.Sprint(p.PID, " ", p.Started) }

// sent reports whether a signal came from this terminal's agent.
func (s observation) sent(agent agentcli.Agent, one signal) bool {
	if one.Session == "" {
		return false
	}
	if agent.Profile().ReportsStatus {
		return one.Session == s.Status.Session
	}
	// A hook can inherit another terminal's pane, so the folder must agree too.
	return one.Agent == s.Agent && strings.HasSuffix(s.Pane.ID, one.Pane) && one.Dir == s.Pane.Dir
}
