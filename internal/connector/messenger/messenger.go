// Package messenger is what Telegram and Slack have in common.
package messenger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// Span is text in one style. It is sent apart from its style, so no text can become markup.
type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitempty"`
}

// Style is how a span looks. The zero one is plain.
type Style string

// The styles.
const (
	Bold  Style = "bold"
	Code  Style = "code"
	Block Style = "pre"
)

// Button comes back, when tapped, as an update with its Data.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
}

// Message is one that fits the limits below.
type Message struct {
	Spans   []Span   `json:"spans"`
	Buttons []Button `json:"buttons,omitempty"`
	// Broadcast sends it to the channel for briefs, where there is one.
	Broadcast bool `json:"broadcast,omitempty"`
	Silent    bool `json:"silent,omitempty"`
}

// The limits that suit both services.
const (
	MaxText  = 3000 // UTF-16 units
	MaxSpans = 90
	MaxLabel = 60
	MaxFile  = 20 << 20
)

// Text is a message without its styles.
func (m Message) Text() string {
	var b strings.Builder
	for _, s := range m.Spans {
		b.WriteString(s.Text)
	}
	return b.String()
}

// Length counts as Telegram does.
func Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// File is an attachment.
type File struct {
	Ref  string `json:"ref"`
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Update is a message or a tap, from anyone.
type Update struct {
	ID      string `json:"id"`
	User    string `json:"user"`
	Private bool   `json:"private"`
	Text    string `json:"text,omitempty"`
	// Sent is by the service's clock.
	Sent time.Time `json:"sent,omitzero"`
	// ReplyTo is the message that it answers, or that holds the tapped button.
	ReplyTo string `json:"reply_to,omitempty"`
	Tap     string `json:"tap,omitempty"`
	// Forwarded is someone else's text, and Edited is a new text for an earlier message.
	Forwarded bool   `json:"forwarded,omitempty"`
	Edited    bool   `json:"edited,omitempty"`
	Files     []File `json:"files,omitempty"`
}

// Position is how far updates have been taken.
type Position struct {
	Cursor string
	// Threads are the sent messages whose replies matter.
	Threads []string
}

// BetweenPieces is the longest gap between the messages into which an app cuts a long text.
const BetweenPieces = 3 * time.Second

// Take saves updates. Only once it has returned nil are they acknowledged. It is also
// called with none, whenever the service shows that it is alive.
// That is how the end of a text that came in pieces is known.
type Take func(updates []Update, cursor string) error

// Transport is one service, talking to one owner.
type Transport interface {
	// Listen takes updates as they come, until it fails or ctx ends.
	Listen(ctx context.Context, from Position, take Take) error
	// Collect takes those that are waiting.
	Collect(ctx context.Context, from Position, take Take) error
	// TapsWait says whether a tap is kept while nothing listens.
	TapsWait() bool
	Send(ctx context.Context, m Message) (id string, err error)
	Edit(ctx context.Context, id string, m Message) error
	Download(ctx context.Context, f File) ([]byte, error)
	// Name checks the credentials, and returns the bot's name.
	Name(ctx context.Context) (string, error)
}

// Refused is a service's answer that nothing was done.
type Refused struct {
	Why string
	// Wait is set by a rate limit. Final means that the same request will never work.
	Wait  time.Duration
	Final bool
}

func (r *Refused) Error() string { return r.Why }

// Unsent reports whether a failed request certainly had no effect.
func Unsent(err error) bool {
	_, refused := errors.AsType[*Refused](err)
	network, failed := errors.AsType[*net.OpError](err)
	return refused || failed && network.Op == "dial"
}

// Do makes a request within a time, and returns the reply. No error holds the address, which can hold a token.
func Do(
	ctx context.Context,
	within time.Duration,
	method, address string,
	header http.Header,
	body []byte,
) (status int, data []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	var response *http.Response
	if err == nil {
		maps.Copy(request.Header, header)
		response, err = http.DefaultClient.Do(request)
	}
	if fault, ok := errors.AsType[*url.Error](err); ok {
		http.DefaultClient.CloseIdleConnections() // a dead one would be used again
		return 0, nil, fmt.Errorf("the service cannot be reached: %w", fault.Err)
	}
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	data, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxFile))
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	if response.StatusCode == http.StatusTooManyRequests && seconds > 0 {
		err = &Refused{Why: "too many requests", Wait: time.Duration(seconds) * time.Second}
	}
	return response.StatusCode, data, err
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
