package brief

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/vault"
)

// briefs records what each brief saw. Comparing content rather than file times
// finds hand edits, and works in a fresh clone.
const briefs vault.Records = "briefs"

// snapshot is the vault as one brief saw it.
type snapshot struct {
	day          dates.Day
	at           time.Time
	marks        map[string]bool // a mark for each thing that can be news
	threads      []threadSeen
	tasks, notes int
}

type threadSeen struct {
	Name  string    `json:"name"`
	Mark  string    `json:"mark"`
	Since dates.Day `json:"since"` // the first brief that saw it as it is
}

// record is a snapshot as a change to the one before it in the same file.
type record struct {
	Day     dates.Day    `json:"day"`
	Time    time.Time    `json:"time"`
	Add     string       `json:"add,omitempty"`
	Drop    string       `json:"drop,omitempty"`
	Threads []threadSeen `json:"threads,omitempty"`
	Tasks   int          `json:"tasks"`
	Notes   int          `json:"notes"`

	threadsIn string
}

// Quotes names the note that the threads' names are from.
func (r record) Quotes() []string { return []string{r.threadsIn} }

func (s snapshot) exists() bool { return s.day != "" }

func mark(parts ...string) string { return vault.Sum(strings.Join(parts, "\x00"))[:10] }

func takeSnapshot(f facts, moves []move, last snapshot) snapshot {
	s := snapshot{day: f.today, tasks: len(f.tasks), marks: make(map[string]bool, len(moves))}
	for _, m := range moves {
		if m.note != nil {
			s.notes++
		}
		if m.mark != "" {
			s.marks[m.mark] = true
		}
	}
	// What is in a file that cannot be read today must not be news when it is back.
	if len(f.unread) > 0 {
		maps.Copy(s.marks, last.marks)
	}
	if f.threadsUnread {
		s.threads = last.threads
	}
	for _, t := range f.threads {
		seen := threadSeen{t.Name, threadMark(t), f.today}
		if i := slices.IndexFunc(last.threads, func(old threadSeen) bool { return old.Mark == seen.Mark }); i >= 0 {
			seen.Since = last.threads[i].Since
		}
		s.threads = append(s.threads, seen)
	}
	return s
}

func replay(records []record) snapshot {
	s := snapshot{marks: map[string]bool{}}
	for _, r := range records {
		for m := range strings.FieldsSeq(r.Add) {
			s.marks[m] = true
		}
		for m := range strings.FieldsSeq(r.Drop) {
			delete(s.marks, m)
		}
		s.day = r.Day
		s.at = r.Time
		s.threads = r.Threads
		s.tasks = r.Tasks
		s.notes = r.Notes
	}
	return s
}

// baseline returns the last brief of an earlier day, so that running today's again
// loses nothing from it. On the first day it is that day's first brief.
func baseline(v *vault.Vault, today dates.Day) (snapshot, error) {
	months, err := briefs.Months(v)
	var earlier, first []record
	for _, files := range months {
		for _, file := range files {
			records, err := vault.ReadRecords[record](v, file, "")
			if err != nil {
				return snapshot{}, err
			}
			for i, r := range records {
				if r.Day < today && (earlier == nil || !r.Time.Before(earlier[len(earlier)-1].Time)) {
					earlier = records[:i+1]
				} else if r.Day == today && (first == nil || r.Time.Before(first[len(first)-1].Time)) {
					first = records[:i+1]
				}
			}
		}
		if earlier != nil {
			return replay(earlier), nil
		}
	}
	return replay(first), err
}

func (s snapshot) record(v *vault.Vault) error {
	now := v.Now().Truncate(time.Second)
	file := briefs.File(v, now)
	return vault.AppendIf(v, briefs, func() ([]record, error) {
		records, err := vault.ReadRecords[record](v, file, "")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		last := replay(records)
		r := record{
			s.day, now, missing(s.marks, last.marks), missing(last.marks, s.marks), s.threads, s.tasks, s.notes,
			v.Layout.Files.Context,
		}
		if last.day == s.day && r.Add+r.Drop == "" {
			return nil, nil
		}
		return []record{r}, nil
	})
}

// missing lists the marks of a that b lacks.
func missing(a, b map[string]bool) string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(m string) bool { return b[m] }), " ")
}
