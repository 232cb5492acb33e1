// Package index is a disposable cache of what the notes hold. It is checked
// against the files before use and rebuilds itself when deleted or damaged.
package index

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"chief/internal/brain/vault"
)

// version changes whenever the schema or the reading of a note does.
const version = 4

const schema = `
CREATE TABLE folders (path TEXT PRIMARY KEY, digest INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
	id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, folder TEXT NOT NULL,
	stamp INTEGER NOT NULL, sum TEXT NOT NULL, title TEXT NOT NULL,
	day TEXT NOT NULL, first_day TEXT NOT NULL, last_day TEXT NOT NULL, length INTEGER NOT NULL);
CREATE INDEX files_folder ON files (folder);
CREATE TABLE totals (notes INTEGER NOT NULL, words INTEGER NOT NULL, earliest TEXT NOT NULL);
CREATE TABLE labels (file INTEGER NOT NULL, kind INTEGER NOT NULL, label TEXT NOT NULL,
	PRIMARY KEY (file, kind, label)) WITHOUT ROWID;
CREATE INDEX labels_label ON labels (kind, label);
CREATE VIRTUAL TABLE terms USING fts5 (body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'");
INSERT INTO terms (terms, rank) VALUES ('hashsize', 3000000);
CREATE TABLE tasks (
	file INTEGER NOT NULL, line INTEGER NOT NULL, id TEXT NOT NULL, text TEXT NOT NULL,
	done INTEGER NOT NULL, cancelled INTEGER NOT NULL, due TEXT NOT NULL, scheduled TEXT NOT NULL, start TEXT NOT NULL,
	repeat TEXT NOT NULL, parent TEXT NOT NULL, source TEXT NOT NULL, section TEXT NOT NULL,
	PRIMARY KEY (file, line)) WITHOUT ROWID;
CREATE TABLE problems (file INTEGER NOT NULL, line INTEGER NOT NULL, what TEXT NOT NULL, fix TEXT NOT NULL);
CREATE INDEX problems_file ON problems (file);
`

// Index is safe for use by several goroutines and several processes. Its queries
// answer as of the last Refresh.
type Index struct {
	v   *vault.Vault
	dir string
	// Progress, if set, is told how a long update is going.
	Progress func(done, total int)
	// Passive is for a reader that must not wait for a scan, as something else refreshes the index.
	Passive bool

	mu       sync.Mutex
	db       *sql.DB
	inode    uint64
	inMemory bool
	unlisted []*vault.Problem // what the last scan could not list, or passed over
	parsed   int
}

// New returns the index kept in dir. Nothing is opened until it is used.
func New(v *vault.Vault, dir string) *Index { return &Index{v: v, dir: dir} }

// Close releases the database. The Index opens it again when next used.
func (ix *Index) Close() error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return ix.close()
}

// Release is Close for a process that stays: it frees the database's memory
// unless it is in use, and reports whether there was any to free.
func (ix *Index) Release() bool {
	if !ix.mu.TryLock() {
		return false
	}
	defer ix.mu.Unlock()
	return ix.db != nil && ix.close() == nil
}

func (ix *Index) close() error {
	if ix.db == nil {
		return nil
	}
	db := ix.db
	ix.db, ix.inMemory = nil, false
	return db.Close()
}

// file is named after all that decides its content, so that another version of
// chief or another layout never reads it.
func (ix *Index) file() string {
	return filepath.Join(ix.dir, "index-"+vault.Sum(fmt.Sprint(version, ix.v.Layout, ix.v.Now().Location()))[:8]+".db")
}

// use runs fn on the database, rebuilding it first if it is missing or damaged.
func (ix *Index) use(fn func() error) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	err := ix.open()
	if err == nil {
		err = fn()
	}
	if damaged(err) {
		err = ix.rebuild()
		if err == nil {
			err = fn()
		}
	}
	if ix.cannotWrite(err) {
		// Reading the notes needs no disk, so it goes on without the cache.
		err = ix.buildInMemory()
		if err == nil {
			err = fn()
		}
	}
	if _, ours := errors.AsType[*sqlite.Error](err); ours {
		return fmt.Errorf("use the index: %w; deleting %s is safe", err, ix.dir)
	}
	return err
}

// errMissing means that there is no finished database.
var errMissing = errors.New("no index yet")

func damaged(err error) bool {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		switch fault.Code() & 0xff {
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_NOMEM:
			return false
		}
		return true
	}
	return errors.Is(err, errMissing)
}

// errCacheUnusable means that the index's folder or lock cannot be made.
var errCacheUnusable = errors.New("the cache cannot be written")

func (ix *Index) cannotWrite(err error) bool {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok && !ix.inMemory {
		refusals := []int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN}
		return slices.Contains(refusals, fault.Code()&0xff)
	}
	return errors.Is(err, errCacheUnusable)
}

// buildInMemory makes an index that lasts until Close.
func (ix *Index) buildInMemory() error {
	_ = ix.close()
	_ = os.Remove(ix.file() + ".new") // half an index only takes room
	db, err := sql.Open("sqlite", ":memory:?_pragma=temp_store(memory)")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	ix.db, ix.inMemory = db, true
	if _, err := db.Exec(schema); err != nil {
		return err
	}
	return ix.update(ix.scan())
}

func (ix *Index) open() error {
	if ix.inMemory {
		return nil
	}
	stamp := vault.StampOf(ix.file())
	if ix.db != nil && stamp.Inode == ix.inode {
		return nil
	}
	_ = ix.close()
	ix.inode = stamp.Inode
	if stamp.Size == 0 {
		return errMissing
	}
	// A small cache, since the driver keeps what it frees and the system caches the file anyway.
	return ix.connect(ix.file(), "busy_timeout(60000)", "synchronous(normal)", "journal_mode(truncate)",
		"cache_size(-256)")
}

func (ix *Index) connect(file string, pragmas ...string) (err error) {
	dsn := url.URL{
		Scheme:   "file",
		Path:     file,
		RawQuery: url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}.Encode(),
	}
	ix.db, err = sql.Open("sqlite", dsn.String())
	if err == nil {
		ix.db.SetMaxOpenConns(1)
	}
	return err
}

// exclusive runs fn while no other process writes to the index.
func (ix *Index) exclusive(fn func() error) error {
	if ix.inMemory {
		return fn()
	}
	if err := os.MkdirAll(ix.dir, 0o700); err != nil {
		return fmt.Errorf("%w: %w", errCacheUnusable, err)
	}
	lock := flock.New(filepath.Join(ix.dir, "lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("%w: %w", errCacheUnusable, err)
	}
	defer lock.Close()
	return fn()
}

// rebuild builds a new database beside the old and renames it into place, so no
// process ever sees half an index.
func (ix *Index) rebuild() error {
	broken := vault.StampOf(ix.file())
	_ = ix.close()
	err := ix.exclusive(func() error {
		if now := vault.StampOf(ix.file()); now.Inode != ix.inode && now.Size > 0 && now != broken {
			return nil // another process got there first
		}
		old, _ := filepath.Glob(filepath.Join(ix.dir, "index-*"))
		for _, file := range old {
			_ = os.Remove(file)
		}
		temp := ix.file() + ".new"
		if err := ix.connect(temp, "journal_mode(off)"); err != nil {
			return err
		}
		_, err := ix.db.Exec(schema)
		if err == nil {
			err = ix.update(ix.scan())
		}
		err = errors.Join(err, ix.close())
		if err != nil {
			return err
		}
		return os.Rename(temp, ix.file())
	})
	if err != nil {
		return err
	}
	return ix.open()
}

// collect runs a query and reads each row with scan.
func collect[T any](db querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := scan(rows, &row); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// query is collect on a sound database.
func query[T any](ix *Index, scan func(*sql.Rows, *T) error, text string, args ...any) (all []T, err error) {
	err = ix.use(func() error {
		all, err = collect(ix.db, scan, text, args...)
		return err
	})
	return all, err
}
