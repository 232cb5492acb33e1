// Package capture saves what mattered in an agent session. A model proposes, with
// quotes; code checks each against the transcript, and the user can undo any.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/memory"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/model"
)

// Actor is capture's name in the log, and that of the model it uses if one has it.
const Actor = "capture"

// Model is the metered engine.
type Model interface {
	model.Engine
	Annotate(trace string, changes []vault.Change, remarks ...string)
}

// Capturer works through the sessions that wait.
type Capturer struct {
	Operations Operations
	Vault      *vault.Vault
	Memory     memory.Memory // on a confined vault
	Desk       *desk.Desk
	Model      Model
	// ModelName is the configured model to use.
	ModelName string
	// Scope says whether sessions in a folder are captured, and for which project.
	Scope func(dir string) (project string, belongs bool)
	// Approve puts a choice to the user.
	Approve func(actor string, ask desk.Ask, actions []desk.Action) (desk.Ask, vault.Change, error)
	Paused  func() bool
	// Typed returns a test for what chief typed, which is never the user's own words.
	Typed func() (func(words string) bool, error)
}

// session is a transcript with something new in it.
type session struct {
	Path string `json:"path"`
	Dir  string `json:"dir,omitempty"`
}

// cursor is how far a transcript has been read.
type cursor struct {
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"` // of the file, when it was last read to its end
	Dir    string `json:"dir,omitempty"`
	// Foreign is set if it was passed over, as its folder takes no part.
	Foreign bool `json:"foreign,omitempty"`
}

func (c Capturer) dir(name string) string { return filepath.Join(c.Vault.StateDir, "capture", name) }

func (c Capturer) cursors() spool.Dir[cursor] {
	return spool.Dir[cursor](c.dir("cursors"))
}

// After three tries the user is asked, and a session is tried daily.
var policy = job.Policy{
	Deadline:   6 * time.Hour,
	Waits:      []time.Duration{10 * time.Minute, time.Hour, 24 * time.Hour},
	MaxTries:   3,
	KeepTrying: true,
	Overtake:   true,
}

// queue has one lane, since all sessions share the record of the turns that were read.
func (c Capturer) queue() job.Queue[session] {
	return job.Queue[session]{
		Name:     "capture",
		StateDir: c.Vault.StateDir,
		Now:      c.Vault.Now,
		Policy:   policy,
		GiveUp:   c.askAboutFailure,
		Migrate:  job.FromFolder(c.dir("queue"), c.fromFormat1),
	}
}

// QueueHealth says how the sessions that wait stand.
func (c Capturer) QueueHealth() job.Health { return c.queue().Health() }

// Enqueue notes that a transcript has something new. The folder may be "".
func (c Capturer) Enqueue(path, dir string) error {
	path = vault.RealPath(path)
	return c.queue().Renew(job.Job[session]{ID: vault.Sum(path), Data: session{path, dir}})
}

// Queued counts the sessions that wait.
func (c Capturer) Queued() int { return c.queue().Len() }

// QuietAfter is how long a session must be still before a sweep takes it.
const QuietAfter = 30 * time.Minute

// Sweep enqueues the sessions that have gone quiet with something unread.
func (c Capturer) Sweep(files []agentcli.SessionFile) error {
	var errs []error
	for _, f := range files {
		if c.Vault.Now().Sub(f.Modified) < QuietAfter {
			continue
		}
		if at, _, _ := c.cursors().Get(vault.Sum(vault.RealPath(f.Path))); at.Size != f.Size {
			errs = append(errs, c.Enqueue(f.Path, ""))
		}
	}
	return errors.Join(errs...)
}

// Work empties the queue, unless another process is doing so.
func (c Capturer) Work(ctx context.Context) (r vault.Report) {
	// What stops one session, such as a model that is down, would stop the next.
	hasFailed, hasTried := false, false
	queue := c.queue()
	queue.Ready = func(job.Job[session]) bool { return !hasFailed && !c.Paused() }
	queue.Do = func(ctx context.Context, try *job.Try[session]) error {
		err := c.work(ctx, try)
		hasFailed = err != nil
		hasTried = true
		return err
	}
	r = queue.RunAndWait(ctx)
	if hasTried {
		r.Add(c.Review())
	}
	return r
}

func (c Capturer) work(ctx context.Context, try *job.Try[session]) error {
	at, _, _ := c.cursors().Get(try.ID) // what was seen before is passed over anyway
	err := c.read(ctx, try.Report, try.ID, try.Data, &at)
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist) && !exists(try.Data.Path):
		return nil
	case errors.Is(err, model.ErrCap) || errors.Is(err, model.ErrPaused) || ctx.Err() != nil:
		return job.ErrNotNow
	}
	return fmt.Errorf("capture %s: %w", try.Data.Path, err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
