package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

// buttons has one for each option and then one to snooze. Each is tied to what the ask showed.
func buttons(n desk.Note) (all []messenger.Button) {
	for i, o := range n.Options {
		all = append(all, messenger.Button{
			Label: markdown.Clip(o.Label, messenger.MaxLabel/2),
			Data:  fmt.Sprint(n.ID, ":", i+1, ":", n.Revision()),
		})
	}
	if n.Type != desk.Pulse {
		all = append(all, messenger.Button{Label: "Later", Data: n.ID + ":later"})
	}
	return all
}

// countsOptions reports whether an option is itself a number, so that numbering them would mislead.
func countsOptions(n desk.Note) bool {
	return slices.ContainsFunc(n.Options, func(o desk.Option) bool { return len(numbers(o.Label)) > 0 })
}

func askSpans(n desk.Note, numbered bool) []messenger.Span {
	var w writer
	if n.Type == desk.Pulse || n.From != vault.Chief && n.From != vault.User && n.From != "" {
		w.add("From "+n.From+"\n", "")
	}
	w.add(n.Question, messenger.Bold)
	if n.Returned != "" {
		w.add("\nIt came back: "+n.Returned, "")
	}
	if n.Quote != "" {
		w.add("\n\n", "")
		w.markdown(n.Quote)
	}
	for i, f := range n.Facts {
		w.add([]string{"\n\n", "\n"}[min(i, 1)], "")
		w.add(f.Label+":", messenger.Bold)
		w.add(" "+f.Text, "")
	}
	for i, o := range n.Options {
		if i == 0 {
			w.add("\n", "")
		}
		mark := "•"
		if numbered {
			mark = fmt.Sprint(i+1, ".")
		}
		w.add("\n"+mark+" "+o.Label, "")
		if !strings.EqualFold(o.Sends, o.Label) {
			w.add(" → ", "")
			w.add(o.Sends, messenger.Code)
		}
	}
	switch {
	case n.Many && numbered:
		w.add("\n\nTo choose several, reply with their numbers.", "")
	case numbered && len(n.Options) > 0:
		w.add("\n\nReply to this message with a number, or in words.", "")
	default:
		w.add("\n\nTo answer in words, reply to this message.", "")
	}
	return w.spans
}

func outcome(n desk.Note) string {
	switch n.Status {
	case desk.Snoozed:
		return "Snoozed until " + n.Until.Format("Mon 2 Jan 15:04") + "."
	case desk.Withdrawn, desk.Undelivered:
		return "Closed: " + markdown.Clip(n.Receipt, 200)
	case desk.Pending:
		return "It was answered elsewhere, or no longer applies."
	}
	return "✓ " + markdown.Clip(markdown.OneLine(n.Answer), 80) + " — " +
		markdown.Clip(cmp.Or(n.Receipt, "on its way to "+n.Host), 100)
}

// closed is an ask's last message, with an outcome in place of its buttons.
func closed(n desk.Note, s sent, outcome string) messenger.Message {
	parts := split(askSpans(n, s.Numbered))
	w := writer{parts[len(parts)-1]}
	w.add("\n\n", "")
	w.add(outcome, messenger.Bold)
	return messenger.Message{Spans: w.spans}
}

func (c *Chat) close(ctx context.Context, n desk.Note, s sent, outcome string) error {
	if err := c.waitTurn(ctx); err != nil {
		return err
	}
	// A message that the user has deleted cannot be edited.
	if err := c.Transport.Edit(ctx, s.IDs[len(s.IDs)-1], closed(n, s, outcome)); err != nil && !isFinal(err) {
		c.notBefore.Store(time.Now().Add(waitFor(err)).UnixNano())
		return err
	}
	s.Closed = true
	return c.write(record{Sent: &s})
}

// waiting lists the pending asks, with those that cannot wait first.
func (c *Chat) waiting() ([]desk.Note, error) {
	pending, err := c.Clerk.Pending()
	pending = slices.DeleteFunc(pending, func(n desk.Note) bool { return n.Type == DownAsk+c.Name })
	rank := func(n desk.Note) int {
		return -slices.Index([]string{"notice-meeting-soon", "resume", desk.Pulse}, n.Type)
	}
	slices.SortStableFunc(pending, func(a, b desk.Note) int { return rank(a) - rank(b) })
	return pending, err
}

const (
	// An ask that is ignored for this long stops holding up the next.
	holdsUp = 24 * time.Hour
	// Someone who has just written is awake, whatever the hour.
	awake = 15 * time.Minute
)

// putAsks brings the chat in step with the desk: outcomes on what has closed, and then the next ask.
func (c *Chat) putAsks(ctx context.Context, out *sender) error {
	pending, err := c.waiting()
	if err != nil {
		return err
	}
	l, err := c.ledger()
	if err != nil {
		return err
	}
	now := c.Memory.Vault.Now()
	busy := false
	unshown := slices.Clone(pending)
	for _, s := range l.showing() {
		i := slices.IndexFunc(pending, func(n desk.Note) bool { return n.ID == s.Ask })
		if i >= 0 && pending[i].Revision() == s.Revision && !s.Again {
			busy = busy || pending[i].Type != desk.Pulse && now.Sub(s.Time) < holdsUp
			unshown = slices.DeleteFunc(unshown, func(n desk.Note) bool { return n.ID == s.Ask })
			continue
		}
		n, err := c.Desk.Find(s.Ask)
		text := outcome(n)
		switch {
		case errors.Is(err, desk.ErrNoAsk):
			n.Question = "Question " + s.Ask
			text = "Its note was deleted."
			err = nil
		case s.Again && n.Status == desk.Pending:
			text = notDone
		case i >= 0:
			text, s.Again = "It has changed, and follows again below.", true
		}
		if err == nil {
			err = c.close(ctx, n, s, text)
		}
		if err != nil {
			return err
		}
	}
	if len(unshown) == 0 || c.Quiet() && now.Sub(time.Unix(c.heard.Load(), 0)) > awake {
		return nil
	}
	return c.putNext(ctx, out, unshown, busy)
}

// putNext sends the asks that do not queue, and the first that does unless another is on show.
func (c *Chat) putNext(ctx context.Context, out *sender, pending []desk.Note, busy bool) error {
	l, err := c.ledger()
	if err != nil {
		return err
	}
	promised := func(n desk.Note) bool { return l.find(func(s sent) bool { return s.Ask == n.ID }).Again }
	busy = busy || slices.ContainsFunc(pending, func(n desk.Note) bool { return n.Type != desk.Pulse && promised(n) })
	for _, n := range pending {
		if n.Type != desk.Pulse && busy && !promised(n) {
			continue
		}
		busy = busy || n.Type != desk.Pulse
		if err := c.sendAsk(ctx, out, l, n); err != nil {
			return err
		}
	}
	return nil
}

func (c *Chat) sendAsk(ctx context.Context, out *sender, l ledger, n desk.Note) error {
	live := c.Listening()
	o := outgoing{
		sent: sent{
			Key:      l.nextKey(n.ID),
			Ask:      n.ID,
			Revision: n.Revision(),
			Numbered: (n.Many || !live) && !countsOptions(n),
			Source:   n.Source,
		},
	}
	o.Parts = messages(askSpans(n, o.Numbered))
	if live || c.Transport.TapsWait() {
		o.Parts[len(o.Parts)-1].Buttons = buttons(n)
	}
	if err := c.enqueue(o); err != nil {
		return err
	}
	return flush(ctx, out)
}

// DeliverAsk puts the ask with a key at once, out of turn, and returns its message's ids.
func (c *Chat) DeliverAsk(ctx context.Context, key string) (string, error) {
	out, err := c.outbox().Hold(ctx, "")
	if err != nil {
		return "", err
	}
	defer out.Release()
	pending, err := c.Clerk.Pending()
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(pending, func(n desk.Note) bool { return n.Key == key })
	if i < 0 {
		return "its ask had already been seen to", nil
	}
	l, err := c.ledger()
	if err != nil {
		return "", err
	}
	shows := func(s sent) bool { return s.Ask == pending[i].ID && !s.Closed }
	if shown := l.find(shows); shown.Key != "" {
		return shown.receipt(nil)
	}
	sendErr := c.sendAsk(ctx, out, l, pending[i])
	l, err = c.ledger()
	return l.find(shows).receipt(errors.Join(sendErr, err))
}
