package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

// changes holds every Change in full, for show and undo. The log folder has the
// same changes as a line each, for people.
const changes Records = "changes"

func (v *Vault) logPath(c Change) string {
	return path.Join(v.Layout.Folders.Log, string(dates.Of(c.Time))+"--"+c.Host+".md")
}

// IsLog reports whether p is a day's or a month's log of changes.
func (l Layout) IsLog(p string) bool {
	at := strings.Index(path.Base(p), "--")
	return path.Dir(p) == l.Folders.Log && (at == len(time.DateOnly) || at == len("2006-01") && path.Base(p)[4] == '-')
}

// checkLog refuses a change that could not be logged, before any of it is made.
func (v *Vault) checkLog(c Change) error {
	for _, p := range []string{changes.File(v, c.Time), v.logPath(c)} {
		f, err := v.openAppend(p)
		if err != nil {
			return fmt.Errorf("open the log: %w; nothing was changed", err)
		}
		_ = f.Close()
	}
	return nil
}

func (v *Vault) appendLog(c Change) error {
	shared, err := v.shareable(c)
	if err == nil {
		err = appendJSON(v, changes.File(v, c.Time), &shared)
	}
	if err != nil {
		return err
	}
	return v.appendLine(v.logPath(c), logLine(c))
}

func (v *Vault) logChange(c Change) error {
	if err := v.appendLog(c); err != nil {
		return fmt.Errorf("change %s was made, and will be logged by the next one: %w", c.ID, err)
	}
	return os.Remove(v.intentPath())
}

// finishLog is logChange for a change that may be partly logged already.
func (v *Vault) finishLog(c Change) error {
	recorded, err := ReadRecords[Change](v, changes.File(v, c.Time), `"id":"`+c.ID+`"`)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(recorded) == 0 {
		return v.logChange(c)
	}
	if text, _ := v.Read(v.logPath(c)); !strings.Contains(text, c.ID) {
		if err := v.appendLine(v.logPath(c), logLine(c)); err != nil {
			return err
		}
	}
	return os.Remove(v.intentPath())
}

func logLine(c Change) string {
	const shown = 3
	var paths []string
	for _, p := range c.Paths()[:min(shown, len(c.Files))] {
		paths = append(paths, markdown.Code(markdown.OneLine(p)))
	}
	if more := len(c.Files) - shown; more > 0 {
		paths = append(paths, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("- %s `%s` %s (%s)\n", c.Time.Format("15:04"), c.ID, markdown.EscapeAll(c.Actor+": "+c.Summary), cmp.Or(strings.Join(paths, ", "), "outside the vault"))
}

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
					return &Problem{Path: file, What: "was written by a newer chief", Fix: "upgrade chief on this machine"}
				}
				latest = max(latest, c.Time.Unix())
				all = append(all, placed{c, latest})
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
var ErrNoChange = errors.New("no such change")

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
		err = fmt.Errorf("%w: %s; `chief log` lists them", ErrNoChange, id)
	}
	return change, undoneBy, err
}

// Did returns the latest change with this key since the given time, unless it was
// undone. The key must need no escaping in JSON.
func (v *Vault) Did(key string, since time.Time) (Change, error) {
	stands, undos := Change{}, 0
	first := since.AddDate(0, 0, -1).Format("2006-01")
	err := v.eachMonth(`"key":"`+key+`"`, 0, func(month string, found []Change) bool {
		for _, c := range found {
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

// ErrUnlogged means that something was done outside the vault, and could not be logged.
var ErrUnlogged = errors.New("it was done, but could not be logged")

// Outside logs something that was done outside the vault, as a change of no file.
func (v *Vault) Outside(actor, summary string) (Change, error) {
	c := v.newChange(actor, summary)
	err := v.Locked(func() error {
		if err := v.saveIntent(c); err != nil {
			return err
		}
		_ = v.logChange(c) // the next writer does, otherwise
		return nil
	})
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnlogged, cmp.Or(errors.Unwrap(err), err))
	}
	return c, err
}
