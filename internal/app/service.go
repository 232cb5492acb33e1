package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/service"
	"chief/internal/duty/setup"
)

// Service is the daemon as the system would run it.
func (a *App) Service() service.Service {
	s := service.Service{Name: "chief", GOOS: runtime.GOOS, Home: a.Options.Dirs.Home, Env: map[string]string{}}
	if !a.isDefaultVault() {
		s.Name += "-" + vault.Sum(append(a.identity.Former, a.Vault.Dir)[0])[:8] // where it was first seen
	}
	return s
}

func (a *App) vaultRemedy() string {
	if folder := setup.ProtectedFolder(runtime.GOOS, a.Options.Dirs.Home, a.Vault.Dir); folder != "" {
		program, _ := Program()
		return fmt.Sprintf("macOS keeps background programs out of %s: add %s under System Settings, Privacy & Security, Full Disk Access, or move the vault to ~/brain", folder, program)
	}
	return "check the folder's owner and permissions"
}

// health is where a service answers the installer's request to check itself.
func (a *App) health() spool.Dir[[]Check] {
	return spool.Dir[[]Check](filepath.Join(a.Vault.StateDir, "health"))
}

func (a *App) checkIfAsked(ctx context.Context) (r vault.Report) {
	if a.health().Take("request") {
		r.Fail(a.health().Put("checks", a.reachChecks(ctx)))
	}
	return r
}

// Health returns what the service found when it was installed.
func (a *App) Health() []Check {
	checks, _, _ := a.health().Get("checks")
	return append([]Check{}, checks...)
}

// InstallService starts the service, and returns its own checks on itself.
func (a *App) InstallService(ctx context.Context) ([]Check, error) {
	s := a.Service()
	reach, err := a.Reach()
	if pid := a.DaemonPID(); pid != 0 && !s.Installed() {
		err = fmt.Errorf("a daemon is already running, as process %d; stop it first", pid)
	}
	if err != nil {
		return nil, err
	}
	s.Argv, s.Env = []string{reach.Program, "--vault", a.Vault.Dir, "daemon"}, reach.Env
	for _, name := range append(agents.All.SettingsVariables(), "PATH", "LANG", "TMUX_TMPDIR", "GIT_CONFIG_GLOBAL") {
		if value := os.Getenv(name); value != "" {
			s.Env[name] = value
		}
	}
	if err := errors.Join(a.health().Remove("checks"), a.health().Put("request", nil)); err != nil {
		return nil, err
	}
	if err := s.Install(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is written, but did not start: %w\nWith no service manager, run `chief tick` from cron", s.File(), err), a.health().Remove("request"))
	}
	const startWithin, checkWithin = 30 * time.Second, 5 * time.Minute
	for began := time.Now(); len(a.Health()) == 0; time.Sleep(100 * time.Millisecond) {
		if _, waiting, _ := a.health().Get("request"); ctx.Err() != nil || time.Since(began) > checkWithin || waiting && time.Since(began) > startWithin {
			return []Check{{"service", false, "it did not report, so it may be unable to read the vault", a.vaultRemedy() + "; its log is " + a.DaemonLog()}}, nil
		}
	}
	return a.Health(), nil
}
