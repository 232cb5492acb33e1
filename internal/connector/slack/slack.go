// Package slack is an app that talks to one person, in Socket Mode.
package slack

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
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

// Name returns the app's user name.
func (a *App) Name(ctx context.Context) (string, error) {
	api, err := a.client(ctx, callTimeout)
	if err != nil {
		return "", err
	}
	identity, err := api.AuthTestContext(ctx)
	if err != nil {
		return "", api.explain("auth.test", err)
	}
	if identity.User == "" {
		return "", errors.New("the server did not name the app")
	}
	return "@" + identity.User, nil
}

// TapsWait is false: with no socket open, Slack shows the user an error.
func (*App) TapsWait() bool { return false }

// directChannel is that of the owner's direct messages. Any failure is a refusal, since
// no message has gone yet.
func (a *App) directChannel(ctx context.Context, api client) (string, error) {
	if known := a.direct.Load(); known != nil {
		return *known, nil
	}
	channel, _, _, err := api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{a.Owner}})
	if err != nil {
		return "", &messenger.Refused{Why: api.explain("conversations.open", err).Error()}
	}
	if channel == nil {
		return "", &messenger.Refused{Why: "the server named no channel for the owner"}
	}
	a.direct.Store(&channel.ID)
	return channel.ID, nil
}

// Send writes to the owner, or to the channel.
func (a *App) Send(ctx context.Context, m messenger.Message) (id string, err error) {
	api, err := a.client(ctx, callTimeout)
	if err != nil {
		return "", err
	}
	channel := a.Channel
	if !m.Broadcast || channel == "" {
		channel, err = a.directChannel(ctx, api)
		if err != nil {
			return "", err
		}
	}
	// The reply has the channel's id, where the config may have its name.
	channelID, timestamp, err := api.PostMessageContext(ctx, channel,
		render(m),
		slack.MsgOptionDisableMarkdown(),
		slack.MsgOptionDisableLinkUnfurl(),
		slack.MsgOptionDisableMediaUnfurl(),
	)
	if err != nil {
		return "", api.explain("chat.postMessage", err)
	}
	if timestamp == "" {
		return "", errors.New("the server gave the message no id")
	}
	return cmp.Or(channelID, channel) + "/" + timestamp, nil
}

// Edit replaces a message's text and buttons.
func (a *App) Edit(ctx context.Context, id string, m messenger.Message) error {
	api, err := a.client(ctx, callTimeout)
	if err != nil {
		return err
	}
	channel, timestamp, _ := strings.Cut(id, "/")
	_, _, _, err = api.UpdateMessageContext(ctx, channel, timestamp, render(m))
	return api.explain("chat.update", err)
}

// Download fetches an attachment. The token goes only to Slack's own hosts.
func (a *App) Download(ctx context.Context, f messenger.File) ([]byte, error) {
	if !a.hosts(f.Ref) {
		return nil, &messenger.Refused{Why: "it is not stored in Slack", Final: true}
	}
	api, err := a.client(ctx, downloadTimeout)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if err := api.GetFileContext(ctx, f.Ref, &data); err != nil {
		return nil, secret.Hide(err, api.token)
	}
	if int64(data.Len()) != f.Size { // a sign-in page comes as 200
		return nil, fmt.Errorf("the download gave %d of %d bytes", data.Len(), f.Size)
	}
	return data.Bytes(), nil
}

// hosts reports whether an address is on the API's host, or on one below it.
func (a *App) hosts(address string) bool {
	file, err := url.Parse(address)
	if err != nil {
		return false
	}
	api, err := url.Parse(a.apiURL())
	if err != nil {
		return false
	}
	return file.Scheme == api.Scheme && strings.HasSuffix("."+file.Host, "."+api.Host)
}
