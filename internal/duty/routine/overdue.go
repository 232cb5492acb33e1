package routine

import (
	"fmt"
	"time"

	"chief/internal/brain/vault"
)

// Late is a routine whose slot has passed with no receipt.
type Late struct {
	Routine Routine
	Slot    time.Time
}

// Overdue lists the routines that should have run by now, and have not.
func (r *Runner) Overdue() ([]Late, error) {
	routines, all, err := r.active()
	var late []Late
	for _, one := range routines {
		last, known := all.last(one.Name)
		if one.Off || !known {
			continue
		}
		slots := one.between(last.Slot, r.Vault.Now().Add(-silentAfter))
		if len(slots) > 0 {
			late = append(late, Late{one, slots[0]})
		}
	}
	return late, err
}

// SkipPast starts each schedule afresh from now. It is for a machine that takes over from one whose
// receipts it does not have, and would otherwise run the latest slot again.
func (r *Runner) SkipPast() error {
	routines, _ := r.List() // a tick reports the broken ones
	var marks []Run
	for _, one := range routines {
		if one.Schedule != "" {
			marks = append(marks, Run{
				Routine: one.Name,
				Slot:    r.Vault.Now(),
				Status:  since,
				Detail:  one.when(),
				Host:    r.Vault.Host,
			})
		}
	}
	return vault.Append(r.Vault, runs, r.dated(marks...)...)
}

// when changes with anything that says when a routine runs.
func (one Routine) when() string { return fmt.Sprint(one.Schedule, one.At, one.On, one.Off) }
