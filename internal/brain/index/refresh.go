package index

import (
	"database/sql"
	"hash/fnv"
	"path"
	"runtime"
	"slices"

	"chief/internal/brain/vault"
)

// recheck is stored in place of a stamp or digest that must not be trusted.
const recheck = 0

// Refresh brings the index up to date. It reads only notes that have changed.
func (ix *Index) Refresh() error {
	if ix.Passive {
		return nil
	}
	return ix.use(func() error {
		folders := ix.scan()
		if stale, gone, err := ix.staleFolders(ix.db, folders); err != nil || len(stale)+len(gone) == 0 {
			return err
		}
		// Scan again under the lock, so that an older view never overwrites a newer.
		return ix.exclusive(func() error { return ix.update(ix.scan()) })
	})
}

func (ix *Index) scan() []vault.Folder {
	l := ix.v.Layout
	folders := ix.v.Scan(func(dir string) bool {
		switch dir {
		case l.Inbox(), l.Outbox(), l.Create(), l.Folders.Skills, l.Folders.Routines, l.Machines():
			return false
		}
		return path.Base(dir) != "node_modules" && !l.IsTemplateFolder(dir)
	})
	ix.unlisted = nil
	for i, f := range folders {
		if f.Err != nil {
			ix.unlisted = append(ix.unlisted, vault.AsProblem(f.Path, f.Err))
		}
		for _, name := range f.Links {
			p := path.Join(f.Path, name)
			if name == "node_modules" || l.IsTemplateFolder(p) || f.Path == "." && l.Instructs(p) &&
				vault.IsNote(name) {
				continue
			}
			if problem := ix.v.UnreadLink(p); problem != nil {
				ix.unlisted = append(ix.unlisted, problem)
			}
		}
		for _, name := range f.Conflicts {
			ix.unlisted = append(ix.unlisted, &vault.Problem{
				Path: path.Join(f.Path, name), What: "is a sync service's conflict copy, so it is not read",
				Fix: "copy what you need from it, then delete it",
			})
		}
		if f.Path == l.Folders.Log || f.Path == l.Folders.Desk || f.Path == path.Dir(l.Files.BriefTemplate) {
			folders[i].Notes = slices.DeleteFunc(f.Notes, func(e vault.Entry) bool {
				p := path.Join(f.Path, e.Name)
				return l.IsLog(p) || f.Path == l.Folders.Desk || p == l.Files.BriefTemplate
			})
		}
	}
	return folders
}

func stampOf(e vault.Entry) int64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(e.Name))
	sum := h.Sum64()
	for _, n := range [...]uint64{
		uint64(e.Stamp.Size), uint64(e.Stamp.Modified), uint64(e.Stamp.Changed), e.Stamp.Inode,
	} {
		sum = (sum ^ n) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	return int64(sum)
}

// digest stands for all the stamps of a folder, so that an unchanged folder costs
// one comparison.
func digest(f vault.Folder) int64 {
	sum := int64(1)
	for _, e := range f.Notes {
		sum += stampOf(e)
	}
	return sum
}

func (ix *Index) staleFolders(db querier, folders []vault.Folder) (stale []vault.Folder, gone []string, err error) {
	known := map[string]int64{}
	_, err = collect(db, func(r *sql.Rows, _ *struct{}) error {
		var dir string
		var sum int64
		err := r.Scan(&dir, &sum)
		known[dir] = sum
		return err
	}, `SELECT path, digest FROM folders`)
	for _, f := range folders {
		if f.Err == nil && known[f.Path] != digest(f) {
			stale = append(stale, f)
		}
		delete(known, f.Path)
	}
	for dir := range known {
		// What is in a folder that cannot be listed is unknown, not gone.
		if !slices.ContainsFunc(ix.unlisted, func(p *vault.Problem) bool {
			return (p.Path == "." || vault.Within(dir, p.Path)) && !ix.v.IsLink(p.Path)
		}) {
			gone = append(gone, dir)
		}
	}
	return stale, gone, err
}

// job is a note whose stamp differs from the index's.
type job struct {
	path            string
	stamp, modified int64
	known           row
}

type row struct {
	id, stamp int64
	path, sum string
}

func (ix *Index) update(folders []vault.Folder) error {
	tx, err := ix.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after a commit
	stale, gone, err := ix.staleFolders(tx, folders)
	if err != nil {
		return err
	}
	w := &writer{tx: tx}
	var jobs []job
	for _, dir := range gone {
		w.plan(vault.Folder{Path: dir})
		w.exec(`DELETE FROM folders WHERE path = ?`, dir)
	}
	for _, f := range stale {
		jobs = append(jobs, w.plan(f)...)
	}
	done := 0
	ix.readAll(jobs, func(note note) {
		done++
		if ix.Progress != nil {
			ix.Progress(done, len(jobs))
		}
		if note.parsed {
			ix.parsed++
		}
		w.save(note)
	})
	w.exec(`DELETE FROM totals`)
	w.exec(`INSERT INTO totals SELECT count(*), coalesce(sum(length), 0), coalesce(min(nullif(first_day, '')), '') FROM files`)
	if w.err != nil {
		return w.err
	}
	return tx.Commit()
}

// readAll reads notes on every core while the caller writes them, in order.
func (ix *Index) readAll(jobs []job, write func(note)) {
	// Readers that run ahead keep the writer busy. More than a few only cost memory.
	const ahead, most = 16, 4
	readers := make([]chan note, min(runtime.GOMAXPROCS(0), most, len(jobs)))
	for r := range readers {
		readers[r] = make(chan note, ahead)
		go func() {
			terms := termCache{}
			for i := r; i < len(jobs); i += len(readers) {
				readers[r] <- ix.read(jobs[i], terms)
			}
		}()
	}
	for i := range jobs {
		write(<-readers[i%len(readers)])
	}
}
