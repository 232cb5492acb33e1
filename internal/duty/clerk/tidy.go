package clerk

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// TidyEvery is the pace of Tidy in a process that keeps running.
const TidyEvery = 2 * time.Second

// WithdrawAfter is how long an ask must be obsolete before such a process withdraws it: a little longer than a file
// takes to settle.
func (c *Clerk) WithdrawAfter() time.Duration { return c.Timing.Settle * 3 / 2 }

// Tidy withdraws asks that no longer apply, wakes snoozed ones and clears stale
// copies from the inbox. An ask must have been obsolete for the given time, so
// that a task on its way from one note to another does not count as gone.
func (c *Clerk) Tidy(patience time.Duration) vault.Report {
	c.tidyMu.Lock()
	defer c.tidyMu.Unlock()
	var r vault.Report
	open, err := c.Desk.Open()
	r.Fail(err)
	mootSince := map[string]time.Time{}
	for _, n := range open {
		// What the user has submitted is the outbox's business.
		if !c.owns(n) || c.Desk.Submitted(n) {
			continue
		}
		if reason := c.whyObsolete(n); reason != "" {
			mootSince[n.ID] = c.mootSince[n.ID]
			if mootSince[n.ID].IsZero() {
				mootSince[n.ID] = time.Now()
			}
			if time.Since(mootSince[n.ID]) >= patience || reason == taskDone {
				delete(mootSince, n.ID)
				r.Add(c.Desk.Withdraw(n, reason))
			}
		} else if n.Status == desk.Pending && !n.Until.IsZero() {
			r.Add(c.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
				tx.Summary = fmt.Sprintf("Wake %s: %s", n.ID, n.Question)
				_, err := c.Desk.Snooze(tx, n, time.Time{})
				return err
			}))
		}
	}
	c.mootSince = mootSince
	c.Desk.ForgetOldKeys()
	r.Fail(c.forgetClosed())
	c.clearInbox(&r, open)
	misplaced, err := c.Desk.Misplaced()
	r.Fail(err)
	for _, n := range misplaced {
		_, err := n.Given()
		if !c.owns(n) {
			continue
		}
		if errors.Is(err, desk.ErrNoAnswer) {
			r.Add(c.Desk.Withdraw(n, "you moved it to the archive"))
		} else {
			r.Fail(c.giveBack(&r, n, "an answer in the archive is not sent. Check it"))
		}
	}
	return r
}

// TidyOnce is Tidy for a process that does not stay: it waits out the patience itself.
func (c *Clerk) TidyOnce(ctx context.Context) vault.Report {
	r := c.Tidy(c.WithdrawAfter())
	c.tidyMu.Lock()
	unsure := len(c.mootSince) > 0
	c.tidyMu.Unlock()
	if unsure && sleep(ctx, c.WithdrawAfter()) {
		r.Merge(c.Tidy(c.WithdrawAfter()))
	}
	return r
}

// clearInbox puts away the inbox's copies of asks that are not among the open.
func (c *Clerk) clearInbox(r *vault.Report, open []desk.Note) {
	copies, err := c.Desk.Copies()
	r.Fail(err)
	for _, n := range copies {
		if !c.owns(n) || c.Desk.Submitted(n) || slices.ContainsFunc(open, func(o desk.Note) bool {
			return o.ID == n.ID
		}) {
			continue
		}
		if closed, err := c.Desk.WasClosed(n); closed {
			r.Add(c.putAway(n))
		} else {
			r.Fail(err)
		}
	}
}

// putAway deals with a copy of a closed ask. It is never acted on. If it holds
// anything new it is kept, and if that is an answer the user is told.
func (c *Clerk) putAway(n desk.Note) (vault.Change, error) {
	archived, found, err := c.Desk.Archived(n.ID)
	if err != nil {
		return vault.Change{}, err
	}
	return c.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
		if found && (!n.AddsTo(archived) || !c.Desk.Masked(n).AddsTo(archived)) {
			tx.Summary = fmt.Sprintf("Remove a spare copy of %s, which is closed", n.ID)
			return c.Desk.Discard(tx, n)
		}
		tx.Summary = fmt.Sprintf("Archive a copy of %s, which is closed", n.ID)
		kept, err := c.Desk.ArchiveUnanswered(tx, n, "not sent, as the ask was already closed")
		if !found {
			archived = n
		}
		answer, unanswered := n.Given()
		if err != nil || unanswered != nil || n.Text(answer.Masked()) == archived.Answer {
			return err
		}
		facts := []desk.Fact{{Label: "Question", Text: markdown.Clip(n.Question, 300)}}
		if archived.Answer != "" {
			facts = append(facts, desk.Fact{Label: "Sent earlier", Text: excerpt(archived.Answer)})
		} else if archived.Receipt != "" {
			facts = append(facts, desk.Fact{Label: "Closed", Text: excerpt(archived.Receipt)})
		}
		_, err = c.Desk.Put(tx, unsent("An answer came after its question had closed. Keep it as a task?", kept,
			n.Text(answer), facts...))
		return err
	})
}

func excerpt(text string) string { return markdown.Clip(markdown.OneLine(redact.Keys(text)), 300) }

// RestoreTemplates puts back the desk's folders, the message templates and, while paused,
// the Resume ask.
func (c *Clerk) RestoreTemplates() vault.Report {
	var r vault.Report
	l := c.Vault.Layout
	for _, dir := range []string{l.Inbox(), l.Outbox()} {
		if c.Vault.Stamp(dir) == (vault.Stamp{}) {
			r.Fail(c.Vault.MakeFolder(dir))
		}
	}
	if !c.owns(desk.Note{}) {
		return r
	}
	for _, t := range desk.Templates() {
		if p := path.Join(l.Create(), t.Name); c.Vault.Stamp(p) == (vault.Stamp{}) && !c.Vault.Exists(p) {
			r.Add(c.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
				tx.Summary = "Put back the template " + t.Name
				if c.Vault.Exists(p) {
					return nil
				}
				return tx.Create(p, t.Text)
			}))
		}
	}
	if c.Paused() {
		open, err := c.Desk.Open()
		if err == nil && !slices.ContainsFunc(open, func(n desk.Note) bool { return n.Type == resumeAsk }) {
			r.Add(c.Pause(vault.Chief, ""))
		}
	}
	return r
}
