package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"chief/internal/connector/messenger"
)

type file struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name,omitempty"`
	Size int64  `json:"file_size,omitempty"`
}

type user struct{ ID int64 }

type message struct {
	ID            int `json:"message_id"`
	Date          int64
	From          user
	Chat          struct{ Type string }
	Text, Caption string
	ReplyTo       *message        `json:"reply_to_message"`
	Forwarded     json.RawMessage `json:"forward_origin"`
	ViaBot        json.RawMessage `json:"via_bot"`
	Photo         []file
	Entities      []struct{ URL string }

	Document, Voice, Audio, Video file
}

type update struct {
	ID      int64    `json:"update_id"`
	Message *message `json:"message"`
	Edited  *message `json:"edited_message"`
	Tap     *struct {
		ID, Data string
		From     user
		Message  message
	} `json:"callback_query"`
}

func (u update) read() messenger.Update {
	out := messenger.Update{ID: strconv.FormatInt(u.ID, 10), Edited: u.Edited != nil}
	m := cmp.Or(u.Message, u.Edited)
	if u.Tap != nil {
		out.User = strconv.FormatInt(u.Tap.From.ID, 10)
		out.Private = true
		out.Tap = u.Tap.Data
		out.ReplyTo = strconv.Itoa(u.Tap.Message.ID)
	}
	if m == nil {
		return out
	}
	out.User = strconv.FormatInt(m.From.ID, 10)
	out.Private = m.Chat.Type == "private"
	out.Text = m.Text + m.Caption
	out.Forwarded = len(m.Forwarded)+len(m.ViaBot) > 0
	out.Sent = time.Unix(m.Date, 0)
	for _, e := range m.Entities {
		if e.URL != "" { // a link behind some words
			out.Text += " " + e.URL
		}
	}
	if m.ReplyTo != nil && out.Private { // another chat's ids are its own
		out.ReplyTo = strconv.Itoa(m.ReplyTo.ID)
	}
	add := func(f file, name string) {
		if f.ID != "" {
			out.Files = append(out.Files, messenger.File{Ref: f.ID, Name: cmp.Or(f.Name, name), Size: f.Size})
		}
	}
	if len(m.Photo) > 0 {
		add(m.Photo[len(m.Photo)-1], "photo.jpg") // the largest
	}
	add(m.Document, "file")
	add(m.Voice, "voice.ogg")
	add(m.Audio, "audio.mp3")
	add(m.Video, "video.mp4")
	return out
}

// poll acknowledges, by its offset, only what an earlier call has saved.
func (b *Bot) poll(ctx context.Context, cursor string, seconds int, take messenger.Take) (string, error) {
	offset, _ := strconv.ParseInt(cursor, 10, 64)
	found, err := call[[]update](ctx, b, "getUpdates", time.Duration(seconds)*time.Second, struct {
		Offset  int64    `json:"offset,omitempty"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{offset, seconds, []string{"message", "edited_message", "callback_query"}})
	if err != nil {
		return cursor, err
	}
	// After a quiet week Telegram numbers its updates anew, so an offset is used only once.
	cursor = ""
	var updates []messenger.Update
	for _, u := range found {
		updates = append(updates, u.read())
		cursor = strconv.FormatInt(u.ID+1, 10)
	}
	if err := take(updates, cursor); err != nil {
		return cursor, err
	}
	for _, u := range found {
		if u.Tap != nil && u.Tap.From.ID == b.Owner {
			_, _ = call[json.RawMessage](ctx, b, "answerCallbackQuery", 0, struct { // it only stops a spinner
				ID string `json:"callback_query_id"`
			}{u.Tap.ID})
		}
	}
	return cursor, nil
}

// Collect takes the first hundred waiting updates.
func (b *Bot) Collect(ctx context.Context, from messenger.Position, take messenger.Take) error {
	_, err := b.poll(ctx, from.Cursor, 0, take)
	return err
}

// Listen polls until it fails.
func (b *Bot) Listen(ctx context.Context, from messenger.Position, take messenger.Take) (err error) {
	for seconds := 0; err == nil; {
		began := time.Now()
		from.Cursor, err = b.poll(ctx, from.Cursor, seconds, take)
		seconds = int(messenger.BetweenPieces/time.Second) + 1
		if err == nil && from.Cursor == "" {
			seconds = longPoll
			err = messenger.Sleep(ctx, time.Second-time.Since(began)) // a server that does not hold the poll
		}
	}
	return err
}
