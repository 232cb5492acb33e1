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

// The asks that were filed, and the matters that a model was asked about.
func (f *Fleet) asked() spool.Marks { return spool.Marks(f.dir("asked")) }

// Watch is the unattended pass: it delivers what waits, and asks about terminals that
// have waited long enough.
func (f *Fleet) Watch(ctx context.Context) (r vault.Report) {
	all, err := f.look(ctx, false)
	r.Fail(err)
	r.Merge(f.post(ctx, all))
	r.Fail(f.publish(all))
	if slices.ContainsFunc(all, func(s sighting) bool { return s.State == Working }) && time.Since(f.awake) > time.Minute {
		f.awake = time.Now()
		terminal.StayAwake(2 * time.Minute)
	}
	since := f.Memory.Vault.Now().Add(-f.Patience)
	isNew := func(a desk.Ask) bool { return !f.asked().Has(a.Key) }
	if !slices.ContainsFunc(f.wanted(all, since, false), isNew) || slices.ContainsFunc(all, func(s sighting) bool { return s.State != Gone && s.Pane.Attended }) || terminal.AtKeyboard(ctx) {
		return r
	}
	for _, a := range f.wanted(all, since, true) {
		if isNew(a) {
			r.Add(f.file(a))
		}
	}
	return r
}

func (f *Fleet) file(a desk.Ask) (vault.Change, error) {
	_, change, err := f.Desk.File(vault.Chief, a)
	if err != nil {
		return change, err
	}
	return change, f.asked().Note(a.Key)
}
