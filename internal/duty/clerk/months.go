package clerk

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// keptApart is how many whole months of logs and archived notes stay a file each.
const keptApart = 2

// MergeOldMonths gathers each older month of this machine's logs, and at home of the archive, into one
// note. No line is lost, and the folders stay small for ever.
func (c *Clerk) MergeOldMonths(context.Context) (r vault.Report) {
	now := c.Vault.Now()
	l := c.Vault.Layout
	before := now.AddDate(0, -keptApart, 1-now.Day()).Format("2006-01")
	c.mergeMonths(&r, l.Folders.Log, before, c.monthPartOfLog)
	if c.owns(desk.Note{}) {
		c.mergeMonths(&r, l.Archive(), before, c.monthPartOfNote)
	}
	return r
}

// placer says which note a file is merged into, and as what text. For one that stays, into is "".
type placer func(name, month string) (into, text string)

func (c *Clerk) monthPartOfLog(name, month string) (into, text string) {
	dir := c.Vault.Layout.Folders.Log
	suffix := "--" + c.Vault.Host + ".md"
	day := name[:len(time.DateOnly)]
	if name != day+suffix {
		return "", ""
	}
	text, err := c.Vault.Read(path.Join(dir, name))
	if err != nil {
		return "", ""
	}
	return path.Join(dir, month+suffix), "## " + day + "\n\n" + text + "\n"
}

func (c *Clerk) monthPartOfNote(name, month string) (into, text string) {
	n, err := c.Desk.Read(path.Join(c.Vault.Layout.Archive(), name))
	if err != nil || !n.Status.Closed() || len(redact.KeysIn(n.Src)) > 0 { // sync would hold the whole month back
		return "", ""
	}
	return c.Desk.MonthNotePath(month, n.Source != ""), desk.AsMonthPart(name, n)
}

// mergeMonths moves the notes of a folder that are named after a day before a month.
func (c *Clerk) mergeMonths(r *vault.Report, dir, before string, place placer) {
	names, err := c.Vault.Names(dir)
	r.Fail(err)
	names = slices.DeleteFunc(names, func(name string) bool { return name >= before || !isNoteOfADay(name) })
	names, err = c.unlinked(c.syncedOnly(dir, names))
	r.Fail(err)
	months := map[string][]string{}
	for _, name := range names {
		month := name[:len(before)]
		months[month] = append(months[month], name)
	}
	for _, month := range slices.Sorted(maps.Keys(months)) {
		// A change holds its files open.
		for batch := range slices.Chunk(months[month], 150) {
			r.Add(c.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
				return mergeBatch(tx, dir, month, batch, place)
			}))
		}
	}
}

// syncedOnly leaves out the files that are kept off the remote, unless their whole folder is.
func (c *Clerk) syncedOnly(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, path.Join(dir, name))
	}
	hidden := c.Vault.HiddenFrom(path.Join(dir, "any.md"), paths...)
	return slices.DeleteFunc(names, func(name string) bool { return hidden[path.Join(dir, name)] })
}

func isNoteOfADay(name string) bool {
	_, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
	return err == nil && vault.IsNote(name) && !vault.IsConflictCopy(name)
}

// unlinked leaves out the files that a note links to. They stay files, so that the links work in
// any editor and no note of the user's is rewritten.
func (c *Clerk) unlinked(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if err := c.Memory.Index.Refresh(); err != nil {
		return nil, err
	}
	var free []string
	for _, name := range names {
		linking, err := c.Memory.Index.Linking(vault.Stem(name))
		if err != nil {
			return nil, err
		}
		if len(linking) == 0 {
			free = append(free, name)
		}
	}
	return free, nil
}

func mergeBatch(tx *vault.Tx, dir, month string, names []string, place placer) error {
	tx.Kind = vault.Tidied
	tx.Summary = "Merge " + month + " of " + dir + " into one note"
	for _, name := range names {
		from := path.Join(dir, name)
		if _, _, err := tx.Read(from); err != nil {
			continue
		}
		into, text := place(name, month)
		if into == "" {
			continue
		}
		held, _, err := tx.Read(into)
		if err != nil {
			return err
		}
		if len(held)+len(text) > vault.MaxNote {
			continue
		}
		if err := errors.Join(tx.Write(into, held+text), tx.Remove(from)); err != nil {
			return err
		}
	}
	return nil
}
