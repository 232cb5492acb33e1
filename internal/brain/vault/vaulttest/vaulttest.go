// Package vaulttest gives tests a scratch vault with a clock that they move.
package vaulttest

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"chief/internal/brain/vault"
)

// Start is Monday 4 January 2027, where every test's clock begins.
var Start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// Vault is a vault that a test edits as a user would.
type Vault struct {
	*vault.Vault
	t       testing.TB
	elapsed atomic.Int64
}

// New returns an empty vault on the machine "laptop".
func New(t testing.TB) *Vault {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	return At(t, dir, "laptop")
}

// At opens a folder as a machine sees it.
func At(t testing.TB, dir, host string) *Vault {
	t.Helper()
	v := &Vault{t: t}
	var err error
	v.Vault, err = vault.Open(vault.Options{
		Dir: dir, StateDir: t.TempDir(), Host: host, Layout: vault.Layout{}.WithDefaults(),
		Now: func() time.Time { return Start.Add(time.Duration(v.elapsed.Load())) },
	})
	Check(t, err)
	t.Cleanup(func() { _ = v.Close() })
	return v
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Pass moves the clock on.
func (v *Vault) Pass(d time.Duration) { v.elapsed.Add(int64(d)) }

// Put saves a file as an editor does.
func (v *Vault) Put(path, text string) {
	v.t.Helper()
	Check(v.t, os.MkdirAll(filepath.Dir(v.Abs(path)), 0o755))
	Check(v.t, os.WriteFile(v.Abs(path), []byte(text), 0o644))
}

// PutState saves a file in the state folder, as an earlier build may have left it.
func (v *Vault) PutState(path, text string) {
	v.t.Helper()
	file := filepath.Join(v.StateDir, path)
	Check(v.t, os.MkdirAll(filepath.Dir(file), 0o700))
	Check(v.t, os.WriteFile(file, []byte(text), 0o600))
}

// Get returns a file's text.
func (v *Vault) Get(path string) string {
	v.t.Helper()
	data, err := os.ReadFile(v.Abs(path))
	Check(v.t, err)
	return string(data)
}

// Move renames a file.
func (v *Vault) Move(from, to string) {
	v.t.Helper()
	Check(v.t, os.MkdirAll(filepath.Dir(v.Abs(to)), 0o755))
	Check(v.t, os.Rename(v.Abs(from), v.Abs(to)))
}

// Delete removes a file.
func (v *Vault) Delete(path string) {
	v.t.Helper()
	Check(v.t, os.Remove(v.Abs(path)))
}

// List returns the names in a folder.
func (v *Vault) List(dir string) []string {
	v.t.Helper()
	names, err := v.Names(dir)
	Check(v.t, err)
	return names
}

// Want fails the test unless a file holds exactly this text.
func (v *Vault) Want(path, text string) {
	v.t.Helper()
	if got := v.Get(path); got != text {
		v.t.Errorf("%s holds\n%q\nwant\n%q", path, got, text)
	}
}
