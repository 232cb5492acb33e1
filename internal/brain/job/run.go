package job

import (
	"context"
	"slices"
	"sync"

	"chief/internal/brain/vault"
)

// Background runs work that outlasts the pass that found it, and sees to its report.
type Background func(work func() vault.Report)

type backgroundKey struct{}

// WithBackground returns a context under which Run and InLanes do not wait. The daemon gives its
// passes one. A tick does not, so it finishes all that it starts.
func WithBackground(ctx context.Context, b Background) context.Context {
	return context.WithValue(ctx, backgroundKey{}, b)
}

type retiredKey struct{}

// WithRetirement returns a context under which a lane takes no further job once done is closed. The daemon
// closes it when the config changes, so that the next job runs under the new one.
func WithRetirement(ctx context.Context, done <-chan struct{}) context.Context {
	return context.WithValue(ctx, retiredKey{}, done)
}

func takesJobs(ctx context.Context) bool {
	retired, _ := ctx.Value(retiredKey{}).(<-chan struct{})
	select {
	case <-retired:
		return false
	default:
		return ctx.Err() == nil
	}
}

// Run tries the jobs that are due. It leaves a lane that is in use to whoever has it.
func (q Queue[T]) Run(ctx context.Context) (r vault.Report) {
	jobs, err := q.List()
	r.Fail(err)
	var lanes []string
	for _, j := range jobs {
		if !slices.Contains(lanes, j.Lane) && q.CanRun(j) {
			lanes = append(lanes, j.Lane)
		}
	}
	r.Merge(sideBySide(ctx, lanes, func(lane string) vault.Report { return q.runLane(ctx, lane) }))
	return r
}

// RunAndWait is Run for a caller that needs the outcome, under the daemon too.
func (q Queue[T]) RunAndWait(ctx context.Context) vault.Report {
	return q.Run(WithBackground(ctx, nil))
}

func (q Queue[T]) runLane(ctx context.Context, name string) (r vault.Report) {
	for takesJobs(ctx) {
		lane, laneReport := q.ifFree(name, func(l *Lane[T]) { _ = l.RunDue(ctx) }) // the report has them
		r.Merge(laneReport)
		if lane == nil {
			break
		}
		// Whoever added a job just before the release found the lane in use, and left it to us.
		late, _ := lane.unseen()
		if len(late) == 0 {
			break
		}
	}
	return r
}

// InLanes is Run for a duty that must have a lane to itself in order to find the lane's jobs.
func (q Queue[T]) InLanes(ctx context.Context, lanes []string, work func(*Lane[T])) vault.Report {
	return sideBySide(ctx, lanes, func(name string) vault.Report {
		_, r := q.ifFree(name, work)
		return r
	})
}

// ifFree does some work in a lane and releases it. It returns no lane if another has it.
func (q Queue[T]) ifFree(name string, work func(*Lane[T])) (_ *Lane[T], r vault.Report) {
	held, err := tryLock(q.lockFile(name))
	if held == nil {
		r.Fail(err)
		return nil, r
	}
	lane := q.newLane(name, held)
	defer lane.Release()
	err = catchPanic(q.Name, func() error {
		work(lane)
		return nil
	})
	if err != nil {
		lane.Report.Fail(err)
		return nil, lane.Report
	}
	return lane, lane.Report
}

func sideBySide(ctx context.Context, lanes []string, work func(lane string) vault.Report) (all vault.Report) {
	if background, _ := ctx.Value(backgroundKey{}).(Background); background != nil {
		for _, lane := range lanes {
			background(func() vault.Report { return work(lane) })
		}
		return all
	}
	reports := make([]vault.Report, len(lanes))
	var running sync.WaitGroup
	for i, lane := range lanes {
		running.Go(func() { reports[i] = work(lane) })
	}
	running.Wait()
	for _, r := range reports {
		all.Merge(r)
	}
	return all
}
