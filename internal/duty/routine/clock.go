package routine

import (
	"slices"
	"time"
)

// A tick with the clock a year ahead records a year of missed slots, and a run. If those counted,
// every routine would stop for a year.

// discountWrongClocks returns the records that say something about the schedule now.
func (r *Runner) discountWrongClocks(records []Run) []Run {
	begun := map[string]time.Time{} // the runs that were begun by a right clock, and when
	for _, run := range records {
		if run.Revision > 0 && !r.isAhead(run) {
			begun[run.id()] = run.Recorded
		}
	}
	// Once the calendar nears that date, its missed slots still give it away: some of them have run.
	wrongClocks := map[int64]bool{}
	for _, run := range records {
		if at, ran := begun[run.id()]; ran && run.Status == Missed && at.Before(run.Recorded) {
			wrongClocks[run.Recorded.UnixNano()] = true
		}
	}
	var counted []Run
	for _, run := range records {
		_, isBegun := begun[run.id()]
		switch {
		case run.Status == Missed && wrongClocks[run.Recorded.UnixNano()]:
		case !r.isAhead(run), isBegun && run.Revision > 0 && r.continues(run, records):
			counted = append(counted, run)
		}
	}
	return counted
}

// continues reports whether a record carries on a run that a right clock began, as a retry does.
func (r *Runner) continues(run Run, records []Run) bool {
	return !slices.ContainsFunc(records, func(first Run) bool {
		return first.Revision == 1 && first.Routine == run.Routine && first.id() == run.id() && r.isAhead(first)
	})
}

// isAhead reports whether a record is from a time that has not come yet.
func (r *Runner) isAhead(run Run) bool {
	now := r.Vault.Now()
	if run.Early && !r.Early && run.Recorded.After(now) {
		return true
	}
	// Format 1 has only the month of the record's file.
	if r.Vault.InFuture(run.Recorded) || r.Vault.InFuture(run.month) || r.Vault.InFuture(run.Slot) {
		return true
	}
	const clockChange = time.Hour // the wall clock goes back this far by itself
	hasSlot := run.Status != since && run.Cause == ""
	return hasSlot && wall(run.Slot).After(wall(now).Add(clockChange))
}
