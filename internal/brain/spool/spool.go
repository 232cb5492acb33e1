// Package spool keeps small records on this machine, a JSON file each: work that
// waits, and what must not be within a synced note's reach.
package spool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Dir is a folder of records.
type Dir[T any] string

func (d Dir[T]) file(name string) string {
	return filepath.Join(string(d), filepath.Base(name)+".json")
}

// Put saves a record, whole or not at all.
func (d Dir[T]) Put(name string, record T) error {
	data, err := json.Marshal(record)
	if err == nil {
		err = os.MkdirAll(string(d), 0o700)
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(d.file(name), data, 0o600, renameio.WithTempDir(string(d)))
}

// Get returns a record, or the zero one if there is none.
func (d Dir[T]) Get(name string) (record T, found bool, err error) {
	data, err := os.ReadFile(d.file(name))
	if errors.Is(err, fs.ErrNotExist) {
		return record, false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err != nil {
		return record, false, fmt.Errorf("read %s: %w; delete it if it is damaged", d.file(name), err)
	}
	return record, true, nil
}

// Remove deletes a record, if it is there.
func (d Dir[T]) Remove(name string) error {
	if err := os.Remove(d.file(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Names lists the records in order of name.
func (d Dir[T]) Names() []string {
	var names []string
	entries, _ := os.ReadDir(string(d))
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".json"); ok {
			names = append(names, name)
		}
	}
	return names
}

// Prune deletes the files that were last written before a time.
func (d Dir[T]) Prune(before time.Time) {
	entries, _ := os.ReadDir(string(d))
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.ModTime().Before(before) && filepath.Ext(e.Name()) != ".lock" {
			_ = os.Remove(filepath.Join(string(d), e.Name()))
		}
	}
}

func (d Dir[T]) lock(name string) (*flock.Flock, error) {
	return flock.New(filepath.Join(string(d), name+".lock")), os.MkdirAll(string(d), 0o700)
}

// Lock waits until no other goroutine or process holds the named lock.
func (d Dir[T]) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock, err := d.lock(name)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// TryLock is Lock without the wait.
func (d Dir[T]) TryLock(name string) (unlock func(), got bool) {
	lock, err := d.lock(name)
	if err == nil {
		got, _ = lock.TryLock()
	}
	return func() { _ = lock.Close() }, got
}

// Take removes a record, and reports whether this call was the one that did.
func (d Dir[T]) Take(name string) bool { return os.Remove(d.file(name)) == nil }
