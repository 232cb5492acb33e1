// Package clerk runs the desk: it files asks, carries out answers and messages
// from any surface, and withdraws what no longer applies.
package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Timing says how long a file in the outbox is watched before it is acted on.
type Timing struct {
	Settle time.Duration // any file must hold still this long
	Quiet  time.Duration // and one seen changing, this long
	Grace  time.Duration // an ask with no answer is returned after this long
}

// Clerk is safe for use by several goroutines.
type Clerk struct {
	Vault  *vault.Vault
	Desk   *desk.Desk
	Memory memory.Memory
	Home   string // the machine in charge; "" means this one
	Timing Timing
	// Handlers give effect to asks, by type.
	Handlers map[string]desk.Handler
	// Converse takes a message to the chief. It must be quick and safe to repeat.
	Converse func(id, text string) (receipt string, err error)
	// Terminals takes a message for the fleet, on the machine that HostOf names.
	Terminals func(id, kind string, n desk.Note) (receipt string, err error)
	HostOf    func(terminal string) string

	pollMu sync.Mutex
	watch  *watch

	tieMu     sync.Mutex
	openTasks map[string]taskPlace // by ask id

	tidyMu    sync.Mutex
	mootSince map[string]time.Time // by ask id
}

// owner returns the machine that acts on a note.
func (c *Clerk) owner(n desk.Note) string {
	if n.IsAsk() {
		return cmp.Or(n.Host, c.Home, c.Vault.Host)
	}
	if n.To != "" || n.Path != "" && messageType(n) == desk.Pulse {
		return cmp.Or(n.Host, c.HostOf(n.To), c.Home, c.Vault.Host)
	}
	return cmp.Or(c.Home, c.Vault.Host)
}

func (c *Clerk) owns(n desk.Note) bool { return c.owner(n) == c.Vault.Host }

// Request is a question to put to the user.
type Request struct {
	Question string
	Facts    []desk.Fact
	Options  []desk.Option
	From     string // who asks
	Terminal string // tells two terminals with the same From apart
	// Occurrence identifies the ask among From's. It defaults to the question with
	// its facts and options.
	Occurrence string
	Project    string
	Source     string   // the outside text that the asker has read
	Task       string   // the ask is withdrawn when this task
	Thread     string   // or this thread closes
	Quotes     []string // the notes whose words the asker repeats
}

// Ask files a question, or returns the open ask that is the same.
func (c *Clerk) Ask(actor string, r Request) (desk.Ask, vault.Change, error) {
	ask := desk.Ask{
		Question: r.Question,
		Facts:    slices.Clone(r.Facts),
		Options:  r.Options,
		Source:   r.Source,
		Quotes:   slices.Clone(r.Quotes),
		From:     markdown.OneLine(cmp.Or(r.From, actor)),
	}
	if r.Project != "" {
		ask.Project = "[[" + vault.FileName(r.Project) + "]]"
	}
	if err := c.tie(&ask, r.Task, r.Thread); err != nil {
		return desk.Ask{}, vault.Change{}, err
	}
	identity := []string{ask.From, r.Occurrence}
	if r.Occurrence == "" {
		identity = append(identity, markdown.Key(r.Question), ask.Task, markdown.Key(ask.Thread),
			markdown.Key(ask.Project))
		for _, o := range r.Options {
			identity = append(identity, strings.TrimSpace(cmp.Or(o.Sends, o.Label)))
		}
		for _, f := range r.Facts {
			identity = append(identity, markdown.OneLine(f.Label+" "+f.Text))
		}
	}
	if r.From+ask.Task+ask.Thread == "" && r.Terminal != "" {
		identity = append(identity, c.Vault.Host, r.Terminal)
	}
	ask.Key = desk.Occurrence(identity...)
	return c.Desk.File(actor, ask)
}

// Open lists the asks that still apply, snoozed and submitted ones included. It
// writes nothing.
func (c *Clerk) Open() ([]desk.Note, error) {
	open, err := c.Desk.Open()
	return slices.DeleteFunc(open, func(n desk.Note) bool { return !c.Sent(n) && c.whyObsolete(n) != "" }), err
}

// Sent reports whether the user has answered and submitted an open ask.
func (c *Clerk) Sent(n desk.Note) bool {
	_, err := n.Given()
	return c.Desk.Submitted(n) && err == nil
}

// Pending lists the asks that wait for the user now.
func (c *Clerk) Pending() ([]desk.Note, error) {
	open, err := c.Open()
	return slices.DeleteFunc(open, func(n desk.Note) bool { return n.Status == desk.Snoozed || c.Sent(n) }), err
}

// findOpen returns an ask that can still be answered or snoozed.
func (c *Clerk) findOpen(id string) (desk.Note, error) {
	n, err := c.Desk.Find(id)
	switch {
	case err != nil:
		return n, err
	case n.Status == desk.Delivered || n.Status == desk.Answered:
		return n, fmt.Errorf("ask %s is already answered: %s", n.ID, markdown.Clip(markdown.OneLine(n.Answer), 200))
	case n.Status.Closed() || vault.Within(n.Path, c.Vault.Layout.Archive()):
		return n, fmt.Errorf("ask %s is closed: %s", n.ID, cmp.Or(n.Receipt, "it is in the archive"))
	}
	return n, nil
}

// Answer answers an ask. An empty answer submits what stands in the note. The
// machine that owns the ask carries it out at once; any other leaves it in the
// outbox for that machine.
func (c *Clerk) Answer(ctx context.Context, actor, id string, answer desk.Answer) (desk.Note, vault.Change, error) {
	n, err := c.findOpen(id)
	if err == nil {
		answer, err = checkAnswer(n, answer)
	}
	if err != nil {
		return desk.Note{}, vault.Change{}, err
	}
	if c.owns(n) {
		return c.deliver(ctx, actor, n, answer, true)
	}
	var submitted desk.Note
	change, err := c.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = fmt.Sprintf("Answer %s, for %s to deliver: %s", n.ID, c.owner(n), n.Text(answer))
		submitted, err = c.Desk.Submit(tx, n, answer)
		return err
	})
	return submitted, change, err
}

// Relay records an answer that an agent says the user gave. That will do for a
// plain question, but not for anything that the answer would set in motion.
func (c *Clerk) Relay(ctx context.Context, agent, id string, answer desk.Answer) (desk.Note, vault.Change, error) {
	if err := c.CheckRelay(id, answer); err != nil {
		return desk.Note{}, vault.Change{}, err
	}
	return c.Answer(ctx, agent, id, answer)
}

// CheckRelay says whether Relay would take an answer.
func (c *Clerk) CheckRelay(id string, answer desk.Answer) error {
	n, err := c.findOpen(id)
	switch {
	case err != nil:
		return err
	case !n.Plain() || n.To != "" && n.To != n.From:
		return fmt.Errorf("only the user can answer ask %s, which is of type %s; they can tick it in %s "+
			"or run `chief inbox` in a terminal of their own", n.ID, n.Type, n.Path)
	case answer.Empty():
		return errors.New("give the user's answer, as an option or a reply; a draft in the note is theirs to submit")
	}
	_, err = checkAnswer(n, answer)
	return err
}

func checkAnswer(n desk.Note, answer desk.Answer) (desk.Answer, error) {
	answer.Reply = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(answer.Reply))
	for _, box := range answer.Boxes() {
		if box < 1 || box > len(n.Options) {
			return answer, fmt.Errorf("ask %s has no option %d; `chief show %[1]s` lists its %[3]d", n.ID, box,
				len(n.Options))
		}
	}
	switch {
	case len(answer.More) > 0 && !n.Many:
		return answer, fmt.Errorf("ask %s takes one option", n.ID)
	case len(answer.Reply)+2*len(n.Src)+8*desk.MaxLine > desk.MaxMessage:
		return answer,
			errors.New("the reply would take the note over the limit of 1 MB; save it with `chief note` and link to it")
	case !utf8.ValidString(answer.Reply) || strings.Contains(answer.Reply, "\x00"):
		return answer, errors.New("the reply is not UTF-8 text")
	case !answer.Empty():
		return answer, nil
	}
	answer, err := n.Given()
	if err != nil {
		return answer, fmt.Errorf("in %s %w; give --option N or --reply TEXT", n.Path, err)
	}
	return answer, nil
}

// Snooze hides an ask until a later time.
func (c *Clerk) Snooze(actor, id string, until time.Time) (desk.Note, vault.Change, error) {
	n, err := c.findOpen(id)
	switch {
	case err != nil:
		return desk.Note{}, vault.Change{}, err
	case c.Sent(n):
		return desk.Note{}, vault.Change{}, fmt.Errorf("ask %s is already answered, and in the outbox", n.ID)
	case !until.After(c.Vault.Now()):
		return desk.Note{}, vault.Change{}, fmt.Errorf("%s has already passed; give a later time",
			until.Format("2006-01-02 15:04"))
	}
	// The note keeps minutes, and a snooze must not end early.
	until = until.Add(time.Minute - time.Second).Truncate(time.Minute)
	var snoozed desk.Note
	change, err := c.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = fmt.Sprintf("Snooze %s until %s: %s", n.ID, until.Format("2006-01-02 15:04"), n.Question)
		snoozed, err = c.Desk.Snooze(tx, n, until)
		return err
	})
	return snoozed, change, err
}
