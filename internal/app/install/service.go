package install

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/service"
)

// Service is the daemon as the system would run it.
func (in Installer) Service() service.Service {
	s := service.Service{Name: "chief", GOOS: runtime.GOOS, Home: in.app.Options.Dirs.Home, Env: map[string]string{}}
	if !in.app.IsDefaultVault() {
		s.Name += "-" + vault.Sum(append(in.app.FormerDirs(), in.app.Vault.Dir)[0])[:8] // where it was first seen
	}
	return s
}

// InstallService writes the service's definition, and starts it.
func (in Installer) InstallService(ctx context.Context) error {
	s := in.Service()
	if pid := in.app.DaemonPID(); pid != 0 && !s.Installed() {
		return fmt.Errorf("a daemon is already running, as process %d; stop it first", pid)
	}
	reach, err := in.Reach()
	if err != nil {
		return err
	}
	s.Argv = []string{reach.Program, "--vault", in.app.Vault.Dir, "daemon"}
	s.Env = reach.Env
	for _, name := range append(agents.All.SettingsVariables(), "PATH", "LANG", "TMUX_TMPDIR", "GIT_CONFIG_GLOBAL") {
		if value := os.Getenv(name); value != "" {
			s.Env[name] = value
		}
	}
	if err := s.Install(ctx); err != nil {
		return fmt.Errorf("%s is written, but did not start: %w\nWith no service manager, run `chief tick` from cron",
			s.File(), err)
	}
	return nil
}
