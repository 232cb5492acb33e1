package routine

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// Event is something that a routine can start on.
type Event struct{ Key, Detail string }

const (
	newFile = "new-file "
	// A routine that writes where it watches must not run for ever.
	eventsPerDay = 10
)

const handled vault.Records = "events"

// seen records events that a routine has dealt with. Its first record, for a folder, lists
// the files that were there already.
type seen struct {
	Routine string    `json:"routine"`
	On      string    `json:"on"`
	Keys    []string  `json:"keys"`
	Ran     dates.Day `json:"ran,omitempty"`
}

func (one Routine) folder() (string, bool) {
	if len(one.On) <= len(newFile) || !strings.EqualFold(one.On[:len(newFile)], newFile) {
		return "", false
	}
	dir := path.Clean(strings.Trim(one.On[len(newFile):], ` "'`))
	return dir, filepath.IsLocal(dir) && (dir == "." || dir[0] != '.' && dir[0] != '~')
}

func (r *Runner) events(one Routine) (events []Event, err error) {
	dir, isFolder := one.folder()
	if !isFolder {
		events, _ = r.Events(strings.ToLower(one.On))
		return events, nil
	}
	names, err := r.Vault.Names(dir)
	for _, name := range names {
		if p := path.Join(dir, name); !desk.IsLitter(name) && !vault.IsConflictCopy(name) {
			events = append(events, Event{vault.Sum(p)[:10], p})
		}
	}
	return events, err
}

// runEvents runs a routine once for each event that is new to it.
func (r *Runner) runEvents(ctx context.Context, l *lane, one Routine) error {
	events, err := r.events(one)
	_, isFolder := one.folder()
	if err != nil || len(events) == 0 && !isFolder {
		return err
	}
	past, err := vault.ReadSince[seen](r.Vault, handled, "")
	if err != nil {
		return err
	}
	done := map[string]bool{}
	today := 0
	known := false
	for _, s := range slices.DeleteFunc(past, func(s seen) bool { return s.Routine != one.Name || s.On != one.On }) {
		for _, key := range s.Keys {
			done[key] = true
		}
		known = true
		if s.Ran == r.Vault.Today() {
			today++
		}
	}
	if isFolder && !known {
		first := seen{Routine: one.Name, On: one.On}
		for _, e := range events {
			first.Keys = append(first.Keys, e.Key)
		}
		return vault.Append(r.Vault, handled, first)
	}
	for _, e := range events {
		if done[e.Key] || today >= eventsPerDay || ctx.Err() != nil {
			continue
		}
		run := r.runFor(ctx, l, one, one.On+" "+e.Key, e.Detail)
		s := seen{one.Name, one.On, []string{e.Key}, r.Vault.Today()}
		for _, p := range run.Wrote { // its own output is no news to it
			s.Keys = append(s.Keys, vault.Sum(p)[:10])
		}
		today++
		if run.Revision > 0 {
			err = errors.Join(err, vault.Append(r.Vault, handled, s))
		}
	}
	return err
}

func (r *Runner) isEvent(one Routine) bool {
	_, isFolder := one.folder()
	_, named := r.Events(strings.ToLower(one.On))
	return isFolder || named
}

// eventText says what started a run, if an event did.
func (run Run) eventText() string {
	if run.Cause == "" {
		return ""
	}
	return run.Detail
}
