// Package service has the system keep a program running for the user: launchd on
// macOS, and systemd elsewhere.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"howett.net/plist"

	"chief/internal/connector/conffile"
)

// Service is a program to keep running.
type Service struct {
	Name, GOOS, Home string
	Argv             []string
	Env              map[string]string
}

func (s Service) mac() bool { return s.GOOS == "darwin" }

// File is where its definition goes.
func (s Service) File() string {
	if s.mac() {
		return filepath.Join(s.Home, "Library/LaunchAgents", s.Name+".plist")
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(s.Home, ".config")), "systemd/user",
		s.Name+".service")
}

type launchdJob struct {
	Label                string
	ProgramArguments     []string
	EnvironmentVariables map[string]string
	RunAtLoad, KeepAlive bool
	ThrottleInterval     int
	// Without this, reading a file that iCloud has evicted fails instead of fetching it.
	MaterializeDatalessFiles bool
}

// Text is its definition.
func (s Service) Text() (string, error) {
	if s.mac() {
		job := launchdJob{
			Label:                    s.Name,
			ProgramArguments:         s.Argv,
			EnvironmentVariables:     s.Env,
			RunAtLoad:                true,
			KeepAlive:                true,
			ThrottleInterval:         30,
			MaterializeDatalessFiles: true,
		}
		data, err := plist.MarshalIndent(job, plist.XMLFormat, "  ")
		return string(data) + "\n", err
	}
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace(text) + `"`
	}
	text := "[Unit]\nDescription=chief\n\n[Service]\nExecStart=" + quote(s.Argv[0])
	for _, arg := range s.Argv[1:] {
		text += " " + quote(strings.ReplaceAll(arg, "$", "$$"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		text += "\nEnvironment=" + quote(name+"="+s.Env[name])
	}
	// The agents that it starts must outlive a restart.
	return text + "\nRestart=always\nRestartSec=30\nKillMode=process\n\n[Install]\nWantedBy=default.target\n", nil
}

func run(ctx context.Context, argv ...string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, strings.TrimSpace(string(out)))
	}
	return nil
}

func (s Service) domain() string { return fmt.Sprint("gui/", os.Getuid()) }

// Install writes the definition, and starts or restarts the program.
func (s Service) Install(ctx context.Context) error {
	if err := conffile.Update(s.File(), func(string) (string, error) { return s.Text() }); err != nil {
		return err
	}
	if !s.mac() {
		if err := run(ctx, "systemctl", "--user", "daemon-reload"); err != nil {
			return err
		}
		if err := run(ctx, "systemctl", "--user", "enable", s.Name); err != nil {
			return err
		}
		return run(ctx, "systemctl", "--user", "restart", s.Name)
	}
	if run(ctx, "launchctl", "bootout", s.domain()+"/"+s.Name) == nil {
		time.Sleep(2 * time.Second) // it unloads in the background
	}
	return run(ctx, "launchctl", "bootstrap", s.domain(), s.File())
}

// Installed reports whether the definition is there.
func (s Service) Installed() bool {
	_, err := os.Stat(s.File())
	return err == nil
}

// CheckDefinition says what an installed definition lacks. Installing again is the remedy.
// It needs only Name, GOOS and Home, and returns nil if nothing is installed.
func (s Service) CheckDefinition() error {
	if !s.mac() || !s.Installed() {
		return nil
	}
	data, err := os.ReadFile(s.File())
	if err != nil {
		return err
	}
	var job launchdJob
	if _, err := plist.Unmarshal(data, &job); err != nil {
		return fmt.Errorf("%s cannot be read: %w", s.File(), err)
	}
	if !job.MaterializeDatalessFiles {
		return fmt.Errorf("%s lacks MaterializeDatalessFiles, so it cannot fetch notes that iCloud has evicted",
			s.File())
	}
	return nil
}

// Uninstall stops the program and removes the definition.
func (s Service) Uninstall(ctx context.Context) error {
	if !s.Installed() {
		return nil
	}
	if s.mac() {
		_ = run(ctx, "launchctl", "bootout", s.domain()+"/"+s.Name) // it fails if it was not loaded
		return os.Remove(s.File())
	}
	return errors.Join(run(ctx, "systemctl", "--user", "disable", "--now", s.Name), os.Remove(s.File()))
}
