package job

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// folder is the usual store: a file for each job, in the state folder.
type folder[T any] struct{ queue Queue[T] }

func (q Queue[T]) files() spool.Dir[Job[T]] { return spool.Dir[Job[T]](q.dir()) }

// edit changes one job's file. Its lock is held for no longer than that, so adding never waits for a try.
func (q Queue[T]) edit(id string, change func(name string, stored Job[T], found bool) error) error {
	held, err := waitForLock(context.Background(), filepath.Join(q.dir(), "edit.lock"))
	if err != nil {
		return err
	}
	defer held.release()
	name := vault.Sum(id)
	stored, found, err := q.files().Get(name)
	if err != nil {
		return err
	}
	return change(name, stored, found)
}

// Add queues a job. The same id twice is one job.
func (q Queue[T]) Add(j Job[T]) error {
	_, err := q.add(j)
	return err
}

func (q Queue[T]) add(j Job[T]) (Job[T], error) {
	if err := q.migrate(); err != nil {
		return j, err
	}
	return q.insert(j)
}

func (q Queue[T]) insert(j Job[T]) (Job[T], error) {
	err := q.edit(j.ID, func(name string, stored Job[T], found bool) error {
		if found {
			j = stored
			return nil
		}
		return q.create(name, &j)
	})
	return j, err
}

func (q Queue[T]) create(name string, j *Job[T]) error {
	if j.Queued.IsZero() {
		j.Queued = q.Now()
	}
	counter := filepath.Join(q.dir(), "order")
	text, _ := os.ReadFile(counter) // without it, the clock gives the order
	last, _ := strconv.ParseInt(string(text), 10, 64)
	if j.Order == 0 {
		j.Order = max(last+1, q.Now().UnixNano())
	}
	if err := os.WriteFile(counter, strconv.AppendInt(nil, max(last, j.Order), 10), 0o600); err != nil {
		return err
	}
	return q.files().Put(name, *j)
}

// Renew is Add for work that grows. A job that is queued takes the new data and keeps its wait,
// and one that is under way runs once more.
func (q Queue[T]) Renew(j Job[T]) error {
	if err := q.migrate(); err != nil {
		return err
	}
	return q.edit(j.ID, func(name string, stored Job[T], found bool) error {
		if !found {
			return q.create(name, &j)
		}
		stored.Data = j.Data
		stored.Renewed = true
		return q.files().Put(name, stored)
	})
}

// Has reports whether a job is queued.
func (q Queue[T]) Has(id string) bool {
	_ = q.migrate() // adding reports it
	_, found, _ := q.files().Get(vault.Sum(id))
	return found
}

// Remove drops a job, if it is there.
func (q Queue[T]) Remove(id string) error {
	return q.edit(id, func(name string, _ Job[T], _ bool) error { return q.files().Remove(name) })
}

// Clear drops every job.
func (q Queue[T]) Clear() error {
	return errors.Join(q.migrate(), os.RemoveAll(q.dir()))
}

func (f folder[T]) List() ([]Job[T], error) {
	problems := []error{f.queue.migrate()}
	var jobs []Job[T]
	for _, name := range f.queue.files().Names() {
		j, found, err := f.queue.files().Get(name)
		problems = append(problems, err)
		if found {
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs, func(a, b Job[T]) int { return cmp.Compare(a.Order, b.Order) })
	return jobs, errors.Join(problems...)
}

func (f folder[T]) Begin(j *Job[T]) error {
	return f.queue.edit(j.ID, func(name string, stored Job[T], found bool) error {
		if !found {
			return ErrLeave
		}
		j.Data = stored.Data
		j.Renewed = false
		return f.queue.files().Put(name, *j)
	})
}

func (f folder[T]) Save(j Job[T]) error {
	return f.queue.edit(j.ID, func(name string, stored Job[T], found bool) error {
		if !found {
			return nil // it was removed meanwhile
		}
		if stored.Renewed {
			j.Data = stored.Data
			j.Renewed = true
		}
		return f.queue.files().Put(name, j)
	})
}

func (f folder[T]) Finish(j Job[T]) error {
	return f.queue.edit(j.ID, func(name string, stored Job[T], _ bool) error {
		if !stored.Renewed {
			return f.queue.files().Remove(name)
		}
		stored.State = State{}
		stored.Renewed = false
		return f.queue.files().Put(name, stored)
	})
}
