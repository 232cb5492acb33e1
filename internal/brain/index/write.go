package index

import (
	"database/sql"
	"path"

	"chief/internal/brain/vault"
)

// writer runs statements until one fails, and keeps that error.
type writer struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// exec returns the id of the last row inserted.
func (w *writer) exec(query string, args ...any) (id int64) {
	if w.err != nil {
		return 0
	}
	if w.statements == nil {
		w.statements = map[string]*sql.Stmt{}
	}
	if w.statements[query] == nil {
		w.statements[query], w.err = w.tx.Prepare(query)
		if w.err != nil {
			return 0
		}
	}
	var result sql.Result
	result, w.err = w.statements[query].Exec(args...)
	if w.err == nil {
		id, w.err = result.LastInsertId()
	}
	return id
}

// plan drops the folder's notes that have gone and returns those to read.
func (w *writer) plan(f vault.Folder) []job {
	rows, err := collect(w.tx, func(r *sql.Rows, k *row) error { return r.Scan(&k.id, &k.stamp, &k.path, &k.sum) },
		`SELECT id, stamp, path, sum FROM files WHERE folder = ?`, f.Path)
	if err != nil {
		w.err = err
		return nil
	}
	known := make(map[string]row, len(rows))
	for _, r := range rows {
		known[r.path] = r
	}
	var jobs []job
	sum := digest(f)
	for _, e := range f.Notes {
		p := path.Join(f.Path, e.Name)
		if j := (job{path: p, stamp: stampOf(e), modified: e.Stamp.Modified,
			known: known[p]}); j.stamp != j.known.stamp {
			if e.Stamp.Fresh() {
				j.stamp, sum = recheck, recheck
			}
			jobs = append(jobs, j)
		}
		delete(known, p)
	}
	for _, r := range known {
		w.remove(r.id)
	}
	w.exec(`INSERT OR REPLACE INTO folders VALUES (?, ?)`, f.Path, sum)
	return jobs
}

func (w *writer) remove(id int64) {
	if id == 0 {
		return
	}
	w.exec(`DELETE FROM files WHERE id = ?`, id)
	w.exec(`DELETE FROM terms WHERE rowid = ?`, id)
	for _, table := range []string{"labels", "tasks", "problems"} {
		w.exec(`DELETE FROM `+table+` WHERE file = ?`, id)
	}
}

func (w *writer) save(n note) {
	id := n.known.id
	switch {
	case n.gone:
		w.remove(id)
		return
	case n.parsed || id == 0:
		w.remove(id)
		id = w.exec(`INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			n.path, path.Dir(n.path), n.stamp, n.sum, n.title, string(n.day), string(n.span.From), string(n.span.To),
			n.length)
		w.exec(`INSERT INTO terms (rowid, body) VALUES (?, ?)`, id, n.terms)
	default:
		w.exec(`UPDATE files SET stamp = ?, sum = ? WHERE id = ?`, n.stamp, n.sum, id)
		if len(n.problems) > 0 {
			w.exec(`DELETE FROM problems WHERE file = ?`, id)
		}
	}
	if n.evicted {
		w.exec(`UPDATE folders SET digest = ? WHERE path = ?`, recheck, path.Dir(n.path))
	}
	for _, l := range n.labels {
		w.exec(`INSERT OR IGNORE INTO labels VALUES (?, ?, ?)`, id, l.kind, l.text)
	}
	for _, t := range n.tasks {
		w.exec(`INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			id, t.Line, t.ID, t.Text, t.Done, t.Cancelled, string(t.Due), string(t.Scheduled), string(t.Start),
			t.Repeat, t.Parent, t.Source, t.Section)
	}
	for _, p := range n.problems {
		w.exec(`INSERT INTO problems VALUES (?, ?, ?, ?)`, id, p.Line, p.What, p.Fix)
	}
}
