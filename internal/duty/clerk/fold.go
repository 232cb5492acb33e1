package clerk

import (
	"chief/internal/brain/desk"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"
)

// keptApart is how many whole months of logs and archived notes stay a file each.
const keptApart = 2

// Fold gathers each older month of this machine's logs, and at home of the archive, into one
// note. No line is lost, and the folders stay small for ever.
func (c *Clerk) Fold(context.Context) (r vault.Report) {
	now, l := c.Vault.Now(), c.Vault.Layout
	before := now.AddDate(0, -keptApart, 1-now.Day()).Format("2006-01")
	suffix := "--" + c.Vault.Host + ".md"
	c.fold(&r, l.Folders.Log, before, func(name, month string) (string, string, error) {
		p := path.Join(l.Folders.Log, name)
		if name[len(time.DateOnly):] != suffix {
			return "", "", nil
		}
		text, err := c.Vault.Read(p)
		return path.Join(l.Folders.Log, month+suffix), "## " + name[:len(time.DateOnly)] + "\n\n" + text + "\n", err
	})
	if c.owns(desk.Note{}) {
		c.fold(&r, l.Archive(), before, func(name, month string) (string, string, error) {
			n, err := c.Desk.Read(path.Join(l.Archive(), name))
			if err != nil || !n.Status.Closed() || len(redact.KeysIn(n.Src)) > 0 { // sync would hold the whole month back
				return "", "", nil
			}
			return c.Desk.FoldPath(month, n.Source != ""), desk.Folded(name, n), nil
		})
	}
	return r
}

// fold moves the notes of a folder that are named after a day before a month. place says where one goes, if it does.
func (c *Clerk) fold(r *vault.Report, dir, before string, place func(name, month string) (into, text string, err error)) {
	names, err := c.Vault.Names(dir)
	r.Fail(err)
	months := map[string][]string{}
	for _, name := range names {
		if _, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))]); err == nil && name < before && vault.IsNote(name) && !vault.IsConflictCopy(name) {
			months[name[:len(before)]] = append(months[name[:len(before)]], name)
		}
	}
	for _, month := range slices.Sorted(maps.Keys(months)) {
		// A change holds its files open.
		for batch := range slices.Chunk(months[month], 150) {
			r.Add(c.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
				tx.Summary = "Fold " + month + " of " + dir + " into one note"
				for _, name := range batch {
					_, _, readErr := tx.Read(path.Join(dir, name))
					into, text, err := place(name, month)
					if into == "" || cmp.Or(err, readErr) != nil {
						continue
					}
					held, _, err := tx.Read(into)
					if len(held)+len(text) > vault.MaxNote {
						continue
					} else if err = errors.Join(err, tx.Write(into, held+text), tx.Remove(path.Join(dir, name))); err != nil {
						return err
					}
				}
				return nil
			}))
		}
	}
}
