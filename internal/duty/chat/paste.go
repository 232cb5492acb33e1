package chat

import (
	"chief/internal/connector/messenger"
	"strings"
	"time"
	"unicode/utf8"
)

// The apps send a long text as several messages, cutting it somewhere in the second half of
// their limit. Acted on alone, the first would be half an answer.
const (
	longestPiece  = 4096
	shortestPiece = 2000
	// Two that are shorter than this together would have been sent as one.
	shortestPair = 3900
)

func isText(u messenger.Update) bool { return u.Tap == "" && !u.Edited && len(u.Files) == 0 }

func mayGoOn(u messenger.Update) bool { return isText(u) && messenger.Length(u.Text) >= shortestPiece }

// isFull reports whether a piece was cut at the limit. Some apps count an emoji once, and some twice.
func isFull(u messenger.Update) bool {
	return messenger.Length(u.Text) == longestPiece || utf8.RuneCountInString(u.Text) == longestPiece
}

// isCommand tells one from the end of a paste. A phone that was offline sends both at once.
func isCommand(u messenger.Update) bool {
	name, _ := commandOf(u)
	return name == "pause" || name != "" && strings.HasPrefix(u.Text, "/"+name)
}

func continues(last, next messenger.Update) bool {
	return mayGoOn(last) && isText(next) && !isCommand(next) && messenger.Length(last.Text+next.Text) >= shortestPair &&
		next.Forwarded == last.Forwarded && next.Sent.Sub(last.Sent).Abs() < messenger.BetweenPieces && (next.ReplyTo == "" || next.ReplyTo == last.ReplyTo)
}

// paste is a message with the pieces that came after it.
type paste struct {
	received
	rest []string // their ids
	// arriving is set while another piece may be on its way.
	arriving bool
}

// join reads the first of some queued updates, and any that continue it.
func (c *Chat) join(names []string) (p paste, found bool, err error) {
	p.received, found, err = c.inbox().Get(names[0])
	last := p.received
	for _, name := range names[1:] {
		if !mayGoOn(last.Update) {
			return p, found, err
		}
		next, _, _ := c.inbox().Get(name) // its own turn reports it
		if !continues(last.Update, next.Update) {
			return p, found, err
		}
		// A cut at the limit falls within a word. Any other took the place of white space.
		if !isFull(last.Update) {
			p.Text += "\n"
		}
		p.Text, p.rest, last = p.Text+next.Text, append(p.rest, next.ID), next
		last.ReplyTo = p.ReplyTo
	}
	// Only a later poll shows that no more is waiting at the service.
	polled := c.polled.Load()
	p.arriving = mayGoOn(last.Update) && (polled == 0 || time.Unix(0, polled).Sub(last.Came).Abs() < messenger.BetweenPieces)
	return p, found, err
}

func (c *Chat) pasting() bool {
	names := c.inbox().Names()
	for i := range names {
		if p, _, _ := c.join(names[i:]); p.arriving {
			return true
		}
	}
	return false
}
