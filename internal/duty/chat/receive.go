package chat

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

// received is an update that is saved, and not yet handled.
type received struct {
	messenger.Update
	Came time.Time `json:"came,omitzero"` // by this machine's clock
}

var handlePolicy = job.Policy{
	Deadline: 30 * time.Minute,
	Waits:    []time.Duration{5 * time.Second, 10 * time.Second, 15 * time.Second, 20 * time.Second, 25 * time.Second},
	MaxTries: 6,
	Overtake: true,
}

func (c *Chat) inbox() job.Queue[received] {
	v := c.Memory.Vault
	return job.Queue[received]{
		Name:     c.Name + " in",
		StateDir: v.StateDir,
		Now:      v.Now,
		Policy:   handlePolicy,
		Ready:    c.isWhole,
		Do:       c.handle,
		GiveUp:   c.giveUp,
		Migrate:  job.FromFolder(c.dir("in"), receivedFromFormat1),
	}
}

// approvalAsk is the type of the asks whose answer runs a tool, which can take minutes.
const approvalAsk = "approval"

// laneOf keeps updates in one lane and so in order, but for the answers to an approval.
func (c *Chat) laneOf(u messenger.Update, l ledger) string {
	id := l.withID(u.ReplyTo).Ask
	if u.Tap != "" {
		id, _, _ = strings.Cut(u.Tap, ":")
	} else if len(numbers(u.Text)) == 0 {
		return ""
	}
	if id == "" {
		return ""
	}
	n, err := c.Desk.Find(id)
	if err != nil || n.Type != approvalAsk {
		return ""
	}
	return id
}

// take saves the owner's updates, and drops everyone else's unread.
func (c *Chat) take(updates []messenger.Update, cursor string) error {
	// The queue is read before the ledger, as an update moves from one to the other.
	updates = slices.DeleteFunc(slices.Clone(updates), func(u messenger.Update) bool {
		return u.User != c.Owner || c.inbox().Has(u.ID)
	})
	l, err := c.ledger()
	if err != nil {
		return err
	}
	for _, u := range updates {
		if l.handled[u.ID] || !u.Private && l.withID(u.ReplyTo).Key == "" {
			continue
		}
		if err := c.save(u, l); err != nil {
			return err
		}
	}
	if cursor != l.cursor {
		if err := c.write(record{Cursor: &cursor}); err != nil {
			return err
		}
	}
	c.polled.Store(time.Now().UnixNano())
	return c.note("poll", nil)
}

func (c *Chat) save(u messenger.Update, l ledger) error {
	err := c.inbox().Add(job.Job[received]{ID: u.ID, Lane: c.laneOf(u, l), Data: received{u, time.Now()}})
	if err != nil {
		return err
	}
	if name, _ := commandOf(u); name == "pause" {
		_, err = c.Operations.Pause(context.Background(), c.owner()) // at once, whatever is being handled
	}
	return err
}

// Listen receives until ctx ends, through any failure. It tells each to onFault.
func (c *Chat) Listen(ctx context.Context, onFault func(error)) {
	unlock, err := c.state().Lock(ctx, "listen")
	defer unlock()
	if err != nil {
		return
	}
	now := c.Memory.Vault.Now
	job.KeepRunning(ctx, outagePolicy, now, func() error {
		l, err := c.ledger()
		if err == nil {
			err = c.Transport.Listen(ctx, l.position(now()), c.take)
		}
		if err != nil && ctx.Err() == nil {
			onFault(c.note("poll", err))
		}
		return job.RetryAfter(waitFor(err), err)
	})
}

func waitFor(err error) time.Duration {
	if refused, ok := errors.AsType[*messenger.Refused](err); ok {
		return refused.Wait
	}
	return 0
}

func isFinal(err error) bool {
	refused, ok := errors.AsType[*messenger.Refused](err)
	return ok && refused.Final
}

// Listening reports whether a daemon is receiving.
func (c *Chat) Listening() bool {
	unlock, free := c.state().TryLock("listen")
	unlock()
	return !free
}

// Collect receives what is waiting, unless a daemon does, and handles it.
func (c *Chat) Collect(ctx context.Context) (r vault.Report) {
	unlock, free := c.state().TryLock("listen")
	if !free {
		return c.Handle(ctx)
	}
	l, err := c.ledger()
	r.Fail(err)
	if err != nil {
		unlock()
		return r
	}
	collect := func() error { return c.Transport.Collect(ctx, l.position(c.Memory.Vault.Now()), c.take) }
	err = collect()
	for err == nil && c.pasting() {
		err = messenger.Sleep(ctx, messenger.BetweenPieces)
		if err == nil {
			err = collect()
		}
	}
	unlock()
	if err != nil {
		r.Fail(c.note("poll", err))
	}
	// A fresh clone will not have what is still queued, so the service must keep it.
	r.Merge(c.Handle(ctx))
	if c.inbox().Len() > 0 {
		r.Fail(c.write(record{Cursor: &l.cursor}))
	}
	return r
}

// Handle acts on the saved updates, in order. Each action is safe to repeat after a crash.
func (c *Chat) Handle(ctx context.Context) vault.Report { return c.inbox().Run(ctx) }

// again is a failure that may pass, so the update stays queued.
type again struct{ error }

// ledgerFor first finishes sending an ask that u may answer: one that has arrived, and is not in the ledger yet.
func (c *Chat) ledgerFor(ctx context.Context, u messenger.Update) (ledger, error) {
	if u.ReplyTo == "" {
		return c.ledger()
	}
	queued, _ := c.outbox().List() // before the ledger, as in take
	isAsking := slices.ContainsFunc(queued, func(j job.Job[outgoing]) bool { return j.Data.Ask != "" })
	l, err := c.ledger()
	if err != nil || !isAsking || l.withID(u.ReplyTo).Key != "" {
		return l, err
	}
	if err := c.asSender(ctx, func(s *sender) error { return flush(ctx, s) }); err != nil {
		return l, again{err}
	}
	return c.ledger()
}

func (c *Chat) handle(ctx context.Context, try *job.Try[received]) error {
	p := c.pasteOf(try.Job)
	c.heard.Store(c.Memory.Vault.Now().Unix())
	l, err := c.ledgerFor(ctx, p.Update)
	if _, isOutage := errors.AsType[again](err); err != nil && (!isOutage || !try.IsLast()) {
		return err
	}
	if l.handled[p.ID] {
		return c.dropPieces(p)
	}
	text, err := handling{c, ctx, try.Report, l, p.Update}.act()
	_, mayPass := errors.AsType[again](err)
	_, fileFault := errors.AsType[*fs.PathError](err)
	if mayPass || fileFault {
		return err
	}
	if err != nil {
		text = notDoneText(err)
	}
	return c.finish(p, text)
}

func (c *Chat) giveUp(try *job.Try[received], why error) error {
	p := c.pasteOf(try.Job)
	l, err := c.ledger()
	if err != nil {
		return err
	}
	if l.handled[p.ID] {
		return c.dropPieces(p)
	}
	return c.finish(p, notDoneText(why))
}

func notDoneText(why error) string {
	return "That was not done: " + markdown.EscapeAll(redact.All(why.Error()))
}

// finish queues the reply to a message, if it has one, and records it as handled.
func (c *Chat) finish(p paste, reply string) error {
	if reply != "" {
		if err := c.Say("re "+p.ID, reply, ""); err != nil {
			return err
		}
	}
	// The first piece goes last, or after a crash the others would stand alone.
	for _, id := range append(slices.Clone(p.rest), p.ID) {
		if err := c.write(record{Handled: id}); err != nil {
			return err
		}
	}
	return c.dropPieces(p)
}

func (c *Chat) dropPieces(p paste) error {
	for _, id := range slices.Backward(p.rest) {
		if err := c.inbox().Remove(id); err != nil {
			return err
		}
	}
	return nil
}
