package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Recover finishes a change that a crash interrupted. Every Change does so first.
func (v *Vault) Recover() error {
	if StampOf(v.intentPath()) == (Stamp{}) && StampOf(v.madePath()) == (Stamp{}) {
		return nil
	}
	return v.Locked(func() error { return nil })
}

func (v *Vault) finishInterrupted() error {
	if err := withSaved(v.intentPath(), v.finishIntent); err != nil {
		return err
	}
	return withSaved(v.madePath(), v.finishLog)
}

// withSaved hands over the change in a file, if there is one.
func withSaved(file string, finish func(Change) error) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var change Change
	if err == nil {
		err = json.Unmarshal(data, &change)
	}
	if err != nil {
		return fmt.Errorf("read the interrupted change: %w; delete %s to go on", err, file)
	}
	return finish(change)
}

// finishIntent completes a change if any of it landed, and drops it otherwise. A file that
// was edited since is left alone.
func (v *Vault) finishIntent(change Change) error {
	var todo []*file
	landed := len(change.Files) == 0
	unsure := false
	for _, edit := range change.Files {
		v.removeTemps(edit.Path)
		text, err := v.Read(edit.Path)
		absent := errors.Is(err, fs.ErrNotExist)
		switch {
		case err != nil && !absent:
			unsure = true
		case absent == edit.Created && Sum(text) == edit.Before:
			// The old copy of a moved note goes only if the new one is there.
			if !edit.Removed || !unsure {
				todo = append(todo, &file{
					path:   edit.Path,
					exists: !edit.Removed,
					after:  apply(apply(text, edit.Frame), edit.Hunks),
				})
			}
		case absent == edit.Removed && Sum(text) == edit.After:
			landed = true
		default:
			there := slices.ContainsFunc(edit.Hunks, func(h Hunk) bool {
				return h.New != "" && strings.Contains(text, h.New)
			})
			landed = landed || there
			unsure = unsure || !there
		}
	}
	if !landed {
		return os.Remove(v.intentPath())
	}
	staged, err := v.stage(todo)
	defer staged.discard()
	if err == nil {
		err = v.publish(todo, staged)
	}
	if err != nil {
		return fmt.Errorf("finish change %s: %w", change.ID, err)
	}
	return v.markMade()
}

// removeTemps deletes the staged copies of a file. They are at the top of the
// vault, named after it with a dot before and a long number after.
func (v *Vault) removeTemps(p string) {
	entries, _ := fs.ReadDir(v.root.FS(), ".")
	for _, e := range entries {
		if n, ok := strings.CutPrefix(e.Name(), "."+path.Base(p)); ok && len(n) > 12 &&
			strings.Trim(n, "0123456789") == "" {
			_ = v.root.Remove(e.Name())
		}
	}
}
