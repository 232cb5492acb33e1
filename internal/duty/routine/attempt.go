package routine

import (
	"context"
	"fmt"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// attempt is one try at the legs of a run that have yet to land.
type attempt struct {
	*Runner
	ctx    context.Context
	report *vault.Report
	one    Routine
	*Run
}

// try runs the legs that have yet to land.
func (r *Runner) try(ctx context.Context, try *job.Try[*Run]) error {
	one := try.Data.routine
	a := attempt{r, ctx, try.Report, one, try.Data}
	if r.Stateless && !a.claim() {
		return job.ErrLeave
	}
	a.legs()
	err := a.conclude()
	if a.Status != Failed || job.IsFinal(err) || try.IsLast() || ctx.Err() != nil {
		return err
	}
	// A routine whose next slot comes first would otherwise fail for ever in silence.
	next := one.Next(r.Vault.Now())
	if !next.IsZero() && (!next.After(try.RetryAt()) || a.failedBefore()) {
		a.report.Fail(r.askAboutFailure(try, err))
	}
	return err
}

// claim pushes the record of this try, and reports whether it is this clone's to make.
func (a attempt) claim() bool {
	commit, err := a.Remote.Push(a.ctx, nil)
	a.set(claimLeg, commit, err)
	if err != nil {
		a.report.Fail(fmt.Errorf("%s did not run, as it could not be claimed: %w", a.one.Name, err))
		return false
	}
	return !a.contested(*a.Run)
}

// contested reports whether another clone pushed a claim on the same try first.
func (r *Runner) contested(run Run) bool {
	all, err := vault.ReadSince[Run](r.Vault, runs, r.Vault.Today().Add(-1))
	return err != nil || slices.ContainsFunc(all, func(other Run) bool {
		return other.id() == run.id() && other.Revision == run.Revision && other.Claim != "" && other.Claim != run.Claim
	})
}

// conclude gives the run the status of its legs, and returns what that means for its job.
func (a attempt) conclude() error {
	var failure error
	isWaiting, canBeRetried := false, false
	for _, l := range a.Legs {
		isWaiting = isWaiting || l.Status == Running
		if l.Status == Failed {
			failure = fmt.Errorf("routine %s, %s: %s", a.one.Name, l.Name, l.Receipt)
			a.report.Fail(failure)
			canBeRetried = canBeRetried || l.Name != expectsLeg
		}
	}
	switch {
	case failure != nil && canBeRetried:
		a.Status = Failed
		return failure
	case failure != nil:
		a.Status = Failed
		return job.Final(failure)
	case isWaiting:
		return job.ErrNotNow
	}
	a.Status = OK
	a.Text = ""
	return nil
}

// askAboutFailure names each leg that failed, and what to do about it.
func (r *Runner) askAboutFailure(try *job.Try[*Run], why error) error {
	run := try.Data
	if run.Status != Failed { // it crashed, or a bug stopped it
		run.Status = Failed
		run.set(wholeRun, "", why)
	}
	ask := failedAsk(run.Routine)
	for _, l := range run.Legs {
		if l.Status == Failed {
			ask.Data.FailedLegs = append(ask.Data.FailedLegs, l.Name)
			ask.Facts = append(ask.Facts,
				desk.Fact{Label: "Failed " + l.Name, Text: markdown.Clip(l.Receipt, 500)},
				desk.Fact{Label: "To do", Text: remedy(l.Name)})
		}
	}
	_, change, err := r.Desk.File(vault.Chief, ask)
	try.Report.Add(change, nil)
	return err
}

func (a attempt) failedBefore() bool {
	latest, _ := a.Runs(a.one.Name, 2)
	return len(latest) == 2 && latest[1].Status == Failed
}
