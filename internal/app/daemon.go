package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/duty/supervisor"
)

const (
	logMegabytes = 1                // and one older file of the same size
	timeToStop   = 10 * time.Second // launchd kills a service after 20
	watchEvery   = 2 * time.Second
	trimEvery    = 5         // passes between handing unused memory back
	repeatAfter  = time.Hour // a lasting problem is logged this often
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

func (a *App) claimDaemon(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(a.Vault.StateDir, 0o700); err != nil {
		return nil, err
	}
	// Someone asking whether a daemon runs holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := a.daemonLock()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("a daemon is already running for this vault, as process %d; stop it first", a.DaemonPID())
	} else if err != nil {
		return nil, err
	}
	return lock, os.WriteFile(lock.Path(), []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// Surface serves the user for as long as ctx lasts, and tells each failure to onFault.
type Surface func(ctx context.Context, a *App, onFault func(error))

// Daemon repeats each duty at its own pace until ctx ends. It follows edits to
// the config, and keeps the last good one through a bad edit.
func (a *App) Daemon(ctx context.Context, echo io.Writer, page Surface) error {
	lock, err := a.claimDaemon(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	a.recordIdentity()
	// Each core in use keeps memory of its own, and so does a heap that is left to double.
	runtime.GOMAXPROCS(min(2, runtime.GOMAXPROCS(0)))
	debug.SetGCPercent(50)
	file := &lumberjack.Logger{Filename: a.DaemonLog(), MaxSize: logMegabytes, MaxBackups: 1}
	defer file.Close()
	j := &daemonLog{Logger: log.New(io.MultiWriter(file, echo), "", log.LstdFlags), told: map[string]time.Time{}}
	j.Printf("started on %s for %s", a.Machine.Host, a.Vault.Dir)
	overseer := supervisor.New(a.Vault)
	var ending sync.WaitGroup
	for serving := a; serving != nil; {
		for _, w := range serving.Warnings {
			j.problem(w)
		}
		current := serving
		web := supervisor.Duty{Name: "page", Stay: func(ctx context.Context, onFault func(error)) { page(ctx, current, onFault) }}
		shift := overseer.Start(ctx, append(current.dutiesInPlace(), web), j.report)
		serving = current.watch(ctx, j, overseer)
		shift.End()
		// A routine that is under way finishes under the config that it began with.
		ending.Go(func() {
			shift.Wait()
			if current != a {
				_ = current.Close()
			}
		})
		if serving != nil {
			j.Printf("read the changed config of %s", serving.Vault.Dir)
		}
	}
	if !endsWithin(&ending, timeToStop) {
		j.Printf("some work did not stop within %s, and is left as after a crash", timeToStop)
	}
	if err := overseer.Save(); err != nil {
		j.problem(err)
	}
	j.Print("stopped")
	return nil
}

func endsWithin(work *sync.WaitGroup, limit time.Duration) bool {
	ended := make(chan struct{})
	go func() {
		work.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return true
	case <-time.After(limit):
		return false
	}
}

// dutiesInPlace rest while the vault's folder is not where it was, until the daemon has followed it.
func (a *App) dutiesInPlace() []supervisor.Duty {
	duties := a.duties()
	for i, d := range duties {
		duties[i].Applies = func() bool {
			return a.Vault.CurrentDir() == a.Vault.Dir && (d.Applies == nil || d.Applies())
		}
	}
	return duties
}

// configStamps change when either config file is saved.
func (o Options) configStamps() [2]vault.Stamp {
	return [2]vault.Stamp{vault.StampOf(filepath.Join(o.Vault, vault.ConfigFile)), vault.StampOf(o.Dirs.ConfigFile)}
}

// watch returns the App of a changed config or a moved vault, or nil once ctx ends.
func (a *App) watch(ctx context.Context, j *daemonLog, overseer *supervisor.Supervisor) (next *App) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	seen, passes := a.stamps, 0
	supervisor.Repeat(ctx, watchEvery, func() {
		passes++
		released := a.Memory.Index.Release()
		if released || passes%trimEvery == 0 {
			debug.FreeOSMemory()
		}
		if err := overseer.Save(); err != nil {
			j.problem(err)
		}
		opts, now := a.Options, a.Options.configStamps()
		dir := a.Vault.CurrentDir()
		hasMoved := dir != a.Vault.Dir
		hasNewHome := passes%trimEvery == 0 && a.Machines.Home() != a.Home()
		if now == seen && !hasMoved && !hasNewHome {
			return
		}
		seen = now
		if hasMoved && !isVaultDir(a.Vault.Dir) && isVaultDir(dir) {
			opts.Vault = dir
		}
		opened, err := Open(opts)
		if err != nil {
			j.problem(fmt.Errorf("%w (the earlier config still holds)", err))
			return
		}
		next = opened
		stop()
	})
	return next
}

type daemonLog struct {
	*log.Logger
	mu   sync.Mutex
	told map[string]time.Time
}

func (j *daemonLog) report(r vault.Report) {
	for _, c := range r.Changes {
		j.Printf("%s %s", c.ID, c.Summary)
	}
	for _, err := range r.Problems {
		j.problem(err)
	}
}

func (j *daemonLog) problem(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for text, at := range j.told {
		if time.Since(at) > repeatAfter {
			delete(j.told, text)
		}
	}
	if text := markdown.OneLine(err.Error()); j.told[text].IsZero() {
		j.told[text] = time.Now()
		j.Print("problem: " + text)
	}
}
