// Package supervisor runs the duties, once or for ever, and knows when each last did its work.
package supervisor

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/vault"
)

// Duty is one kind of unattended work.
type Duty struct {
	Name string
	// Every is the daemon's pace.
	Every time.Duration
	Pass  func(context.Context) vault.Report
	// Once is the pass of a tick, which has no next pass to leave things to. It defaults to Pass.
	Once func(context.Context) vault.Report
	// DaemonOnly means that a tick leaves it out, as another duty's Once covers it.
	DaemonOnly bool
	// Stay, if set, runs beside the passes for as long as the daemon does.
	Stay func(ctx context.Context, onFault func(error))
	// Applies, if set, says whether the duty should run now.
	Applies func() bool
}

func (d Duty) applies() bool { return d.Applies == nil || d.Applies() }

// Supervisor is safe for use by several goroutines.
type Supervisor struct {
	vault *vault.Vault

	mu      sync.Mutex
	records map[string]Record
	saved   map[string]Record
	running map[string]bool
}

// New returns the supervisor of a vault's duties on this machine.
func New(v *vault.Vault) *Supervisor {
	return &Supervisor{vault: v, records: map[string]Record{}, running: map[string]bool{}}
}

// Tick runs each duty once, in order.
func (s *Supervisor) Tick(ctx context.Context, duties []Duty) (r vault.Report) {
	for _, d := range duties {
		if d.DaemonOnly {
			continue
		}
		if ctx.Err() != nil {
			break
		}
		pass := d.Pass
		if d.Once != nil {
			pass = d.Once
		}
		r.Merge(s.run(ctx, d, pass))
	}
	r.Fail(s.Save())
	return r
}

// Shift is the duties at work under one config.
type Shift struct {
	stop      context.CancelFunc
	listeners sync.WaitGroup
	passes    sync.WaitGroup
}

// Start repeats each duty at its own pace, until ctx or the shift ends.
func (s *Supervisor) Start(ctx context.Context, duties []Duty, report func(vault.Report)) *Shift {
	onShift, stop := context.WithCancel(ctx)
	shift := &Shift{stop: stop}
	onFault := func(err error) { report(vault.Report{Problems: []error{err}}) }
	// Passes get ctx itself, so a job that one has started outlasts the shift.
	ctx = job.WithBackground(ctx, func(work func() vault.Report) {
		shift.passes.Go(func() { report(work()) })
	})
	ctx = job.WithRetirement(ctx, onShift.Done())
	for _, d := range duties {
		if d.Stay != nil && d.applies() {
			shift.listeners.Go(func() { stay(onShift, d, onFault) })
		}
		if d.Pass != nil {
			shift.passes.Go(func() {
				Repeat(onShift, d.Every, func() { report(s.run(ctx, d, d.Pass)) })
			})
		}
	}
	return shift
}

// End starts no more passes, and returns once the listeners have let go of their ports and sockets.
// A pass that has begun goes on.
func (s *Shift) End() {
	s.stop()
	s.listeners.Wait()
}

// Wait returns once the last pass, and the last job that a pass started, has finished.
func (s *Shift) Wait() { s.passes.Wait() }

// stay starts a listener again after a panic.
func stay(ctx context.Context, d Duty, onFault func(error)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	afterPanic := job.Policy{Waits: []time.Duration{5 * time.Second}}
	job.KeepRunning(ctx, afterPanic, time.Now, func() error {
		err := catchPanic(d.Name, func() { d.Stay(ctx, onFault) })
		if err == nil {
			stop()
			return nil
		}
		onFault(err)
		return err
	})
}

// run makes one pass, unless the duty's last one is still going.
func (s *Supervisor) run(ctx context.Context, d Duty, pass func(context.Context) vault.Report) (r vault.Report) {
	if !d.applies() {
		s.excuse(d.Name)
		return r
	}
	if !s.begin(d.Name) {
		return r
	}
	fault := catchPanic(d.Name, func() { r = pass(ctx) })
	r.Fail(fault)
	s.end(d.Name, r.Problems)
	return r
}

// catchPanic turns a panic into an error, so that one duty's bug stops no other.
func catchPanic(name string, work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug stopped the duty %q, which will run again: %v\n%s", name, cause, debug.Stack())
		}
	}()
	work()
	return nil
}

// Repeat makes a pass at once, and then at a pace, until ctx ends.
func Repeat(ctx context.Context, every time.Duration, pass func()) {
	// A timer stands still while a laptop sleeps, so a long wait is checked against the wall clock.
	const longestSleep = 30 * time.Second
	var next time.Time
	for ctx.Err() == nil {
		now := time.Now().Round(0)
		if !now.Before(next) || next.Sub(now) > every {
			pass()
			// Passes fall on shared instants, so that an idle daemon wakes less often.
			next = time.Now().Round(0).Truncate(every).Add(every)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(next), longestSleep)):
		}
	}
}
