// Package owntool runs the user's own tools: fixed commands and MCP servers. No shell is involved.
package owntool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"chief/internal/connector/secret"
)

// Command is a program with fixed arguments, in which {name} stands for a value.
type Command struct {
	Description string                `toml:"description"`
	Command     []string              `toml:"command"`
	Env         map[string]secret.Ref `toml:"env,omitempty"`
	ReadOnly    bool                  `toml:"read_only,omitempty"`
}

const (
	deadline  = time.Minute
	maxOutput = 8 << 20
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[a-z][a-z0-9_]*\}`) })

// Names lists the values that a command takes.
func (c Command) Names() (names []string) {
	for _, found := range placeholder().FindAllString(strings.Join(c.Command, " "), -1) {
		if name := strings.Trim(found, "{}"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Fill returns the exact arguments for some values.
func (c Command) Fill(values map[string]string) (args []string, err error) {
	if len(c.Command) == 0 || placeholder().MatchString(c.Command[0]) {
		return nil, errors.New("its `command` must start with a fixed program")
	}
	optionsEnded := false
	for i, fixed := range c.Command {
		arg := placeholder().ReplaceAllStringFunc(fixed, func(found string) string {
			value, given := values[strings.Trim(found, "{}")]
			if !given || strings.Contains(value, "\x00") {
				err = fmt.Errorf("%s needs a value, as text", strings.Trim(found, "{}"))
			}
			return value
		})
		switch {
		case arg == fixed:
		case isScript(c.Command[:i]):
			err = errors.New("its `command` puts a value into a script's text; pass it as an argument after the script")
		case !optionsEnded && fixed[0] == '{' && strings.IndexAny(strings.TrimSpace(arg), "-+@") == 0:
			err = fmt.Errorf("%q could be read as an option, so nothing was run", arg)
		}
		args = append(args, arg)
		optionsEnded = optionsEnded || fixed == "--"
	}
	return args, err
}

// isScript reports whether the argument after these is run as code.
func isScript(before []string) bool {
	last := before[len(before)-1]
	return strings.HasPrefix(last, "-") && strings.ContainsAny(last[len(last)-1:], "ce") && len(last) <= 4 &&
		slices.ContainsFunc(before, func(arg string) bool {
			return slices.Contains(strings.Fields("sh bash zsh dash fish python python3 node perl ruby osascript"),
				filepath.Base(arg))
		})
}

// program has none of chief's own secrets in its environment, and a process group of its own.
func program(
	ctx context.Context,
	args []string,
	env map[string]secret.Ref,
) (cmd *exec.Cmd, secrets []string, err error) {
	if home, _ := os.UserHomeDir(); strings.HasPrefix(args[0], "~/") {
		args = append([]string{home + args[0][1:]}, args[1:]...)
	}
	cmd = exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(strings.Fields("HOME PATH USER LOGNAME LANG TZ TMPDIR DBUS_SESSION_BUS_ADDRESS"),
			name) && !strings.HasPrefix(name, "XDG_") && !strings.HasPrefix(name, "LC_")
	})
	for name, ref := range env {
		value, err := ref.Get(ctx)
		if err != nil {
			return nil, nil, err
		}
		cmd.Env = append(cmd.Env, name+"="+value)
		if value != string(ref) {
			secrets = append(secrets, value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd, secrets, nil
}

type capped struct{ text strings.Builder }

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxOutput {
		return 0, fmt.Errorf("it printed over %d MB", maxOutput>>20)
	}
	return c.text.Write(p)
}

// Run returns what the command prints.
func (c Command) Run(ctx context.Context, values map[string]string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	args, err := c.Fill(values)
	if err != nil {
		return "", err
	}
	cmd, secrets, err := program(ctx, args, c.Env)
	if err != nil {
		return "", err
	}
	var stdout, stderr capped
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return "", secret.Hide(fmt.Errorf("%s: %w %.300s", args[0], err, strings.TrimSpace(stderr.text.String())),
			secrets...)
	}
	return stdout.text.String(), nil
}
