package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
)

const (
	callTimeout     = 20 * time.Second
	downloadTimeout = 2 * time.Minute
)

// client is the library's, with the token to hide in its errors. It never retries: only
// the caller knows whether a second copy would do harm.
type client struct {
	*slack.Client
	token string
}

func (a *App) apiURL() string { return strings.TrimSuffix(cmp.Or(a.APIURL, slack.APIURL), "/") + "/" }

// client acts as the bot.
func (a *App) client(ctx context.Context, timeout time.Duration) (client, error) {
	token, err := a.token.Get(ctx, a.Token)
	if err != nil {
		return client{}, &messenger.Refused{Why: err.Error()}
	}
	return client{slack.New(token, slack.OptionAPIURL(a.apiURL()), withTimeout(timeout)), token}, nil
}

// socketClient acts as the app, which can only open a socket.
func (a *App) socketClient(ctx context.Context) (client, error) {
	token, err := a.appToken.Get(ctx, a.AppToken)
	if err != nil {
		return client{}, &messenger.Refused{Why: err.Error()}
	}
	api := slack.New("", slack.OptionAppLevelToken(token), slack.OptionAPIURL(a.apiURL()), withTimeout(callTimeout))
	return client{api, token}, nil
}

func withTimeout(timeout time.Duration) slack.Option {
	return slack.OptionHTTPClient(boundedHTTP{timeout})
}

// boundedHTTP gives the library the limits on time and size that every chat has.
type boundedHTTP struct{ timeout time.Duration }

func (b boundedHTTP) Do(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(cmp.Or[io.ReadCloser](r.Body, http.NoBody))
	if err != nil {
		return nil, err
	}
	status, data, err := messenger.Do(r.Context(), b.timeout, r.Method, r.URL.String(), r.Header, body)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: status,
		Status:     fmt.Sprint(status, " ", http.StatusText(status)),
		Body:       io.NopCloser(bytes.NewReader(data)),
	}, nil
}

var (
	// After these, the same request will never work.
	finalErrors = []string{
		"invalid_blocks", "invalid_blocks_format", "msg_too_long", "msg_blocks_too_long", "no_text",
		"message_not_found", "cant_update_message", "edit_window_closed", "thread_not_found",
		"not_in_channel", "channel_not_found", "is_archived", "ekm_access_denied",
	}
	// After these, Slack may have done part of what was asked.
	uncertainErrors = []string{"internal_error", "fatal_error"}
)

// explain hides the token, and makes a messenger.Refused of an error after which
// certainly nothing was done.
func (c client) explain(method string, err error) error {
	if reply, ok := errors.AsType[slack.SlackErrorResponse](err); ok && !slices.Contains(uncertainErrors, reply.Err) {
		final := slices.Contains(finalErrors, reply.Err) || strings.HasPrefix(reply.Err, "restricted_action")
		err = &messenger.Refused{Why: method + ": " + reply.Err, Final: final}
	}
	if status, ok := errors.AsType[slack.StatusCodeError](err); ok && status.Code >= 400 && status.Code < 500 {
		err = &messenger.Refused{Why: method + ": " + status.Status}
	}
	return secret.Hide(err, c.token)
}
