package chat

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/internal/brain/job"
	"chief/internal/connector/messenger"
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
		next.Forwarded == last.Forwarded && next.Sent.Sub(last.Sent).Abs() < messenger.BetweenPieces &&
		(next.ReplyTo == "" || next.ReplyTo == last.ReplyTo)
}

// paste is a message with the pieces that came after it.
type paste struct {
	received
	rest []string // their ids
	// arriving is set while another piece may be on its way.
	arriving bool
}

// join returns the first of some queued updates, with any that continue it.
func (c *Chat) join(queued []job.Job[received]) paste {
	p := paste{received: queued[0].Data}
	last := p.received
	for _, j := range queued[1:] {
		next := j.Data
		if !continues(last.Update, next.Update) {
			return p
		}
		// A cut at the limit falls within a word. Any other took the place of white space.
		if !isFull(last.Update) {
			p.Text += "\n"
		}
		p.Text += next.Text
		p.rest = append(p.rest, next.ID)
		last = next
		last.ReplyTo = p.ReplyTo
	}
	// Only a later poll shows that no more is waiting at the service.
	polled := c.polled.Load()
	isRecent := polled == 0 || time.Unix(0, polled).Sub(last.Came).Abs() < messenger.BetweenPieces
	p.arriving = mayGoOn(last.Update) && isRecent
	return p
}

// pastes returns the queued updates of a lane, with the pieces of each message joined.
func (c *Chat) pastes(lane string) (all []paste) {
	queued, _ := c.inbox().List() // Handle reports a damaged one
	queued = slices.DeleteFunc(queued, func(j job.Job[received]) bool { return j.Lane != lane })
	for len(queued) > 0 {
		p := c.join(queued)
		all = append(all, p)
		queued = queued[1+len(p.rest):]
	}
	return all
}

func (c *Chat) pasteOf(j job.Job[received]) paste {
	for _, p := range c.pastes(j.Lane) {
		if p.ID == j.ID {
			return p
		}
	}
	return paste{received: j.Data}
}

// isWhole reports whether an update is the start of a message that has no more pieces to come.
func (c *Chat) isWhole(j job.Job[received]) bool {
	return slices.ContainsFunc(c.pastes(j.Lane), func(p paste) bool { return p.ID == j.ID && !p.arriving })
}

func (c *Chat) pasting() bool {
	return slices.ContainsFunc(c.pastes(""), func(p paste) bool { return p.arriving })
}
