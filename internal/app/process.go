package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

func (a *App) daemonLock() *flock.Flock {
	return flock.New(filepath.Join(a.Vault.StateDir, "daemon.lock"))
}

// DaemonLog returns the daemon's log file.
func (a *App) DaemonLog() string { return filepath.Join(a.Vault.StateDir, "daemon.log") }

// DaemonPID returns the process that serves this vault on this machine, or 0.
func (a *App) DaemonPID() int {
	lock := a.daemonLock()
	defer lock.Close()
	data, err := os.ReadFile(lock.Path())
	if err != nil {
		return 0
	}
	if free, err := lock.TryRLock(); free || err != nil {
		return 0
	}
	pid, _ := strconv.Atoi(string(data))
	return pid
}

// ClaimDaemon takes the lock that makes this process the vault's one daemon here.
func (a *App) ClaimDaemon(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(a.Vault.StateDir, 0o700); err != nil {
		return nil, err
	}
	// Someone asking whether a daemon runs holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := a.daemonLock()
	_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("a daemon is already running for this vault, as process %d; stop it first",
			a.DaemonPID())
	}
	if err != nil {
		return nil, err
	}
	a.recordIdentity()
	return lock, os.WriteFile(lock.Path(), []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// Detach starts a chief command on this vault that outlives this process.
func (a *App) Detach(args ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, append([]string{"--vault", a.Vault.Dir}, args...)...)
	cmd.Dir = a.Vault.Dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // it reports for itself
	return nil
}
