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
	"chief/internal/brain/markdown"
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
	Vault  *vault.Vault
	Memory memory.Memory // on a confined vault
	Desk   *desk.Desk
	Model  Model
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

// job is a transcript with something new in it.
type job struct {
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
	// Failures counts the tries at the next part, the last at Tried.
	Failures int       `json:"failures,omitempty"`
	Tried    time.Time `json:"tried,omitzero"`
}

func (c Capturer) dir(name string) string { return filepath.Join(c.Vault.StateDir, "capture", name) }
func (c Capturer) queue() spool.Dir[job]  { return spool.Dir[job](c.dir("queue")) }
func (c Capturer) cursors() spool.Dir[cursor] {
	return spool.Dir[cursor](c.dir("cursors"))
}

// Enqueue notes that a transcript has something new. The folder may be "".
func (c Capturer) Enqueue(path, dir string) error {
	path = vault.RealPath(path)
	return c.queue().Put(vault.Sum(path), job{path, dir})
}

// Queued counts the sessions that wait.
func (c Capturer) Queued() int { return len(c.queue().Names()) }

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

// Work empties the queue. One worker runs, and at most one waits behind it for what
// came too late for the first.
func (c Capturer) Work(ctx context.Context) (r vault.Report) {
	if c.Queued() == 0 {
		return r
	}
	leave, first := c.queue().TryLock("next")
	if !first {
		leave()
		return r
	}
	unlock, err := c.queue().Lock(ctx, "worker")
	defer unlock()
	if leave(); err != nil {
		return r
	}
	for _, name := range c.queue().Names() {
		if c.Paused() || !c.work(ctx, &r, name) {
			break
		}
	}
	r.Add(c.Review())
	return r
}

// The waits between tries. After the last, the user is asked, and it is tried daily.
var retryAfter = []time.Duration{0, 10 * time.Minute, time.Hour, 24 * time.Hour}

// work reports whether the other jobs are worth trying.
func (c Capturer) work(ctx context.Context, r *vault.Report, name string) bool {
	queued := vault.StampOf(filepath.Join(string(c.queue()), name+".json"))
	j, _, err := c.queue().Get(name)
	at, _, _ := c.cursors().Get(name) // what was seen before is passed over anyway
	if c.Vault.Now().Sub(at.Tried).Abs() < retryAfter[min(at.Failures, len(retryAfter)-1)] {
		return true
	}
	if err == nil {
		err = c.read(ctx, r, name, j, &at)
	}
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist) && !exists(j.Path):
		// A hook that fired meanwhile has put the job back.
		if vault.StampOf(filepath.Join(string(c.queue()), name+".json")) == queued {
			r.Fail(c.queue().Remove(name))
		}
		return true
	case errors.Is(err, model.ErrCap) || errors.Is(err, model.ErrPaused) || ctx.Err() != nil:
		return false
	}
	r.Fail(fmt.Errorf("capture %s: %w", j.Path, err))
	at.Failures, at.Tried = at.Failures+1, c.Vault.Now()
	r.Fail(c.cursors().Put(name, at))
	if at.Failures == len(retryAfter)-1 {
		_, change, err := c.Desk.File(vault.Chief, desk.Ask{
			Type: FailedAsk, From: Actor, Key: desk.Occurrence(FailedAsk, c.Vault.Host), Question: "Your agent sessions are not being captured. Try again?",
			Facts:   []desk.Fact{{Label: "Why", Text: markdown.Clip(err.Error(), 500)}, {Label: "Meanwhile", Text: "The sessions stay queued, and are tried once a day."}},
			Options: []desk.Option{{Label: "Try again now", Sends: tryAgain}, {Label: "Skip those sessions", Sends: skip}},
		})
		r.Add(change, err)
	}
	return false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
