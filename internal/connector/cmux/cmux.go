// Package cmux drives the cmux app through its command line.
package cmux

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"chief/internal/connector/secret"
	"chief/internal/connector/terminal"
)

// App is a terminal.Mux.
type App struct {
	Command  string // "" to look for it
	Password secret.Ref
}

// Name is the first part of its panes' targets.
func (App) Name() string { return "cmux" }

func (a App) program() string {
	return cmp.Or(a.Command, terminal.Find("cmux", "/Applications/cmux.app/Contents/Resources/bin/cmux"))
}

// ErrRefused is what cmux does by default to a process that it did not start.
var ErrRefused = errors.New("cmux refuses outside processes; " +
	"in its settings, set automation.socketControlMode to `automation`, then restart cmux")

func (a App) run(ctx context.Context, args ...string) (string, error) {
	// With these set, a command that missed its target would act on the caller's own.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "CMUX_SURFACE_ID=") || strings.HasPrefix(pair, "CMUX_WORKSPACE_ID=")
	})
	password, err := a.Password.Get(ctx)
	if err != nil {
		return "", err
	}
	if password != "" {
		env = append(env, "CMUX_SOCKET_PASSWORD="+password)
	}
	out, err := terminal.Run(ctx, append(env, "CMUX_QUIET=1"), "", append([]string{a.program()}, args...)...)
	if err != nil && says(err, "access denied", "broken pipe") {
		return "", ErrRefused
	}
	return out, err
}

func says(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool {
		return strings.Contains(strings.ToLower(err.Error()), p)
	})
}

func ask[T any](ctx context.Context, a App, args ...string) (reply T, err error) {
	out, err := a.run(ctx, append([]string{"--json", "--id-format", "both"}, args...)...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &reply)
		if err != nil {
			err = fmt.Errorf("cmux %s gave what chief cannot read (%w); upgrade both", args[0], err)
		}
	}
	return reply, err
}

type workspace struct {
	ID, Title string
	Dir       string `json:"current_directory"`
	Panes     []struct {
		Surfaces []struct{ ID, Type, TTY string }
	}
}

type window struct {
	Ref        string
	Workspaces []workspace
}

type notification struct {
	Workspace string `json:"workspace_id"`
	Surface   string `json:"surface_id"`
	Read      bool   `json:"is_read"`
	ID, Body  string
}

// Panes lists the terminal surfaces of every window, each under its workspace's title.
func (a App) Panes(ctx context.Context) ([]terminal.Pane, error) {
	if a.program() == "" {
		return nil, nil
	}
	tree, err := ask[struct{ Windows []window }](ctx, a, "tree", "--all")
	if err != nil && says(err, "socket not found", "failed to connect", "connection refused") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	notices, _ := ask[[]notification](ctx, a, "list-notifications") // only a hint
	var panes []terminal.Pane
	for _, w := range tree.Windows {
		// The tree has no folders. Without them a terminal only lacks its project.
		listed, _ := ask[window](ctx, a, "--window", w.Ref, "list-workspaces")
		for _, space := range w.Workspaces {
			if i := slices.IndexFunc(listed.Workspaces, func(l workspace) bool { return l.ID == space.ID }); i >= 0 {
				space.Dir = listed.Workspaces[i].Dir
			}
			panes = append(panes, space.terminals(notices)...)
		}
	}
	return panes, nil
}

func (w workspace) terminals(notices []notification) (panes []terminal.Pane) {
	for _, split := range w.Panes {
		for _, s := range split.Surfaces {
			if s.Type != "terminal" {
				continue
			}
			p := terminal.Pane{ID: w.ID + "/" + s.ID, Name: w.Title, Dir: w.Dir, TTY: s.TTY}
			for _, n := range notices {
				if !n.Read && n.Workspace == w.ID && cmp.Or(n.Surface, s.ID) == s.ID {
					p.Notice = cmp.Or(p.Notice, n.Body)
				}
			}
			panes = append(panes, p)
		}
	}
	return panes
}

func target(p terminal.Pane) (workspace, surface string) {
	workspace, surface, _ = strings.Cut(p.ID, "/")
	return workspace, surface
}

// Screens shows a surface that was never used as blank, since cmux cannot read one.
func (a App) Screens(ctx context.Context, panes []terminal.Pane) (map[string]string, error) {
	screens := map[string]string{}
	for _, p := range panes {
		workspace, surface := target(p)
		text, err := a.run(ctx, "read-screen", "--workspace", workspace, "--surface", surface)
		if errors.Is(err, ErrRefused) {
			return screens, err
		}
		screens[p.ID] = text
	}
	return screens, nil
}

// send goes by the socket's own method, because `cmux send` turns a literal \n into Enter.
func (a App) send(ctx context.Context, p terminal.Pane, text string) error {
	workspace, surface := target(p)
	params, _ := json.Marshal(map[string]string{"workspace_id": workspace, "surface_id": surface, "text": text})
	_, err := a.run(ctx, "rpc", "surface.send_text", string(params))
	return err
}

// Paste writes the brackets itself, as only newer versions have a command for it.
func (a App) Paste(ctx context.Context, p terminal.Pane, text string) error {
	return a.send(ctx, p, "\x1b[200~"+text+"\x1b[201~")
}

// Press sends a digit as text, and any other key by name.
func (a App) Press(ctx context.Context, p terminal.Pane, key terminal.Key) error {
	if len(key) == 1 {
		return a.send(ctx, p, string(key))
	}
	workspace, surface := target(p)
	params, _ := json.Marshal(map[string]string{"workspace_id": workspace, "surface_id": surface, "key": string(key)})
	_, err := a.run(ctx, "rpc", "surface.send_key", string(params))
	return err
}

// Spawn opens a workspace without switching to it.
func (a App) Spawn(ctx context.Context, name, dir string, argv []string) error {
	_, err := a.run(ctx, "new-workspace", "--name", name, "--cwd", dir, "--command", shellquote.Join(argv...),
		"--focus", "false")
	return err
}
