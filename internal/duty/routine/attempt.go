package routine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

// The waits between a run's three tries.
var retryAfter = []time.Duration{2 * time.Minute, 10 * time.Minute}

// attempt is one try at the legs of a run that have yet to land.
type attempt struct {
	*Runner
	ctx    context.Context
	report *vault.Report
	one    Routine
	*Run
}

// advance records the try first, so that a crash counts as one.
func (r *Runner) advance(ctx context.Context, report *vault.Report, one Routine, run *Run) {
	a := attempt{r, ctx, report, one, run}
	if run.leg(modelLeg).Status == Running && errors.Is(r.CanThink(), model.ErrCap) {
		return
	}
	if r.Vault.AnyPrivate(one.Path) {
		run.quote(one.Path)
	}
	run.Tries++
	run.Status, run.Retry = Running, time.Time{}
	if r.Stateless {
		run.Claim, run.Retry = vault.NewID(8), r.Vault.Now().Add(lease)
	}
	var err error
	if !run.done(modelLeg) {
		run.Version, err = r.keep(one)
	}
	if err = cmp.Or(err, r.save(run)); err == nil && r.Stateless {
		var commit string
		commit, err = r.Remote.Push(ctx, nil)
		if run.set(claimLeg, commit, err); err == nil && r.contested(*run) {
			return
		}
	}
	if err != nil {
		report.Fail(fmt.Errorf("%s did not run, as it could not be claimed: %w", one.Name, err))
		return
	}
	if run.Tries > len(retryAfter)+1 {
		run.set("run", "", errors.New("chief stopped in the middle of it each time"))
	} else {
		a.legs()
	}
	a.conclude()
}

// lease is how long a stateless host's claim keeps its other clones off a run.
const lease = 30 * time.Minute

// contested reports whether another clone pushed a claim on the same try first.
func (r *Runner) contested(run Run) bool {
	all, err := vault.ReadSince[Run](r.Vault, runs, r.Vault.Today().Add(-1))
	return err != nil || slices.ContainsFunc(all, func(other Run) bool {
		return other.id() == run.id() && other.Revision == run.Revision && other.Claim != "" && other.Claim != run.Claim
	})
}

// conclude records how the try went, and after the last, asks the user once.
func (a attempt) conclude() {
	ask := a.one.failedAsk()
	a.Status, a.Retry = OK, time.Time{}
	worthRetrying := false
	for _, l := range a.Legs {
		if l.Status == Running && a.Status == OK {
			a.Status = Running
		} else if l.Status == Failed {
			a.Status, worthRetrying = Failed, worthRetrying || l.Name != expectsLeg
			ask.Facts = append(ask.Facts, desk.Fact{Label: "Failed " + l.Name, Text: markdown.Clip(l.Receipt, 500)}, desk.Fact{Label: "To do", Text: remedy(l.Name)})
			a.report.Fail(fmt.Errorf("routine %s, %s: %s", a.one.Name, l.Name, l.Receipt))
		}
	}
	switch {
	case a.Status == OK:
		a.Text = ""
	case a.Status == Failed && worthRetrying && a.Tries <= len(retryAfter):
		a.Retry = a.Vault.Now().Add(retryAfter[max(0, a.Tries-1)])
		// A routine whose next slot comes first would otherwise fail for ever in silence.
		if next := a.one.Next(a.Vault.Now()); next.IsZero() || next.After(a.Retry) && !a.failedBefore() {
			break
		}
		fallthrough
	case a.Status == Failed:
		_, change, err := a.Desk.File(vault.Chief, ask)
		a.report.Add(change, err)
	}
	a.report.Fail(a.save(a.Run))
	if a.Remote != nil && a.leg(pushLeg).Status == OK {
		_, _ = a.Remote.Push(a.ctx, nil) // the receipt itself; the next sync takes it otherwise
	}
}

func (a attempt) failedBefore() bool {
	latest, _ := a.Runs(a.one.Name, 2)
	return len(latest) == 2 && latest[1].Status == Failed
}
