package slack

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/internal/connector/messenger"
)

var link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`) })

// typed undoes what Slack does to a user's words.
func typed(text string) string {
	text = link().ReplaceAllStringFunc(text, func(found string) string {
		target, label, _ := strings.Cut(found[1:len(found)-1], "|")
		if label != "" && strings.Contains(target, "://") && !strings.HasSuffix(target, label) {
			return label + " (" + target + ")"
		}
		return cmp.Or(label, target)
	})
	return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
}

// writtenByPeople lists the subtypes of message that are not Slack's own notices.
var writtenByPeople = []string{"", "file_share", "thread_broadcast"}

// readMessage gives one update, or none for what no person wrote.
func readMessage(message slack.Message) []messenger.Update {
	channel := message.Channel
	seconds, _ := strconv.ParseFloat(message.Timestamp, 64) // the id still serves
	u := messenger.Update{
		ID:      channel + "/" + message.Timestamp,
		Sent:    time.Unix(int64(seconds), 0),
		Private: strings.HasPrefix(channel, "D"),
	}
	m := message.Msg
	edited, previous := message.SubMessage, message.PreviousMessage
	if edited != nil && previous != nil && edited.Text != previous.Text {
		m = *edited
		u.Edited = true
	}
	if m.BotID != "" || !slices.Contains(writtenByPeople, m.SubType) {
		return nil
	}
	u.User = m.User
	u.Text = typed(m.Text)
	if m.ThreadTimestamp != "" && m.ThreadTimestamp != m.Timestamp {
		u.ReplyTo = channel + "/" + m.ThreadTimestamp
	}
	files := m.Files
	for _, attachment := range m.Attachments {
		if attachment.IsShare {
			u.Text = strings.TrimSpace(u.Text + "\n\n" + typed(attachment.Text))
			u.Forwarded = true
			files = append(files, attachment.Files...)
		}
	}
	for _, f := range files {
		u.Files = append(u.Files, messenger.File{Ref: f.URLPrivateDownload, Name: f.Name, Size: int64(f.Size)})
	}
	return []messenger.Update{u}
}

func readTaps(callback slack.InteractionCallback) (updates []messenger.Update) {
	for _, action := range callback.ActionCallback.BlockActions {
		updates = append(updates, messenger.Update{
			ID:      "tap/" + action.ActionTs,
			User:    callback.User.ID,
			Private: true,
			Tap:     action.Value,
			ReplyTo: callback.Container.ChannelID + "/" + callback.Container.MessageTs,
		})
	}
	return updates
}

// readEnvelope gives the message or the taps in an envelope, and nothing for any other.
func readEnvelope(event socketmode.Event) []messenger.Update {
	if callback, ok := event.Data.(slack.InteractionCallback); ok {
		return readTaps(callback)
	}
	// The history has this type too, so both ways in are read by the same code.
	var payload struct{ Event slack.Message }
	if json.Unmarshal(event.Request.Payload, &payload) != nil || payload.Event.Type != slack.TYPE_MESSAGE {
		return nil
	}
	return readMessage(payload.Event)
}
