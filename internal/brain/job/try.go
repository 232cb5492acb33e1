package job

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// Try is one attempt at a job.
type Try[T any] struct {
	Job[T]
	// Report takes the changes that the try makes.
	Report *vault.Report

	queue Queue[T]
}

// Save records Data, so that a later try goes on from here.
func (t *Try[T]) Save() error { return t.queue.store().Save(t.Job) }

// IsLast reports whether a failure of this try gives the job up.
func (t *Try[T]) IsLast() bool { return t.queue.Policy.isOutOfTries(t.State) }

// RetryAt is when the next try comes, if this one fails now.
func (t *Try[T]) RetryAt() time.Time { return t.queue.Now().Add(t.queue.Policy.Wait(t.Tries)) }

// Act does something that cannot be taken back, having recorded that it is about to. After a crash,
// or a failure that is not marked NotDone, the job is left as MayHaveBeenDone. After a success,
// Data is saved.
func (t *Try[T]) Act(effect func() error) error {
	before := t.MayHaveBeenDone
	t.MayHaveBeenDone = true
	if err := t.Save(); err != nil {
		t.MayHaveBeenDone = before
		return err
	}
	err := effect()
	if err == nil {
		t.MayHaveBeenDone = false
		return t.Save()
	}
	if _, hadNoEffect := errors.AsType[notDone](err); hadNoEffect {
		t.MayHaveBeenDone = before
	}
	return err
}

// reasonToGiveUp says why a job must not be tried again, if it must not.
func (q Queue[T]) reasonToGiveUp(j Job[T]) error {
	switch {
	case q.Policy.AtMostOnce && j.MayHaveBeenDone:
		return ErrMayHaveBeenDone
	case j.Asked || !q.Policy.isOutOfTries(j.State):
		return nil
	case j.Error != "":
		return errors.New(j.Error)
	}
	return ErrCutShort
}

// CanRun reports whether there is anything to do about a job now.
func (q Queue[T]) CanRun(j Job[T]) bool {
	if !q.IgnoreWaits && !j.IsDue(q.Now()) {
		return false
	}
	return q.reasonToGiveUp(j) != nil || q.Ready == nil || q.Ready(j)
}

// Try makes one try at a job of this lane, due or not, and records how it went. It returns the
// failure, and whether the job has left the queue.
func (l *Lane[T]) Try(ctx context.Context, j Job[T]) (finished bool, err error) {
	q := l.queue
	t := &Try[T]{Job: j, Report: &l.Report, queue: q}
	if why := q.reasonToGiveUp(j); why != nil {
		return t.giveUp(why)
	}
	t.Tries++
	t.Error = ""
	t.Failed = time.Time{}
	t.Next = time.Time{}
	if q.Policy.Lease > 0 {
		t.Next = q.Now().Add(q.Policy.Lease)
	}
	if err := q.store().Begin(&t.Job); err != nil {
		return false, quiet(err)
	}
	l.lock.announce(j.ID, q.Now())
	defer l.lock.clear()
	err = t.do(ctx)
	return t.conclude(err, ctx.Err() != nil)
}

func (t *Try[T]) do(ctx context.Context) error {
	ctx = WithRetirement(WithBackground(ctx, nil), nil) // a job waits for whatever it starts
	if deadline := t.queue.Policy.Deadline; deadline > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, deadline, fmt.Errorf("it took over %s", deadline))
		defer cancel()
	}
	return catchPanic(t.queue.Name, func() error { return t.queue.Do(ctx, t) })
}

func (t *Try[T]) conclude(err error, isStopping bool) (finished bool, _ error) {
	now := t.queue.Now()
	policy := t.queue.Policy
	isFinal := IsFinal(err)
	t.Next = time.Time{}
	switch {
	case err == nil:
		err = t.queue.store().Finish(t.Job)
		return err == nil, err
	case errors.Is(err, ErrLeave):
		return false, nil
	case errors.Is(err, ErrNotNow):
		t.Tries--
		return false, t.Save()
	case errors.Is(err, ErrCutShort), isStopping && !isFinal:
		t.Failed, t.Next = now, now
		return false, t.Save()
	}
	t.Error = markdown.Clip(markdown.OneLine(redact.All(err.Error())), 300)
	isTooOld := policy.MaxAge > 0 && now.Sub(t.Queued) >= policy.MaxAge
	if !t.Asked && (isFinal || isTooOld || t.IsLast()) {
		return t.giveUp(err)
	}
	return false, t.wait(err)
}

// wait records a failure with the time of the next try, and returns it.
func (t *Try[T]) wait(why error) error {
	t.Failed = t.queue.Now()
	t.Next = t.Failed.Add(t.queue.Policy.waitAfter(t.Tries, why))
	return errors.Join(why, t.Save())
}

func (t *Try[T]) giveUp(why error) (finished bool, _ error) {
	q := t.queue
	if q.GiveUp != nil {
		err := catchPanic(q.Name, func() error { return q.GiveUp(t, why) })
		if err != nil {
			return false, t.wait(err)
		}
	}
	if q.Policy.KeepTrying {
		t.Asked = true
		return false, t.wait(why)
	}
	t.Next = time.Time{}
	if err := q.store().Finish(t.Job); err != nil {
		return false, errors.Join(why, err)
	}
	return true, why
}

func quiet(err error) error {
	if errors.Is(err, ErrLeave) {
		return nil
	}
	return err
}

// catchPanic turns a panic into a failure, so that one job's bug stops no other.
func catchPanic(queue string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug stopped a job of the queue %q: %v\n%s", queue, cause, debug.Stack())
		}
	}()
	return work()
}
