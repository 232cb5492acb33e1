package vault

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
)

// Log returns the latest changes of every machine, newest first. A limit of 0
// means all of them.
func (v *Vault) Log(limit int) ([]Change, error) {
	all := []Change{}
	err := v.eachMonth("", limit, func(_ string, month []Change) bool {
		all = append(all, month...)
		return limit == 0 || len(all) < limit
	})
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	return all, err
}

// LogSince returns the changes from a day on, newest first.
func (v *Vault) LogSince(first dates.Day) (all []Change, err error) {
	err = v.eachMonth("", 0, func(month string, found []Change) bool {
		all = append(all, slices.DeleteFunc(found, func(c Change) bool { return dates.Of(c.Time) < first })...)
		return month+"-01" > string(first)
	})
	return all, err
}

// eachMonth visits the changes whose record contains a text, newest first.
func (v *Vault) eachMonth(containing string, last int, visit func(month string, found []Change) (more bool)) error {
	months, err := changes.Months(v)
	if err != nil {
		return err
	}
	for _, files := range months {
		type placed struct {
			Change
			order int64
		}
		var all []placed
		for _, file := range files {
			records, err := readLast[Change](v, file, containing, last)
			if err != nil {
				return err
			}
			// A machine's own order holds even if its clock was set back.
			var latest int64
			for _, c := range records {
				if c.Version > formatVersion {
					return &Problem{
						Path: file,
						What: "was written by a newer chief",
						Fix:  "upgrade chief on this machine",
					}
				}
				latest = max(latest, c.Time.Unix())
				all = append(all, placed{c.withKind(), latest})
			}
		}
		slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.order, b.order) })
		found := make([]Change, 0, len(all))
		for _, p := range slices.Backward(all) {
			found = append(found, p.Change)
		}
		if !visit(path.Base(files[0])[:min(7, len(path.Base(files[0])))], found) {
			break
		}
	}
	return nil
}

// ErrNoChange means that no change has the given id.
var ErrNoChange = errors.New("no change")

// FindChange returns a change and, if it has been undone, the change that undid it.
func (v *Vault) FindChange(id string) (change, undoneBy Change, err error) {
	id = strings.ToLower(id)
	err = v.eachMonth(`"`+id+`"`, 0, func(_ string, found []Change) bool {
		for _, c := range found {
			if c.ID == id {
				change = c
			} else if c.Undoes == id && !undoneBy.Made() {
				undoneBy = c
			}
		}
		return !change.Made()
	})
	if err == nil && !change.Made() {
		err = fmt.Errorf("%w has the id %q; `chief log` lists them", ErrNoChange, id)
	}
	return change, undoneBy, err
}

// ChangeByKey returns the latest change with this key since the given time, unless it was
// undone. The key must need no escaping in JSON.
func (v *Vault) ChangeByKey(key string, since time.Time) (Change, error) {
	return v.latestWithKey(key, since, func(Change) bool { return true })
}

// PastChangeByKey is ChangeByKey, without the changes of a clock that was ahead.
func (v *Vault) PastChangeByKey(key string, since time.Time) (Change, error) {
	return v.latestWithKey(key, since, func(c Change) bool { return !v.InFuture(c.Time) })
}

func (v *Vault) latestWithKey(key string, since time.Time, counts func(Change) bool) (Change, error) {
	stands := Change{}
	undos := 0
	first := since.AddDate(0, 0, -1).Format("2006-01")
	err := v.eachMonth(`"key":"`+key+`"`, 0, func(month string, found []Change) bool {
		for _, c := range found {
			if !counts(c) {
				continue
			}
			if c.Undoes == "" {
				if undos%2 == 0 {
					stands = c
				}
				return false
			}
			undos++ // an undo carries the key of what it undoes
		}
		return month > first
	})
	return stands, err
}
