// Package job is the one way that slow or fallible work is done unattended: a durable queue with
// lanes, a deadline and a retry policy. The jobs of a lane run in order, one at a time across all
// processes. Lanes run side by side.
package job

import (
	"context"
	"path/filepath"
	"time"
)

// Job is a piece of work, and how far it has got.
type Job[T any] struct {
	ID     string    `json:"id"`
	Lane   string    `json:"lane,omitempty"`
	Data   T         `json:"data"`
	Queued time.Time `json:"queued"`
	// Order is its place in the queue. A clock that is put back does not disturb it.
	Order int64 `json:"order"`
	// Renewed means that there is more to do than a try that is under way has seen.
	Renewed bool `json:"renewed,omitempty"`
	State
}

// State is what the queue knows of a job's tries.
type State struct {
	// Tries includes one that is under way, so a crash counts.
	Tries int `json:"tries,omitempty"`
	// Failed is when the last try failed, with Error. Next is the earliest time for another.
	Failed time.Time `json:"failed,omitzero"`
	Error  string    `json:"error,omitempty"`
	Next   time.Time `json:"next,omitzero"`
	// MayHaveBeenDone is set from the start of an Act until its outcome is known.
	MayHaveBeenDone bool `json:"may_have_been_done,omitempty"`
	// Asked is set on a job that is still tried, although the user has been asked about it.
	Asked bool `json:"asked,omitempty"`
}

// IsDue reports whether the wait for the next try is over.
func (s State) IsDue(now time.Time) bool {
	if !now.Before(s.Next) {
		return true
	}
	// A failure that is dated far ahead was recorded by a wrong clock.
	return !s.Failed.IsZero() && s.Failed.Sub(now) > s.Next.Sub(s.Failed)
}

// Queue is one kind of job. It holds no state of its own, so it can be built for each use.
type Queue[T any] struct {
	// Name is shown in the status, and names the queue's folder.
	Name     string
	StateDir string
	Now      func() time.Time
	Policy   Policy

	// Do makes one try. An error is a failure, unless it is one of this package's.
	Do func(ctx context.Context, try *Try[T]) error
	// Ready, if set, says whether a job can be tried now. A no costs no try and no write.
	Ready func(Job[T]) bool
	// GiveUp, if set, asks the user about a job that has failed for good. If it fails, the job stays
	// and GiveUp is called again later.
	GiveUp func(try *Try[T], why error) error
	// IgnoreWaits tries failed jobs at once, for a user who has asked for that.
	IgnoreWaits bool

	// Store, if set, holds the jobs in place of the queue's folder.
	Store Store[T]
	// Migrate, if set, brings in the jobs that an earlier build stored.
	Migrate Migration[T]
}

// Store holds a queue's jobs. A duty brings its own where they must be in the vault's records.
type Store[T any] interface {
	// List returns the unfinished jobs in order. With an error, it returns those that it could read.
	List() ([]Job[T], error)
	// Begin records the start of a try. It returns ErrLeave if the job is no longer there.
	Begin(*Job[T]) error
	// Save records progress, or a try that did not finish the job.
	Save(Job[T]) error
	// Finish records that the job is done, or has been given up.
	Finish(Job[T]) error
}

func (q Queue[T]) dir() string { return filepath.Join(q.StateDir, "jobs", q.Name) }

func (q Queue[T]) store() Store[T] {
	if q.Store != nil {
		return q.Store
	}
	return folder[T]{q}
}

// List returns the unfinished jobs in order. With an error, it returns those that it could read.
func (q Queue[T]) List() ([]Job[T], error) { return q.store().List() }

// Len counts the unfinished jobs.
func (q Queue[T]) Len() int {
	jobs, _ := q.List() // a run reports a damaged one
	return len(jobs)
}

// Restart makes a job due now, with all its tries before it.
func (q Queue[T]) Restart(j Job[T]) error {
	j.State = State{Next: q.Now()}
	return q.store().Save(j)
}
