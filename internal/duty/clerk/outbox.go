package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

const stuckAsk = "notice"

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
		sums[f.Path] = vault.Sum(c.answeredCopy(f.Note).Src)
		if f.Err != nil {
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

// isUnfinished reports whether a file is left alone for now, as its user or the sync may have more to add.
func (c *Clerk) isUnfinished(f desk.File, overdue bool) bool {
	switch {
	case f.Err != nil:
		return false
	case vault.IsConflictCopy(path.Base(f.Path)):
		return !overdue
	case f.Note.IsAsk():
		n := c.answeredCopy(f.Note)
		_, err := n.Given()
		if overdue || !n.Cut && !errors.Is(err, desk.ErrNoAnswer) {
			return false
		}
		closed, err := c.Desk.WasClosed(f.Note)
		return !closed && err == nil
	}
	hasOnlyATitle := f.Note.Type == "" && !strings.HasPrefix(path.Base(f.Path), "Untitled")
	return isBlank(f.Note) && (!overdue || !hasOnlyATitle)
}

// handle returns nil once the file has left the outbox.
func (c *Clerk) handle(ctx context.Context, r *vault.Report, f desk.File) error {
	switch {
	case f.Err != nil:
		return f.Err
	case vault.IsConflictCopy(path.Base(f.Path)):
		return c.handleConflict(ctx, r, f.Note)
	case f.Note.IsAsk():
		return c.handleAsk(ctx, r, f.Note)
	case isBlank(f.Note):
		return &vault.Problem{
			Path: f.Path,
			What: "has a title but no text",
			Fix:  "type your message in the note, or delete it",
		}
	}
	return c.handleMessage(r, f)
}

func (c *Clerk) handleAsk(ctx context.Context, r *vault.Report, submitted desk.Note) error {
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
	case n.Cut:
		return c.giveBack(r, submitted,
			"its Reply field was missing, so it may be cut short. Put your words after Reply")
	case errors.Is(err, desk.ErrTwoTicked):
		return c.giveBack(r, submitted, err.Error()+". Leave one")
	case errors.Is(err, desk.ErrStray):
		return c.giveBack(r, submitted, err.Error()+". Put them after Reply or delete them")
	case err != nil:
		return c.giveBack(r, submitted, err.Error()+". Tick one or type a reply")
	}
	_, change, err := c.deliver(ctx, vault.User, n, answer, false)
	r.Add(change, nil)
	if reason, refused := errors.AsType[desk.Refusal](err); refused {
		if err := c.giveBack(r, submitted, string(reason)+". Keep the note here, or answer again"); err != nil {
			return err
		}
		return c.answers().Remove(n.ID)
	}
	if err != nil {
		return err
	}
	if n.Path != submitted.Path {
		r.Add(c.putAway(submitted))
	}
	open, err := c.Desk.Open()
	r.Fail(err)
	if err == nil {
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
func (c *Clerk) handleConflict(ctx context.Context, r *vault.Report, n desk.Note) error {
	if closed, _ := c.Desk.WasClosed(n); n.IsAsk() && closed {
		return c.handleAsk(ctx, r, n)
	}
	return desk.ConflictCopy(n.Path)
}

// tellStuck files an ask about a file that cannot be acted on, since a phone
// shows no error messages.
func (c *Clerk) tellStuck(r *vault.Report, f desk.File, why error) error {
	_, change, err := c.Desk.File(vault.Chief, desk.Ask{
		Type: stuckAsk, From: vault.Chief, Subject: f.Path, Key: desk.Occurrence(stuckAsk, f.Path),
		Question: "A file in the outbox was not sent. Can you fix it?",
		Facts:    []desk.Fact{{Label: "Why", Text: excerpt(why.Error())}},
		Options:  []desk.Option{{Label: "Leave it there", Sends: "leave it"}},
	})
	r.Add(change, nil)
	return err
}
