package vault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const lockPatience = time.Minute

// Locked runs fn while no other writer on this machine can. The lock is on the
// folder itself, so there is no lock file to sync, and it dies with its process.
func (v *Vault) Locked(fn func() error) error {
	lock := flock.New(v.Dir, flock.SetFlag(os.O_RDONLY))
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	_, err := lock.TryLockContext(ctx, 3*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another chief process has held the vault for %s; stop it and try again", lockPatience)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", v.Dir, err)
	}
	defer lock.Close()
	if err := v.finishInterrupted(); err != nil {
		return err
	}
	return fn()
}
