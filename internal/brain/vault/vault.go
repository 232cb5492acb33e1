// Package vault is the folder of notes: its layout, reading from it, and Change,
// the only way that anything is written to it.
package vault

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"chief/internal/brain/dates"
)

// Options are the plain values that a Vault needs.
type Options struct {
	Dir      string // absolute, with symlinks resolved
	StateDir string // this machine's state for the vault
	Host     string
	// Stateless is set on a host that starts from a fresh clone each time.
	Stateless bool
	Layout    Layout
	Now       func() time.Time // in the vault's time zone
	// KeptOffRemote, if set, picks out the paths that git ignores or sync holds back.
	KeptOffRemote func(paths []string) []string
}

// Vault is safe for use by several goroutines and several processes. Its paths
// are relative to Dir and use forward slashes.
type Vault struct {
	Options
	root     *os.Root
	confined bool
	dryRun   bool
	run      string   // set by ForRun
	quotes   []string // the files whose words every change copies
}

// Open opens an existing folder.
func Open(opts Options) (*Vault, error) {
	root, err := os.OpenRoot(opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("open the vault: %w", err)
	}
	return &Vault{Options: opts, root: root}, nil
}

// Close releases the folder.
func (v *Vault) Close() error { return v.root.Close() }

// Today returns the date in the vault's time zone.
func (v *Vault) Today() dates.Day { return dates.Of(v.Now()) }

// Abs returns the place of a vault path on this machine.
func (v *Vault) Abs(path string) string { return filepath.Join(v.Dir, filepath.FromSlash(path)) }

// MakeFolder creates a folder and its parents. An empty folder has no content to
// log, so this is not a Change.
func (v *Vault) MakeFolder(dir string) error { return v.root.MkdirAll(dir, 0o755) }

// InFuture reports whether a record is dated so far ahead that its clock must have been wrong.
// Less than that may be another machine's clock, or this one's before it was put back.
func (v *Vault) InFuture(t time.Time) bool { return t.Sub(v.Now()) > 36*time.Hour }
