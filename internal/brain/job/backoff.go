package job

import (
	"context"
	"sync"
	"time"
)

// Backoff applies a policy's waits to work that has nothing to store, such as a connection.
// The zero value is ready for use.
type Backoff struct {
	mu    sync.Mutex
	state State
	err   error
}

// Try does some work, unless the wait after its last failure is still on. Then it returns that failure.
func (b *Backoff) Try(p Policy, now func() time.Time, work func() error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.state.IsDue(now()) {
		return b.err
	}
	b.err = work()
	if b.err == nil {
		b.state = State{}
		return nil
	}
	b.state.Tries++
	b.state.Failed = now()
	b.state.Next = b.state.Failed.Add(p.waitAfter(b.state.Tries, b.err))
	return b.err
}

// KeepRunning starts some work again whenever it ends, after the policy's wait, until ctx ends.
// A run that outlasts the longest wait counts as a recovery.
func KeepRunning(ctx context.Context, p Policy, now func() time.Time, work func() error) {
	failures := 0
	for ctx.Err() == nil {
		began := now()
		err := work()
		if now().Sub(began) > p.Wait(len(p.Waits)) {
			failures = 0
		}
		failures++
		_ = sleep(ctx, p.waitAfter(failures, err)) // the loop sees the end of ctx
	}
}
