package mail

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

// Most is how many of a folder's newest messages are looked at.
const Most = 5000

// Box is what is known of an account's recent mail.
type Box struct {
	Messages []Message `json:"messages"`
	Sent     string    `json:"sent"` // the folder
	// Cut is set if the inbox has more recent mail than was looked at.
	Cut bool `json:"cut,omitempty"`
}

// Poll brings a box up to date, fetching only the messages that it lacks.
func (a Account) Poll(ctx context.Context, known Box, since time.Time) (box Box, err error) {
	err = a.with(ctx, func(s session) error {
		box.Sent = s.Sent
		// The archive tells whether someone has answered.
		for _, folder := range slices.Compact([]string{inbox, s.Sent, s.Archive}) {
			if folder != "" {
				if err := s.poll(folder, known, &box, since); err != nil {
					return fmt.Errorf("read %s: %w", folder, err)
				}
			}
		}
		return nil
	})
	return box, err
}

func (s session) poll(folder string, known Box, box *Box, since time.Time) error {
	data, err := s.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		return err
	}
	all, err := s.search(imap.SearchCriteria{Since: since, NotFlag: []imap.Flag{imap.FlagDeleted, imap.FlagDraft}})
	if err != nil {
		return err
	}
	unread, err := s.search(imap.SearchCriteria{Since: since, NotFlag: []imap.Flag{imap.FlagSeen}})
	if err != nil {
		return err
	}
	answered, err := s.search(imap.SearchCriteria{Since: since, Flag: []imap.Flag{imap.FlagAnswered}})
	if err != nil {
		return err
	}
	box.Cut = box.Cut || folder == inbox && len(all) > Most
	all = all[max(0, len(all)-Most):]
	have := map[imap.UID]Message{}
	for _, m := range known.Messages {
		if m.Folder == folder && m.Validity == data.UIDValidity {
			have[m.UID] = m
		}
	}
	part := &imap.FetchItemBodySection{Peek: true, Specifier: imap.PartSpecifierHeader, HeaderFields: headers}
	if folder == s.Sent { // its opening tells whether it asks for anything
		part = &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: 8 << 10}}
	}
	lacking := slices.DeleteFunc(slices.Clone(all), func(uid imap.UID) bool { return have[uid].UID != 0 })
	for batch := range slices.Chunk(lacking, 500) {
		fetched, err := s.Fetch(imap.UIDSetNum(batch...), &imap.FetchOptions{
			UID:          true,
			InternalDate: true,
			BodySection:  []*imap.FetchItemBodySection{part},
		}).Collect()
		if err != nil {
			return err
		}
		for _, f := range fetched {
			if len(f.BodySection) > 0 {
				m, _ := parse(f.BodySection[0].Bytes)
				m.Folder = folder
				m.Validity = data.UIDValidity
				m.UID = f.UID
				m.Date = f.InternalDate
				m.MessageID = cmp.Or(m.MessageID, fmt.Sprint(data.UIDValidity, ".", f.UID, "@unnamed.invalid"))
				have[f.UID] = m
			}
		}
	}
	for _, uid := range all {
		if m, found := have[uid]; found {
			_, m.Unread = slices.BinarySearch(unread, uid)
			_, m.Answered = slices.BinarySearch(answered, uid)
			box.Messages = append(box.Messages, m)
		}
	}
	return nil
}

// Lists is the mail that matters, newest first, without bulk mail.
type Lists struct {
	Unread   []Message `json:"unread"`
	Awaiting []Message `json:"awaiting"` // the user's reply
	Waiting  []Message `json:"waiting"`  // on someone else's
	Cut      bool      `json:"cut,omitempty"`
	NoSent   bool      `json:"no_sent,omitempty"`
}

// Sort works out who owes whom a reply. The last message of a thread decides.
func (b Box) Sort(own []string) Lists {
	messages := slices.DeleteFunc(slices.Clone(b.Messages), func(m Message) bool { return m.Bulk })
	slices.SortStableFunc(messages, func(a, b Message) int { return a.Date.Compare(b.Date) })
	for _, m := range messages {
		if m.Folder == b.Sent && !slices.Contains(own, m.From.Email) {
			own = append(own, m.From.Email)
		}
	}
	mine := func(a Address) bool { return slices.Contains(own, a.Email) }
	threadOf := map[string]string{}
	last := map[string]Message{}
	for _, m := range messages {
		root := cmp.Or(m.Root, m.MessageID)
		root = cmp.Or(threadOf[root], root)
		threadOf[m.MessageID] = root
		switch before, known := last[root]; {
		// A copy, or filed out of order.
		case before.MessageID == m.MessageID && m.Folder != inbox && m.Folder != b.Sent, before.Parent == m.MessageID:
		case known && mine(m.From) && !mine(before.From) && !slices.ContainsFunc(m.To, func(a Address) bool {
			return a.Email == before.From.Email || a.Email == before.ReplyTo
		}):
			// Passing a mail on is no answer to it.
		default:
			m.Asks = m.Asks || m.Parent == "" || known && mine(before.From) && before.Asks
			last[root] = m
		}
	}
	l := Lists{Cut: b.Cut, NoSent: b.Sent == ""}
	for _, m := range slices.Backward(messages) {
		if m.Folder == inbox && m.Unread {
			l.Unread = append(l.Unread, m)
		}
		switch end := last[threadOf[m.MessageID]]; {
		case end.MessageID != m.MessageID:
		case m.Folder == inbox && !m.Answered && !mine(m.From) && (len(own) == 0 || slices.ContainsFunc(m.To, mine)):
			l.Awaiting = append(l.Awaiting, m)
		case m.Folder == b.Sent && end.Asks && slices.ContainsFunc(m.To, func(a Address) bool { return !mine(a) }):
			l.Waiting = append(l.Waiting, m)
		}
	}
	return l
}
