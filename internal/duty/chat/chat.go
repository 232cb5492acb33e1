// Package chat brings the desk to a messaging service, and the owner's answers back.
package chat

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

// Desk is the part of the clerk that a chat needs.
type Desk interface {
	Pending() ([]desk.Note, error)
	Paused() bool
}

// Said is the owner's words, for the chief.
type Said struct {
	ID, Text string
	// About is the message that they answer, and Source names any outside text in either.
	About, Source string
}

// Services is what a chat can have done.
type Services struct {
	Memory     memory.Memory
	Desk       *desk.Desk
	Clerk      Desk
	Operations Operations
	Quiet      func() bool
	// Converse queues a turn, whose reply comes to Say. A desk.Refusal says why it cannot,
	// and waits says why the reply will be late.
	Converse func(chat string, s Said) (waits string, err error)
	Forget   func(chat string) error
}

// Chat is one service, with its owner. It is safe for several goroutines.
type Chat struct {
	Services
	Name, Owner string
	// Account tells one bot's message ids from another's.
	Account   string
	Transport messenger.Transport

	records   vault.RecordCache[record]
	sending   job.Backoff
	notBefore atomic.Int64 // when the service will next take a message
	heard     atomic.Int64 // when the owner last wrote or tapped
	polled    atomic.Int64 // when this process last heard from the service
}

// Actor is the owner's name in the log, when they act from here.
func (c *Chat) Actor() string { return "user on " + c.Name }

// ModelActor is the model's, in a conversation here.
func (c *Chat) ModelActor() string { return "chat on " + c.Name }

func (c *Chat) dir(name string) string {
	return filepath.Join(c.Memory.Vault.StateDir, "chat", c.Name, name)
}

// Health is how the connection is doing.
type Health struct {
	Name     string    `json:"name"`
	LastPoll time.Time `json:"last_poll,omitzero"`
	Failing  time.Time `json:"failing_since,omitzero"`
	Error    string    `json:"error,omitempty"`
	Queued   int       `json:"queued"`
}

func (c *Chat) state() spool.Dir[Health] { return spool.Dir[Health](c.dir("")) }

// Health returns the last good poll, and what has failed since.
func (c *Chat) Health() Health {
	h, _, _ := c.state().Get("poll") // the next poll replaces a damaged one
	if sending, _, _ := c.state().Get("send"); h.Error == "" {
		h.Failing, h.Error = sending.Failing, sending.Error
	}
	h.Name = c.Name
	h.Queued = c.outbox().Len()
	return h
}

// QueueHealth says how the messages stand that wait to be handled, and to be sent.
func (c *Chat) QueueHealth() []job.Health {
	return []job.Health{c.inbox().Health(), c.outbox().Health()}
}

// DownAsk is the type of the ask that says a chat does not work.
const DownAsk = "chat-down"

// note records how a poll or a send went, and tells the desk after an hour of failing.
func (c *Chat) note(what string, failure error) error {
	h, _, _ := c.state().Get(what)
	now := c.Memory.Vault.Now()
	if failure == nil {
		if h.Error == "" && now.Sub(h.LastPoll).Abs() < 15*time.Second {
			return nil
		}
		return c.state().Put(what, Health{LastPoll: now})
	}
	h.Failing = cmp.Or(h.Failing, now)
	h.Error = markdown.Clip(redact.All(failure.Error()), 300)
	err := c.state().Put(what, h)
	if since := c.Health().Failing; now.Sub(since) > time.Hour && err == nil {
		_, err = c.Desk.FileOnce(desk.Ask{
			Type: DownAsk + c.Name, From: vault.Chief, Key: desk.Occurrence(DownAsk, c.Name,
				since.Format(time.RFC3339)), Options: []desk.Option{{Label: "I know", Sends: "ok"}},
			Question: fmt.Sprintf("The chat on %s has not worked since %s. Can you fix it?", c.Name,
				since.Format("Mon 2 Jan 15:04")), Facts: []desk.Fact{{Label: "Why", Text: h.Error}},
		}, 90)
	}
	return errors.Join(fmt.Errorf("%s: %s", c.Name, h.Error), err)
}

// DownHandler withdraws that ask once the chat works.
func (c *Chat) DownHandler() desk.Handler {
	return desk.Handler{WhyObsolete: func(desk.Note) string {
		if c.Health().Error == "" {
			return "it works again"
		}
		return ""
	}}
}
