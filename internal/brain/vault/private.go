package vault

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/redact"
)

// A file is private if it is kept off the git remote: git ignores it, sync holds it back, or its
// name says so. Whatever quotes a private file is as private as that file. This file holds that rule.

// NotSynced keeps a file or folder off the remote, if it is in its name.
const NotSynced = "(not synced)"

// HasPrivateName reports whether a path holds NotSynced, in any letter case.
func HasPrivateName(p string) bool { return strings.Contains(strings.ToLower(p), NotSynced) }

// PathSet is a set of paths in the vault.
type PathSet map[string]bool

// Private returns those of the paths that are kept off the remote.
func (v *Vault) Private(paths ...string) PathSet {
	private := PathSet{}
	realFolders := map[string]string{}
	given := map[string][]string{} // by where they really lead
	for _, p := range paths {
		if p == "" {
			continue
		}
		dir := path.Dir(p)
		if _, known := realFolders[dir]; !known {
			realFolders[dir] = v.realFolder(dir)
		}
		target := path.Join(realFolders[dir], path.Base(p))
		if HasPrivateName(target) {
			private[p] = true
		} else if filepath.IsLocal(target) {
			given[target] = append(given[target], p)
		}
	}
	if v.KeptOffRemote == nil || len(given) == 0 {
		return private
	}
	for _, target := range v.KeptOffRemote(slices.Collect(maps.Keys(given))) {
		for _, p := range given[target] {
			private[p] = true
		}
	}
	return private
}

func (v *Vault) realFolder(dir string) string {
	target, err := filepath.Rel(v.Dir, RealPath(v.Abs(dir)))
	if err != nil {
		return dir
	}
	return filepath.ToSlash(target)
}

// AnyPrivate reports whether one of the paths is kept off the remote.
func (v *Vault) AnyPrivate(paths ...string) bool { return len(v.Private(paths...)) > 0 }

// HiddenFrom returns the sources whose words a page must leave out, as it is synced and they are not.
func (v *Vault) HiddenFrom(page string, sources ...string) PathSet {
	sources = slices.Concat(v.quotes, sources)
	if len(sources) == 0 {
		return PathSet{}
	}
	private := v.Private(append(sources, page)...)
	if private[page] {
		return PathSet{}
	}
	return private
}

// PlaceFor returns where a page that quotes the sources may go: its own path, or a private one beside it.
func (v *Vault) PlaceFor(page string, sources ...string) string {
	if len(v.HiddenFrom(page, sources...)) == 0 {
		return page
	}
	return PrivateName(page)
}

// PrivateName returns the name beside a path that keeps a note off the remote.
func PrivateName(p string) string {
	ext := path.Ext(p)
	return strings.TrimSuffix(p, ext) + " " + NotSynced + ext
}

// Quote says that the change copies words from some files.
func (tx *Tx) Quote(paths ...string) { tx.quotes = append(tx.quotes, paths...) }

// QuotesPrivate reports whether the change copies words from a file that is kept off the remote.
func (tx *Tx) QuotesPrivate() bool { return tx.v.AnyPrivate(slices.Concat(tx.v.quotes, tx.quotes)...) }

// Quoting returns the vault for a writer whose every change copies words from some files.
func (v *Vault) Quoting(paths ...string) *Vault {
	quoting := *v
	quoting.quotes = slices.Concat(v.quotes, paths)
	return &quoting
}

// LeakError refuses a change that would put the words of a private file into a synced one.
type LeakError struct{ Source, Target string }

func (e *LeakError) Error() string {
	return fmt.Sprintf("that would copy words from %s, which is kept off the remote, into %s, which is synced; "+
		"nothing was changed. Link to the note without its words", e.Source, e.Target)
}

// checkPrivacy refuses a leak, and notes in the change how much of its record may be synced.
func (v *Vault) checkPrivacy(tx *Tx, files []*file, change *Change) error {
	quotes := slices.Concat(v.quotes, tx.quotes)
	private := v.Private(slices.Concat(quotes, change.Paths())...)
	change.Private = len(private) > 0 || tx.undoesPrivate
	// The lines around an edit can be part of a key, which no pattern finds in them alone.
	change.HasKey = slices.ContainsFunc(files, func(f *file) bool {
		return len(redact.KeysIn(f.before)) > 0 || len(redact.KeysIn(f.after)) > 0
	})
	source := slices.IndexFunc(quotes, func(p string) bool { return private[p] })
	if source < 0 {
		return nil
	}
	for _, f := range files {
		if f.exists && !private[f.path] {
			return &LeakError{Source: quotes[source], Target: f.path}
		}
	}
	return nil
}
