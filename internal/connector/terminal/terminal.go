// Package terminal is what the multiplexers have in common: panes, and the
// processes in them.
package terminal

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// Pane is one terminal.
type Pane struct {
	ID, Name, Dir, TTY string
	// Running changes when another program takes over the pane; "" if not known.
	Running string
	// Output is when the pane last printed anything; zero if not known.
	Output time.Time
	// Notice is an unread notification from the pane's program.
	Notice string
	// Attended is set while someone is typing in the multiplexer.
	Attended bool
}

// OwnPane returns the end of the ID of the pane that this process runs in, or "".
func OwnPane() string { return cmp.Or(os.Getenv("TMUX_PANE"), os.Getenv("CMUX_SURFACE_ID")) }

// Key is a digit or one of the constants.
type Key string

// The keys that are not digits.
const (
	Enter Key = "enter"
	Tab   Key = "tab"
	Up    Key = "up"
	Down  Key = "down"
	Right Key = "right"
)

// Mux is a multiplexer. One that is not running has no panes, and that is no error.
type Mux interface {
	Name() string
	Panes(context.Context) ([]Pane, error)
	// Screens returns what each pane shows, by its ID. The text may hold colour codes.
	Screens(context.Context, []Pane) (map[string]string, error)
	// Paste sends text as a bracketed paste, and does not submit it.
	Paste(ctx context.Context, p Pane, text string) error
	Press(context.Context, Pane, Key) error
	// Spawn starts a program in a new pane, out of the user's way.
	Spawn(ctx context.Context, name, dir string, argv []string) error
}

// AttendedFor is how long after a keystroke the user counts as being there.
const AttendedFor = time.Minute

// Run runs a short command, and returns its output.
func Run(ctx context.Context, env []string, stdin string, argv ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = env
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", argv[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}

// Find looks for a program on PATH, then where a service's short PATH misses it.
func Find(name string, elsewhere ...string) string {
	for _, place := range append([]string{name, "/opt/homebrew/bin/" + name, "/usr/local/bin/" + name}, elsewhere...) {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	return ""
}
