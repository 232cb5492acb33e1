package chat

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"chief/internal/connector/messenger"
)

// Paired is the message that held the code.
type Paired struct {
	messenger.Update
	cursor string
}

// Pair waits for someone to send a code in private.
func Pair(ctx context.Context, t messenger.Transport, code string) (p Paired, err error) {
	for ctx.Err() == nil {
		err = t.Listen(ctx, messenger.Position{}, func(updates []messenger.Update, cursor string) error {
			for _, u := range updates {
				if u.Private && !u.Forwarded &&
					strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(u.Text, "/start")), code) {
					p = Paired{u, cursor}
					return io.EOF
				}
			}
			return nil
		})
		if p.User != "" {
			return p, nil
		}
		if refused, ok := errors.AsType[*messenger.Refused](err); ok &&
			!strings.Contains(refused.Why, "other getUpdates") {
			return p, err
		}
		_ = messenger.Sleep(ctx, time.Second)
	}
	return p, errors.New("the code did not arrive in time")
}

// Welcome starts a newly paired chat, and sends the test message. Nothing said before the code counts.
func (c *Chat) Welcome(ctx context.Context, p Paired) error {
	if _, err := c.Transport.Send(ctx, messenger.Message{
		Spans: spans("You are paired. Only you are heard here.\n\n" + help),
	}); err != nil {
		return err
	}
	return errors.Join(c.inbox().Clear(), c.outbox().Clear(), c.write(record{Handled: p.ID}),
		c.write(record{Cursor: &p.cursor}))
}
