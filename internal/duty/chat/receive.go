package chat

import (
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// received is an update that is saved, and not yet handled.
type received struct {
	messenger.Update
	Came  time.Time `json:"came,omitzero"` // by this machine's clock
	Tries int       `json:"tries,omitempty"`
	Retry time.Time `json:"retry,omitzero"`
}

func (c *Chat) inbox() spool.Dir[received] { return spool.Dir[received](c.dir("in")) }

// inOrder names a queued item so that names sort by age, and end in its identity.
func inOrder(identity string) string {
	return fmt.Sprintf("%020d-%s", time.Now().UnixNano(), vault.Sum(identity))
}

func holds(names []string, identity string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, vault.Sum(identity)) })
}

// take saves the owner's updates, and drops everyone else's unread.
func (c *Chat) take(updates []messenger.Update, cursor string) error {
	queued := c.inbox().Names() // before the ledger, as an update moves from one to the other
	l, err := c.ledger()
	for _, u := range updates {
		if err != nil || u.User != c.Owner || l.handled[u.ID] || holds(queued, u.ID) || !u.Private && l.withID(u.ReplyTo).Key == "" {
			continue
		}
		queued = append(queued, inOrder(u.ID))
		err = c.inbox().Put(queued[len(queued)-1], received{Update: u, Came: time.Now()})
		if name, _ := commandOf(u); name == "pause" && err == nil {
			_, err = c.Clerk.Pause(c.Actor(), "") // at once, whatever is being handled
		}
	}
	if err == nil && cursor != l.cursor {
		err = c.write(record{Cursor: &cursor})
	}
	if err != nil {
		return err
	}
	c.polled.Store(time.Now().UnixNano())
	return c.note("poll", nil)
}

// Listen receives until ctx ends, through any failure. It tells each to onFault.
func (c *Chat) Listen(ctx context.Context, onFault func(error)) {
	unlock, err := c.state().Lock(ctx, "listen")
	defer unlock()
	if err != nil {
		return
	}
	for wait := time.Second; ctx.Err() == nil; wait = min(2*wait, time.Minute) {
		began := time.Now()
		l, err := c.ledger()
		if err == nil {
			err = c.Transport.Listen(ctx, l.position(c.Memory.Vault.Now()), c.take)
		}
		if time.Since(began) > time.Minute {
			wait = time.Second
		}
		if err != nil && ctx.Err() == nil {
			onFault(c.note("poll", err))
		}
		_ = messenger.Sleep(ctx, max(wait, waitFor(err)))
	}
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
	if r.Fail(err); err != nil {
		unlock()
		return r
	}
	collect := func() error { return c.Transport.Collect(ctx, l.position(c.Memory.Vault.Now()), c.take) }
	for err = collect(); err == nil && c.pasting(); {
		err = cmp.Or(messenger.Sleep(ctx, messenger.BetweenPieces), collect())
	}
	if unlock(); err != nil {
		r.Fail(c.note("poll", err))
	}
	// A fresh clone will not have what is still queued, so the service must keep it.
	if r.Merge(c.Handle(ctx)); len(c.inbox().Names()) > 0 {
		r.Fail(c.write(record{Cursor: &l.cursor}))
	}
	return r
}

const maxTries = 5

// Handle acts on the saved updates, in order. Each action is safe to repeat after a crash.
func (c *Chat) Handle(ctx context.Context) (r vault.Report) {
	if len(c.inbox().Names()) == 0 {
		return r
	}
	unlock, err := c.inbox().Lock(ctx, "handle")
	defer unlock()
	r.Fail(err)
	for tried := ""; ctx.Err() == nil; {
		// Listed anew each time, as more pieces may have come meanwhile.
		names := slices.DeleteFunc(c.inbox().Names(), func(name string) bool { return name <= tried })
		if len(names) == 0 {
			break
		}
		p, found, err := c.join(names)
		if r.Fail(err); p.arriving {
			break
		}
		pieces := names[:1+len(p.rest)]
		if tried = pieces[len(pieces)-1]; !found || p.Retry.After(c.Memory.Vault.Now()) {
			continue
		}
		c.heard.Store(c.Memory.Vault.Now().Unix())
		if err = c.handle(ctx, &r, p); err != nil {
			r.Fail(err)
			r.Fail(c.retry(pieces[0]))
			continue
		}
		for _, name := range slices.Backward(pieces) {
			r.Fail(c.inbox().Remove(name))
		}
	}
	return r
}

func (c *Chat) retry(name string) error {
	u, _, err := c.inbox().Get(name)
	if err != nil {
		return err
	}
	u.Tries++
	u.Retry = c.Memory.Vault.Now().Add(time.Duration(u.Tries) * 5 * time.Second)
	return c.inbox().Put(name, u)
}

// again is a failure that may pass, so the update stays queued.
type again struct{ error }

// ledgerFor first finishes sending an ask that u may answer: one that has arrived, and is not in the ledger yet.
func (c *Chat) ledgerFor(ctx context.Context, u received) (ledger, error) {
	asking := u.ReplyTo != "" && u.Tries < maxTries && slices.ContainsFunc(c.outbox().Names(), func(name string) bool { // before the ledger, as in take
		o, _, _ := c.outbox().Get(name)
		return o.Ask != ""
	})
	l, err := c.ledger()
	if err != nil || !asking || l.withID(u.ReplyTo).Key != "" {
		return l, err
	}
	unlock, err := c.outbox().Lock(ctx, "send")
	defer unlock()
	if err == nil {
		err = c.flush(ctx)
	}
	if err != nil {
		return l, err
	}
	return c.ledger()
}

func (c *Chat) handle(ctx context.Context, r *vault.Report, u paste) error {
	l, err := c.ledgerFor(ctx, u.received)
	if err != nil || l.handled[u.ID] {
		return err
	}
	h := handling{c, ctx, r, l, u.Update}
	text, err := h.act()
	_, mayPass := errors.AsType[again](err)
	_, fileFault := errors.AsType[*fs.PathError](err)
	if (mayPass || fileFault) && u.Tries < maxTries {
		return err
	} else if err != nil {
		text = "That was not done: " + markdown.EscapeAll(redact.All(err.Error()))
	}
	if text != "" {
		if err := c.Say("re "+u.ID, text, ""); err != nil {
			return err
		}
	}
	// The first piece goes last, or after a crash the others would stand alone.
	for _, id := range append(u.rest, u.ID) {
		if err := c.write(record{Handled: id}); err != nil {
			return err
		}
	}
	return nil
}
