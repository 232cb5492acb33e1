package clerk

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/vault"
)

// delivery is an answer that a handler is carrying out. It holds only a sum of the answer, which
// may have a key in it, so it goes on only when the answer is given again.
type delivery struct {
	Answer string `json:"answer"`
	// Receipt is set once the handler has finished.
	Receipt string `json:"receipt,omitempty"`
}

// deliveryDeadline leaves room for an approval that lists many slow commands.
const deliveryDeadline = 30 * time.Minute

// answers has a lane for each ask, so that a handler may answer another ask.
func (c *Clerk) answers() job.Queue[delivery] {
	return job.Queue[delivery]{
		Name:     "answers",
		StateDir: c.Vault.StateDir,
		Now:      c.Vault.Now,
		Policy:   job.Policy{Deadline: deliveryDeadline, AtMostOnce: true},
		Migrate:  job.FromFolder(filepath.Join(c.Vault.StateDir, "sending"), fromFormat1),
	}
}

// QueueHealth says how the files in the outbox stand, and the answers that are being carried out.
func (c *Clerk) QueueHealth() []job.Health {
	return []job.Health{c.outbox().Health(), c.answers().Health()}
}

const mayHaveBeenSent = desk.Refusal("chief stopped while carrying out your answer, so it may have been sent. " +
	"Check, and answer again only if it was not")

// deliverBy has a handler carry out an answer, and then archives the ask.
func (c *Clerk) deliverBy(
	ctx context.Context, h desk.Handler, actor string, n desk.Note, answer desk.Answer, outcome desk.Outcome,
) (closed desk.Note, change vault.Change, err error) {
	queue := c.answers()
	queue.Do = func(ctx context.Context, try *job.Try[delivery]) error {
		if err := c.carryOut(ctx, try, h, n, answer); err != nil {
			return err
		}
		outcome.Receipt = try.Data.Receipt
		var err error
		closed, change, err = c.close(actor, n, answer, outcome)
		if !h.Once {
			return job.Final(err) // there is nothing to remember
		}
		return err
	}
	queue.GiveUp = func(_ *job.Try[delivery], why error) error {
		if errors.Is(why, job.ErrMayHaveBeenDone) && c.Desk.Submitted(n) {
			return why // the job stays until the note has left the outbox
		}
		return nil
	}
	err = queue.RunNow(ctx, job.Job[delivery]{ID: n.ID, Lane: n.ID})
	if errors.Is(err, job.ErrMayHaveBeenDone) {
		err = mayHaveBeenSent
		if h.Progress != nil {
			err = mayHaveBeenSent + desk.Refusal(h.Progress(n))
		}
	}
	return closed, change, err
}

// carryOut leaves the handler's receipt in the job.
func (c *Clerk) carryOut(
	ctx context.Context, try *job.Try[delivery], h desk.Handler, n desk.Note, answer desk.Answer,
) error {
	sum := vault.Sum(n.Text(answer))
	err := c.isUnchanged(n)
	if try.Data.Receipt != "" {
		if err == nil && try.Data.Answer != sum {
			return job.Final(job.ErrMayHaveBeenDone) // what was carried out was another answer
		}
		return err
	}
	if err != nil {
		return job.Final(err)
	}
	deliver := func() error {
		ctx, cancel := withTimeToFinish(ctx)
		defer cancel()
		receipt, err := h.Deliver(ctx, n, answer)
		if err != nil && ctx.Err() != nil {
			// Whatever the handler says, the other side may have acted before we hung up.
			return context.Canceled
		}
		if err == nil {
			try.Data = delivery{Answer: sum, Receipt: receipt}
		}
		if _, refused := errors.AsType[desk.Refusal](err); refused {
			return job.Final(job.NotDone(err))
		}
		return err
	}
	if h.Once {
		return try.Act(deliver)
	}
	return job.Final(deliver())
}

// withTimeToFinish ends a little after ctx does, so that stopping the daemon leaves few outcomes unknown.
func withTimeToFinish(ctx context.Context) (context.Context, context.CancelFunc) {
	const timeToFinish = 3 * time.Second
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(timeToFinish, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// isUnchanged fails if another process has closed or returned the ask since it was read.
func (c *Clerk) isUnchanged(n desk.Note) error {
	if err := c.stillOpen(n); err != nil {
		return err
	}
	now, err := c.Desk.Read(n.Path)
	if err != nil || now.Src != n.Src {
		return fmt.Errorf("%s %w", n.Path, vault.ErrMoved)
	}
	return nil
}

// forgetClosed drops the jobs that a crash left behind, once their ask is no longer open.
func (c *Clerk) forgetClosed() error {
	jobs, err := c.answers().List()
	for _, j := range jobs {
		n, findErr := c.Desk.Find(j.ID)
		if findErr == nil && n.Status.Closed() {
			err = errors.Join(err, c.answers().Remove(j.ID))
		}
	}
	return err
}

// fromFormat1 converts the first release's record of a delivery that had begun.
func fromFormat1(id string, old delivery) job.Job[delivery] {
	return job.Job[delivery]{ID: id, Lane: id, Data: old, State: job.State{MayHaveBeenDone: old.Receipt == ""}}
}
