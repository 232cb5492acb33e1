package clerk

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/vault"
)

// PollEvery is how often the outbox is read. File events are not used, because
// sync services and network disks do not send them reliably.
const PollEvery = 250 * time.Millisecond

// A file that is back within this time was being saved, not sent anew.
const flicker = 2 * time.Second

// outbox has a job for each file that has settled. Its data is the file's path.
func (c *Clerk) outbox() job.Queue[string] {
	return job.Queue[string]{
		Name:     "outbox",
		StateDir: c.Vault.StateDir,
		Now:      c.Vault.Now,
		Policy: job.Policy{
			Deadline:   deliveryDeadline,
			Waits:      []time.Duration{5 * time.Second},
			MaxAge:     max(c.Timing.Grace, time.Nanosecond),
			KeepTrying: true,
			Overtake:   true,
		},
	}
}

// laneOf keeps what can be slow away from everything else.
func (c *Clerk) laneOf(n desk.Note) string {
	switch {
	case n.IsAsk() && c.Handlers[n.Type].Deliver != nil:
		return "ask " + n.ID
	case n.IsAsk():
		return ""
	case n.To != "":
		return "terminal " + n.To
	case messageType(n) == desk.Pulse:
		return desk.Pulse
	}
	return ""
}

// Poll acts on each file in the outbox whose content has settled. It also
// reports whether any file has yet to settle.
func (c *Clerk) Poll(ctx context.Context) (r vault.Report, settling bool) { return c.poll(ctx, false) }

func (c *Clerk) poll(ctx context.Context, ignoreWaits bool) (r vault.Report, settling bool) {
	settled, settling := c.queueSettled(&r)
	if len(settled) == 0 {
		return r, settling
	}
	var hasMoved atomic.Bool
	queue := c.outbox()
	queue.IgnoreWaits = ignoreWaits
	queue.Ready = func(j job.Job[string]) bool {
		_, isSettled := settled[j.ID]
		return isSettled
	}
	queue.Do = func(ctx context.Context, try *job.Try[string]) error {
		err := c.submit(ctx, try.Report, settled[try.ID])
		if errors.Is(err, vault.ErrMoved) {
			hasMoved.Store(true)
			return job.ErrNotNow
		}
		return err
	}
	queue.GiveUp = func(try *job.Try[string], why error) error {
		if f := settled[try.ID]; c.owns(f.Note) {
			return c.tellStuck(try.Report, f, why)
		}
		return nil
	}
	r.Merge(queue.Run(ctx))
	return r, settling || hasMoved.Load()
}

// submit handles a file, unless it has changed while it waited for its lane.
func (c *Clerk) submit(ctx context.Context, r *vault.Report, f desk.File) error {
	if f.Err == nil && c.Vault.Stamp(f.Path) != f.Stamp {
		return vault.ErrMoved
	}
	if err := c.handle(ctx, r, f); err != nil {
		return err
	}
	c.pollMu.Lock()
	defer c.pollMu.Unlock()
	delete(c.watch.seen, f.Path)
	return c.watch.save()
}

// queueSettled brings the queue in step with the folder, and returns the settled files by the id of their job.
func (c *Clerk) queueSettled(r *vault.Report) (settled map[string]desk.File, settling bool) {
	c.pollMu.Lock()
	defer c.pollMu.Unlock()
	if c.watch == nil {
		c.watch = loadWatch(c.Vault.StateDir)
	}
	// Listed before the files, so that no job is taken for stale which another process has just added.
	queued, err := c.outbox().List()
	r.Fail(err)
	files, sums, err := c.submissions()
	if err != nil {
		r.Fail(err)
		return nil, false
	}
	now := c.Vault.Now().Round(0)
	c.watch.observe(sums, now, flicker)
	settled = map[string]desk.File{}
	isPresent := map[string]bool{}
	for _, f := range files {
		s := c.watch.seen[f.Path]
		id := f.Path + " " + s.Sum
		isPresent[id] = true
		if c.isSettling(f, s, now) {
			settling = true
			continue
		}
		if c.isUnfinished(f, now.Sub(s.Since) >= c.Timing.Grace) {
			continue
		}
		settled[id] = f
		if !c.outbox().Has(id) {
			j := job.Job[string]{ID: id, Lane: c.laneOf(f.Note), Data: f.Path, Queued: s.Since}
			j.Asked = s.Told
			r.Fail(c.outbox().Add(j))
		}
	}
	for _, j := range queued {
		if !isPresent[j.ID] {
			r.Fail(c.outbox().Remove(j.ID))
		}
	}
	r.Fail(c.watch.save())
	return settled, settling
}

func (c *Clerk) isSettling(f desk.File, s sighting, now time.Time) bool {
	still := now.Sub(s.Since)
	if s.Changed {
		return still < c.Timing.Settle || still < c.Timing.Quiet && c.ready(f)
	}
	_, isUnusable := errors.AsType[*vault.Problem](f.Err)
	return !isUnusable && still < c.Timing.Settle
}

// Drain polls until nothing in the outbox is still settling. A file that keeps
// changing is left for the next pass.
func (c *Clerk) Drain(ctx context.Context) vault.Report {
	// Only the wait is limited. An answer that is being carried out has its own deadline.
	deadline := time.Now().Add(c.Timing.Settle + 2*c.Timing.Quiet + PollEvery)
	var all vault.Report
	for isFirst := true; ; isFirst = false {
		r, settling := c.poll(ctx, isFirst)
		all.Merge(r)
		if !settling || time.Now().After(deadline) || !sleep(ctx, min(PollEvery, c.Timing.Settle)) {
			return all
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Wait blocks until an ask is closed. It reads the outbox itself, so it needs no
// daemon.
func (c *Clerk) Wait(ctx context.Context, id string) (desk.Note, error) {
	lastSeen := time.Now()
	lastTidy := time.Now()
	for {
		c.Poll(context.WithoutCancel(ctx)) // our timeout must not cut short the answer to another ask
		if time.Since(lastTidy) > TidyEvery && !c.Paused() {
			c.Tidy(c.WithdrawAfter())
			lastTidy = time.Now()
		}
		// A note that sync is moving can be nowhere for a while.
		n, err := c.Desk.Find(id)
		if err == nil && n.Status.Closed() {
			return n, nil
		}
		if err == nil {
			lastSeen = time.Now()
		} else if time.Since(lastSeen) > c.Timing.Grace {
			return desk.Note{}, fmt.Errorf("ask %s has been deleted or cannot be read: %w", id, err)
		}
		if !sleep(ctx, PollEvery) {
			return desk.Note{}, fmt.Errorf("stopped waiting for ask %s, which stays open: %w", id, context.Cause(ctx))
		}
	}
}
