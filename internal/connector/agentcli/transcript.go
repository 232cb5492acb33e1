package agentcli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// Turn is something that the user or the agent said. Tool calls and their output
// are never turns.
type Turn struct {
	// ID is the same in every copy of a session.
	ID    string
	Human bool
	Text  string
}

// ErrUnknownFormat means that a file is not, or not yet, a transcript of the agent.
var ErrUnknownFormat = errors.New("it is not a transcript of a known agent")

// Transcript reads a session a row at a time. A position only grows as a session does.
type Transcript interface {
	// Next returns the turns of the next row, which may be none. It gives io.EOF at the
	// end, and at a row that is still being written.
	Next() ([]Turn, error)
	// Offset is the position after the last row read, and Resume goes on from one.
	Offset() int64
	Resume(offset int64)
	// Size is the position of the end when it was opened.
	Size() int64
	// Dir is the session's folder, once a row has named it.
	Dir() string
	Close() error
}

// SessionFile is a transcript on disk.
type SessionFile struct {
	Path     string
	Size     int64
	Modified time.Time
}

// FindSessions lists the .jsonl files that are at most depth folders below root.
func FindSessions(root string, depth int) []SessionFile {
	var files []SessionFile
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // the other folders are still read
		}
		level := strings.Count(strings.TrimPrefix(path, root), string(filepath.Separator))
		if d.IsDir() && level > depth {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(path) == ".jsonl" {
			files = append(files, SessionFile{path, info.Size(), info.ModTime()})
		}
		return nil
	})
	return files
}
