package desk

import (
	"errors"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// An archived ask is named "2027-01-04 Question (id).md", so a listing tells
// which asks are closed without a file being read.
type archiveListing struct {
	stamp vault.Stamp
	names []string
	byID  map[string]string
}

func shortName(title string) string {
	return vault.FileName(strings.NewReplacer("…", "", "(", "", ")", "").Replace(markdown.Clip(title, 60)))
}

func idInName(name string) string {
	name, ok := strings.CutSuffix(name, ").md")
	if at := strings.LastIndexByte(name, '('); ok && at >= 0 && name[at:]+")" != vault.NotSynced {
		return name[at+1:]
	}
	return ""
}

func (d *Desk) listArchive() (archiveListing, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	dir := d.v.Layout.Archive()
	stamp := d.v.Stamp(dir)
	if d.archive.byID != nil && stamp == d.archive.stamp {
		return d.archive, nil
	}
	fresh := stamp.Fresh()
	names, err := d.v.Names(dir)
	listing := archiveListing{stamp, names, make(map[string]string, len(names))}
	for _, name := range names {
		if id := idInName(name); id != "" {
			listing.byID[id] = name
		}
	}
	if !fresh && err == nil {
		d.archive = listing
	}
	return listing, err
}

func (d *Desk) archivedPath(id string) (string, error) {
	listing, err := d.listArchive()
	if name := listing.byID[id]; name != "" {
		return path.Join(d.v.Layout.Archive(), name), err
	}
	return "", err
}

// Archived returns the archived note of an ask, if there is one.
func (d *Desk) Archived(id string) (n Note, found bool, err error) {
	p, err := d.archivedPath(id)
	if p == "" {
		return Note{}, false, err
	}
	n, err = d.Read(p)
	return n, true, err
}

// ArchivedIDs lists the archived asks, in order of the day that they closed.
func (d *Desk) ArchivedIDs() ([]string, error) {
	listing, err := d.listArchive()
	var ids []string
	for _, name := range listing.names {
		if id := idInName(name); id != "" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// readArchived reads the asks that are not named by their id.
func (d *Desk) readArchived(want func(name string) bool) ([]Note, error) {
	listing, err := d.listArchive()
	var notes []Note
	for _, name := range listing.names {
		if idInName(name) != "" || !want(name) {
			continue
		}
		if n, err := d.Read(path.Join(d.v.Layout.Archive(), name)); err == nil && n.IsAsk() {
			notes = append(notes, n)
		}
	}
	return notes, err
}

// WasClosed reports whether the ask that n is a copy of has been closed. The log
// remembers even when the archived note is gone.
func (d *Desk) WasClosed(n Note) (bool, error) {
	if p, err := d.archivedPath(n.ID); p != "" || n.Status.Closed() || err != nil {
		return err == nil, err
	}
	change, err := d.v.ChangeByKey(closeKey(n.ID), n.Created)
	return change.Made(), err
}

// closedAsListed is WasClosed, reading the log once for each version of a note.
func (d *Desk) closedAsListed(n Note) (bool, error) {
	stamp := d.v.Stamp(n.Path)
	d.mu.Lock()
	known := d.unlogged[n.Path] == stamp
	d.mu.Unlock()
	if known {
		p, err := d.archivedPath(n.ID)
		return p != "" || n.Status.Closed(), err
	}
	closed, err := d.WasClosed(n)
	if errors.Is(err, vault.ErrUnavailable) {
		return false, nil // an evicted log must not hide the inbox
	}
	if !closed && err == nil && !stamp.Fresh() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.unlogged[n.Path] = stamp
	}
	return closed, err
}

// Misplaced lists the open asks that the user moved to the archive by hand.
func (d *Desk) Misplaced() ([]Note, error) {
	notes, err := d.readArchived(func(name string) bool {
		_, _, undated := dates.Scan(name)
		return undated != nil
	})
	return slices.DeleteFunc(notes, func(n Note) bool {
		closed, err := d.WasClosed(n)
		return closed || err != nil || vault.IsConflictCopy(n.Path)
	}), err
}

// SentBefore reports whether the archive holds a delivered message with these words.
func (d *Desk) SentBefore(n Note) bool {
	listing, _ := d.listArchive()
	return slices.ContainsFunc(listing.names, func(name string) bool {
		if idInName(name) != "" || !strings.Contains(name, shortName(vault.Stem(n.Path))) {
			return false
		}
		earlier, err := d.Read(path.Join(d.v.Layout.Archive(), name))
		return err == nil && earlier.Status == Delivered && earlier.Type == n.Type && earlier.Body == n.Body
	})
}

func closeKey(id string) string { return "close " + id }

// ClosedBy returns the asks that some changes archived, as they are now.
func (d *Desk) ClosedBy(changes []vault.Change) (notes []Note) {
	for _, c := range changes {
		for _, f := range c.Files {
			if f.Created && path.Dir(f.Path) == d.v.Layout.Archive() {
				if n, err := d.Read(f.Path); err == nil && n.IsAsk() && c.Key == closeKey(n.ID) &&
					!slices.ContainsFunc(notes, func(o Note) bool { return o.ID == n.ID }) {
					notes = append(notes, n)
				}
			}
		}
	}
	return notes
}

// Reopens reports whether a change undoes the closing of an ask.
func Reopens(c vault.Change) bool { return c.Undoes != "" && strings.HasPrefix(c.Key, closeKey("")) }

// AnswerStands is what to tell the user then.
const AnswerStands = "The note is back as it was. Whatever its answer sent or changed still stands."

// ArchivedPaths lists the notes in the archive that are not merged into a month's.
func (d *Desk) ArchivedPaths() ([]string, error) {
	listing, err := d.listArchive()
	var paths []string
	for _, name := range listing.names {
		paths = append(paths, path.Join(d.v.Layout.Archive(), name))
	}
	return paths, err
}
