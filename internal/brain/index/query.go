package index

import (
	"database/sql"
	"path"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Note is an indexed file. Sum is "" while the file cannot be read.
type Note struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	Sum   string `json:"-"`
}

func scanNote(r *sql.Rows, n *Note) error { return r.Scan(&n.Path, &n.Title, &n.Sum) }

// Notes lists every note, the latest to be indexed first.
func (ix *Index) Notes() ([]Note, error) {
	return query(ix, scanNote, `SELECT path, title, sum FROM files ORDER BY id DESC`)
}

// NotesIn lists the notes in a folder and below it.
func (ix *Index) NotesIn(dir string) ([]Note, error) {
	// '0' is the character after '/'.
	return query(ix, scanNote, `SELECT path, title, sum FROM files WHERE path > ? AND path < ? ORDER BY path`, dir+"/", dir+"0")
}

// Named lists the notes with this file name or alias.
func (ix *Index) Named(name string) ([]Note, error) {
	return query(ix, scanNote, `SELECT path, title, sum FROM names JOIN files ON files.id = file WHERE name = ? ORDER BY path`, markdown.Key(name))
}

func (ix *Index) tasks(where string, args ...any) ([]task.Task, error) {
	return query(ix, func(r *sql.Rows, t *task.Task) error {
		return r.Scan(&t.ID, &t.Text, &t.Path, &t.Line, &t.Done, &t.Cancelled,
			(*string)(&t.Due), (*string)(&t.Scheduled), (*string)(&t.Start), &t.Repeat, &t.Parent, &t.Section)
	}, `SELECT tasks.id, text, path, line, done, cancelled, due, scheduled, start, repeat, parent, section
		FROM tasks JOIN files ON files.id = file WHERE `+where+` ORDER BY done, due = '', due, path, line`, args...)
}

// Tasks lists every task: open before done, then by due date, path and line.
func (ix *Index) Tasks() ([]task.Task, error) { return ix.tasks(`true`) }

// OpenTasks lists the tasks still to do.
func (ix *Index) OpenTasks() ([]task.Task, error) { return ix.tasks(`NOT done`) }

// TasksDueBy lists the open tasks that are due or scheduled on or before a day.
func (ix *Index) TasksDueBy(day dates.Day) ([]task.Task, error) {
	return ix.tasks(`NOT done AND (due BETWEEN '0' AND ?1 OR scheduled BETWEEN '0' AND ?1)`, string(day))
}

// TasksIn lists the tasks of one note.
func (ix *Index) TasksIn(path string) ([]task.Task, error) { return ix.tasks(`path = ?`, path) }

// TasksWithID lists the tasks with an id. Ids written by hand may repeat.
func (ix *Index) TasksWithID(id string) ([]task.Task, error) {
	return ix.tasks(`tasks.id = ? COLLATE NOCASE`, id)
}

// Problems lists what could not be read.
func (ix *Index) Problems() ([]*vault.Problem, error) {
	problems, err := query(ix, func(r *sql.Rows, p **vault.Problem) error {
		*p = &vault.Problem{}
		return r.Scan(&(*p).Path, &(*p).Line, &(*p).What, &(*p).Fix)
	}, `SELECT path, line, what, fix FROM problems JOIN files ON files.id = file ORDER BY path, line`)
	ix.mu.Lock()
	defer ix.mu.Unlock()
	return slices.Concat(ix.unlisted, problems), err
}

// Current reports whether the index holds a note as it was at this stamp.
func (ix *Index) Current(p string, stamp vault.Stamp) bool {
	notes, err := query(ix, scanNote, `SELECT path, title, sum FROM files WHERE path = ? AND stamp = ?`, p, stampOf(vault.Entry{Name: path.Base(p), Stamp: stamp}))
	return err == nil && len(notes) > 0
}
