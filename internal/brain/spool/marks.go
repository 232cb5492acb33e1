package spool

import (
	"os"
	"path/filepath"
	"time"
)

// Marks is a folder that holds a set of names, each for a month.
type Marks string

// Has reports whether a name has been noted.
func (m Marks) Has(name string) bool {
	_, err := os.Stat(filepath.Join(string(m), filepath.Base(name)))
	return err == nil
}

// Note adds a name.
func (m Marks) Note(name string) error {
	Dir[struct{}](m).Prune(time.Now().AddDate(0, -1, 0))
	if err := os.MkdirAll(string(m), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(m), filepath.Base(name)), nil, 0o600)
}
