package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/internal/connector/messenger"
)

const pageSize = 200

// now is the present as a Slack timestamp.
func now() string { return fmt.Sprintf("%.6f", float64(time.Now().UnixMicro())/1e6) }

// Collect reads the direct messages since the cursor, and the replies in the threads that matter.
func (a *App) Collect(ctx context.Context, from messenger.Position, take messenger.Take) error {
	api, err := a.client(ctx, callTimeout)
	if err != nil {
		return err
	}
	channel, err := a.directChannel(ctx, api)
	if err != nil {
		return err
	}
	cursor := cmp.Or(from.Cursor, now())
	all, err := api.history(ctx, channel, cursor)
	if err != nil {
		return err
	}
	for _, m := range all {
		cursor = max(cursor, m.Timestamp)
	}
	for _, id := range from.Threads {
		replies, err := api.replies(ctx, id)
		if refused, ok := errors.AsType[*messenger.Refused](err); ok && refused.Final {
			continue // the thread has been deleted
		}
		if err != nil {
			return err
		}
		all = append(all, replies...)
	}
	slices.SortStableFunc(all, func(a, b slack.Message) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	var updates []messenger.Update
	for _, m := range all {
		updates = append(updates, readMessage(m)...)
	}
	return take(updates, cursor)
}

func (c client) history(ctx context.Context, channel, oldest string) (all []slack.Message, err error) {
	query := &slack.GetConversationHistoryParameters{ChannelID: channel, Oldest: oldest, Limit: pageSize}
	for {
		page, err := c.GetConversationHistoryContext(ctx, query)
		if err != nil {
			return nil, c.explain("conversations.history", err)
		}
		all = append(all, page.Messages...)
		query.Cursor = page.ResponseMetaData.NextCursor
		if query.Cursor == "" {
			return inChannel(channel, all), nil
		}
	}
}

func (c client) replies(ctx context.Context, id string) (all []slack.Message, err error) {
	channel, timestamp, _ := strings.Cut(id, "/")
	query := &slack.GetConversationRepliesParameters{ChannelID: channel, Timestamp: timestamp, Limit: pageSize}
	for {
		page, _, next, err := c.GetConversationRepliesContext(ctx, query)
		if err != nil {
			return nil, c.explain("conversations.replies", err)
		}
		all = append(all, page...)
		if next == "" {
			return inChannel(channel, all), nil
		}
		query.Cursor = next
	}
}

// inChannel names the channel in each message, as the history leaves it out.
func inChannel(channel string, messages []slack.Message) []slack.Message {
	for i := range messages {
		messages[i].Channel = channel
	}
	return messages
}
