package routine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// Work is what a step or a model left.
type Work struct {
	Text    string
	Changes []vault.Change
	// Wrote lists files that must be there, even if nothing had to change.
	Wrote []string
	// Quiet means that there is nothing for a model to add.
	Quiet  bool
	Tokens int
	Trace  string
	// Source names the outside text that the model read, if any.
	Source string
	// Quotes are the notes that the text repeats.
	Quotes []string
}

// Remote is git sync, where it is on.
type Remote interface {
	// Pull returns when the copy was last known to be current.
	Pull(context.Context) (fetched time.Time, err error)
	Fetched() time.Time
	// Push returns the commit that the remote was seen to hold, with these files in it.
	Push(ctx context.Context, paths []string) (commit string, err error)
}

// Chat sends something once for each key, and returns the message's id.
type Chat interface {
	Deliver(ctx context.Context, key, text, source string) (string, error)
	DeliverAsk(ctx context.Context, key string) (string, error)
}

// Runner runs a vault's routines.
type Runner struct {
	Vault *vault.Vault
	Desk  *desk.Desk
	Home  string
	// Steps are the parts that need no model, by name.
	Steps map[string]func(actor string, slot time.Time) (Work, error)
	// Think runs a routine's prompt. CanThink says why it cannot, if it cannot.
	Think     func(ctx context.Context, one Routine, prompt, source string) (Work, error)
	CanThink  func() error
	SkillText func(name string) string
	// Chat returns one that is connected, by name.
	Chat func(name string) (Chat, error)
	// Chats are those connected. A brief goes to them unless its routine says where.
	Chats []string
	// KindsOfChat are those that a routine may name, connected here or not.
	KindsOfChat []string
	// Events lists those of a name that stand now, and says whether there is such a name.
	Events func(name string) ([]Event, bool)
	Remote Remote // nil with no sync
	// Stateless is set on a host that starts from a fresh clone each time.
	Stateless bool
	// Early is set while --now puts the clock forward.
	Early bool

	cache    vault.RecordCache[Run]
	lastTick lastTick
}

func (r *Runner) locks() spool.Dir[Run] {
	return spool.Dir[Run](filepath.Join(r.Vault.StateDir, "routines"))
}

// A reminder that is first seen this late still goes off.
const lateReminder = 60 * 24 * time.Hour

func (r *Runner) active() (routines []Routine, all receipts, err error) {
	routines, _ = r.List() // a tick reports the broken ones
	routines = slices.DeleteFunc(routines, func(one Routine) bool {
		return !one.at.IsZero() && r.Vault.Now().Sub(one.at) > lateReminder
	})
	all, err = r.load(func(all receipts) bool {
		return !slices.ContainsFunc(routines, func(one Routine) bool { _, known := all.last(one.Name); return !known })
	})
	return routines, all, err
}

// Notice marks the routines that are new, or have a new schedule, so that they do not
// run for the past.
func (r *Runner) Notice() error {
	routines, all, err := r.active()
	var marks []Run
	for _, one := range routines {
		when := one.when()
		last, known := all.last(one.Name)
		// One that has no slots is marked anew each month, so that no tick reads years of records.
		faded := (one.Off || one.On != "") && r.Vault.Now().Sub(last.Slot) > 30*24*time.Hour
		if known && (last.Detail == when && !faded || one.Host != r.Vault.Host) {
			continue
		}
		// Its own minute counts.
		from := r.Vault.Now().Truncate(time.Minute).Add(-time.Minute)
		if !one.at.IsZero() {
			from = slices.MinFunc([]time.Time{from, one.at.Add(-time.Minute)}, time.Time.Compare)
		}
		if known && !wall(from).After(wall(last.Slot)) {
			from = last.Slot.Add(time.Second)
		}
		marks = append(marks, Run{Routine: one.Name, Slot: from, Status: since, Detail: when, Host: r.Vault.Host})
	}
	if err != nil {
		return err
	}
	return vault.Append(r.Vault, runs, r.dated(marks...)...)
}

// Tick runs what is due and retries what failed, each routine in a lane of its own.
func (r *Runner) Tick(ctx context.Context) (report vault.Report) {
	due := r.findDue(ctx, &report)
	names := slices.Sorted(maps.Keys(due))
	report.Merge(r.queue().InLanes(ctx, names, func(l *lane) { r.work(ctx, l, due[l.Name]) }))
	return report
}

// findDue returns the routines that may have something to do, by name. One process at a time looks.
func (r *Runner) findDue(ctx context.Context, report *vault.Report) map[string]Routine {
	unlock, err := r.locks().Lock(ctx, "schedule")
	defer unlock()
	if err != nil {
		if ctx.Err() == nil {
			report.Fail(err)
		}
		return nil
	}
	report.Fail(r.Notice())
	_, broken := r.List()
	for _, problem := range broken {
		report.Fail(problem)
		if r.Home == r.Vault.Host && !errors.Is(problem, vault.ErrUnavailable) {
			report.Add(r.tellBroken(problem))
		}
	}
	routines, all, err := r.active()
	if err != nil {
		report.Fail(err)
		return nil
	}
	due := map[string]Routine{}
	for _, one := range routines {
		last, _ := all.last(one.Name)
		switch {
		case one.Off:
		case one.Host != r.Vault.Host:
			report.Add(r.watch(one, last))
		case one.On != "" || r.hasSlotDue(one, all) || len(r.dueRuns(all, one.Name)) > 0:
			due[one.Name] = one
		}
	}
	return due
}

func (r *Runner) hasSlotDue(one Routine, all receipts) bool {
	last, _ := all.last(one.Name)
	return len(one.between(last.Slot, r.Vault.Now())) > 0
}

// work reads the receipts again, since whoever had the lane before may have added to them.
func (r *Runner) work(ctx context.Context, l *lane, one Routine) {
	_, all, err := r.active()
	if err != nil || ctx.Err() != nil {
		l.Report.Fail(err)
		return
	}
	if r.hasSlotDue(one, all) {
		r.runSlot(ctx, l, one)
		return
	}
	for _, run := range r.dueRuns(all, one.Name) {
		r.advance(ctx, l, one, &run)
	}
	if one.On != "" {
		l.Report.Fail(r.runEvents(ctx, l, one))
	}
}

func (run Run) unfinished() bool { return run.Status == Running || !run.Retry.IsZero() }

// pull comes before a claim, since another machine may have run the slot.
func (r *Runner) pull(ctx context.Context) (Leg, bool) {
	if r.Remote == nil {
		return Leg{}, false
	}
	fetched, err := r.Remote.Pull(ctx)
	switch {
	case r.Vault.Now().Sub(fetched) < time.Minute:
		return Leg{"pull", OK, "up to date"}, true
	case fetched.IsZero():
		return Leg{"pull", Skipped, fmt.Sprintf("this copy of the vault has never been synced (%v)", err)}, true
	}
	return Leg{"pull", Skipped, "this copy of the vault is from " + fetched.Format("Mon 2 Jan 15:04")}, true
}

// runSlot runs the newest slot that is due, and records the older ones as missed.
func (r *Runner) runSlot(ctx context.Context, l *lane, one Routine) {
	report := &l.Report
	run := Run{Routine: one.Name, Status: Running, Legs: []Leg{}, Host: r.Vault.Host, Revision: 1}
	if leg, synced := r.pull(ctx); synced {
		run.Legs = append(run.Legs, leg)
	}
	one, err := r.Find(one.Name) // as it is after the pull
	report.Fail(err)
	if err != nil || one.Off || one.Host != r.Vault.Host {
		return
	}
	var dropped []Run
	err = vault.AppendIf(r.Vault, runs, func() (records []Run, err error) {
		_, all, err := r.active()
		last, _ := all.last(one.Name)
		slots := one.between(last.Slot, r.Vault.Now())
		if len(slots) == 0 || err != nil {
			return nil, err
		}
		for _, old := range all {
			if old.Routine == one.Name && old.Cause == "" && old.unfinished() {
				old.Status = Failed
				old.Retry = time.Time{}
				old.Revision++
				records = append(records, old)
				dropped = append(dropped, old)
			}
		}
		for _, slot := range slots[:len(slots)-1] {
			records = append(records, Run{
				Routine: one.Name,
				Slot:    slot,
				Status:  Missed,
				Legs:    []Leg{},
				Host:    r.Vault.Host,
			})
		}
		run.Slot = slots[len(slots)-1]
		run.Detail = last.Detail
		return r.dated(append(records, run)...), nil
	})
	report.Fail(err)
	if err == nil && !run.Slot.IsZero() {
		r.advance(ctx, l, one, &run)
	}
	if err == nil && len(dropped) > 0 && run.Status != Failed {
		// Not the ask about a failed run: that would go as soon as this slot had run well.
		report.Add(r.Desk.FileOnce(desk.Ask{
			From: vault.Chief, Type: UnfinishedAsk, Key: desk.Occurrence(UnfinishedAsk, one.Name),
			Options: []desk.Option{{Label: "I know", Sends: "ok"}},
			Question: fmt.Sprintf("The run of %s on %s never finished. Does it matter?", one.Name,
				dropped[0].Slot.Format("Mon 2 Jan 15:04")),
			Facts: []desk.Fact{
				{
					Label: "Since then",
					Text:  "Its next run came due. `chief routine runs " + one.Name + "` shows what landed.",
				},
			},
		}, 7))
	}
}

// ByHand is the start of the cause of a run that the user starts.
const ByHand = "by hand"

// RunNow runs a routine at once, whatever its schedule.
func (r *Runner) RunNow(ctx context.Context, one Routine, cause string) (run Run, report vault.Report) {
	l, err := r.queue().Hold(ctx, one.Name)
	if err != nil {
		report.Fail(err)
		return run, report
	}
	defer l.Release()
	run = r.runFor(ctx, l, one, cause, "")
	return run, l.Report
}

// runFor runs a routine once for a cause. The detail is outside text that the prompt is given.
func (r *Runner) runFor(ctx context.Context, l *lane, one Routine, cause, detail string) Run {
	run := Run{
		Routine: one.Name,
		Slot:    r.Vault.Now().Truncate(time.Second),
		Cause:   cause,
		Detail:  detail,
		Status:  Running,
		Legs:    []Leg{},
	}
	if detail != "" {
		run.Source = "event"
	}
	if leg, synced := r.pull(ctx); synced {
		run.Legs = append(run.Legs, leg)
	}
	all, err := r.load(func(receipts) bool { return true })
	if i := slices.IndexFunc(all, func(old Run) bool { return old.id() == run.id() }); i >= 0 {
		return all[i]
	}
	if err != nil {
		l.Report.Fail(err)
		return run
	}
	r.advance(ctx, l, one, &run)
	return run
}
