// Package conffile edits JSON and TOML settings that belong to someone else. Every
// byte outside an edit stays, and removing an addition gives back the original.
package conffile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Update rewrites a file, which is "" while absent and is deleted if made "". A
// symlink to it stays a symlink.
func Update(path string, edit func(text string) (string, error)) error {
	target, err := filepath.EvalSymlinks(path)
	if _, notLink := os.Readlink(path); err != nil || notLink != nil {
		target = path
	}
	before, err := Read(target)
	if err != nil {
		return err
	}
	after, err := edit(before)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w; it was left as it is", path, err)
	case after == before:
		return nil
	case after == "" && target == path:
		return os.Remove(path)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(target, []byte(after), 0o600, renameio.WithTempDir(filepath.Dir(target)))
}

// Read returns a file's text, or "" if it is absent.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(data), err
}
