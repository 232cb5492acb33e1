// Package telegram is a bot that talks to one person, by long polling.
package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
)

// Config is the [telegram] table of the machine's config.
type Config struct {
	Token secret.Ref `toml:"token,omitempty"`
	Owner int64      `toml:"owner,omitempty"`
	// Bot is its name, to tell its message ids from an earlier bot's.
	Bot    string `toml:"bot,omitempty"`
	APIURL string `toml:"api_url,omitempty"`
}

// Bot is a messenger.Transport.
type Bot struct {
	Config
	token secret.Kept
}

const (
	longPoll = 25 // seconds
	patience = 20 * time.Second
)

func (b *Bot) base() string {
	return strings.TrimSuffix(cmp.Or(b.APIURL, "https://api.telegram.org"), "/")
}

func call[Out, In any](ctx context.Context, b *Bot, method string, wait time.Duration, in In) (result Out, err error) {
	token, err := b.token.Get(ctx, b.Token)
	if err != nil {
		return result, &messenger.Refused{Why: err.Error()}
	}
	body, _ := json.Marshal(in) // plain structs
	status, data, err := messenger.Do(ctx, wait+patience, http.MethodPost, b.base()+"/bot"+token+"/"+method,
		http.Header{"Content-Type": {"application/json"}}, body)
	var reply struct {
		OK          bool
		Result      Out
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	switch unreadable := json.Unmarshal(data, &reply); {
	case err != nil || reply.OK && unreadable == nil:
	case status >= 500 || unreadable != nil:
		err = fmt.Errorf("the server gave no usable answer (%d)", status)
	default:
		err = &messenger.Refused{Why: fmt.Sprint(status, " ", reply.Description),
			Wait:  time.Duration(reply.Parameters.RetryAfter) * time.Second,
			Final: status == http.StatusBadRequest && !strings.Contains(reply.Description, "chat not found")}
	}
	return reply.Result, secret.Hide(err, token)
}

// Name returns the bot's user name.
func (b *Bot) Name(ctx context.Context) (string, error) {
	me, err := call[struct{ Username string }](ctx, b, "getMe", 0, struct{}{})
	return "@" + me.Username, err
}

// TapsWait is true: Telegram queues taps as it does messages.
func (*Bot) TapsWait() bool { return true }

type entity struct {
	Type   messenger.Style `json:"type"`
	Offset int             `json:"offset"`
	Length int             `json:"length"`
}

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

type outgoing struct {
	Chat     int64    `json:"chat_id"`
	Message  int      `json:"message_id,omitempty"`
	Text     string   `json:"text"`
	Entities []entity `json:"entities,omitempty"`
	Silent   bool     `json:"disable_notification,omitempty"`
	Preview  struct {
		Off bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Markup struct {
		Keyboard [][]button `json:"inline_keyboard"`
	} `json:"reply_markup"`
}

func (b *Bot) render(m messenger.Message) (o outgoing) {
	o.Chat = b.Owner
	o.Text = m.Text()
	o.Preview.Off = true
	o.Markup.Keyboard = [][]button{}
	offset := 0
	for _, s := range m.Spans {
		if s.Style != "" && s.Text != "" {
			o.Entities = append(o.Entities, entity{s.Style, offset, messenger.Length(s.Text)})
		}
		offset += messenger.Length(s.Text)
	}
	for _, one := range m.Buttons {
		o.Markup.Keyboard = append(o.Markup.Keyboard, []button{{one.Label, one.Data}})
	}
	return o
}

// Send writes to the owner.
func (b *Bot) Send(ctx context.Context, m messenger.Message) (string, error) {
	o := b.render(m)
	o.Silent = m.Silent
	sent, err := call[message](ctx, b, "sendMessage", 0, o)
	if err == nil && sent.ID == 0 {
		err = errors.New("the server gave the message no id")
	}
	return strconv.Itoa(sent.ID), err
}

// Edit replaces a message's text and buttons.
func (b *Bot) Edit(ctx context.Context, id string, m messenger.Message) error {
	o := b.render(m)
	o.Message, _ = strconv.Atoi(id) // Send made it
	_, err := call[json.RawMessage](ctx, b, "editMessageText", 0, o)
	return err
}

// Download fetches an attachment.
func (b *Bot) Download(ctx context.Context, f messenger.File) ([]byte, error) {
	found, err := call[struct {
		Path string `json:"file_path"`
	}](ctx, b, "getFile", 0, file{ID: f.Ref})
	if err != nil {
		return nil, err
	}
	token, _ := b.token.Get(ctx, b.Token) // the call had it
	status, data, err := messenger.Do(ctx, 6*patience, http.MethodGet, b.base()+"/file/bot"+token+"/"+found.Path, nil,
		nil)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("the download gave %d", status)
	}
	return data, secret.Hide(err, token)
}
