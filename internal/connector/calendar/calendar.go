// Package calendar reads ICS feeds and CalDAV accounts, and expands their events.
package calendar

import (
	"chief/internal/connector/secret"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-webdav"
	"github.com/emersion/go-webdav/caldav"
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
		feeds, err = a.query(ctx, client, w)
	} else {
		feeds, err = a.download(ctx, client)
	}
	w.Me = slices.Concat(w.Me, a.Addresses, []string{a.User})
	for _, feed := range feeds {
		found, bad := expand(ctx, feed, w)
		events, skipped = append(events, found...), append(skipped, bad...)
	}
	if fault, ok := errors.AsType[*url.Error](err); ok {
		err = fault.Err // without the address
	}
	return events, skipped, secret.Hide(cmp.Or(err, ctx.Err()), password)
}

// bounded keeps a password off a plain connection, and refuses an oversized reply.
type bounded struct{}

func (bounded) Do(r *http.Request) (*http.Response, error) {
	if _, _, signed := r.BasicAuth(); signed && r.URL.Scheme != "https" && r.URL.Hostname() != "localhost" && !net.ParseIP(r.URL.Hostname()).IsLoopback() {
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
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.Replace(address, "webcal://", "https://", 1), nil)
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

// query reads the calendar at the address, or else every calendar of the account.
func (a Account) query(ctx context.Context, http webdav.HTTPClient, w Window) (feeds []*ical.Component, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the library's decoder panics on some malformed lines
			feeds, err = nil, fmt.Errorf("the server sent an event that cannot be read: %v", fault)
		}
	}()
	client, err := caldav.NewClient(http, a.CalDAV)
	if err != nil {
		return nil, err
	}
	address, _ := url.Parse(a.CalDAV) // the client has parsed it
	calendars, _ := client.FindCalendars(ctx, address.Path)
	if len(calendars) == 0 {
		home, err := client.FindCurrentUserPrincipal(ctx)
		if err == nil {
			home, err = client.FindCalendarHomeSet(ctx, home)
		}
		if err == nil {
			calendars, err = client.FindCalendars(ctx, home)
		}
		if len(calendars) == 0 {
			return nil, cmp.Or(err, errors.New("the account has no calendar"))
		}
	}
	// A day's margin, since the server does not know the zone of a floating time.
	query := &caldav.CalendarQuery{
		CompRequest: caldav.CalendarCompRequest{Name: ical.CompCalendar, AllProps: true, AllComps: true},
		CompFilter: caldav.CompFilter{Name: ical.CompCalendar, Comps: []caldav.CompFilter{
			{Name: ical.CompEvent, Start: w.From.Add(-day).UTC(), End: w.To.Add(day).UTC()},
		}},
	}
	for _, c := range calendars {
		if len(c.SupportedComponentSet) > 0 && !slices.Contains(c.SupportedComponentSet, ical.CompEvent) {
			continue
		}
		objects, err := client.QueryCalendar(ctx, c.Path, query)
		if err != nil {
			return nil, err
		}
		for _, o := range objects {
			feeds = append(feeds, o.Data.Component)
		}
	}
	return feeds, nil
}
