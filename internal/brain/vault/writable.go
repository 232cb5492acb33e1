package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrUnwritable means that the vault or the state folder cannot take a write.
var ErrUnwritable = errors.New("cannot be written")

// roomNeeded is enough for a model's reply and the records of its run.
const roomNeeded = 256 << 10

// CheckWritable fails if a change made now could not be saved.
func (v *Vault) CheckWritable() error {
	// The records' folder stands for the vault, since sync services and editors watch the others.
	for _, dir := range []string{v.Abs(".chief"), v.StateDir} {
		if err := tryWrite(dir); err != nil {
			return unwritable(dir, err)
		}
	}
	l := v.Layout
	for _, p := range []string{".", l.Folders.Log, l.Inbox(), changes.Folder(), changes.File(v, v.Now())} {
		if err := unix.Access(v.Abs(p), unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unwritable(v.Abs(p), err)
		}
	}
	return nil
}

func tryWrite(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	defer probe.Close()
	if err := os.Remove(probe.Name()); err != nil {
		return err
	}
	_, err = probe.Write(make([]byte, roomNeeded))
	return err
}

func unwritable(dir string, cause error) *Problem {
	if pathErr, hasPath := errors.AsType[*fs.PathError](cause); hasPath {
		cause = pathErr.Err
	}
	fix := "free some space on its disk"
	if errors.Is(cause, fs.ErrPermission) || errors.Is(cause, syscall.EROFS) {
		fix = "it is read-only: check its owner and permissions, and how its disk is mounted"
	}
	return &Problem{Path: dir, What: fmt.Sprintf("cannot be written (%v)", cause), Fix: fix, Err: ErrUnwritable}
}
