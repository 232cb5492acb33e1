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
)

const (
	logMegabytes = 1 // and one older file of the same size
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
	// Each core in use keeps memory of its own, and so does a heap that is left to double.
	runtime.GOMAXPROCS(min(2, runtime.GOMAXPROCS(0)))
	debug.SetGCPercent(50)
	file := &lumberjack.Logger{Filename: a.DaemonLog(), MaxSize: logMegabytes, MaxBackups: 1}
	defer file.Close()
	j := &daemonLog{Logger: log.New(io.MultiWriter(file, echo), "", log.LstdFlags), told: map[string]time.Time{}}
	j.Printf("started on %s for %s", a.Machine.Host, a.Vault.Dir)
	for serving := a; serving != nil; {
		next := serving.serve(ctx, j, page)
		if serving != a {
			_ = serving.Close()
		}
		serving = next
	}
	j.Print("stopped")
	return nil
}

// serve runs the duties until ctx ends, or returns the App of a changed config.
// A pass that has begun always finishes.
func (a *App) serve(ctx context.Context, j *daemonLog, page Surface) (next *App) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, w := range a.Warnings {
		j.problem(w)
	}
	var wg sync.WaitGroup
	wg.Go(func() { page(ctx, a, j.problem) })
	for _, d := range a.duties() {
		if d.stay != nil && a.may(d) {
			wg.Go(func() { d.stay(ctx, j.problem) })
		}
		wg.Go(func() {
			repeat(ctx, d.every, func() {
				if a.may(d) {
					j.report(d.pass(ctx))
				}
			})
		})
	}
	stamps := func() [2]vault.Stamp {
		return [2]vault.Stamp{a.Vault.Stamp(vault.ConfigFile), vault.StampOf(a.Options.Dirs.ConfigFile)}
	}
	seen, passes := stamps(), 0
	repeat(ctx, watchEvery, func() {
		if passes++; a.Memory.Index.Release() || passes%trimEvery == 0 {
			debug.FreeOSMemory()
		}
		if now := stamps(); now != seen {
			var err error
			seen = now
			if next, err = Open(a.Options); err != nil {
				j.problem(fmt.Errorf("%w (the earlier config still holds)", err))
				return
			}
			j.Print("read the changed config")
			stop()
		}
	})
	wg.Wait()
	return next
}

func repeat(ctx context.Context, every time.Duration, pass func()) {
	timer := time.NewTimer(every)
	defer timer.Stop()
	for ctx.Err() == nil {
		pass()
		// Passes fall on shared instants, so that an idle daemon wakes less often.
		timer.Reset(time.Until(time.Now().Truncate(every).Add(every)))
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
	}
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
