package vault

import (
	"errors"
	"fmt"
	"path"
	"slices"
)

// Undo reverses one change and leaves later edits in place. If any part of it
// cannot be reversed, nothing is.
func (v *Vault) Undo(actor, id string) (Change, error) {
	undo, err := v.Change(actor, func(tx *Tx) error {
		change, _, err := v.FindChange(id)
		if err == nil {
			change, err = v.wholeChange(change)
		}
		if err != nil {
			return err
		}
		if createsVault(change) {
			return fmt.Errorf("change %s set up the vault, and chief would stop without %s; nothing was changed. "+
				"To leave chief, run `chief service uninstall` and delete the files that `chief show %[1]s` lists",
				change.ID, ConfigFile)
		}
		if len(change.Files) == 0 {
			return fmt.Errorf("change %s was made outside the vault, so undo it there: %s", change.ID, change.Summary)
		}
		if undo, err := v.undoneBy(change.ID); err != nil {
			return err
		} else if undo != "" {
			return fmt.Errorf("change %s is already undone, by %s", change.ID, undo)
		}
		tx.Describe(Undone, "Undo", change.Summary)
		tx.Key, tx.undoes = change.Key, change.ID
		tx.undoesPrivate = change.Private
		for _, edit := range change.Files {
			if err := v.undoFile(tx, edit); err != nil {
				return fmt.Errorf("cannot undo %s in %s: %w; "+
					"nothing was changed, and `chief show %[1]s` has the diff to reverse by hand", change.ID, edit.Path,
					err)
			}
		}
		return nil
	})
	err = errors.Join(err, v.followEmbeds(undo))
	if err != nil && undo.Made() {
		err = fmt.Errorf("change %s is undone, but: %w", undo.Undoes, err)
	}
	return undo, err
}

// Undone returns the ids of the changes that are undone now.
func (v *Vault) Undone() (map[string]bool, error) {
	undone := map[string]bool{}
	err := v.eachMonth(`"undoes":"`, 0, func(_ string, undos []Change) bool {
		for _, c := range undos {
			undone[c.Undoes] = undone[c.Undoes] || !undone[c.ID]
		}
		return true
	})
	return undone, err
}

// undoneBy returns the undo of a change, unless that was undone in turn.
func (v *Vault) undoneBy(id string) (string, error) {
	_, undo, err := v.FindChange(id)
	if err != nil || !undo.Made() {
		return "", err
	}
	if redo, err := v.undoneBy(undo.ID); err != nil || redo != "" {
		return "", err
	}
	return undo.ID, nil
}

func (v *Vault) undoFile(tx *Tx, edit FileEdit) error {
	if edit.Removed && Within(edit.Path, v.Layout.Outbox()) {
		// Back in the outbox, the note would be sent again at once.
		edit.Path = path.Join(v.Layout.Inbox(), path.Base(edit.Path))
	}
	text, exists, err := tx.Read(edit.Path)
	switch {
	case err != nil:
		return err
	case exists && edit.Removed:
		return errors.New("another file has taken its place")
	case !exists && !edit.Removed:
		return errors.New("the file has been moved or deleted since")
	case Sum(text) == edit.After:
		var ok bool
		text, ok = unapply(text, edit.Hunks)
		if !ok {
			return errors.New("its record is damaged")
		}
	case edit.Created && len(edit.Frame) == 0:
		return errors.New("it created the file, which has been edited since")
	default:
		text, err = reverse(text, edit.Hunks)
		if err != nil {
			return err
		}
	}
	if Sum(text) == edit.Framed {
		if edit.Created {
			return tx.Remove(edit.Path)
		}
		if bare, ok := unapply(text, edit.Frame); ok {
			text = bare
		}
	}
	return tx.Write(edit.Path, text)
}

func createsVault(c Change) bool {
	return slices.ContainsFunc(c.Files, func(f FileEdit) bool { return f.Path == ConfigFile && f.Created })
}
