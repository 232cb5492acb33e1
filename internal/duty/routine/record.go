package routine

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

const (
	runs    vault.Records = "runs"
	prompts vault.Records = "prompts"
)

// The statuses of a run or a leg.
const (
	OK      = "ok"
	Failed  = "failed"
	Missed  = "missed"
	Running = "running"
	Skipped = "skipped" // only a leg
	// since marks when a routine, or a new schedule for it, was first seen.
	since = "since"
)

// Run is the receipt of one slot. Each change to it is a further record.
type Run struct {
	Routine string    `json:"routine"`
	Slot    time.Time `json:"slot"`
	// Cause is set for a run by hand or on an event, which uses up no slot.
	Cause   string `json:"cause,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Status  string `json:"status"`
	Legs    []Leg  `json:"legs"`
	Host    string `json:"host"`
	Version string `json:"version,omitempty"`
	Tokens  int    `json:"tokens,omitempty"`
	Source  string `json:"source,omitempty"`
	Trace   string `json:"trace,omitempty"`

	// Recorded is when this record was written. Early means that --now had put the clock forward.
	Recorded time.Time `json:"recorded,omitzero"`
	Early    bool      `json:"early,omitempty"`

	Revision int       `json:"revision"`
	Claim    string    `json:"claim,omitempty"`
	Tries    int       `json:"tries,omitempty"`
	Retry    time.Time `json:"retry,omitzero"`
	// Text is the saved output, until it has landed. Wrote lists the files changed.
	Text  string   `json:"text,omitempty"`
	Wrote []string `json:"wrote,omitempty"`
	// Sources are the notes that Text repeats.
	Sources []string `json:"sources,omitempty"`

	month   time.Time // of the file that it was read from
	routine Routine   // as it is during a try
}

// Quotes names the notes whose words the receipt may hold.
func (run Run) Quotes() []string { return slices.Concat(run.Sources, run.Wrote) }

func (run *Run) quote(paths ...string) {
	run.Sources = slices.Compact(slices.Sorted(slices.Values(append(run.Sources, paths...))))
}

// Leg is one part of a run, with what was seen of it.
type Leg struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Receipt string `json:"receipt"`
}

func (run Run) id() string {
	if run.Status == since {
		return fmt.Sprint(run.Routine, since, run.Slot.Unix())
	}
	return run.Routine + " " + cmp.Or(run.Cause, wall(run.Slot).Format(time.DateTime))
}

func (run Run) leg(name string) Leg {
	if i := slices.IndexFunc(run.Legs, func(l Leg) bool { return l.Name == name }); i >= 0 {
		return run.Legs[i]
	}
	return Leg{}
}

func (run Run) done(leg string) bool {
	return run.leg(leg).Status == OK || run.leg(leg).Status == Skipped
}

func (run *Run) set(name, receipt string, err error) {
	l := Leg{name, OK, receipt}
	if err != nil {
		l = Leg{name, Failed, redact.All(err.Error())}
	}
	run.put(l)
}

func (run *Run) put(l Leg) {
	if i := slices.IndexFunc(run.Legs, func(old Leg) bool { return old.Name == l.Name }); i >= 0 {
		run.Legs[i] = l
	} else {
		run.Legs = append(run.Legs, l)
	}
}

func (r *Runner) save(run *Run) error {
	run.Revision++
	run.Host = r.Vault.Host
	return vault.Append(r.Vault, runs, r.dated(*run)...)
}

// dated stamps records that are about to be written.
func (r *Runner) dated(records ...Run) []Run {
	now := r.Vault.Now()
	for i := range records {
		records[i].Recorded, records[i].Early = now, r.Early
	}
	return records
}

// receipts is the latest record of each run, newest slot first.
type receipts []Run

// load reads back month by month, two at least, until it has enough of the records that count now.
func (r *Runner) load(enough func(receipts) bool) (receipts, error) {
	return r.loadWith(r.discountWrongClocks, enough)
}

func (r *Runner) loadWith(sift func([]Run) []Run, enough func(receipts) bool) (all receipts, err error) {
	months, err := runs.Months(r.Vault)
	var records []Run
	monthsRead := 0
	for _, files := range months {
		if monthsRead >= 2 && enough(all) {
			break
		}
		month, _ := time.Parse("2006-01", strings.SplitN(path.Base(files[0]), "--", 2)[0])
		if !r.Vault.InFuture(month) {
			monthsRead++
		}
		for _, file := range files {
			inFile, err := r.cache.Read(r.Vault, file)
			if err != nil {
				return nil, err
			}
			for _, run := range inFile {
				run.month = month
				records = append(records, run)
			}
		}
		all = latestOfEach(sift(records))
	}
	return all, err
}

func latestOfEach(records []Run) (all receipts) {
	place := map[string]int{}
	for _, run := range records {
		run.Legs = append([]Leg{}, run.Legs...)
		id := run.id()
		if i, seen := place[id]; !seen {
			place[id] = len(all)
			all = append(all, run)
		} else if run.Revision > all[i].Revision {
			all[i] = run
		}
	}
	slices.SortStableFunc(all, func(a, b Run) int { return wall(b.Slot).Compare(wall(a.Slot)) })
	return all
}

// last returns where a routine's schedule has got to.
func (all receipts) last(name string) (Run, bool) {
	if i := slices.IndexFunc(all, func(run Run) bool { return run.Routine == name && run.Cause == "" }); i >= 0 {
		return all[i], true
	}
	return Run{}, false
}

// Runs lists the latest runs of a routine, or with no name, of all.
func (r *Runner) Runs(name string, limit int) ([]Run, error) {
	of := func(all receipts) []Run {
		return slices.DeleteFunc(slices.Clone(all), func(run Run) bool {
			return run.Status == since || name != "" && run.Routine != name
		})
	}
	every := func(records []Run) []Run { return records }
	all, err := r.loadWith(every, func(all receipts) bool { return limit > 0 && len(of(all)) >= limit })
	found := of(all)
	if limit > 0 {
		found = found[:min(limit, len(found))]
	}
	return found, err
}

// Latest returns a routine's last run as of now, if it has one.
func (r *Runner) Latest(name string) (Run, bool, error) {
	isRun := func(run Run) bool { return run.Routine == name && run.Status != since }
	all, err := r.load(func(all receipts) bool {
		return slices.ContainsFunc(all, func(run Run) bool { return run.Routine == name })
	})
	if err != nil {
		return Run{}, false, err
	}
	if i := slices.IndexFunc(all, isRun); i >= 0 {
		return all[i], true, nil
	}
	// A run from a clock that was ahead is better than none.
	runs, err := r.Runs(name, 1)
	if len(runs) == 0 {
		return Run{}, false, err
	}
	return runs[0], true, err
}

// Since lists every routine's runs from a day of the last month on.
func (r *Runner) Since(first dates.Day) ([]Run, error) {
	all, err := r.load(func(receipts) bool { return true })
	return slices.DeleteFunc(all, func(run Run) bool { return run.Status == since || dates.Of(run.Slot) < first }), err
}
