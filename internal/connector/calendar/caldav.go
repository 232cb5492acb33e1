package calendar

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/emersion/go-ical"
	"github.com/emersion/go-webdav"
	"github.com/emersion/go-webdav/caldav"
)

// query reads the calendar at the address, or else every calendar of the account.
// Skipped names what the server listed but did not give.
func (a Account) query(
	ctx context.Context, client webdav.HTTPClient, w Window,
) (feeds []*ical.Component, skipped []string, err error) {
	address, err := url.Parse(a.CalDAV)
	if err != nil {
		return nil, nil, err
	}
	server := davServer{client: client, address: address}
	calendars, err := server.findCalendars(ctx)
	if len(calendars) == 0 {
		return nil, nil, err
	}
	skipped = unlistedCalendars(err)
	for _, c := range calendars {
		if len(c.SupportedComponentSet) > 0 && !slices.Contains(c.SupportedComponentSet, ical.CompEvent) {
			continue
		}
		members, err := server.report(ctx, c.Path, w)
		if err != nil {
			return nil, nil, err
		}
		for _, m := range members {
			found, err := server.read(ctx, c.Path, m)
			if err != nil {
				skipped = append(skipped, fmt.Sprintf("%q: %v", path.Base(m.Href), err))
			}
			feeds = append(feeds, found...)
		}
	}
	return feeds, skipped, nil
}

type davServer struct {
	client  webdav.HTTPClient
	address *url.URL
}

// findCalendars can return some calendars together with an error about others.
func (s davServer) findCalendars(ctx context.Context) ([]caldav.Calendar, error) {
	client, err := caldav.NewClient(s.client, s.address.String())
	if err != nil {
		return nil, err
	}
	calendars, err := client.FindCalendars(ctx, s.address.Path)
	if len(calendars) > 0 {
		return calendars, err
	}
	principal, err := client.FindCurrentUserPrincipal(ctx)
	if err != nil {
		return nil, err
	}
	home, err := client.FindCalendarHomeSet(ctx, principal)
	if err != nil {
		return nil, err
	}
	calendars, err = client.FindCalendars(ctx, home)
	if len(calendars) == 0 && err == nil {
		return nil, errors.New("the account has no calendar")
	}
	return calendars, err
}

// unlistedCalendars names the members of an account that failed, other than those that are gone.
// The library gives a line for each, and keeps its error types to itself.
func unlistedCalendars(err error) []string {
	if err == nil {
		return nil
	}
	var faults []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if !strings.Contains(line, "404 Not Found") {
			faults = append(faults, "a whole calendar: "+line)
		}
	}
	return faults
}

// eventQuery asks for plain calendar-data. iCloud answers allprop and allcomp with empty calendars.
const eventQuery = xml.Header + `<C:calendar-query xmlns:D="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">
<D:prop><D:getetag/><C:calendar-data/></D:prop>
<C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">
<C:time-range start="%s" end="%s"/>
</C:comp-filter></C:comp-filter></C:filter>
</C:calendar-query>`

// member is one response of a multistatus.
type member struct {
	Href   string   `xml:"href"`
	Status string   `xml:"status"` // set only if the whole member failed
	Data   []string `xml:"propstat>prop>calendar-data"`
}

// report lists a calendar's events in a window. The library's own query is not used, because it
// drops them all if one member has no data.
func (s davServer) report(ctx context.Context, calendar string, w Window) ([]member, error) {
	const layout = "20060102T150405Z"
	// A day's margin, since the server does not know the zone of a floating time.
	body := fmt.Sprintf(eventQuery, w.From.Add(-day).UTC().Format(layout), w.To.Add(day).UTC().Format(layout))
	request, err := http.NewRequestWithContext(ctx, "REPORT", s.urlOf(calendar), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/xml; charset=utf-8")
	request.Header.Set("Depth", "1")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusMultiStatus {
		return nil, fmt.Errorf("the server says %s", response.Status)
	}
	var reply struct {
		XMLName xml.Name `xml:"multistatus"`
		Members []member `xml:"response"`
	}
	if err := xml.NewDecoder(response.Body).Decode(&reply); err != nil {
		return nil, fmt.Errorf("the server's reply cannot be read: %w", err)
	}
	return reply.Members, nil
}

// urlOf keeps to the account's own host, so that the password goes nowhere else.
func (s davServer) urlOf(path string) string {
	return s.address.ResolveReference(&url.URL{Path: path}).String()
}

// read returns a member's events. It gives none without an error only if the member is no event.
func (s davServer) read(ctx context.Context, calendar string, m member) ([]*ical.Component, error) {
	feeds, err := parseObject(strings.Join(m.Data, ""))
	if err == nil {
		return feeds, nil
	}
	href, hrefErr := url.Parse(strings.TrimSpace(m.Href))
	if hrefErr != nil {
		return nil, err
	}
	// iCloud lists the calendar among its own members. Any server does, with a 507, if it cut the list short.
	if path.Clean(href.Path) == path.Clean(calendar) {
		if m.Status == "" || m.hasStatus("200") || m.hasStatus("404") {
			return nil, nil
		}
		return nil, fmt.Errorf("the server did not list every event (%s)", m.Status)
	}
	// A server may give by itself an event that it left out of the list.
	feeds, getErr := s.get(ctx, href.Path)
	if getErr == nil {
		return feeds, nil
	}
	if errors.Is(getErr, errGone) && m.hasStatus("404") {
		return nil, nil // deleted, and still listed
	}
	return nil, err
}

func (m member) hasStatus(code string) bool { return slices.Contains(strings.Fields(m.Status), code) }

var (
	errGone  = errors.New("the server does not have it")
	errEmpty = errors.New("the server sent it empty")
)

func (s davServer) get(ctx context.Context, path string) ([]*ical.Component, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.urlOf(path), nil)
	if err != nil {
		return nil, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone {
		return nil, errGone
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server says %s", response.Status)
	}
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	return parseObject(string(data))
}

// parseObject reads one resource of a calendar. Unlike a feed, it always holds something.
func parseObject(data string) ([]*ical.Component, error) {
	if strings.TrimSpace(data) == "" {
		return nil, errEmpty
	}
	feeds, err := parse(strings.NewReader(data))
	if err != nil {
		return nil, err
	}
	isEntry := func(c *ical.Component) bool {
		return c.Name == ical.CompEvent || c.Name == ical.CompToDo || c.Name == ical.CompJournal
	}
	for _, feed := range feeds {
		if slices.ContainsFunc(feed.Children, isEntry) {
			return feeds, nil
		}
	}
	return nil, errEmpty
}
