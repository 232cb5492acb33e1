package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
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
	if err := appendJSON(v, changes.File(v, c.Time), c); err != nil {
		return err
	}
	return v.appendLine(v.logPath(c), logLine(c))
}

// markMade says that all of the intent has landed, whatever becomes of its files later.
// It is a rename, which works on a full disk.
func (v *Vault) markMade() error {
	// A late edit is kept even while the change before it waits to be logged.
	if err := withSaved(v.madePath(), v.finishLog); err != nil {
		return err
	}
	return os.Rename(v.intentPath(), v.madePath())
}

func (v *Vault) logChange(c Change) error {
	if err := v.markMade(); err != nil {
		return err
	}
	return v.logMade(c)
}

func (v *Vault) logMade(c Change) error {
	if err := v.appendLog(c); err != nil {
		return fmt.Errorf("change %s was made, and will be logged by the next one: %w", c.ID, err)
	}
	return os.Remove(v.madePath())
}

// finishLog is logMade for a change that may be partly logged already.
func (v *Vault) finishLog(c Change) error {
	recorded, err := ReadRecords[Change](v, changes.File(v, c.Time), `"id":"`+c.ID+`"`)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(recorded) == 0 {
		return v.logMade(c)
	}
	if text, _ := v.Read(v.logPath(c)); !strings.Contains(text, c.ID) {
		if err := v.appendLine(v.logPath(c), logLine(c)); err != nil {
			return err
		}
	}
	return os.Remove(v.madePath())
}

func logLine(c Change) string {
	const shown = 3
	if c.Private {
		return fmt.Sprintf("- %s `%s` %s\n", c.Time.Format("15:04"), c.ID,
			markdown.EscapeAll(c.Actor+": "+privateSummary))
	}
	var paths []string
	for _, p := range c.Paths()[:min(shown, len(c.Files))] {
		paths = append(paths, markdown.Code(markdown.OneLine(p)))
	}
	if more := len(c.Files) - shown; more > 0 {
		paths = append(paths, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("- %s `%s` %s (%s)\n", c.Time.Format("15:04"), c.ID, markdown.EscapeAll(c.Actor+": "+c.Summary),
		cmp.Or(strings.Join(paths, ", "), "outside the vault"))
}

// ErrUnlogged means that something was done outside the vault, and could not be logged.
var ErrUnlogged = errors.New("it was done, but could not be logged")

// LogOutsideAction logs something that was done outside the vault, as a change of no file.
func (v *Vault) LogOutsideAction(actor, summary string) (Change, error) {
	var c Change
	err := v.Locked(func() error {
		c = v.newChange(actor, summary)
		c.Kind = DoneOutside
		c.Machine = v.machine().ID
		c.Private = v.AnyPrivate(v.quotes...)
		if err := v.saveIntent(c); err != nil {
			return err
		}
		_ = v.logChange(c) // the next writer does, otherwise
		return nil
	})
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		err = fmt.Errorf("%w: %w", ErrUnlogged, err)
	}
	return c, err
}

// LoggedID returns the id of the change that a line of the log is about, or "".
func LoggedID(line string) string {
	_, rest, _ := strings.Cut(line, "`")
	id, _, _ := strings.Cut(rest, "`")
	return id
}
