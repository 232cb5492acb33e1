package index

import (
	"database/sql"
	"path"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Note is an indexed file. Sum is "" while the file cannot be read.
type Note struct {
	Path  string    `json:"path"`
	Title string    `json:"title"`
	Day   dates.Day `json:"date"`
	Sum   string    `json:"-"`
}

const (
	noteColumns = `path, title, day, sum`
	selectNotes = `SELECT ` + noteColumns + ` FROM files `
)

func scanNote(r *sql.Rows, n *Note) error {
	return r.Scan(&n.Path, &n.Title, (*string)(&n.Day), &n.Sum)
}

// Notes lists every note, the latest to be indexed first, with only its path and sum.
func (ix *Index) Notes() ([]Note, error) {
	return query(ix, func(r *sql.Rows, n *Note) error {
		return r.Scan(&n.Path, &n.Sum)
	}, `SELECT path, sum FROM files ORDER BY id DESC`)
}

// NotesIn lists the notes in a folder and below it.
func (ix *Index) NotesIn(dir string) ([]Note, error) {
	// '0' is the character after '/'.
	return query(ix, scanNote, selectNotes+`WHERE path > ? AND path < ? ORDER BY path`, dir+"/", dir+"0")
}

// At returns the note at a path, if there is one.
func (ix *Index) At(path string) ([]Note, error) {
	return query(ix, scanNote, selectNotes+`WHERE path = ?`, path)
}

func (ix *Index) labelled(kind int, text string) ([]Note, error) {
	return query(ix, scanNote, selectNotes+`JOIN labels ON files.id = file WHERE kind = ? AND label = ? ORDER BY path`,
		kind, text)
}

// Named lists the notes with this file name, title or alias, whatever its accents
// and punctuation.
func (ix *Index) Named(name string) ([]Note, error) { return ix.labelled(nameLabel, nameKey(name)) }

// OfKind lists the notes whose folder or properties say that they are about a
// "person" or a "project".
func (ix *Index) OfKind(kind string) ([]Note, error) { return ix.labelled(kindLabel, kind) }

// Linking lists the notes with a link to any note of this name.
func (ix *Index) Linking(name string) ([]Note, error) { return ix.labelled(linkLabel, nameKey(name)) }

// NamedAs lists the notes that have one of Names.
func (ix *Index) NamedAs(words string) ([]Note, error) { return ix.labelled(nameLabel, words) }

// Names lists every file name, title and alias, as its words.
func (ix *Index) Names() ([]string, error) {
	return query(ix, func(r *sql.Rows, name *string) error {
		return r.Scan(name)
	}, `SELECT DISTINCT label FROM labels WHERE kind = ?`, nameLabel)
}

func (ix *Index) tasks(where string, args ...any) ([]task.Task, error) {
	return query(ix, func(r *sql.Rows, t *task.Task) error {
		return r.Scan(&t.ID, &t.Text, &t.Path, &t.Line, &t.Done, &t.Cancelled,
			(*string)(&t.Due), (*string)(&t.Scheduled), (*string)(&t.Start), &t.Repeat, &t.Parent, &t.Source,
			&t.Section)
	}, `SELECT tasks.id, text, path, line, done, cancelled, due, scheduled, start, repeat, parent, source, section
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
	notes, err := query(ix, scanNote, selectNotes+`WHERE path = ? AND stamp = ?`, p,
		stampOf(vault.Entry{Name: path.Base(p), Stamp: stamp}))
	return err == nil && len(notes) > 0
}
