// Package source keeps a recent copy of each calendar, mailbox and task manager, so that
// one which is down or slow blocks nothing, and is never taken for empty.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/owntool"
)

// Sources are the accounts in the machine's config.
type Sources struct {
	Memory    memory.Memory // without its Manager
	Dir       string        // in the cache
	Calendars map[string]calendar.Account
	Mail      map[string]mail.Account
	Manager   owntool.Manager
}

// How long a copy counts as current, and how long each kind of caller waits for a new one.
const (
	Current    = 5 * time.Minute
	BriefWait  = 4 * time.Second
	UsualWait  = 30 * time.Second
	DaemonWait = 3 * time.Minute
)

// Health is how an account last answered.
type Health struct {
	Name    string    `json:"name"`
	Fetched time.Time `json:"fetched,omitzero"`
	Tried   time.Time `json:"tried,omitzero"`
	Error   string    `json:"error,omitempty"`
}

// staleAfter is the age at which a copy is worth a warning even with no error.
const staleAfter = time.Hour

// Fault says what is wrong with a copy, or is nil.
func (h Health) Fault(now time.Time) error {
	why := cmp.Or(h.Error, "it has not been read lately")
	switch {
	case h.Fetched.IsZero():
		return fmt.Errorf("%s is missing (%s)", h.Name, why)
	case h.Error != "" || now.Sub(h.Fetched) > staleAfter:
		return fmt.Errorf("%s is a copy from %s (%s)", h.Name, h.Fetched.In(now.Location()).Format("Mon 2 Jan 15:04"),
			why)
	}
	return nil
}

type copyOf[T any] struct {
	Health
	Data T `json:"data"`
}

// feed is one account, and how to fetch it.
type feed[T any] struct {
	s    Sources
	name string
	// config tells apart two accounts that have had the same name.
	config string
	fetch  func(ctx context.Context) (T, error)
}

func (f feed[T]) store() (spool.Dir[copyOf[T]], string) {
	return spool.Dir[copyOf[T]](f.s.Dir), vault.Sum(f.name + f.config + f.s.now().Location().String())
}

func (f feed[T]) last() copyOf[T] {
	dir, key := f.store()
	c, _, _ := dir.Get(key) // a damaged copy is fetched again
	c.Name = f.name
	return c
}

func (f feed[T]) health() Health { return f.last().Health }

// refresh fetches a new copy unless one was tried within maxAge.
func (f feed[T]) refresh(ctx context.Context, maxAge time.Duration) {
	c := f.last()
	if f.s.now().Sub(c.Tried).Abs() < maxAge && (c.Error == "" || maxAge >= Current) {
		return
	}
	data, err := f.fetch(ctx)
	if errors.Is(err, context.Canceled) {
		return
	}
	c.Tried = f.s.now()
	c.Error = describe(err)
	if err == nil {
		c.Fetched = c.Tried
		c.Data = data
	}
	dir, key := f.store()
	_ = dir.Put(key, c) // the old copy then shows its age
}

func describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "it did not answer in time"
	}
	if err == nil {
		return ""
	}
	return markdown.Clip(markdown.OneLine(redact.All(err.Error())), 200)
}

type account interface {
	refresh(context.Context, time.Duration)
	health() Health
}

// Kind selects accounts.
type Kind int

// The kinds of account.
const (
	Calendars Kind = 1 << iota
	Mailboxes
	Tasks
	All = Calendars | Mailboxes | Tasks
)

func names[T any](accounts map[string]T) []string { return slices.Sorted(maps.Keys(accounts)) }

func (s Sources) accounts(kinds Kind) (all []account) {
	for _, name := range names(s.Calendars) {
		if kinds&Calendars != 0 {
			all = append(all, s.calendar(name))
		}
	}
	for _, name := range names(s.Mail) {
		if kinds&Mailboxes != 0 {
			all = append(all, s.mailbox(name))
		}
	}
	if kinds&Tasks != 0 && s.HasManager() {
		all = append(all, s.tasks())
	}
	return all
}

func (s Sources) now() time.Time { return s.Memory.Vault.Now() }

// Refresh fetches, all at once, the accounts whose copy is older than maxAge.
func (s Sources) Refresh(ctx context.Context, kinds Kind, maxAge, wait time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var wg sync.WaitGroup
	for _, a := range s.accounts(kinds) {
		wg.Go(func() { a.refresh(ctx, maxAge) })
	}
	wg.Wait()
}

// Health lists how each account last answered.
func (s Sources) Health(kinds Kind) []Health {
	all := []Health{}
	for _, a := range s.accounts(kinds) {
		all = append(all, a.health())
	}
	return all
}

// Faults says which copies are missing or old.
func (s Sources) Faults(kinds Kind) (faults []error) {
	for _, h := range s.Health(kinds) {
		if err := h.Fault(s.now()); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}
