// Package slack is an app that talks to one person, in Socket Mode.
package slack

import (
	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Manifest creates the app.
//
//go:embed manifest.yml
var Manifest string

// Config is the [slack] table of the machine's config.
type Config struct {
	Token    secret.Ref `toml:"token,omitempty"`     // xoxb-
	AppToken secret.Ref `toml:"app_token,omitempty"` // xapp-
	Owner    string     `toml:"owner,omitempty"`
	// Channel, if set, is the id of the one that routines deliver to.
	Channel string `toml:"channel,omitempty"`
	APIURL  string `toml:"api_url,omitempty"`
}

// App is a messenger.Transport. A message's id is its channel, a slash and its timestamp.
type App struct {
	Config
	// Silence is how long a socket may say nothing before it counts as dead. 0 is a minute.
	Silence time.Duration

	token, appToken secret.Kept
	direct          atomic.Pointer[string]
}

const patience = 20 * time.Second

// reply holds the fields of every method that is used.
type reply struct {
	OK                   bool
	Error, URL, TS, User string
	Channel              json.RawMessage
	Messages             []message
	Metadata             struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

func (a *App) base() string {
	return strings.TrimSuffix(cmp.Or(a.APIURL, "https://slack.com/api"), "/")
}

func (a *App) call(ctx context.Context, method string, form url.Values) (r reply, err error) {
	token, err := a.token.Get(ctx, a.Token)
	if method == "apps.connections.open" {
		token, err = a.appToken.Get(ctx, a.AppToken)
	}
	if err != nil {
		return r, &messenger.Refused{Why: err.Error()}
	}
	status, data, err := messenger.Do(ctx, patience, http.MethodPost, a.base()+"/"+method,
		http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/x-www-form-urlencoded"}}, []byte(form.Encode()))
	switch {
	case err != nil:
	case status >= 500 || json.Unmarshal(data, &r) != nil || r.Error == "internal_error" || r.Error == "fatal_error":
		err = fmt.Errorf("the server gave no usable answer (%d)", status)
	case !r.OK:
		final := strings.Fields("invalid_blocks invalid_blocks_format msg_too_long msg_blocks_too_long no_text message_not_found cant_update_message edit_window_closed thread_not_found not_in_channel channel_not_found is_archived ekm_access_denied")
		err = &messenger.Refused{Why: method + ": " + r.Error, Final: slices.Contains(final, r.Error) || strings.HasPrefix(r.Error, "restricted_action")}
	}
	return r, secret.Hide(err, token)
}

// Name returns the app's user name.
func (a *App) Name(ctx context.Context) (string, error) {
	r, err := a.call(ctx, "auth.test", nil)
	return "@" + r.User, err
}

// TapsWait is false: with no socket open, Slack shows the user an error.
func (*App) TapsWait() bool { return false }

// directChannel is that of the owner's direct messages.
func (a *App) directChannel(ctx context.Context) (string, error) {
	if known := a.direct.Load(); known != nil {
		return *known, nil
	}
	r, err := a.call(ctx, "conversations.open", url.Values{"users": {a.Owner}})
	var channel struct{ ID string }
	if err = cmp.Or(err, json.Unmarshal(r.Channel, &channel)); err != nil {
		return "", &messenger.Refused{Why: err.Error()}
	}
	a.direct.Store(&channel.ID)
	return channel.ID, nil
}

// element is a part of a Block Kit message. Rich text is never parsed for markup or mentions.
type element struct {
	Type     string                   `json:"type"`
	Text     json.RawMessage          `json:"text,omitempty"`
	Style    map[messenger.Style]bool `json:"style,omitempty"`
	Action   string                   `json:"action_id,omitempty"`
	Value    string                   `json:"value,omitempty"`
	Elements []element                `json:"elements,omitempty"`
}

func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // plain structs
	return data
}

func render(m messenger.Message) url.Values {
	var sections, buttons []element
	for _, s := range m.Spans {
		text, kind := element{Type: "text", Text: encode(s.Text)}, "rich_text_section"
		if s.Text == "" {
			continue
		}
		if s.Style == messenger.Block {
			kind = "rich_text_preformatted"
		} else if s.Style != "" {
			text.Style = map[messenger.Style]bool{s.Style: true}
		}
		if len(sections) == 0 || sections[len(sections)-1].Type != kind {
			sections = append(sections, element{Type: kind})
		}
		sections[len(sections)-1].Elements = append(sections[len(sections)-1].Elements, text)
	}
	blocks := []element{{Type: "rich_text", Elements: sections}}
	for _, b := range m.Buttons {
		buttons = append(buttons, element{Type: "button", Text: encode(element{Type: "plain_text", Text: encode(b.Label)}), Action: b.Data, Value: b.Data})
	}
	if len(buttons) > 0 {
		blocks = append(blocks, element{Type: "actions", Elements: buttons})
	}
	opening := []rune(m.Text()) // for the notification
	return url.Values{
		"blocks": {string(encode(blocks))}, "text": {strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(string(opening[:min(300, len(opening))]))},
		"parse": {"none"}, "link_names": {"false"},
	}
}

// Send writes to the owner, or to the channel.
func (a *App) Send(ctx context.Context, m messenger.Message) (id string, err error) {
	channel := a.Channel
	if !m.Broadcast || channel == "" {
		if channel, err = a.directChannel(ctx); err != nil {
			return "", err
		}
	}
	form := render(m)
	maps.Copy(form, url.Values{"channel": {channel}, "mrkdwn": {"false"}, "unfurl_links": {"false"}, "unfurl_media": {"false"}})
	r, err := a.call(ctx, "chat.postMessage", form)
	_ = json.Unmarshal(r.Channel, &channel) // its id, where the config has its name
	if err == nil && r.TS == "" {
		err = errors.New("the server gave the message no id")
	}
	return channel + "/" + r.TS, err
}

// Edit replaces a message's text and buttons.
func (a *App) Edit(ctx context.Context, id string, m messenger.Message) error {
	channel, ts, _ := strings.Cut(id, "/")
	form := render(m)
	maps.Copy(form, url.Values{"channel": {channel}, "ts": {ts}})
	_, err := a.call(ctx, "chat.update", form)
	return err
}

// Download fetches an attachment. The token goes only to Slack's own hosts.
func (a *App) Download(ctx context.Context, f messenger.File) ([]byte, error) {
	address, err := url.Parse(f.Ref)
	api, apiErr := url.Parse(a.base())
	if err != nil || apiErr != nil || address.Scheme != api.Scheme || address.Host != api.Host && !strings.HasSuffix(address.Host, "."+api.Host) {
		return nil, &messenger.Refused{Why: "it is not stored in Slack", Final: true}
	}
	token, err := a.token.Get(ctx, a.Token)
	if err != nil {
		return nil, err
	}
	status, data, err := messenger.Do(ctx, 6*patience, http.MethodGet, f.Ref, http.Header{"Authorization": {"Bearer " + token}}, nil)
	if err == nil && (status != http.StatusOK || int64(len(data)) != f.Size) { // a sign-in page comes as 200
		err = fmt.Errorf("the download gave %d, with %d of %d bytes", status, len(data), f.Size)
	}
	return data, err
}
