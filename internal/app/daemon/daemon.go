// Package daemon runs the duties until it is stopped, and follows edits to the config.
package daemon

import (
	"context"
	"fmt"
	"io"
	"log"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/app/health"
	"chief/internal/duty/supervisor"
)

const (
	logMegabytes = 1                // and one older file of the same size
	timeToStop   = 10 * time.Second // launchd kills a service after 20
	watchEvery   = 2 * time.Second
	trimEvery    = 5         // passes between handing unused memory back
	repeatAfter  = time.Hour // a lasting problem is logged this often
)

// Surface serves the user for as long as ctx lasts, and tells each failure to onFault.
type Surface func(ctx context.Context, a *app.App, onFault func(error))

// Run repeats each duty at its own pace until ctx ends. It follows edits to
// the config, and keeps the last good one through a bad edit.
func Run(ctx context.Context, a *app.App, echo io.Writer, page Surface) error {
	lock, err := a.ClaimDaemon(ctx)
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
	overseer := supervisor.New(a.Vault)
	var ending sync.WaitGroup
	for serving := a; serving != nil; {
		for _, w := range serving.Warnings {
			j.problem(w)
		}
		current := serving
		web := supervisor.Duty{Name: "page", Stay: func(ctx context.Context, onFault func(error)) {
			page(ctx, current, onFault)
		}}
		shift := overseer.Start(ctx, append(dutiesInPlace(current), web), j.report)
		serving = watch(ctx, current, j, overseer)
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
func dutiesInPlace(a *app.App) []supervisor.Duty {
	duties := append(a.Duties(), health.For(a).ServiceDuty())
	for i, d := range duties {
		duties[i].Applies = func() bool {
			return a.Vault.CurrentDir() == a.Vault.Dir && (d.Applies == nil || d.Applies())
		}
	}
	return duties
}

// watch returns the App of a changed config or a moved vault, or nil once ctx ends.
func watch(ctx context.Context, a *app.App, j *daemonLog, overseer *supervisor.Supervisor) (next *app.App) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	seen := a.ConfigAsRead()
	passes := 0
	supervisor.Repeat(ctx, watchEvery, func() {
		passes++
		released := a.Memory.Index.Release()
		if released || passes%trimEvery == 0 {
			debug.FreeOSMemory()
		}
		if err := overseer.Save(); err != nil {
			j.problem(err)
		}
		opts := a.Options
		now := a.Options.ConfigStamps()
		dir := a.Vault.CurrentDir()
		hasMoved := dir != a.Vault.Dir
		hasNewHome := passes%trimEvery == 0 && a.Machines.Home() != a.Home()
		if now == seen && !hasMoved && !hasNewHome {
			return
		}
		seen = now
		if hasMoved && !config.IsVault(a.Vault.Dir) && config.IsVault(dir) {
			opts.Vault = dir
		}
		opened, err := app.Open(opts)
		if err != nil {
			j.problem(fmt.Errorf("%w (the earlier config still holds)", err))
			return
		}
		next = opened
		stop()
	})
	return next
}
