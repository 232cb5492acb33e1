package vault

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
)

// commit records the intent, stages the new files, renames them into place and
// logs the change. A crash at any point leaves nothing done, or an intent that
// the next writer finishes.
func (v *Vault) commit(actor string, tx *Tx) (Change, error) {
	change, files, err := v.prepare(actor, tx)
	if len(files) == 0 || err != nil {
		return Change{}, err
	}
	change.Machine = v.machine().ID
	if err := v.checkLog(change); err != nil {
		return Change{}, err
	}
	if err := v.saveIntent(change); err != nil {
		return Change{}, err
	}
	staged, err := v.stage(files)
	defer staged.discard()
	if err == nil {
		err = v.unchanged(tx.files)
	}
	if err != nil {
		_ = os.Remove(v.intentPath())
		return Change{}, err
	}
	if err := v.publish(files, staged); err != nil {
		return Change{}, err
	}
	logErr := v.logChange(change)
	return change, errors.Join(logErr, v.keepLateEdits(files))
}

// prepare turns a Tx into its record and the files to write, unless it may not be made.
func (v *Vault) prepare(actor string, tx *Tx) (Change, []*file, error) {
	files := slices.DeleteFunc(slices.Clone(tx.files), func(f *file) bool { return !f.changed() })
	if len(files) == 0 {
		return Change{}, nil, nil
	}
	if v.confined {
		if err := v.checkConfined(files); err != nil {
			return Change{}, nil, err
		}
	}
	// A moved note is written before its old copy goes.
	slices.SortStableFunc(files, func(a, b *file) int { return rank(a) - rank(b) })
	change := v.newChange(actor, tx.Summary)
	change.Kind = cmp.Or(tx.Kind, Edited)
	change.Item = forLog(tx.Item)
	change.Key = tx.Key
	change.Source = tx.Source
	change.Undoes = tx.undoes
	for _, f := range files {
		change.Files = append(change.Files, f.edit())
	}
	err := v.checkPrivacy(tx, files, &change)
	return change, files, err
}

func forLog(text string) string { return markdown.Clip(markdown.OneLine(redact.Keys(text)), 200) }

func (v *Vault) newChange(actor, summary string) Change {
	return Change{
		Version: formatVersion, ID: NewID(8), Time: v.Now().Truncate(time.Second), Host: v.Host,
		Actor: markdown.OneLine(actor), Summary: forLog(summary),
	}
}

func rank(f *file) int {
	if f.exists {
		return 0
	}
	return 1
}

func (f *file) edit() FileEdit {
	return FileEdit{
		Path: f.path, Created: !f.existed, Removed: !f.exists,
		Frame: diff(f.before, f.framed), Hunks: diff(f.framed, f.after),
		Before: Sum(f.before), Framed: Sum(f.framed), After: Sum(f.after),
	}
}

// pending holds a synced temporary file for each file to write, in order.
type pending []*renameio.PendingFile

func (p pending) discard() {
	for _, temp := range p {
		_ = temp.Cleanup()
	}
}

func (v *Vault) stage(files []*file) (pending, error) {
	var staged pending
	for _, f := range files {
		if !f.exists {
			continue
		}
		err := v.root.MkdirAll(path.Dir(f.path), 0o755)
		var temp *renameio.PendingFile
		if err == nil {
			temp, err = renameio.NewPendingFile(f.path, renameio.WithRoot(v.root), renameio.WithPermissions(0o644),
				renameio.WithExistingPermissions())
		}
		if err == nil {
			staged = append(staged, temp)
			_, err = temp.WriteString(f.after)
		}
		if err == nil {
			err = temp.Sync()
		}
		if err != nil {
			return staged, fmt.Errorf("write %s: %w; nothing was changed", f.path, err)
		}
	}
	return staged, nil
}

// unchanged checks that every file still holds what was read.
func (v *Vault) unchanged(files []*file) error {
	for _, f := range files {
		text, err := v.Read(f.path)
		if absent := errors.Is(err, fs.ErrNotExist); absent == f.existed || text != f.before || err != nil && !absent {
			return fmt.Errorf("%s %w; try again once it is saved", f.path, errStale)
		}
	}
	return nil
}

func (v *Vault) publish(files []*file, staged pending) error {
	var dirs []string
	for i, f := range files {
		var err error
		if f.exists {
			err = staged[i].CloseAtomicallyReplace()
		} else {
			err = v.syncDirs(dirs)
			if err == nil {
				dirs = nil
				err = v.root.Remove(f.path)
			}
		}
		if err != nil && (f.exists || !errors.Is(err, fs.ErrNotExist)) {
			return fmt.Errorf("write %s: %w", f.path, err)
		}
		dirs = append(dirs, path.Dir(f.path))
	}
	return v.syncDirs(dirs)
}

func (v *Vault) syncDirs(dirs []string) error {
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if err := syncDir(v.Abs(dir)); err != nil {
			return err
		}
	}
	return nil
}

func syncDir(abs string) error {
	dir, err := os.Open(abs)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some network file systems cannot sync a folder.
	if err := dir.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// keepLateEdits saves what an editor wrote to a file in the instant that it was
// replaced. Editors take no lock, so such a write lands in the old file.
func (v *Vault) keepLateEdits(files []*file) error {
	var errs []error
	for _, f := range files {
		if f.held == nil {
			continue
		}
		if late, err := readText(f.held, f.path, MaxNote); err == nil && late != f.before && late != "" {
			errs = append(errs, v.keepLateEdit(f, late))
		}
	}
	return errors.Join(errs...)
}

func (v *Vault) keepLateEdit(f *file, late string) error {
	_, err := v.change(User, func(tx *Tx) error {
		tx.Summary = "Keep an edit saved while " + f.path + " was being written"
		now, exists, err := tx.Read(f.path)
		if err != nil {
			return err
		}
		if merged, ok := merge(f.before, late, now); ok && exists {
			return tx.Write(f.path, merged)
		}
		beside, err := v.FreePath(path.Dir(f.path), Stem(f.path))
		if err != nil {
			return err
		}
		return tx.Create(beside, late)
	})
	return err
}

func (v *Vault) intentPath() string { return filepath.Join(v.StateDir, "intent.json") }
func (v *Vault) madePath() string   { return filepath.Join(v.StateDir, "intent-made.json") }

func (v *Vault) saveIntent(c Change) error {
	data, err := json.Marshal(c)
	if err == nil {
		err = os.MkdirAll(v.StateDir, 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(v.intentPath(), data, 0o600, renameio.WithTempDir(v.StateDir))
	}
	if err == nil {
		err = syncDir(v.StateDir)
	}
	if err != nil {
		return fmt.Errorf("record the change: %w; nothing was changed", err)
	}
	return nil
}
