package fleet

import (
	"context"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/terminal"
)

// asked marks the key of each ask that was filed.
func (f *Fleet) asked() spool.Marks { return spool.Marks(f.dir("asked")) }

// Watch is the unattended pass: it delivers what waits, and asks about terminals that
// have waited long enough.
func (f *Fleet) Watch(ctx context.Context) (r vault.Report) {
	all, err := f.scan(ctx, false)
	r.Fail(err)
	r.Merge(f.post(ctx, all))
	r.Fail(f.publish(all))
	f.keepAwake(all)
	since := f.Memory.Vault.Now().Add(-f.WaitBeforeAsking)
	isNew := func(a desk.Ask) bool { return !f.asked().Has(a.Key) }
	if !slices.ContainsFunc(f.asksDue(all, since, false), isNew) || userIsPresent(ctx, all) {
		return r
	}
	for _, a := range f.asksDue(all, since, true) {
		if isNew(a) {
			r.Add(f.file(a))
		}
	}
	return r
}

// keepAwake holds off idle sleep while an agent works.
func (f *Fleet) keepAwake(all []observation) {
	anyWorking := slices.ContainsFunc(all, func(s observation) bool { return s.State == Working })
	if anyWorking && time.Since(f.awake) > time.Minute {
		f.awake = time.Now()
		terminal.StayAwake(2 * time.Minute)
	}
}

func userIsPresent(ctx context.Context, all []observation) bool {
	attended := slices.ContainsFunc(all, func(s observation) bool { return s.State != Gone && s.Pane.Attended })
	return attended || terminal.AtKeyboard(ctx)
}

func (f *Fleet) file(a desk.Ask) (vault.Change, error) {
	_, change, err := f.Desk.File(vault.Chief, a)
	if err != nil {
		return change, err
	}
	return change, f.asked().Note(a.Key)
}
