package job

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"chief/internal/brain/vault"
)

// Lane is the right to run the jobs of one lane. One goroutine of one process has it at a time.
type Lane[T any] struct {
	Name string
	// Report is what its jobs have done.
	Report vault.Report

	queue Queue[T]
	lock  *lock
	// seen are the jobs that have had their turn, and are still queued.
	seen map[string]bool
}

func (q Queue[T]) lockFile(lane string) string {
	return filepath.Join(q.dir(), vault.Sum(lane)+laneSuffix)
}

func (q Queue[T]) newLane(name string, held *lock) *Lane[T] {
	return &Lane[T]{Name: name, queue: q, lock: held, seen: map[string]bool{}}
}

// Hold waits for a lane. The caller must release it.
func (q Queue[T]) Hold(ctx context.Context, lane string) (*Lane[T], error) {
	held, err := waitForLock(ctx, q.lockFile(lane))
	if err != nil {
		return nil, err
	}
	return q.newLane(lane, held), nil
}

// Release lets others have the lane.
func (l *Lane[T]) Release() { l.lock.release() }

// unseen lists the jobs whose turn is still to come.
func (l *Lane[T]) unseen() ([]Job[T], error) {
	jobs, err := l.queue.List()
	jobs = slices.DeleteFunc(jobs, func(j Job[T]) bool { return j.Lane != l.Name })
	isSeen := func(j Job[T]) bool { return l.seen[j.ID] }
	if !l.queue.Policy.Overtake && slices.ContainsFunc(jobs, isSeen) {
		return nil, err // they wait behind that one
	}
	return slices.DeleteFunc(jobs, isSeen), err
}

// RunDue gives each job that is due one try, in order, including those that come meanwhile.
// It returns the failures, which are also in the report.
func (l *Lane[T]) RunDue(ctx context.Context) error {
	var failures []error
	clear(l.seen)
	for takesJobs(ctx) {
		jobs, err := l.unseen()
		l.Report.Fail(err)
		if len(jobs) == 0 {
			break
		}
		for _, j := range jobs {
			finished, err := l.takeTurn(ctx, j)
			failures = append(failures, err)
			if !finished && !l.queue.Policy.Overtake {
				break
			}
		}
	}
	return errors.Join(failures...)
}

func (l *Lane[T]) takeTurn(ctx context.Context, j Job[T]) (finished bool, err error) {
	if ctx.Err() == nil && l.queue.CanRun(j) {
		finished, err = l.Try(ctx, j)
	}
	// Where the user has been asked in its place, an interruption is no fault of this pass.
	if !errors.Is(err, ErrCutShort) && !errors.Is(err, ErrMayHaveBeenDone) {
		l.Report.Fail(err)
	}
	l.seen[j.ID] = !finished
	return finished, err
}

// RunNow waits for a job's lane and tries it at once. If its id is queued already, it tries that job.
func (q Queue[T]) RunNow(ctx context.Context, j Job[T]) error {
	lane, err := q.Hold(ctx, j.Lane)
	if err != nil {
		return err
	}
	defer lane.Release()
	stored, err := q.add(j)
	if err != nil {
		return err
	}
	finished, err := lane.Try(ctx, stored)
	if finished || err != nil {
		return unmarked(err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("the queue %q has kept the job for later", q.Name)
}
