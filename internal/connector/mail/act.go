package mail

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-message/mail"
)

const maxRead = 2 << 20

func (s session) read(m Message) (content, error) {
	if err := s.open(m, true); err != nil {
		return content{}, err
	}
	part := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: maxRead}}
	fetched, err := s.Fetch(imap.UIDSetNum(m.UID),
		&imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{part}}).Collect()
	if err != nil {
		return content{}, err
	}
	if len(fetched) == 0 || len(fetched[0].BodySection) == 0 {
		return content{}, errors.New("the server did not send the message")
	}
	_, c := parse(fetched[0].BodySection[0].Bytes)
	return c, err
}

// Text returns what a message says, and the names of its attachments.
func (a Account) Text(ctx context.Context, m Message) (text string, files []string, err error) {
	err = a.with(ctx, func(s session) error {
		c, err := s.read(m)
		text, files = c.text, c.files
		return err
	})
	return text, files, err
}

// Draft saves a reply in the message's thread, and returns whom it is to. The same
// reply twice is one draft.
func (a Account) Draft(ctx context.Context, m Message, text string, now time.Time) (to []Address, err error) {
	err = a.with(ctx, func(s session) error {
		c, err := s.read(m)
		if err != nil {
			return err
		}
		if s.Drafts == "" {
			return errors.New("the account has no drafts folder; name one with `drafts` in its config")
		}
		to = addresses(c.header, "Reply-To")
		if m.Folder == s.Sent {
			to = m.To
		} else if len(to) == 0 {
			to = []Address{m.From}
		}
		id := fmt.Sprintf("%x", sha256.Sum256([]byte(m.MessageID+text)))[:24] + "@chief.invalid"
		raw, err := a.compose(m, c, to, id, text, now)
		if err == nil {
			_, err = s.Select(s.Drafts, &imap.SelectOptions{ReadOnly: true}).Wait()
		}
		if err != nil {
			return err
		}
		saved, err := s.search(imap.SearchCriteria{
			Header: []imap.SearchCriteriaHeaderField{{Key: "Message-ID", Value: id}},
		})
		if len(saved) > 0 || err != nil {
			return err
		}
		command := s.Append(s.Drafts, int64(len(raw)),
			&imap.AppendOptions{Flags: []imap.Flag{imap.FlagDraft, imap.FlagSeen}})
		_, err = command.Write(raw)
		err = errors.Join(err, command.Close())
		if err == nil {
			_, err = command.Wait()
		}
		return err
	})
	return to, err
}

func (a Account) compose(m Message, c content, to []Address, id, text string, now time.Time) ([]byte, error) {
	var h mail.Header
	var recipients []*mail.Address
	for _, address := range to {
		recipients = append(recipients, &mail.Address{Name: address.Name, Address: address.Email})
	}
	h.SetAddressList("To", recipients)
	if own := a.Own(); len(own) > 0 {
		addressed := slices.IndexFunc(own, func(me string) bool {
			return slices.ContainsFunc(m.To, func(a Address) bool { return a.Email == me })
		})
		h.SetAddressList("From", []*mail.Address{{Address: own[max(0, addressed)]}})
	}
	subject := strings.Join(strings.Fields(m.Subject), " ")
	if !strings.HasPrefix(strings.ToLower(subject), "re:") {
		subject = "Re: " + subject
	}
	h.SetSubject(subject)
	h.SetDate(now)
	h.SetMessageID(id)
	h.SetMsgIDList("In-Reply-To", []string{m.MessageID})
	h.SetMsgIDList("References", append(ancestors(c.header), m.MessageID))
	h.SetContentType("text/plain", map[string]string{"charset": "utf-8"})
	var raw bytes.Buffer
	w, err := mail.CreateSingleInlineWriter(&raw, h)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(w, text+"\n")
	err = errors.Join(err, w.Close())
	return raw.Bytes(), err
}

// MoveToArchive moves a message from the inbox to the archive.
func (a Account) MoveToArchive(ctx context.Context, m Message) error {
	return a.with(ctx, func(s session) error {
		switch {
		case m.Folder != inbox:
			return errors.New("it is not in the inbox")
		case s.Archive == "":
			return errors.New("the account has no archive folder; name one with `archive` in its config")
		case !s.Caps().Has(imap.CapMove):
			return errors.New("this server can move a message only by deleting it, which chief never does")
		}
		err := s.open(m, false)
		if err == nil {
			_, err = s.Move(imap.UIDSetNum(m.UID), s.Archive).Wait()
		}
		return err
	})
}
