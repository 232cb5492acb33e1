package job

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const laneSuffix = ".lane"

// lock is a locked file. The system releases it when its process dies. It is deleted on release,
// since every ask has a lane and their files would pile up.
type lock struct{ file *os.File }

// tryLock returns nil if another has the lock.
func tryLock(path string) (*lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	for {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return nil, err
		}
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil && isAt(file, path) {
			return &lock{file}, nil
		}
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		if err != nil {
			return nil, &os.PathError{Op: "lock", Path: path, Err: err}
		}
		// Its last holder deleted the file after we had opened it.
	}
}

func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

func waitForLock(ctx context.Context, path string) (*lock, error) {
	for {
		held, err := tryLock(path)
		if held != nil || err != nil {
			return held, err
		}
		if err := sleep(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

func (l *lock) release() {
	_ = os.Remove(l.file.Name()) // one that stays is used again
	l.file.Close()
}

// announcement is what a lane's file holds during a try, for the status.
type announcement struct {
	Running
	PID int `json:"pid"`
}

// announce ignores a failure to write, which only hides the try from the status.
func (l *lock) announce(id string, now time.Time) {
	data, _ := json.Marshal(announcement{Running{ID: id, Since: now}, os.Getpid()})
	l.clear()
	_, _ = l.file.WriteAt(data, 0)
}

func (l *lock) clear() { _ = l.file.Truncate(0) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
