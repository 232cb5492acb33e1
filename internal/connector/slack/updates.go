package slack

import (
	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

type file struct {
	Name string
	Size int64
	URL  string `json:"url_private_download"`
}

type message struct {
	Subtype, User, Text, TS, Channel string

	Bot         string `json:"bot_id"`
	Thread      string `json:"thread_ts"`
	Files       []file
	Attachments []struct {
		Text   string
		Files  []file
		Shared bool `json:"is_share"`
	}
	// These are set for an edit.
	Message  *message
	Previous *message `json:"previous_message"`
}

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

func (m message) read(channel string) []messenger.Update {
	seconds, _ := strconv.ParseFloat(m.TS, 64) // the id still serves
	u := messenger.Update{ID: channel + "/" + m.TS, Sent: time.Unix(int64(seconds), 0), Private: strings.HasPrefix(channel, "D")}
	if m.Message != nil && m.Previous != nil && m.Message.Text != m.Previous.Text {
		m, u.Edited = *m.Message, true
	}
	if m.Bot != "" || !slices.Contains([]string{"", "file_share", "thread_broadcast"}, m.Subtype) {
		return nil
	}
	if u.User, u.Text = m.User, typed(m.Text); m.Thread != "" && m.Thread != m.TS {
		u.ReplyTo = channel + "/" + m.Thread
	}
	for _, shared := range m.Attachments {
		if shared.Shared {
			u.Text, u.Forwarded, m.Files = strings.TrimSpace(u.Text+"\n\n"+typed(shared.Text)), true, append(m.Files, shared.Files...)
		}
	}
	for _, f := range m.Files {
		u.Files = append(u.Files, messenger.File{Ref: f.URL, Name: f.Name, Size: f.Size})
	}
	return []messenger.Update{u}
}

func (a *App) history(ctx context.Context, method, channel string, form url.Values) (all []message, err error) {
	maps.Copy(form, url.Values{"channel": {channel}, "limit": {"200"}})
	for {
		r, err := a.call(ctx, method, form)
		for _, m := range r.Messages {
			m.Channel = channel
			all = append(all, m)
		}
		if form.Set("cursor", r.Metadata.Next); err != nil || r.Metadata.Next == "" {
			return all, err
		}
	}
}

// Collect reads the direct messages since the cursor, and the replies in the threads that matter.
func (a *App) Collect(ctx context.Context, from messenger.Position, take messenger.Take) error {
	channel, err := a.directChannel(ctx)
	if err != nil {
		return err
	}
	cursor := cmp.Or(from.Cursor, now())
	all, err := a.history(ctx, "conversations.history", channel, url.Values{"oldest": {cursor}})
	if err != nil {
		return err
	}
	for _, m := range all {
		cursor = max(cursor, m.TS)
	}
	for _, id := range from.Threads {
		channel, ts, _ := strings.Cut(id, "/")
		replies, err := a.history(ctx, "conversations.replies", channel, url.Values{"ts": {ts}})
		if refused, _ := errors.AsType[*messenger.Refused](err); err != nil && (refused == nil || !refused.Final) {
			return err
		}
		all = append(all, replies...)
	}
	slices.SortStableFunc(all, func(a, b message) int { return cmp.Compare(a.TS, b.TS) })
	var updates []messenger.Update
	for _, m := range all {
		updates = append(updates, m.read(m.Channel)...)
	}
	return take(updates, cursor)
}

type envelope struct {
	ID      string `json:"envelope_id"`
	Type    string
	Payload struct {
		Event     json.RawMessage
		User      struct{ ID string }
		Container struct {
			Channel string `json:"channel_id"`
			TS      string `json:"message_ts"`
		}
		Actions []struct {
			Value string
			TS    string `json:"action_ts"`
		}
	}
}

func (e envelope) read() (updates []messenger.Update) {
	var m message
	if json.Unmarshal(e.Payload.Event, &m) == nil {
		return m.read(m.Channel)
	}
	for _, action := range e.Payload.Actions {
		at := e.Payload.Container
		updates = append(updates, messenger.Update{ID: "tap/" + action.TS, User: e.Payload.User.ID, Private: true, Tap: action.Value, ReplyTo: at.Channel + "/" + at.TS})
	}
	return updates
}

// Listen opens a socket, and first collects what was said while there was none.
func (a *App) Listen(ctx context.Context, from messenger.Position, take messenger.Take) error {
	r, err := a.call(ctx, "apps.connections.open", nil)
	if err != nil {
		return err
	}
	conn, _, err := websocket.DefaultDialer.DialContext(ctx, r.URL, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		return secret.Hide(err, r.URL)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if a.Owner == "" { // pairing, so nothing earlier matters
		from.Cursor = now()
	} else {
		err = a.Collect(ctx, from, func(updates []messenger.Update, cursor string) error {
			from.Cursor = cursor
			return take(updates, cursor)
		})
	}
	silence := cmp.Or(a.Silence, time.Minute)
	ping := func() { _ = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(silence)) } // the read fails too
	go func() {
		for messenger.Sleep(ctx, silence/3) == nil {
			ping()
		}
	}()
	conn.SetPongHandler(func(string) error {
		return errors.Join(conn.SetReadDeadline(time.Now().Add(silence)), take(nil, from.Cursor))
	})
	for err == nil {
		var e envelope
		if err = cmp.Or(conn.SetReadDeadline(time.Now().Add(silence)), conn.ReadJSON(&e)); err != nil || e.Type == "disconnect" {
			break
		} else if err = take(e.read(), from.Cursor); err == nil && e.ID != "" {
			err = conn.WriteJSON(map[string]string{"envelope_id": e.ID})
		}
		time.AfterFunc(messenger.BetweenPieces, ping)
	}
	return err
}

func now() string { return fmt.Sprintf("%.6f", float64(time.Now().UnixMicro())/1e6) }
