package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

const (
	goneFor = time.Hour
	// Even with no sign of a change, screens and processes are read this often.
	rereadAfter = time.Minute
)

// List looks at the terminals. What a multiplexer could not show stays as last seen.
func (f *Fleet) List(ctx context.Context) ([]Terminal, error) {
	all, err := f.look(ctx, true)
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

// look updates what is known. Unless afresh is set, it trusts the cheap signs that
// nothing has changed.
func (f *Fleet) look(ctx context.Context, afresh bool) ([]sighting, error) {
	return f.update(ctx, func(before []sighting) ([]sighting, error) {
		var now []sighting
		var errs []error
		for _, m := range f.Muxes {
			own := slices.DeleteFunc(slices.Clone(before), func(s sighting) bool { return f.mux(s) == nil || f.mux(s).Name() != m.Name() })
			seen, err := f.lookAt(ctx, m, own, afresh)
			if err != nil {
				seen, errs = own, append(errs, err)
				for i := range seen {
					seen[i].Blind = err.Error()
				}
			}
			now = append(now, seen...)
		}
		f.organise(now)
		return now, errors.Join(errs...)
	})
}

// update changes what is known, one process at a time.
func (f *Fleet) update(ctx context.Context, edit func([]sighting) ([]sighting, error)) ([]sighting, error) {
	unlock, err := f.sightings().Lock(ctx, "look")
	defer unlock()
	if err != nil {
		return nil, err
	}
	before := f.last()
	was, _ := json.Marshal(before)
	all, err := edit(before)
	if is, _ := json.Marshal(all); string(is) != string(was) {
		err = errors.Join(err, f.sightings().Put("terminals", all))
	}
	return slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return s.Agent == "" }), err
}

func (f *Fleet) listProcesses(ctx context.Context, panes []terminal.Pane, afresh bool) (terminal.Processes, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var running string
	for _, p := range panes {
		running += p.ID + cmp.Or(p.Running, time.Now().String())
	}
	if afresh || running != f.running || time.Since(f.listed) > rereadAfter {
		processes, err := terminal.ListProcesses(ctx)
		if err != nil {
			return nil, err
		}
		f.processes, f.running, f.listed = processes, running, time.Now()
	}
	return f.processes, nil
}

func (f *Fleet) lookAt(ctx context.Context, m terminal.Mux, before []sighting, afresh bool) ([]sighting, error) {
	panes, err := m.Panes(ctx)
	var processes terminal.Processes
	var signals []signal
	if len(panes) > 0 && err == nil {
		processes, err = f.listProcesses(ctx, panes, afresh)
		signals = f.Signals.all()
	}
	if err != nil {
		return nil, err
	}
	var now []sighting
	var unread []terminal.Pane
	for _, p := range panes {
		s, there := f.sight(m, p, processes, signals)
		if !there {
			continue
		}
		old := earlier(before, s)
		// A pane's time has whole seconds, so a read in the same second may have missed some.
		quiet := !p.Output.IsZero() && old.Read.After(p.Output.Add(time.Second)) && time.Since(old.Read) < rereadAfter
		if s.Screen, s.Text, s.Read, s.Keyed = old.Screen, old.Text, old.Read, old.Keyed; s.Status.Status != "busy" && (afresh || !quiet || s.Status != old.Status) {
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
			now[i].take(text, began)
		}
		now[i].follow(earlier(before, now[i]), f.Memory.Vault.Now())
	}
	return append(now, f.departed(before, now)...), nil
}

func earlier(before []sighting, s sighting) sighting {
	if i := slices.IndexFunc(before, func(b sighting) bool { return b.Target == s.Target && b.Process == s.Process && b.State != Gone }); i >= 0 {
		return before[i]
	}
	return sighting{}
}

func (f *Fleet) departed(before, now []sighting) (gone []sighting) {
	for _, s := range before {
		if s.State != Gone {
			s = sighting{Terminal: s.Terminal, Pane: s.Pane}
			s.State, s.Since = Gone, f.Memory.Vault.Now()
		}
		replaced := slices.ContainsFunc(now, func(n sighting) bool { return n.Agent != "" && (n.Target == s.Target || n.Pane.Name == s.Pane.Name) })
		if s.Agent != "" && !replaced && f.Memory.Vault.Now().Sub(s.Since).Abs() < goneFor {
			gone = append(gone, s)
		}
	}
	return gone
}

// sight gathers what needs no screen. A pane at its shell holds nothing.
func (f *Fleet) sight(m terminal.Mux, p terminal.Pane, processes terminal.Processes, signals []signal) (s sighting, there bool) {
	front := processes.InFront(p.TTY)
	if len(front) == 0 && p.TTY != "" {
		return s, false
	}
	s.Pane, s.Target, s.Dir = p, m.Name()+":"+p.ID, p.Dir
	for _, process := range front {
		if agent := agentcli.Running(process.Args); agent != "" && cmp.Or(s.Agent, agent) == agent {
			if s.Agent, s.PIDs = agent, append(s.PIDs, process.PID); len(s.PIDs) == 1 {
				s.Process = fmt.Sprint(process.PID, " ", process.Started)
			}
		}
	}
	if s.Agent == "" && len(front) > 0 { // perhaps an agent behind ssh or a container
		s.Process = fmt.Sprint(front[0].PID, " ", front[0].Started)
	} else if s.Agent == agentcli.Claude {
		s.Status = agentcli.StatusOf(f.Home, s.PIDs[0])
	}
	for _, one := range signals {
		// Codex's shared daemon gives its hooks the wrong pane, so the folder must agree too.
		own := one.Session == s.Status.Session || s.Agent == agentcli.Codex && one.Agent == s.Agent && strings.HasSuffix(p.ID, one.Pane) && one.Dir == p.Dir
		if own && one.Session != "" && one.Time.After(s.Signal.Time) {
			s.Signal = one
		}
	}
	return s, true
}

// take reads a screen. Secrets go at once, since all of this is kept on disk.
func (s *sighting) take(text string, at time.Time) {
	s.Screen, s.Read, s.Text, s.Keyed = agentcli.ReadScreen(redact.Keys(text)), at, "", strings.Contains(text, "PRIVATE KEY")
	if lines := agentcli.Plain(text); s.Screen.Agent == "" && s.Agent != "" {
		s.Text = markdown.Clip(redact.All(strings.Join(lines[max(0, len(lines)-40):], "\n")), 4000)
	}
}

// sameStop reports whether an agent is still where it stopped before. Any sign that it
// moved in between makes this another occurrence, however alike the two look.
func (s sighting) sameStop(old sighting) bool {
	a, b := s.Screen, old.Screen
	return old.Occurrence != "" && s.Status == old.Status && s.Signal.ID == old.Signal.ID && a.Working == b.Working &&
		a.Dialog.Identity() == b.Dialog.Identity() && agentcli.Squash(s.Text) == agentcli.Squash(old.Text) &&
		(strings.HasSuffix(a.History, b.History) || strings.HasSuffix(b.History, a.History)) && (a.History == "") == (b.History == "")
}

// follow works out the state, and whether it is new.
func (s *sighting) follow(old sighting, now time.Time) {
	if s.Agent = cmp.Or(s.Agent, s.Screen.Agent); s.Agent == "" {
		return
	}
	s.State, s.Unsure = s.classify()
	if s.sameStop(old) || s.State == Working && old.State == Working {
		if s.Occurrence, s.Since, s.Placed = old.Occurrence, old.Since, old.Placed; s.Placed {
			s.State, s.Unsure = old.State, false
		}
		return
	}
	s.Occurrence, s.Since = vault.NewID(10), now
	// The agent knows better than chief how long it has been so.
	since := s.Signal.Time
	if s.Status.Since > 0 {
		since = s.Status.Time()
	} else if since.IsZero() && s.State != Working {
		since = s.Pane.Output
	}
	if old.Occurrence == "" && !since.IsZero() && since.Before(time.Now()) {
		s.Since = since.In(now.Location())
	}
}
