package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// PollEvery is how often the outbox is read. File events are not used, because
// sync services and network disks do not send them reliably.
const PollEvery = 250 * time.Millisecond

const (
	stuckAsk   = "notice"
	retryAfter = 5 * time.Second
	// A file that is back within this time was being saved, not sent anew.
	flicker = 2 * time.Second
)

// errWaiting means that a file is left for the user to finish.
var errWaiting = errors.New("waiting")

// Poll acts on each file in the outbox whose content has settled. It also
// reports whether any file has yet to settle.
func (c *Clerk) Poll() (r vault.Report, settling bool) {
	c.pollMu.Lock()
	defer c.pollMu.Unlock()
	if c.watch == nil {
		c.watch = loadWatch(c.Vault.StateDir)
	}
	files, sums, err := c.submissions()
	if err != nil {
		return vault.Report{Problems: []error{err}}, false
	}
	now := c.Vault.Now().Round(0)
	c.watch.observe(sums, now, flicker)
	for _, f := range files {
		s := c.watch.seen[f.Path]
		still := now.Sub(s.Since)
		if _, refused := errors.AsType[*vault.Problem](f.Err); (!refused || s.Changed) && still < c.Timing.Settle || s.Changed && still < c.Timing.Quiet && c.ready(f) {
			settling = true
			continue
		}
		if now.Before(s.Retry) {
			continue
		}
		switch err := c.handle(&r, f, still >= c.Timing.Grace); {
		case err == nil:
			delete(c.watch.seen, f.Path)
		case errors.Is(err, vault.ErrMoved):
			settling = true
		case !errors.Is(err, errWaiting):
			r.Fail(err)
			if s.Retry = now.Add(retryAfter); still >= c.Timing.Grace && !s.Told && c.owns(f.Note) {
				s.Told = c.tellStuck(&r, f, err)
			}
			c.watch.seen[f.Path] = s
		}
	}
	r.Fail(c.watch.save())
	return r, settling
}

// submissions lists this machine's files in the outbox, with a sum of each.
func (c *Clerk) submissions() ([]desk.File, map[string]string, error) {
	files, err := c.Desk.List(c.Vault.Layout.Outbox())
	files = slices.DeleteFunc(files, func(f desk.File) bool { return f.Err == nil && !c.owns(f.Note) })
	// An original has a shorter name than its copies, and goes first.
	slices.SortStableFunc(files, func(a, b desk.File) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Stamp.Modified, b.Stamp.Modified))
	})
	sums := map[string]string{}
	for _, f := range files {
		if sums[f.Path] = vault.Sum(c.answeredCopy(f.Note).Src); f.Err != nil {
			sums[f.Path] = fmt.Sprint(f.Stamp.Size, f.Stamp.Modified)
		}
	}
	return files, sums, err
}

// answeredCopy returns the note that holds a submitted ask's answer. When a move
// syncs before an edit, the edit can land under the old name in the inbox.
func (c *Clerk) answeredCopy(n desk.Note) desk.Note {
	if _, err := n.Given(); !n.IsAsk() || !errors.Is(err, desk.ErrNoAnswer) {
		return n
	}
	copies, _ := c.Desk.Copies()
	for _, other := range copies {
		if _, err := other.Given(); other.ID == n.ID && !c.Desk.Submitted(other) && err == nil {
			return other
		}
	}
	return n
}

// ready reports whether a file holds something to send.
func (c *Clerk) ready(f desk.File) bool {
	if f.Note.IsAsk() {
		_, err := c.answeredCopy(f.Note).Given()
		return !errors.Is(err, desk.ErrNoAnswer)
	}
	return f.Err == nil && !isBlank(f.Note)
}

// handle returns nil once the file has left the outbox.
func (c *Clerk) handle(r *vault.Report, f desk.File, overdue bool) error {
	switch {
	case f.Err != nil:
		return f.Err
	case vault.IsConflictCopy(path.Base(f.Path)):
		return c.handleConflict(r, f.Note, overdue)
	case f.Note.IsAsk():
		return c.handleAsk(r, f.Note, overdue)
	case isBlank(f.Note) && overdue && f.Note.Type == "" && !strings.HasPrefix(path.Base(f.Path), "Untitled"):
		return &vault.Problem{Path: f.Path, What: "has a title but no text", Fix: "type your message in the note, or delete it"}
	case isBlank(f.Note):
		return errWaiting
	}
	return c.handleMessage(r, f)
}

func (c *Clerk) handleAsk(r *vault.Report, submitted desk.Note, overdue bool) error {
	if closed, err := c.Desk.WasClosed(submitted); closed || err != nil {
		var change vault.Change
		if closed {
			change, err = c.putAway(submitted)
		}
		r.Add(change, nil)
		return err
	}
	n := c.answeredCopy(submitted)
	answer, err := n.Given()
	switch {
	case (n.Cut || errors.Is(err, desk.ErrNoAnswer)) && !overdue:
		return errWaiting
	case n.Cut:
		return c.giveBack(r, submitted, "its Reply field was missing, so it may be cut short. Put your words after Reply")
	case errors.Is(err, desk.ErrTwoTicked):
		return c.giveBack(r, submitted, err.Error()+". Leave one")
	case errors.Is(err, desk.ErrStray):
		return c.giveBack(r, submitted, err.Error()+". Put them after Reply or delete them")
	case err != nil:
		return c.giveBack(r, submitted, err.Error()+". Tick one or type a reply")
	}
	_, change, err := c.deliver(context.Background(), vault.User, n, answer, false)
	r.Add(change, nil)
	if reason, refused := errors.AsType[desk.Refusal](err); refused {
		if err := c.giveBack(r, submitted, string(reason)+". Keep the note here, or answer again"); err != nil {
			return err
		}
		return c.intents().Remove(n.ID)
	} else if err != nil {
		return err
	}
	if n.Path != submitted.Path {
		r.Add(c.putAway(submitted))
	}
	open, err := c.Desk.Open()
	if r.Fail(err); err == nil {
		c.clearInbox(r, open)
	}
	return nil
}

// giveBack returns an ask to the inbox, in place of any plain copy left there.
func (c *Clerk) giveBack(r *vault.Report, n desk.Note, reason string) error {
	return c.change(r, vault.Chief, func(tx *vault.Tx) error {
		copies, err := c.Desk.Copies()
		for _, other := range copies {
			if other.ID == n.ID && !c.Desk.Submitted(other) && !other.AddsTo(n) {
				err = errors.Join(err, c.Desk.Discard(tx, other))
			}
		}
		tx.Summary = fmt.Sprintf("Return %s to the inbox: %s", n.ID, reason)
		return errors.Join(err, c.Desk.Return(tx, n, reason+", then move the note to the outbox."))
	})
}

// handleConflict never acts on a conflict copy. Once its ask is closed and the
// sync has had time to calm down, it is put away like any late copy.
func (c *Clerk) handleConflict(r *vault.Report, n desk.Note, overdue bool) error {
	if !overdue {
		return errWaiting
	}
	if closed, _ := c.Desk.WasClosed(n); n.IsAsk() && closed {
		return c.handleAsk(r, n, overdue)
	}
	return desk.ConflictCopy(n.Path)
}

// tellStuck files an ask about a file that cannot be acted on, since a phone
// shows no error messages.
func (c *Clerk) tellStuck(r *vault.Report, f desk.File, why error) bool {
	_, change, err := c.Desk.File(vault.Chief, desk.Ask{
		Type: stuckAsk, From: vault.Chief, Subject: f.Path, Key: desk.Occurrence(stuckAsk, f.Path),
		Question: "A file in the outbox was not sent. Can you fix it?",
		Facts:    []desk.Fact{{Label: "Why", Text: excerpt(why.Error())}},
		Options:  []desk.Option{{Label: "Leave it there", Sends: "leave it"}},
	})
	r.Add(change, err)
	return err == nil
}

// Drain polls until nothing in the outbox is still settling. A file that keeps
// changing is left for the next pass.
func (c *Clerk) Drain(ctx context.Context) vault.Report {
	ctx, cancel := context.WithTimeout(ctx, c.Timing.Settle+2*c.Timing.Quiet+PollEvery)
	defer cancel()
	var all vault.Report
	for {
		r, settling := c.Poll()
		all.Merge(r)
		if !settling || !sleep(ctx, min(PollEvery, c.Timing.Settle)) {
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
	lastSeen, lastTidy := time.Now(), time.Now()
	for {
		c.Poll()
		if time.Since(lastTidy) > TidyEvery && !c.Paused() {
			c.Tidy(c.Patience())
			lastTidy = time.Now()
		}
		// A note that sync is moving can be nowhere for a while.
		if n, err := c.Desk.Find(id); err == nil && n.Status.Closed() {
			return n, nil
		} else if err == nil {
			lastSeen = time.Now()
		} else if time.Since(lastSeen) > c.Timing.Grace {
			return desk.Note{}, fmt.Errorf("ask %s has been deleted or cannot be read: %w", id, err)
		}
		if !sleep(ctx, PollEvery) {
			return desk.Note{}, fmt.Errorf("stopped waiting for ask %s, which stays open: %w", id, context.Cause(ctx))
		}
	}
}
