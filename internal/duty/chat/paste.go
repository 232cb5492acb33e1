package chat

import (
	"chief/internal/connector/messenger"
	"time"
)

// The apps send a long text as several messages, cutting it somewhere in the second half of
// their limit. Acted on alone, the first would be half an answer.
const (
	longestPiece  = 4096
	shortestPiece = 2000
	betweenPieces = 3 * time.Second
)

func isText(u messenger.Update) bool { return u.Tap == "" && !u.Edited && len(u.Files) == 0 }

func mayGoOn(u messenger.Update) bool {
	size := messenger.Length(u.Text)
	return isText(u) && size >= shortestPiece && size <= longestPiece
}

func continues(last, next messenger.Update) bool {
	return mayGoOn(last) && isText(next) && next.Forwarded == last.Forwarded && next.Sent.Sub(last.Sent).Abs() < betweenPieces &&
		(next.ReplyTo == "" || next.ReplyTo == last.ReplyTo)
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
	last := p.Update
	for _, name := range names[1:] {
		if !mayGoOn(last) {
			return p, found, err
		}
		next, _, _ := c.inbox().Get(name) // its own turn reports it
		if !continues(last, next.Update) {
			return p, found, err
		}
		// A cut at the limit falls within a word. Any other took the place of white space.
		if messenger.Length(last.Text) < longestPiece {
			p.Text += "\n"
		}
		p.Text, p.rest, last = p.Text+next.Text, append(p.rest, next.ID), next.Update
		last.ReplyTo = p.ReplyTo
	}
	p.arriving = mayGoOn(last) && time.Since(last.Sent).Abs() < betweenPieces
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
