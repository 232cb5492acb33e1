// Package tmux drives a tmux server.
package tmux

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"chief/internal/connector/terminal"
)

// Server is a terminal.Mux.
type Server struct {
	// Socket is "" for the user's own server.
	Socket string
	// Unset names the variables that a server started by chief must not hand to its panes.
	Unset []string
}

// Name is the first part of its panes' targets.
func (Server) Name() string { return "tmux" }

func (s Server) socket() string {
	inside, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return cmp.Or(s.Socket, inside,
		filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), fmt.Sprint("tmux-", os.Getuid()), "default"))
}

func (s Server) run(ctx context.Context, stdin string, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(s.Unset, name)
	})
	return terminal.Run(ctx, env, stdin, append([]string{
		cmp.Or(terminal.Find("tmux"), "tmux"), "-u", "-S", s.socket(),
	}, args...)...)
}

// Panes lists every pane once.
func (s Server) Panes(ctx context.Context) ([]terminal.Pane, error) {
	if _, err := os.Stat(s.socket()); err != nil {
		return nil, nil //nolint:nilerr // there is no server
	}
	fields := []string{
		"pane_id", "pane_tty", "pane_pid", "pane_current_command", "window_activity", "automatic-rename", "window_name",
		"session_name", "pane_current_path",
	}
	mark := rand.Text()
	out, err := s.run(ctx, "", "list-clients", "-F", "#{client_activity}", ";", "list-panes", "-a", "-F",
		"#{"+strings.Join(fields, "}"+mark+"#{")+"}")
	if err != nil && slices.ContainsFunc([]string{"no server running", "no current target", "server exited"},
		func(text string) bool { return strings.Contains(err.Error(), text) }) {
		return nil, nil
	}
	var panes []terminal.Pane
	attended := false
	for line := range strings.Lines(out) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), mark)
		if len(f) != len(fields) {
			attended = attended || time.Since(unix(f[0])) < terminal.AttendedFor
			continue
		}
		// Naming a window turns its automatic name off, as some configs do for all.
		name := f[6]
		if f[5] != "0" || slices.Contains([]string{f[3], "bash", "zsh", "fish", "sh", "tmux", ""}, name) {
			name = f[7]
		}
		if !slices.ContainsFunc(panes, func(p terminal.Pane) bool { return p.ID == f[0] }) {
			panes = append(panes, terminal.Pane{
				ID:       f[0],
				TTY:      f[1],
				Running:  f[2] + " " + f[3],
				Output:   unix(f[4]),
				Name:     name,
				Dir:      f[8],
				Attended: attended,
			})
		}
	}
	return panes, err
}

func unix(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0)
}

// Screens reads many panes with one command.
func (s Server) Screens(ctx context.Context, panes []terminal.Pane) (map[string]string, error) {
	const batch = 100 // a command has a limit on its length
	screens := map[string]string{}
	mark := rand.Text()
	for some := range slices.Chunk(panes, batch) {
		var args []string
		for _, p := range some {
			args = append(args, "capture-pane", "-p", "-e", "-t", p.ID, ";", "display-message", "-p", mark, ";")
		}
		out, err := s.run(ctx, "", args...)
		texts := strings.Split(out, mark+"\n")
		for i, text := range texts[:len(texts)-1] {
			screens[some[i].ID] = text
		}
		if err != nil {
			return screens, err
		}
	}
	return screens, nil
}

// Paste first leaves copy mode, which would swallow the keys.
func (s Server) Paste(ctx context.Context, p terminal.Pane, text string) error {
	buffer := "chief-" + rand.Text()
	_, err := s.run(ctx, text, "copy-mode", "-q", "-t", p.ID, ";", "load-buffer", "-b", buffer, "-", ";",
		"paste-buffer", "-p", "-d", "-b", buffer, "-t", p.ID)
	return err
}

// Press pastes the key's bytes, since send-keys would reach every synchronised pane.
func (s Server) Press(ctx context.Context, p terminal.Pane, key terminal.Key) error {
	sequence := map[terminal.Key]string{
		terminal.Enter: "\r",
		terminal.Tab:   "\t",
		terminal.Up:    "\x1b[A",
		terminal.Down:  "\x1b[B",
		terminal.Right: "\x1b[C",
	}[key]
	buffer := "chief-" + rand.Text()
	_, err := s.run(ctx, cmp.Or(sequence, string(key)), "load-buffer", "-b", buffer, "-", ";", "paste-buffer", "-r",
		"-d", "-b", buffer, "-t", p.ID)
	return err
}

// Spawn starts a detached session.
func (s Server) Spawn(ctx context.Context, name, dir string, argv []string) error {
	if err := os.MkdirAll(filepath.Dir(s.socket()), 0o700); err != nil {
		return err
	}
	literal := strings.NewReplacer("#", "##").Replace
	_, err := s.run(ctx, "", "new-session", "-d", "-s", literal(name), "-n", literal(name), "-c", literal(dir)+"/",
		"-x", "120", "-y", "50", "exec "+shellquote.Join(argv...))
	return err
}
