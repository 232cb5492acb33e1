package supervisor

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
)

// Record is how a duty has gone on this machine.
type Record struct {
	// Succeeded is the end of its last pass with no problem.
	Succeeded time.Time `json:"last_success,omitzero"`
	// BeforeGap is the success before the last long gap, which counts if the clock was ahead since.
	BeforeGap time.Time `json:"success_before_gap,omitzero"`
	// Expected is since when it has had to run: its first pass, or the end of a pause.
	Expected time.Time `json:"expected_since,omitzero"`
	// Began is set while a pass is under way.
	Began   time.Time `json:"running_since,omitzero"`
	Error   string    `json:"error,omitempty"`
	Updated time.Time `json:"updated,omitzero"`
}

const recordsFile = "duties"

func (s *Supervisor) store() spool.Dir[map[string]Record] {
	return spool.Dir[map[string]Record](filepath.Join(s.vault.StateDir, "health"))
}

func (s *Supervisor) stored() map[string]Record {
	records, _, _ := s.store().Get(recordsFile) // the next save replaces a damaged file
	if records == nil {
		return map[string]Record{}
	}
	return records
}

// update needs the mutex.
func (s *Supervisor) update(name string, edit func(r *Record, now time.Time)) {
	if s.saved == nil {
		s.saved = s.stored()
	}
	r, known := s.records[name]
	if !known {
		r = s.saved[name]
	}
	now := s.vault.Now().Round(0)
	if r.Expected.IsZero() || r.Expected.After(now) {
		r.Expected = now
	}
	if r.Succeeded.After(now) { // by a clock that was ahead
		r.Succeeded = time.Time{}
	}
	edit(&r, now)
	r.Updated = now
	s.records[name] = r
}

func (s *Supervisor) excuse(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.update(name, func(r *Record, now time.Time) { r.Expected, r.Error = now, "" })
}

func (s *Supervisor) begin(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[name] {
		return false
	}
	s.running[name] = true
	s.update(name, func(r *Record, now time.Time) { r.Began = now })
	return true
}

func (s *Supervisor) end(name string, problems []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[name] = false
	s.update(name, func(r *Record, now time.Time) {
		r.Began = time.Time{}
		r.Error = ""
		if len(problems) > 0 {
			r.Error = markdown.Clip(markdown.OneLine(redact.All(problems[0].Error())), 300)
			return
		}
		if now.Sub(r.Succeeded) > tickAllowance {
			r.BeforeGap = r.Succeeded
		}
		r.Succeeded = now
	})
}

// Save writes the records where `chief status` finds them, if they say anything new.
func (s *Supervisor) Save() error {
	s.mu.Lock()
	now := s.vault.Now()
	isSaved := func(r, saved Record) bool { return isMuchTheSame(r, saved, now) }
	if maps.EqualFunc(s.records, s.lastSaved(), isSaved) {
		s.mu.Unlock()
		return nil
	}
	own := maps.Clone(s.records)
	s.mu.Unlock()
	records := s.stored() // a tick may run beside the daemon
	maps.Copy(records, own)
	if err := s.store().Put(recordsFile, records); err != nil {
		return fmt.Errorf("record when each duty last ran: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.saved = records
	return nil
}

// lastSaved returns the saved records of the duties that have run in this process.
func (s *Supervisor) lastSaved() map[string]Record {
	saved := map[string]Record{}
	for name := range s.records {
		saved[name] = s.saved[name]
	}
	return saved
}

// isMuchTheSame spares the disk of an idle daemon.
func isMuchTheSame(r, saved Record, now time.Time) bool {
	const precision = time.Minute
	// A pass that hangs changes its record no more, so its start must be saved while it runs.
	isLongPass := !r.Began.IsZero() && !r.Began.Equal(saved.Began) && now.Sub(r.Began) > time.Second
	if isLongPass || r.Error != saved.Error || r.Succeeded.IsZero() != saved.Succeeded.IsZero() {
		return false
	}
	return r.Updated.Sub(saved.Updated).Abs() < precision && r.Succeeded.Sub(saved.Succeeded).Abs() < precision
}

// Health is a duty that should run, with how it has gone.
type Health struct {
	Name string `json:"name"`
	Record
	Overdue bool `json:"overdue"`
	// Stuck means that it is overdue because one pass has not ended.
	Stuck bool `json:"stuck,omitempty"`
}

// How long a duty may go without doing its work. Cron, or a workflow, may tick only now and then.
const (
	daemonAllowance = 30 * time.Minute
	tickAllowance   = 3 * time.Hour
)

// Health reports on the duties that should run now. With nothing ever run there is nothing to report.
func (s *Supervisor) Health(duties []Duty, daemonRuns bool) []Health {
	records := s.stored()
	now := s.vault.Now()
	all := []Health{}
	for _, d := range duties {
		r, known := records[d.Name]
		if !known || d.Pass == nil || !d.applies() || d.DaemonOnly && !daemonRuns {
			continue
		}
		allowance := tickAllowance
		if daemonRuns {
			allowance = daemonAllowance
		} else {
			r.Began = time.Time{} // it was killed
		}
		if s.vault.InFuture(r.Succeeded) {
			r.Succeeded = r.BeforeGap
		}
		last := slices.MaxFunc([]time.Time{r.Succeeded, r.Expected}, time.Time.Compare)
		h := Health{Name: d.Name, Record: r, Overdue: now.Sub(last) > allowance+d.Every}
		h.Stuck = h.Overdue && !r.Began.IsZero() && now.Sub(r.Began) > allowance/2
		all = append(all, h)
	}
	return all
}

// String says when the duty last did its work, and what has kept it from doing so since.
func (h Health) String() string {
	const layout = "Mon 2 Jan 15:04"
	text := "has not done its work yet"
	if !h.Succeeded.IsZero() {
		text = "last did its work on " + h.Succeeded.Format(layout)
	}
	switch {
	case h.Stuck:
		return text + ", and is stuck in a pass that began on " + h.Began.Format(layout)
	case h.Error != "":
		return text + ", and now fails: " + h.Error
	}
	return text
}
