package routine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

var policy = job.Policy{
	Deadline: time.Hour,
	Waits:    []time.Duration{2 * time.Minute, 10 * time.Minute},
	MaxTries: 3,
	Overtake: true,
}

// lease is how long a stateless host's claim keeps its other clones off a run.
const lease = 30 * time.Minute

type lane = job.Lane[*Run]

// queue has a lane for each routine, and a job for each run.
func (r *Runner) queue() job.Queue[*Run] {
	q := job.Queue[*Run]{
		Name:     "routines",
		StateDir: r.Vault.StateDir,
		Now:      r.Vault.Now,
		Policy:   policy,
		Store:    receiptStore{r},
		GiveUp:   r.askAboutFailure,
		Ready:    func(j job.Job[*Run]) bool { return !r.waitsForCap(*j.Data) },
		Do:       r.try,
	}
	if r.Stateless {
		q.Policy.Lease = lease
	}
	return q
}

// QueueHealth says how the unfinished runs stand.
func (r *Runner) QueueHealth() job.Health { return r.queue().Health() }

func (r *Runner) waitsForCap(run Run) bool {
	return run.leg(modelLeg).Status == Running && errors.Is(r.CanThink(), model.ErrCap)
}

func jobOf(run *Run) job.Job[*Run] {
	j := job.Job[*Run]{ID: run.id(), Lane: run.Routine, Data: run, Queued: run.Slot}
	j.Tries = run.Tries
	j.Next = run.Retry
	for _, l := range run.Legs {
		if run.Status == Failed && l.Status == Failed {
			j.Error = fmt.Sprintf("routine %s, %s: %s", run.Routine, l.Name, l.Receipt)
		}
	}
	return j
}

// advance makes one try at a run.
func (r *Runner) advance(ctx context.Context, l *lane, one Routine, run *Run) {
	run.routine = one
	before := run.Revision
	_, err := l.Try(ctx, jobOf(run))
	l.Report.Fail(err)
	if r.Remote != nil && run.Revision > before && run.Status != Running && run.leg(pushLeg).Status == OK {
		_, _ = r.Remote.Push(ctx, nil) // the receipt itself; the next sync takes it otherwise
	}
}

// dueRuns lists a routine's unfinished runs on this machine that can be tried now.
func (r *Runner) dueRuns(all receipts, name string) (due []Run) {
	for _, run := range all {
		if run.Routine == name && r.isQueued(run) && r.queue().CanRun(jobOf(&run)) {
			due = append(due, run)
		}
	}
	return due
}

func (r *Runner) isQueued(run Run) bool { return run.unfinished() && run.Host == r.Vault.Host }

// receiptStore keeps the jobs in the runs' receipts, so that a fresh clone goes on with them.
type receiptStore struct{ *Runner }

func (s receiptStore) List() (jobs []job.Job[*Run], err error) {
	routines, all, err := s.active()
	for _, run := range slices.Backward(all) {
		isOn := func(one Routine) bool { return one.Name == run.Routine && !one.Off && one.Host == s.Vault.Host }
		if s.isQueued(run) && slices.ContainsFunc(routines, isOn) {
			jobs = append(jobs, jobOf(&run))
		}
	}
	return jobs, err
}

func (s receiptStore) Begin(j *job.Job[*Run]) error {
	run := j.Data
	err := s.begin(run)
	if err == nil {
		err = s.Save(*j)
	}
	if err != nil {
		return fmt.Errorf("%s did not run, as it could not be claimed: %w", run.Routine, err)
	}
	return nil
}

// begin notes in a run what its try starts from.
func (s receiptStore) begin(run *Run) (err error) {
	run.Status = Running
	run.Legs = slices.DeleteFunc(run.Legs, func(l Leg) bool { return l.Name == wholeRun })
	if s.Vault.AnyPrivate(run.routine.Path) {
		run.quote(run.routine.Path)
	}
	if s.Stateless {
		run.Claim = vault.NewID(8)
	}
	if !run.done(modelLeg) {
		run.Version, err = s.keep(run.routine)
	}
	return err
}

func (s receiptStore) Save(j job.Job[*Run]) error {
	j.Data.Tries = j.Tries
	j.Data.Retry = j.Next
	return s.save(j.Data)
}

// Finish needs no more than Save: a run that is not running and has no time for a retry is over.
func (s receiptStore) Finish(j job.Job[*Run]) error { return s.Save(j) }
