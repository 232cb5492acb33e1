// Package desk keeps asks and messages: their format, and their moves between
// inbox, outbox and archive. What an answer does is up to its callers.
package desk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/vault"
)

// MaxMessage is the size of the largest ask or message that is read.
const MaxMessage = 1 << 20

// Desk is safe for use by several goroutines.
type Desk struct {
	v *vault.Vault

	mu      sync.Mutex
	notes   map[string]map[string]cached // by folder and name
	archive archiveListing
	// unlogged holds the notes that the log had no closing of, as they then were.
	unlogged map[string]vault.Stamp
}

type cached struct {
	stamp vault.Stamp
	note  Note
	err   error
}

// New returns the desk of a vault.
func New(v *vault.Vault) *Desk {
	return &Desk{v: v, notes: map[string]map[string]cached{}, unlogged: map[string]vault.Stamp{}}
}

// IsLitter reports whether a name is one that editors, systems and sync services
// leave about.
func IsLitter(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".tmp", ".temp", ".swp", ".swx", ".part", ".partial", ".crdownload", ".bak", ".!sync":
		return true
	}
	return strings.ContainsAny(name[:1], ".~") || name[0] == '#' && strings.HasSuffix(name, "#") ||
		strings.HasSuffix(name, "~") || strings.Contains(name, ".md.sb-") ||
		slices.Contains([]string{"thumbs.db", "desktop.ini", "icon\r", "4913"}, strings.ToLower(name))
}

// ConflictCopy says why a sync service's copy of a desk file is left alone.
func ConflictCopy(p string) *vault.Problem {
	return &vault.Problem{
		Path: p,
		What: "is a sync service's conflict copy, so it is not acted on",
		Fix:  "rename it to use it, or delete it",
	}
}

// Read reads one desk file.
func (d *Desk) Read(p string) (Note, error) {
	if ext := strings.ToLower(path.Ext(p)); !vault.IsNote(path.Base(p)) && ext != ".txt" && ext != "" {
		return Note{}, &vault.Problem{
			Path: p,
			What: "is not a markdown note",
			Fix:  "move it away, or end its name with .md",
		}
	}
	if d.v.IsLink(p) {
		return Note{}, &vault.Problem{
			Path: p,
			What: "is a link to another file",
			Fix:  "put a copy of the note there instead",
		}
	}
	src, err := d.v.ReadUpTo(p, MaxMessage)
	if err != nil {
		return Note{}, err
	}
	return ParseNote(p, src, d.v.Now().Location())
}

// File is a desk file with the result of reading it.
type File struct {
	Path  string
	Stamp vault.Stamp
	Note  Note
	Err   error
}

// List reads a desk folder, leaving out litter. It reads only files that have
// changed since it last looked.
func (d *Desk) List(dir string) ([]File, error) {
	names, err := d.v.Names(dir)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var files []File
	kept := map[string]cached{}
	for _, name := range slices.DeleteFunc(names, IsLitter) {
		p := path.Join(dir, name)
		stamp := d.v.Stamp(p)
		c, ok := d.notes[dir][name]
		if !ok || c.stamp != stamp {
			c.stamp = stamp
			c.note, c.err = d.Read(p)
		}
		if !stamp.Fresh() {
			kept[name] = c
		}
		if !errors.Is(c.err, fs.ErrNotExist) {
			files = append(files, File{p, stamp, c.note, c.err})
		}
	}
	d.notes[dir] = kept
	return files, nil
}

// Copies returns every file in the inbox and outbox that holds an ask, the
// outbox's first. Conflict copies are left out.
func (d *Desk) Copies() ([]Note, error) {
	var notes []Note
	for _, dir := range []string{d.v.Layout.Outbox(), d.v.Layout.Inbox()} {
		files, err := d.List(dir)
		if err != nil {
			return nil, err
		}
		// Asks keep their time to the minute; within one, the file's time orders them.
		slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Stamp.Modified, b.Stamp.Modified) })
		for _, f := range files {
			if f.Note.IsAsk() && !vault.IsConflictCopy(path.Base(f.Path)) {
				notes = append(notes, f.Note)
			}
		}
	}
	return notes, nil
}

// Open lists the asks that are not closed, each once, oldest first. A snooze that
// has run out reads as pending.
func (d *Desk) Open() ([]Note, error) {
	copies, err := d.Copies()
	if err != nil {
		return nil, err
	}
	open := []Note{}
	for _, n := range copies {
		closed, err := d.closedAsListed(n)
		if err != nil {
			return nil, err
		}
		if closed || slices.ContainsFunc(open, func(o Note) bool { return o.ID == n.ID }) {
			continue
		}
		if n.Status == Snoozed && !n.Until.After(d.v.Now()) {
			n.Status = Pending
		}
		open = append(open, n)
	}
	slices.SortStableFunc(open, func(a, b Note) int { return a.Created.Compare(b.Created) })
	return open, nil
}

// Submitted reports whether a note is in the outbox.
func (d *Desk) Submitted(n Note) bool { return path.Dir(n.Path) == d.v.Layout.Outbox() }

// ErrNoAsk means that no ask has the given id.
var ErrNoAsk = errors.New("no ask")

// Find returns an ask, open or closed.
func (d *Desk) Find(id string) (Note, error) {
	id = strings.ToLower(id)
	open, err := d.Open()
	if err != nil {
		return Note{}, err
	}
	if i := slices.IndexFunc(open, func(n Note) bool { return n.ID == id }); i >= 0 {
		return open[i], nil
	}
	if n, found, err := d.Archived(id); found || err != nil {
		return d.withKeys(n), err
	}
	// The user may have renamed the archived note, or moved it out again.
	copies, err := d.Copies()
	if err != nil {
		return Note{}, err
	}
	renamed, err := d.readArchived(func(string) bool { return true })
	for _, n := range append(renamed, copies...) {
		if n.ID == id {
			return n, nil
		}
	}
	if n, found := d.findInMonthNotes(id); found {
		return n, nil
	}
	return Note{}, errors.Join(fmt.Errorf("%w has the id %q; `chief inbox` lists the open ones", ErrNoAsk, id), err)
}
