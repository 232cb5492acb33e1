package routine

import (
	"context"
	"time"

	"chief/internal/brain/vault"
)

// fullPassEvery divides a minute, so a pass falls on every slot.
const fullPassEvery = 20 * time.Second

// lastTick is what the daemon's last full pass started from, and the problems that it found.
type lastTick struct {
	period   time.Time
	folder   vault.Stamp
	problems []error
}

// TickIfDue is Tick for the daemon, which calls it every second. It reads the routines and their
// receipts only when a new period has begun or their folder has changed, and otherwise costs one stat.
func (r *Runner) TickIfDue(ctx context.Context) vault.Report {
	period := r.Vault.Now().Truncate(fullPassEvery)
	folder := r.Vault.Stamp(r.Vault.Layout.Folders.Routines)
	// A file that has just appeared may not have its text yet.
	isFresh := time.Since(time.Unix(0, folder.Modified)).Abs() < 3*time.Second
	if period.Equal(r.lastTick.period) && folder == r.lastTick.folder && !isFresh {
		return vault.Report{Problems: r.lastTick.problems}
	}
	report := r.Tick(ctx)
	r.lastTick = lastTick{period, folder, report.Problems}
	return report
}
