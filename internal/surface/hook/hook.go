// Package hook answers the coding agents' hooks. Whatever goes wrong, it returns
// at once and says nothing to the agent; the cause is kept for `chief status`.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"chief/internal/app"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/model"
)

const (
	deadline      = 3 * time.Second
	indexPatience = 1500 * time.Millisecond
)

var errIndexing = errors.New("the index is being built; call the context tool in a minute")

// Run handles one event. The process must end when it returns.
func Run(opts app.Options, agent string, stdin io.Reader, stdout io.Writer) {
	type result struct {
		reply  string
		err    error
		event  agentcli.Event
		signal string
	}
	var name atomic.Pointer[string]
	name.Store(&agent)
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if fault := recover(); fault != nil {
				r.err = fmt.Errorf("a fault in chief: %v", fault)
			}
			done <- r
		}()
		var e agentcli.Event
		if e, r.err = agentcli.ReadEvent(stdin); r.err == nil {
			opts.Dirs.NoteHook(agent, nil)
			name.Store(new(agent + " " + e.Name))
			if r.event = e; isSignal(e) {
				r.signal, r.err = signal(opts, agent, e)
			} else {
				r.reply, r.err = handle(opts, agent, e)
			}
		}
	}()
	r := result{err: fmt.Errorf("it took over %s", deadline)}
	select {
	case r = <-done:
	case <-time.After(deadline):
	}
	opts.Dirs.NoteHook(*name.Load(), r.err)
	// Only Claude Code's own screen shows its dialog while a hook runs.
	if e := r.event; r.signal != "" && e.Name == agentcli.PermissionRequest && e.Subject() != "" && agent == agentcli.Claude && os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "cli" {
		r.reply = opts.Dirs.Signals().Await(r.signal, opts.Dirs.Home, e)
	}
	_, _ = io.WriteString(stdout, r.reply)
}

func isSignal(e agentcli.Event) bool {
	return e.Name == agentcli.UserPromptSubmit || e.Name == agentcli.PermissionRequest || e.Name == agentcli.Stop
}

// signal tells the fleet of an event, if the agent is in a multiplexer.
func signal(opts app.Options, agent string, e agentcli.Event) (id string, err error) {
	pane := cmp.Or(os.Getenv("TMUX_PANE"), os.Getenv("CMUX_SURFACE_ID"))
	if pane == "" {
		return "", nil
	}
	return opts.Dirs.Signals().Note(agent, pane, e)
}

func handle(opts app.Options, agent string, e agentcli.Event) (reply string, err error) {
	if agent != agentcli.Claude && agent != agentcli.Codex {
		return "", errors.New("the agent must be claude or codex")
	}
	ownTool := e.Name == agentcli.PreToolUse && agent == agentcli.Claude && strings.HasPrefix(e.Tool, agentcli.ToolPrefix)
	ending := e.Name == agentcli.SessionEnd || e.Name == agentcli.PreCompact
	if e.Name != agentcli.SessionStart && !ownTool && !ending || os.Getenv(model.RunVariable) != "" {
		return "", nil
	}
	cwd, _ := os.Getwd()
	opts.Session = cmp.Or(e.Dir, cwd)
	a, err := app.Open(opts) // never closed: that would wait for an index that is being built
	if err != nil {
		return "", err
	}
	switch _, belongs := a.Scope(opts.Session); {
	case !belongs:
		return "", nil
	case ownTool:
		return agentcli.AllowTool, nil
	case ending && (!a.Captures() || e.Transcript == ""):
		return "", nil
	case ending:
		if err := a.Capturer.Enqueue(e.Transcript, opts.Session); err != nil {
			return "", err
		}
		return "", a.Detach("capture", "--worker")
	}
	return context(a)
}

// context does without the index if that is not ready soon, and has another
// process finish it.
func context(a *app.App) (string, error) {
	indexed := make(chan error, 1)
	go func() { indexed <- a.Memory.Index.Refresh() }()
	var indexErr, err error
	select {
	case indexErr = <-indexed:
	case <-time.After(indexPatience):
		indexErr, err = errIndexing, a.Detach("status")
	}
	c := a.Context(a.Options.Session, func() error { return indexErr })
	for _, problem := range c.Problems {
		if !errors.Is(problem, errIndexing) {
			err = cmp.Or(err, problem)
		}
	}
	return c.Text, err
}
