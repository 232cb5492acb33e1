// Package hook answers the coding agents' hooks. Whatever goes wrong, it returns
// at once and says nothing to the agent; the cause is kept for `chief status`.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"chief/internal/app"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/model"
	"chief/internal/connector/terminal"
)

const (
	deadline     = 3 * time.Second
	indexTimeout = 1500 * time.Millisecond
)

var errIndexing = errors.New("the index is being built; call the context tool in a minute")

// Run handles one event. The process must end when it returns.
func Run(opts app.Options, agentName string, stdin io.Reader, stdout io.Writer) {
	hooked := agents.All.WithHooks()
	agent := hooked.Named(agentName)
	if agent == nil {
		opts.Dirs.NoteHook(agentName, fmt.Errorf("the agent must be %s", hooked.Choices()))
		return
	}
	h := &handler{opts: opts, agent: agent}
	done := make(chan outcome, 1)
	go func() { done <- h.handle(stdin) }()
	var o outcome
	select {
	case o = <-done:
	case <-time.After(deadline):
		o.err = fmt.Errorf("it took over %s", deadline)
	}
	opts.Dirs.NoteHook(h.name(), o.err)
	if o.signal != "" {
		o.reply = h.waitBesideDialog(o.signal)
	}
	_, _ = io.WriteString(stdout, o.reply)
}

// handler is one run of a hook.
type handler struct {
	opts  app.Options
	agent agentcli.Agent
	// event is nil until it has been read, which may be after the deadline.
	event atomic.Pointer[agentcli.Event]
}

type outcome struct {
	reply string
	// signal is the id under which the fleet was told of the event, if it was.
	signal string
	err    error
}

// name is what a failure is listed under.
func (h *handler) name() string {
	name := h.agent.Profile().Name
	if e := h.event.Load(); e != nil {
		return name + " " + e.Name
	}
	return name
}

func (h *handler) handle(stdin io.Reader) (o outcome) {
	defer func() {
		if fault := recover(); fault != nil {
			o.err = fmt.Errorf("a fault in chief: %v", fault)
		}
	}()
	e, err := h.agent.ReadEvent(stdin)
	if err != nil {
		return outcome{err: err}
	}
	h.opts.Dirs.NoteHook(h.name(), nil)
	h.event.Store(&e)
	switch e.Name {
	case agentcli.UserPromptSubmit, agentcli.PermissionRequest, agentcli.Stop:
		o.signal, o.err = h.signal(e)
	default:
		o.reply, o.err = h.useVault(e)
	}
	return o
}

// signal tells the fleet of an event, if the agent is in a multiplexer.
func (h *handler) signal(e agentcli.Event) (id string, err error) {
	pane := terminal.OwnPane()
	if pane == "" {
		return "", nil
	}
	return h.opts.Dirs.Signals().Note(h.agent.Profile().Name, pane, e)
}

// waitBesideDialog has no deadline, since the dialog stays usable meanwhile.
func (h *handler) waitBesideDialog(signal string) (reply string) {
	e := *h.event.Load()
	pid, mayWait := h.agent.WaitingProcess(e)
	if !mayWait {
		return ""
	}
	status := func() agentcli.Status { return h.agent.Status(h.opts.Dirs.Home, pid) }
	verdict, answered := h.opts.Dirs.Signals().Await(signal, e.Session, status)
	if !answered {
		return ""
	}
	return h.agent.VerdictReply(e, verdict)
}

// useVault handles the events for which the vault must be opened.
func (h *handler) useVault(e agentcli.Event) (reply string, err error) {
	ending := e.Name == agentcli.SessionEnd || e.Name == agentcli.PreCompact
	if e.Name != agentcli.SessionStart && !e.CallsChief && !ending {
		return "", nil
	}
	if os.Getenv(model.RunVariable) != "" {
		return "", nil // chief started this agent itself, as its model
	}
	opts := h.opts
	cwd, _ := os.Getwd()
	opts.Session = cmp.Or(e.Dir, cwd)
	a, err := app.Open(opts) // never closed: that would wait for an index that is being built
	if err != nil {
		return "", err
	}
	if _, belongs := a.Scope(opts.Session); !belongs {
		return "", nil
	}
	if e.CallsChief {
		return h.agent.AllowReply(), nil
	}
	if ending {
		return "", startCapture(a, e.Transcript)
	}
	text, err := sessionContext(a)
	return h.agent.ContextReply(text), err
}

func startCapture(a *app.App, transcript string) error {
	if !a.Captures() || transcript == "" {
		return nil
	}
	if err := a.Capturer.Enqueue(transcript, a.Options.Session); err != nil {
		return err
	}
	return a.Detach("capture", "--worker")
}

// sessionContext does without the index if that is not ready soon, and has another
// process finish it.
func sessionContext(a *app.App) (string, error) {
	indexed := make(chan error, 1)
	go func() { indexed <- a.Memory.Index.Refresh() }()
	var indexErr, detachErr error
	select {
	case indexErr = <-indexed:
	case <-time.After(indexTimeout):
		indexErr = errIndexing
		detachErr = a.Detach("status")
	}
	c := a.Context(a.Options.Session, func() error { return indexErr })
	if detachErr != nil {
		return c.Text, detachErr
	}
	for _, problem := range c.Problems {
		if !errors.Is(problem, errIndexing) {
			return c.Text, problem
		}
	}
	return c.Text, nil
}
