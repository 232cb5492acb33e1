package clerk

import (
	"maps"
	"time"

	"chief/internal/brain/spool"
)

// sighting is what is known about a file in the outbox.
type sighting struct {
	Sum     string    `json:"sum"`
	Since   time.Time `json:"since"`          // when it was first seen with this content
	Changed bool      `json:"changed"`        // it has been seen with other content
	Told    bool      `json:"told,omitempty"` // the first release had asked about it; its job takes that over
	Gone    time.Time `json:"gone,omitzero"`
}

// watch remembers the outbox between polls, and between one tick and the next.
// Losing its file only restarts the waits.
type watch struct {
	state       spool.Dir[map[string]sighting]
	seen, saved map[string]sighting // by path
}

func loadWatch(stateDir string) *watch {
	w := &watch{state: spool.Dir[map[string]sighting](stateDir)}
	w.seen, _, _ = w.state.Get("outbox")
	if w.seen == nil {
		w.seen = map[string]sighting{}
	}
	w.saved = maps.Clone(w.seen)
	return w
}

// observe notes the content of each file now there. A file that has gone is
// remembered for a while, since editors save by deleting and renaming.
func (w *watch) observe(sums map[string]string, now time.Time, memory time.Duration) {
	for p, s := range w.seen {
		switch _, there := sums[p]; {
		case there:
		case s.Gone.IsZero():
			s.Gone = now
			w.seen[p] = s
		case now.Sub(s.Gone).Abs() > memory:
			delete(w.seen, p)
		}
	}
	for p, sum := range sums {
		s, known := w.seen[p]
		if !known {
			s = sighting{Sum: sum, Since: now, Changed: w.renamedFromChanging(sum)}
		} else if s.Sum != sum {
			s = sighting{Sum: sum, Since: now, Changed: true}
		}
		s.Gone = (time.Time{})
		if s.Since.After(now) {
			s.Since = now
		}
		w.seen[p] = s
	}
}

func (w *watch) renamedFromChanging(sum string) bool {
	for _, s := range w.seen {
		if s.Sum == sum && s.Changed && !s.Gone.IsZero() {
			return true
		}
	}
	return false
}

func (w *watch) save() error {
	if maps.Equal(w.seen, w.saved) {
		return nil
	}
	w.saved = maps.Clone(w.seen)
	return w.state.Put("outbox", w.seen)
}
