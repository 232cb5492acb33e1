package job

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"chief/internal/brain/spool"
)

// Migration moves into a queue the jobs that an earlier build stored in another form.
type Migration[T any] func(Queue[T]) error

// FromFolder is the migration of a folder that holds one record for each job.
func FromFolder[Old, T any](dir string, convert func(name string, old Old) Job[T]) Migration[T] {
	return func(q Queue[T]) error {
		if _, err := os.Stat(dir); err != nil {
			return nil
		}
		// Without this, a slow process could bring in a job that a quick one has already finished.
		held, err := waitForLock(context.Background(), filepath.Join(q.dir(), "migrate.lock"))
		if err != nil {
			return err
		}
		defer held.release()
		records := spool.Dir[Old](dir)
		for _, name := range records.Names() {
			old, found, _ := records.Get(name)
			if !found {
				err = keepDamaged(dir, name, q.dir())
			} else {
				_, err = q.insert(convert(name, old))
			}
			if err != nil {
				return err
			}
			if err := records.Remove(name); err != nil {
				return err
			}
		}
		return os.RemoveAll(dir)
	}
}

// keepDamaged moves a record that cannot be read to where the queue reports it.
func keepDamaged(from, name, to string) error {
	err := os.Rename(filepath.Join(from, name+".json"), filepath.Join(to, name+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (q Queue[T]) migrate() error {
	if q.Migrate == nil {
		return nil
	}
	return q.Migrate(q)
}
