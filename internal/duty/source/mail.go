package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/mail"
)

// mailDays is how far back mail is looked at.
const mailDays = 30

func (s Sources) boxes(name string) (spool.Dir[mail.Box], string) {
	return spool.Dir[mail.Box](s.Dir), "box-" + vault.Sum(s.Mail[name].Host+s.Mail[name].User)
}

func (s Sources) mailbox(name string) feed[mail.Lists] {
	account := s.Mail[name]
	return feed[mail.Lists]{s, "mail " + name, fmt.Sprint(account), func(ctx context.Context) (mail.Lists, error) {
		dir, key := s.boxes(name)
		known, _, _ := dir.Get(key) // a damaged one is fetched again
		box, err := account.Poll(ctx, known, s.midnight(-mailDays))
		if err != nil {
			return mail.Lists{}, err
		}
		return box.Sort(account.Own()), dir.Put(key, box)
	}}
}

// The states of a mail.
const (
	Awaiting = "awaiting" // the user's reply
	Unread   = "unread"
	Waiting  = "waiting" // on someone else
)

// Letter is a mail that matters.
type Letter struct {
	ID      string `json:"id"`
	Account string `json:"account"`
	State   string `json:"state"`
	Unread  bool   `json:"unread"`
	// With is the sender, or whom the user is waiting on, and Person is their note.
	With    mail.Address `json:"with"`
	Person  string       `json:"person,omitempty"`
	Subject string       `json:"subject"`
	Date    time.Time    `json:"date"`
}

func (l Letter) String() string {
	state := map[string]string{Awaiting: "awaits your reply", Unread: "unread", Waiting: "you are waiting"}[l.State]
	if l.Unread && l.State != Unread {
		state += ", unread"
	}
	return markdown.OneLine(fmt.Sprintf("[%s] %s · %s · %s · %s", l.ID, state, l.Date.Format("Mon 2 Jan"),
		markdown.Clip(l.With.String(), 80), markdown.Clip(l.Subject, 120)))
}

// Letters lists each mail once, from the copies: by state, and then newest first.
func (s Sources) Letters() (letters []Letter, faults []error) {
	people := sync.OnceValues(s.Memory.People)
	seen := map[string]bool{}
	for _, name := range names(s.Mail) {
		c := s.mailbox(name).last()
		if err := c.Fault(s.now()); err != nil {
			faults = append(faults, err)
		} else if c.Data.NoSent {
			faults = append(faults,
				fmt.Errorf("%s has no sent folder, so your replies are not seen; name it with `sent`", c.Name))
		}
		add := func(state string, messages []mail.Message) {
			for _, m := range messages {
				l := Letter{
					m.ID(), name, state, m.Unread && state != Waiting, m.From, "", m.Subject,
					m.Date.In(s.now().Location()),
				}
				if state == Waiting {
					l.With = m.To[0]
				}
				directory, _ := people() // nobody is known then
				l.Person = directory.Find(l.With.Name, l.With.Email)
				if !seen[l.ID] {
					letters = append(letters, l)
					seen[l.ID] = true
				}
			}
		}
		add(Awaiting, c.Data.Awaiting)
		add(Unread, c.Data.Unread)
		add(Waiting, c.Data.Waiting)
	}
	slices.SortStableFunc(letters, func(a, b Letter) int {
		return cmp.Or(cmp.Compare(a.State, b.State), b.Date.Compare(a.Date))
	})
	return letters, faults
}

// MailCut reports whether an inbox has more recent mail than is looked at.
func (s Sources) MailCut() bool {
	return slices.ContainsFunc(names(s.Mail), func(name string) bool { return s.mailbox(name).last().Data.Cut })
}

// Message finds a recent mail by its id.
func (s Sources) Message(id string) (mail.Account, mail.Message, error) {
	for _, name := range names(s.Mail) {
		dir, key := s.boxes(name)
		box, _, _ := dir.Get(key)
		if i := slices.IndexFunc(box.Messages, func(m mail.Message) bool { return m.ID() == id }); i >= 0 {
			return s.Mail[name], box.Messages[i], nil
		}
	}
	return mail.Account{}, mail.Message{}, fmt.Errorf("no recent mail has the id %q; list the mail to see them", id)
}

func (s Sources) onMessage(
	ctx context.Context,
	id string,
	work func(context.Context, mail.Account, mail.Message) error,
) error {
	account, m, err := s.Message(id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, UsualWait)
	defer cancel()
	return work(ctx, account, m)
}

// ReadMail returns a mail as text.
func (s Sources) ReadMail(ctx context.Context, id string) (text string, err error) {
	err = s.onMessage(ctx, id, func(ctx context.Context, a mail.Account, m mail.Message) error {
		body, files, err := a.Text(ctx, m)
		text = fmt.Sprintf("From: %s\nTo: %s\nDate: %s\nSubject: %s\n", m.From, m.To,
			m.Date.In(s.now().Location()).Format("Mon 2 Jan 2006 15:04"), m.Subject)
		if len(files) > 0 {
			text += "Attached: " + strings.Join(files, ", ") + "\n"
		}
		text += "\n" + body
		return err
	})
	return text, err
}

// Draft saves a reply to a mail.
func (s Sources) Draft(ctx context.Context, actor, id, text string) (change vault.Change, err error) {
	if strings.TrimSpace(text) == "" {
		return change, errors.New("the draft is empty")
	}
	err = s.onMessage(ctx, id, func(ctx context.Context, a mail.Account, m mail.Message) error {
		to, err := a.Draft(ctx, m, text, s.now())
		if err == nil {
			change, err = s.Memory.Vault.LogOutsideAction(actor,
				fmt.Sprintf("Save a draft to %s, in reply to mail %s", to[0].Email, id))
		}
		return err
	})
	return change, err
}

// Archive moves a mail out of the inbox.
func (s Sources) Archive(ctx context.Context, actor, id string) (change vault.Change, err error) {
	err = s.onMessage(ctx, id, func(ctx context.Context, a mail.Account, m mail.Message) error {
		err := a.MoveToArchive(ctx, m)
		if err == nil {
			change, err = s.Memory.Vault.LogOutsideAction(actor,
				fmt.Sprintf("Archive mail %s, from %s", id, m.From.Email))
			s.Refresh(ctx, Mailboxes, 0, BriefWait)
		}
		return err
	})
	return change, err
}
