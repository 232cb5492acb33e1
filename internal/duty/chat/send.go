package chat

import (
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// outgoing is something to send, and how far that has got.
type outgoing struct {
	sent
	Parts []messenger.Message `json:"parts"`
	// Unsure is set while the next part may or may not have arrived.
	Unsure bool `json:"unsure,omitempty"`
}

func (c *Chat) outbox() spool.Dir[outgoing] { return spool.Dir[outgoing](c.dir("out")) }

// reports keeps the text of each brief, for a reply to it.
func (c *Chat) reports() spool.Dir[string] { return spool.Dir[string](c.dir("reports")) }

// enqueue takes the same key twice as one message.
func (c *Chat) enqueue(o outgoing) error {
	queued := c.outbox().Names()
	l, err := c.ledger()
	if err != nil || holds(queued, o.Key) || l.withKey(o.Key).Key != "" {
		return err
	}
	return c.outbox().Put(inOrder(o.Key), o)
}

// Say queues some markdown for the owner. Source names any outside text in it.
func (c *Chat) Say(key, text, source string) error {
	return c.enqueue(outgoing{sent: sent{Key: key, Source: source}, Parts: messages(spans(text))})
}

func (c *Chat) queueReport(key, about, text, source string, scheduled bool) error {
	o := outgoing{sent: sent{Key: key, About: about, Source: source}, Parts: messages(spans(text))}
	for i := range o.Parts {
		o.Parts[i].Broadcast, o.Parts[i].Silent = scheduled, scheduled && c.Quiet()
	}
	c.reports().Prune(time.Now().AddDate(0, -1, 0))
	return errors.Join(c.reports().Put(vault.Sum(key), markdown.Clip(text, 6000)), c.enqueue(o))
}

// Deliver sends a routine's output once, and returns the ids that the service gave it.
// After a failure it stays queued.
func (c *Chat) Deliver(ctx context.Context, key, text, source string) (string, error) {
	unlock, err := c.outbox().Lock(ctx, "send")
	defer unlock()
	if err = cmp.Or(err, c.queueReport(key, key, text, source, true)); err == nil {
		err = c.flush(ctx)
	}
	l, ledgerErr := c.ledger()
	return l.withKey(key).receipt(cmp.Or(err, ledgerErr))
}

// receipt names a message's ids, or else says why there are none.
func (s sent) receipt(why error) (string, error) {
	if s.Key == "" || s.IDs[0] == noID {
		return "", cmp.Or(why, errors.New("the service did not take it"))
	}
	return "message " + strings.Join(s.IDs, ", "), nil
}

// noID stands for the message of an ask that the service refused.
const noID = "none"

// Send empties the queue and, with asks set, keeps the chat in step with the desk. After a
// failure it waits, for as long as the service says.
func (c *Chat) Send(ctx context.Context, asks bool) (r vault.Report) {
	unlock, err := c.outbox().Lock(ctx, "send")
	defer unlock()
	if err == nil {
		err = c.flush(ctx)
	}
	if err == nil && asks {
		err = c.putAsks(ctx)
	}
	if ctx.Err() == nil && (err != nil || c.Health().Error != "") {
		r.Fail(c.note("send", err))
	}
	return r
}

// Backoff is how long to leave a service alone after a failure to send.
func (c *Chat) Backoff() time.Duration {
	if h, _, _ := c.state().Get("send"); h.Error != "" {
		return min(time.Minute, time.Second+c.Memory.Vault.Now().Sub(h.Failing)/4)
	}
	return 0
}

func (c *Chat) flush(ctx context.Context) error {
	for _, name := range c.outbox().Names() {
		o, found, err := c.outbox().Get(name)
		if found && o.Ask != "" && len(o.IDs) == 0 && !o.Unsure {
			if n, err := c.Desk.Find(o.Ask); err == nil && n.Status != desk.Pending {
				found = false // it closed during an outage
			}
		}
		if found {
			err = c.sendParts(ctx, name, o)
		}
		if err != nil && !isFinal(err) {
			return err
		}
		if removeErr := c.outbox().Remove(name); err != nil || removeErr != nil {
			return cmp.Or(removeErr, c.rejected(o, err))
		}
	}
	return nil
}

// rejected puts in the inbox what the service will never take.
func (c *Chat) rejected(o outgoing, why error) error {
	if o.Ask != "" { // it is there already, and must not be tried for ever
		o.IDs, o.Time = []string{noID}, c.Memory.Vault.Now().Add(-holdsUp)
		return errors.Join(why, c.write(record{Sent: &o.sent}))
	} else if o.Parts[0].Broadcast { // its routine fails, and asks
		return why
	}
	var text string
	for _, part := range o.Parts {
		text += part.Text()
	}
	_, err := c.Desk.FileOnce(desk.Ask{
		Type: "chat", From: vault.Chief, Source: o.Source, Key: desk.Occurrence(c.Account, o.Key), Question: "This could not be sent to " + c.Name + ".",
		Quote: markdown.Clip(text, desk.MaxQuote), Options: []desk.Option{{Label: "Done", Sends: "done"}},
	}, 7)
	return errors.Join(why, err)
}

const (
	// Both services ask for about a message a second, and allow short bursts.
	pace        = time.Second
	burst       = 3
	longestWait = 2 * time.Minute
)

func (c *Chat) waitTurn(ctx context.Context) error {
	wait := time.Until(time.Unix(0, c.notBefore.Load()))
	if wait > longestWait {
		return fmt.Errorf("the service asks for a wait of %s", wait.Round(time.Minute))
	}
	return messenger.Sleep(ctx, wait)
}

// Shelve moves the replies that could not be sent to the inbox, for a host that is about to lose its queue.
func (c *Chat) Shelve() (err error) {
	for _, name := range c.outbox().Names() {
		if o, found, _ := c.outbox().Get(name); found && o.Ask == "" && !o.Parts[0].Broadcast {
			err = errors.Join(err, c.rejected(o, nil), c.outbox().Remove(name))
		}
	}
	return err
}

func (c *Chat) sendParts(ctx context.Context, name string, o outgoing) error {
	for len(o.IDs) < len(o.Parts) {
		if err := c.waitTurn(ctx); err != nil {
			return err
		}
		m, unsure := o.Parts[len(o.IDs)], o.Unsure
		if unsure {
			m.Spans = append([]messenger.Span{{Text: "(This may be a repeat.)\n"}}, m.Spans...)
		}
		o.Unsure = true
		if err := c.outbox().Put(name, o); err != nil {
			return err
		}
		id, err := c.Transport.Send(ctx, m)
		c.notBefore.Store(max(c.notBefore.Load()+int64(pace), time.Now().Add(-pace*(burst-1)).UnixNano()))
		if o.Unsure = err != nil && (unsure || !messenger.Unsent(err)); err == nil {
			o.IDs, o.Repeated = append(o.IDs, id), o.Repeated || unsure
		} else if waitFor(err) > 0 {
			c.notBefore.Store(time.Now().Add(waitFor(err)).UnixNano())
		}
		if putErr := c.outbox().Put(name, o); putErr != nil || err != nil && (waitFor(err) == 0 || waitFor(err) > longestWait) {
			return cmp.Or(err, putErr)
		}
	}
	o.Time = c.Memory.Vault.Now()
	return c.write(record{Sent: &o.sent})
}
