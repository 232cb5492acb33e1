package fleet

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/terminal"
)

func recording(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(recordings + name + ".txt")
	vaulttest.Check(t, err)
	return string(text)
}

// prompt draws Claude Code's screen after a message, with a draft in its input line.
func prompt(message, draft string) string {
	return "❯ go\n\n● " + message + "\n\n──────────\n❯ " + draft + "\n──────────\n  ? for shortcuts"
}

// fakePane shows a paste as its draft, and starts work on Enter or a digit.
type fakePane struct {
	terminal.Pane
	pid     int
	command []string
	screen  string
	// typed holds each paste and key.
	typed []string
	// react, if set, replaces what a paste or a key does.
	react func(input string)
}

func (p *fakePane) receive(input, nextScreen string) {
	p.typed = append(p.typed, input)
	if p.react != nil {
		p.react(input)
		return
	}
	p.screen = nextScreen
}

// fakeMux is a terminal.Mux, and the process table that goes with it.
type fakeMux struct {
	t     *testing.T
	panes []*fakePane
	down  error
}

func (m *fakeMux) open(name, screen string, command ...string) *fakePane {
	n := len(m.panes) + 1
	p := &fakePane{
		Pane:    terminal.Pane{ID: fmt.Sprint("%", n), Name: name, Dir: "/code", TTY: fmt.Sprint("pts/", n)},
		pid:     1<<30 + n, // above any real one
		command: command,
		screen:  screen,
	}
	m.panes = append(m.panes, p)
	return p
}

func (m *fakeMux) find(pane terminal.Pane) *fakePane {
	return m.panes[slices.IndexFunc(m.panes, func(p *fakePane) bool { return p.ID == pane.ID })]
}

func (m *fakeMux) Name() string { return "fake" }

func (m *fakeMux) Panes(context.Context) (panes []terminal.Pane, err error) {
	for _, p := range m.panes {
		panes = append(panes, p.Pane)
	}
	return panes, m.down
}

func (m *fakeMux) Screens(_ context.Context, panes []terminal.Pane) (map[string]string, error) {
	screens := map[string]string{}
	for _, p := range panes {
		screens[p.ID] = m.find(p).screen
	}
	return screens, m.down
}

func (m *fakeMux) Paste(_ context.Context, p terminal.Pane, text string) error {
	m.find(p).receive(text, prompt("Done.", text))
	return nil
}

func (m *fakeMux) Press(_ context.Context, p terminal.Pane, key terminal.Key) error {
	m.find(p).receive(string(key), recording(m.t, "claude-working"))
	return nil
}

func (m *fakeMux) Spawn(_ context.Context, name, _ string, argv []string) error {
	m.open(name, recording(m.t, argv[0]+"-idle"), argv...)
	return nil
}

func (m *fakeMux) processes(context.Context) (all terminal.Processes, err error) {
	for _, p := range m.panes {
		all = append(all, terminal.Process{PID: p.pid, TTY: p.TTY, Foreground: true, Args: p.command})
	}
	return all, nil
}

// rig is a fleet on a fake multiplexer.
type rig struct {
	*Fleet
	*fakeMux
	t *testing.T
	v *vaulttest.Vault
}

// withFleet runs a test in which the typist's waits take no real time.
func withFleet(t *testing.T, test func(*testing.T, rig)) {
	for _, name := range agents.All.SettingsVariables() {
		t.Setenv(name, "")
	}
	synctest.Test(t, func(t *testing.T) {
		v := vaulttest.New(t)
		ix := index.New(v.Vault, t.TempDir())
		t.Cleanup(func() { _ = ix.Close() })
		mux := &fakeMux{t: t}
		f := &Fleet{
			Memory:           memory.Memory{Vault: v.Vault, Index: ix},
			Desk:             desk.New(v.Vault),
			Muxes:            []terminal.Mux{mux},
			Signals:          Signals(t.TempDir()),
			Home:             t.TempDir(),
			Agents:           agents.All,
			ListProcesses:    mux.processes,
			Project:          func(string) string { return "" },
			WaitBeforeAsking: time.Minute,
		}
		test(t, rig{f, mux, t, v})
	})
}

// showing opens a pane in which the agent of a recording shows it.
func (r rig) showing(name, recorded string) *fakePane {
	agent, _, _ := strings.Cut(recorded, "-")
	return r.open(name, recording(r.t, recorded), agent)
}

func (r rig) terminal(name string) Terminal {
	r.t.Helper()
	all, err := r.List(r.t.Context())
	vaulttest.Check(r.t, err)
	for _, one := range all {
		if one.Name == name {
			return one
		}
	}
	return Terminal{}
}

func (r rig) watch() {
	r.t.Helper()
	if report := r.Watch(r.t.Context()); len(report.Problems) > 0 {
		r.t.Fatal(report.Problems)
	}
}

func (r rig) inbox() []desk.Note {
	r.t.Helper()
	notes, err := r.Desk.Open()
	vaulttest.Check(r.t, err)
	return notes
}

func (r rig) onlyAsk() desk.Note {
	r.t.Helper()
	notes := r.inbox()
	if len(notes) != 1 {
		r.t.Fatalf("the inbox holds %+v", notes)
	}
	return notes[0]
}

// pulse takes a pulse, and returns the one ask that it files.
func (r rig) pulse() desk.Note {
	r.t.Helper()
	if _, report := r.Pulse(r.t.Context(), vault.User); len(report.Problems) > 0 {
		r.t.Fatal(report.Problems)
	}
	return r.onlyAsk()
}

// reply ticks the box that starts with a label, if one is given, and adds words.
func (r rig) reply(n desk.Note, label, words string) error {
	r.t.Helper()
	answer := desk.Answer{Reply: words}
	if label != "" {
		fits := func(o desk.Option) bool { return strings.HasPrefix(o.Label, label) }
		answer.Option = 1 + slices.IndexFunc(n.Options, fits)
		if answer.Option == 0 {
			r.t.Fatalf("no box starts with %q in %+v", label, n.Options)
		}
	}
	_, err := r.Handler().Deliver(r.t.Context(), n, answer)
	return err
}

func wantTyped(t *testing.T, p *fakePane, want ...string) {
	t.Helper()
	if !slices.Equal(p.typed, want) {
		t.Errorf("%s got %q, want %q", p.Name, p.typed, want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
