package job

import (
	"errors"
	"time"
)

// Policy says how a queue's jobs are tried.
type Policy struct {
	// Deadline ends the context of one try. A try that outlasts it is reported as stuck.
	Deadline time.Duration
	// Waits come after the first failure, the second and so on. The last one repeats.
	Waits []time.Duration
	// MaxTries, if set, is the number of tries after which a job is given up.
	MaxTries int
	// MaxAge, if set, gives up a job that fails this long after it was queued.
	MaxAge time.Duration
	// KeepTrying keeps a job after the user has been asked about it.
	KeepTrying bool
	// AtMostOnce gives up a job that may have been done, in place of trying it again.
	AtMostOnce bool
	// Overtake lets the later jobs of a lane go ahead of one that waits.
	Overtake bool
	// Lease keeps others off a job for this long after a try begins. It is for hosts that share
	// a store but no locks.
	Lease time.Duration
}

// Wait is how long to wait after a number of failures.
func (p Policy) Wait(failures int) time.Duration {
	if len(p.Waits) == 0 || failures < 1 {
		return 0
	}
	return p.Waits[min(failures, len(p.Waits))-1]
}

// AfterFailures rebuilds a job's state from a record that has only its failures and the time of the last.
func (p Policy) AfterFailures(failures int, last time.Time, why string) State {
	if failures == 0 {
		return State{}
	}
	s := State{Tries: failures, Failed: last, Error: why, Next: last.Add(p.Wait(failures))}
	s.Asked = p.KeepTrying && p.isOutOfTries(s)
	return s
}

func (p Policy) isOutOfTries(s State) bool { return p.MaxTries > 0 && s.Tries >= p.MaxTries }

// What a try can return besides success and failure. None of them is reported as a problem.
var (
	// ErrNotNow puts a job back, and costs it no try.
	ErrNotNow = errors.New("not now")
	// ErrCutShort costs a try, but no wait. It is also why a job whose last try crashed is given up.
	ErrCutShort = errors.New("chief stopped in the middle of it each time")
	// ErrLeave means that the job is not this process's to change, so nothing more is recorded.
	ErrLeave = errors.New("the job is left to another")
)

// ErrMayHaveBeenDone is why an at-most-once job with an unknown outcome is given up.
var ErrMayHaveBeenDone = errors.New("chief stopped while doing it, so it may have been done")

type final struct{ error }

func (e final) Unwrap() error { return e.error }

// Final marks a failure that another try would not mend. It leaves nil as it is.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return final{err}
}

// IsFinal reports whether a failure is marked so.
func IsFinal(err error) bool {
	_, marked := errors.AsType[final](err)
	return marked
}

type notDone struct{ error }

func (e notDone) Unwrap() error { return e.error }

// NotDone marks the failure of an Act that certainly had no effect.
func NotDone(err error) error { return notDone{err} }

// unmarked takes the marks off a failure. They are about one job, and its caller may be another.
func unmarked(err error) error {
	if marked, ok := errors.AsType[final](err); ok {
		err = marked.error
	}
	if marked, ok := errors.AsType[notDone](err); ok {
		err = marked.error
	}
	return err
}

type delayed struct {
	error
	wait time.Duration
}

func (e delayed) Unwrap() error { return e.error }

// RetryAfter marks a failure after which the other side has asked for a wait. It leaves nil as it is.
func RetryAfter(wait time.Duration, err error) error {
	if err == nil {
		return nil
	}
	return delayed{err, wait}
}

// waitAfter is the policy's wait, or the one that a failure asks for if that is longer.
func (p Policy) waitAfter(failures int, err error) time.Duration {
	asked, _ := errors.AsType[delayed](err)
	return max(p.Wait(failures), asked.wait)
}
