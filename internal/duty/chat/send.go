package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

// outgoing is something to send, and how far that has got.
type outgoing struct {
	sent
	Parts []messenger.Message `json:"parts"`
}

// outbox has one lane, so that messages arrive in order. Whoever holds it is the only sender.
// It never gives up on an outage, and the wait after a failure is the whole service's: see SendWhenDue.
func (c *Chat) outbox() job.Queue[outgoing] {
	v := c.Memory.Vault
	return job.Queue[outgoing]{
		Name:        c.Name + " out",
		StateDir:    v.StateDir,
		Now:         v.Now,
		Policy:      job.Policy{Deadline: 30 * time.Minute},
		IgnoreWaits: true,
		Do:          c.send,
		GiveUp:      func(try *job.Try[outgoing], _ error) error { return c.rejected(try.Data) },
		Migrate:     job.FromFolder(c.dir("out"), outgoingFromFormat1),
	}
}

type sender = job.Lane[outgoing]

// asSender waits until nothing else is sending.
func (c *Chat) asSender(ctx context.Context, work func(*sender) error) error {
	lane, err := c.outbox().Hold(ctx, "")
	if err != nil {
		return err
	}
	defer lane.Release()
	return work(lane)
}

// flush sends what is queued, as far as the first failure.
func flush(ctx context.Context, s *sender) error {
	if err := s.RunDue(ctx); err != nil {
		return err
	}
	return ctx.Err()
}

// reports keeps the text of each brief, for a reply to it.
func (c *Chat) reports() spool.Dir[string] { return spool.Dir[string](c.dir("reports")) }

// enqueue takes the same key twice as one message.
func (c *Chat) enqueue(o outgoing) error {
	if c.outbox().Has(o.Key) { // before the ledger, as a message moves from one to the other
		return nil
	}
	l, err := c.ledger()
	if err != nil || l.withKey(o.Key).Key != "" {
		return err
	}
	return c.outbox().Add(job.Job[outgoing]{ID: o.Key, Data: o})
}

// Say queues some markdown for the owner. Source names any outside text in it.
func (c *Chat) Say(key, text, source string) error {
	return c.enqueue(outgoing{sent: sent{Key: key, Source: source}, Parts: messages(spans(text))})
}

func (c *Chat) queueReport(key, about, text, source string, scheduled bool) error {
	o := outgoing{sent: sent{Key: key, About: about, Source: source}, Parts: messages(spans(text))}
	for i := range o.Parts {
		o.Parts[i].Broadcast = scheduled
		o.Parts[i].Silent = scheduled && c.Quiet()
	}
	c.reports().Prune(time.Now().AddDate(0, -1, 0))
	return errors.Join(c.reports().Put(vault.Sum(key), markdown.Clip(text, 6000)), c.enqueue(o))
}

// Deliver sends a routine's output once, and returns the ids that the service gave it.
// After a failure it stays queued.
func (c *Chat) Deliver(ctx context.Context, key, text, source string) (string, error) {
	err := c.asSender(ctx, func(s *sender) error {
		if err := c.queueReport(key, key, text, source, true); err != nil {
			return err
		}
		return flush(ctx, s)
	})
	l, ledgerErr := c.ledger()
	return l.withKey(key).receipt(errors.Join(err, ledgerErr))
}

// receipt names a message's ids, or else says why there are none.
func (s sent) receipt(why error) (string, error) {
	if s.Key != "" && s.IDs[0] != noID {
		return "message " + strings.Join(s.IDs, ", "), nil
	}
	if why != nil {
		return "", why
	}
	return "", errors.New("the service did not take it")
}

// noID stands for the message of an ask that the service refused.
const noID = "none"

// Send empties the queue and, with asks set, keeps the chat in step with the desk.
func (c *Chat) Send(ctx context.Context, asks bool) (r vault.Report) {
	err := c.asSender(ctx, func(s *sender) error {
		if err := flush(ctx, s); err != nil || !asks {
			return err
		}
		return c.putAsks(ctx, s)
	})
	if ctx.Err() == nil && (err != nil || c.Health().Error != "") {
		r.Fail(c.note("send", err))
	}
	return r
}

// outagePolicy is how long a service is left alone after it has failed.
var outagePolicy = job.Policy{Waits: []time.Duration{
	time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second, 32 * time.Second, time.Minute,
}}

// SendWhenDue is Send for the daemon, which calls it too often for a service that is down.
func (c *Chat) SendWhenDue(ctx context.Context, asks bool) (r vault.Report) {
	r.Fail(c.sending.Try(outagePolicy, c.Memory.Vault.Now, func() error {
		return errors.Join(c.Send(ctx, asks).Problems...)
	}))
	return r
}

func (c *Chat) send(ctx context.Context, try *job.Try[outgoing]) error {
	if o := try.Data; o.Ask != "" && len(o.IDs) == 0 && !try.MayHaveBeenDone {
		n, err := c.Desk.Find(o.Ask)
		if err == nil && n.Status != desk.Pending {
			return nil // it closed during an outage
		}
	}
	err := c.sendParts(ctx, try)
	if isFinal(err) {
		return job.Final(err)
	}
	return err
}

// rejected puts in the inbox what the service will never take.
func (c *Chat) rejected(o outgoing) error {
	if o.Ask != "" { // it is there already, and must not be tried for ever
		o.IDs = []string{noID}
		o.Time = c.Memory.Vault.Now().Add(-holdsUp)
		return c.write(record{Sent: &o.sent})
	}
	if o.Parts[0].Broadcast { // its routine fails, and asks
		return nil
	}
	var text string
	for _, part := range o.Parts {
		text += part.Text()
	}
	_, err := c.Desk.FileOnce(desk.Ask{
		Type:     "chat",
		From:     vault.Chief,
		Source:   o.Source,
		Key:      desk.Occurrence(c.Account, o.Key),
		Question: "This could not be sent to " + c.Name + ".",
		Quote:    markdown.Clip(text, desk.MaxQuote),
		Options:  []desk.Option{{Label: "Done", Sends: "done"}},
	}, 7)
	return err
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

// MoveUnsentToInbox moves the replies that could not be sent to the inbox, for a host that is about to lose its queue.
func (c *Chat) MoveUnsentToInbox() error {
	jobs, err := c.outbox().List()
	for _, j := range jobs {
		if j.Data.Ask == "" && !j.Data.Parts[0].Broadcast {
			err = errors.Join(err, c.rejected(j.Data), c.outbox().Remove(j.ID))
		}
	}
	return err
}

func (c *Chat) sendParts(ctx context.Context, try *job.Try[outgoing]) error {
	o := &try.Data
	for len(o.IDs) < len(o.Parts) {
		if err := c.waitTurn(ctx); err != nil {
			return err
		}
		mayRepeat := try.MayHaveBeenDone
		err := try.Act(func() error { return c.sendNextPart(ctx, o, mayRepeat) })
		isShortRateLimit := waitFor(err) > 0 && waitFor(err) <= longestWait // waitTurn sits it out
		if err != nil && !isShortRateLimit {
			return err
		}
	}
	o.Time = c.Memory.Vault.Now()
	return c.write(record{Sent: &o.sent})
}

func (c *Chat) sendNextPart(ctx context.Context, o *outgoing, mayRepeat bool) error {
	m := o.Parts[len(o.IDs)]
	if mayRepeat {
		m.Spans = append([]messenger.Span{{Text: "(This may be a repeat.)\n"}}, m.Spans...)
	}
	id, err := c.Transport.Send(ctx, m)
	c.notBefore.Store(max(c.notBefore.Load()+int64(pace), time.Now().Add(-pace*(burst-1)).UnixNano()))
	if wait := waitFor(err); wait > 0 {
		c.notBefore.Store(time.Now().Add(wait).UnixNano())
	}
	if messenger.Unsent(err) {
		return job.NotDone(err)
	}
	if err != nil {
		return err // the service may have taken it before the connection broke
	}
	o.IDs = append(o.IDs, id)
	o.Repeated = o.Repeated || mayRepeat
	return nil
}
