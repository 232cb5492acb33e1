// Package calendar reads ICS feeds and CalDAV accounts, and expands their events.
package calendar

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"chief/internal/connector/secret"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-webdav"
)

// Account is a calendar in the machine's config.
type Account struct {
	// URL is a feed's address or a file. A private feed's address is itself a secret.
	URL      secret.Ref `toml:"url,omitempty"`
	CalDAV   string     `toml:"caldav,omitempty"`
	User     string     `toml:"user,omitempty"`
	Password secret.Ref `toml:"password,omitempty"`
	// Addresses are the user's own, to tell which invitations they declined.
	Addresses []string `toml:"addresses,omitempty"`
}

// MaxSize is that of the largest feed.
const MaxSize = 50 << 20

var errTooLarge = errors.New("it is over the limit of 50 MB; export fewer years")

// IsFile reports whether reading it costs no request.
func (a Account) IsFile() bool { return a.CalDAV == "" && !strings.Contains(string(a.URL), ":") }

// Read returns the events of a window. Skipped names those that could not be understood.
func (a Account) Read(ctx context.Context, w Window) (events []Event, skipped []string, err error) {
	password, err := a.Password.Get(ctx)
	if err != nil {
		return nil, nil, err
	}
	client := webdav.HTTPClient(bounded{})
	if a.User != "" {
		client = webdav.HTTPClientWithBasicAuth(client, a.User, password)
	}
	var feeds []*ical.Component
	if a.CalDAV != "" {
		feeds, skipped, err = a.query(ctx, client, w)
	} else {
		feeds, err = a.download(ctx, client)
	}
	w.Me = slices.Concat(w.Me, a.Addresses, []string{a.User})
	for _, feed := range feeds {
		found, bad := expand(ctx, feed, w)
		events = append(events, found...)
		skipped = append(skipped, bad...)
	}
	if fault, ok := errors.AsType[*url.Error](err); ok {
		err = fault.Err // without the address
	}
	if err == nil {
		err = ctx.Err()
	}
	return events, skipped, secret.Hide(err, password)
}

// bounded keeps a password off a plain connection, and refuses an oversized reply.
type bounded struct{}

func (bounded) Do(r *http.Request) (*http.Response, error) {
	if _, _, signed := r.BasicAuth(); signed && r.URL.Scheme != "https" && r.URL.Hostname() != "localhost" &&
		!net.ParseIP(r.URL.Hostname()).IsLoopback() {
		return nil, errors.New("a password is sent only over https")
	}
	response, err := http.DefaultClient.Do(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, MaxSize)
	}
	return response, err
}

func (a Account) download(ctx context.Context, client webdav.HTTPClient) ([]*ical.Component, error) {
	address, err := a.URL.Get(ctx)
	switch {
	case err != nil:
		return nil, err
	case address == "":
		return nil, errors.New("it needs `url` or `caldav`")
	case !strings.Contains(address, "://"):
		f, err := os.Open(address)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return parse(http.MaxBytesReader(nil, f, MaxSize))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		strings.Replace(address, "webcal://", "https://", 1), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server says %s", response.Status)
	}
	return parse(response.Body)
}
