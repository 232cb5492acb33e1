package calendar

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const (
	iCloudHome    = "/123/calendars/"
	iCloudWork    = iCloudHome + "work/"
	emptyCalendar = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:iCloud\r\nEND:VCALENDAR\r\n"
)

// iCloud is a stand-in that follows its users' reports: it answers allprop and allcomp with
// empty calendars, and lists the calendar itself among the events.
type iCloud struct {
	members   string // in the calendar, beside a dentist's appointment
	calendars string // in the account, beside that calendar
	byGet     string // what late.ics holds, if it can be fetched
}

func appointment(title string) string {
	lines := "BEGIN:VCALENDAR|VERSION:2.0|PRODID:iCloud|BEGIN:VEVENT|UID:%s|SUMMARY:%[1]s|" +
		"DTSTART:20270326T100000Z|DTEND:20270326T110000Z|END:VEVENT|END:VCALENDAR|"
	return strings.ReplaceAll(fmt.Sprintf(lines, title), "|", "\r\n")
}

func withProps(href, props, status string) string {
	const form = `<response><href>%s</href><propstat><prop>%s</prop><status>HTTP/1.1 %s</status></propstat></response>`
	return fmt.Sprintf(form, href, props, status)
}

func withData(name, data string) string {
	return withProps(iCloudWork+name, "<C:calendar-data><![CDATA["+data+"]]></C:calendar-data>", "200 OK")
}

func withStatus(href, status string) string {
	return fmt.Sprintf(`<response><href>%s</href><status>HTTP/1.1 %s</status></response>`, href, status)
}

func (c iCloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var members string
	switch r.Method + " " + r.URL.Path {
	case "PROPFIND /":
		const principal = "<current-user-principal><href>/123/principal/</href></current-user-principal>"
		members = withProps("/", "<resourcetype/>"+principal, "200 OK")
	case "PROPFIND /123/principal/":
		members = withProps(r.URL.Path, "<C:calendar-home-set><href>"+iCloudHome+"</href></C:calendar-home-set>",
			"200 OK")
	case "PROPFIND " + iCloudHome:
		members = withProps(iCloudWork, "<resourcetype><collection/><C:calendar/></resourcetype>", "200 OK") +
			c.calendars
	case "REPORT " + iCloudWork:
		members = withData("dentist.ics", emptyCalendar)
		if !strings.Contains(string(body), "allprop") && !strings.Contains(string(body), "allcomp") {
			itself := withProps(iCloudWork, "<C:calendar-data/>", "404 Not Found")
			members = itself + c.members + withData("dentist.ics", appointment("Dentist"))
		}
	case "GET " + iCloudWork + "late.ics":
		_, _ = io.WriteString(w, c.byGet)
		return
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(http.StatusMultiStatus)
	_, _ = fmt.Fprintf(w, `<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">%s</multistatus>`, members)
}

func TestICloud(t *testing.T) {
	const odd = iCloudWork + "odd.ics"
	const noStart = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nEND:VEVENT\nEND:VCALENDAR"
	cases := []struct {
		name    string
		server  iCloud
		more    string // the title of an event beside the dentist's
		skipped string
	}{
		{name: "an ordinary calendar"},
		{name: "a deleted event", server: iCloud{members: withStatus(odd, "404 Not Found")}},
		{name: "a deleted calendar", server: iCloud{calendars: withStatus(iCloudHome+"old/", "404 Not Found")}},
		{
			name:   "a 404 member that can be fetched",
			server: iCloud{members: withStatus(iCloudWork+"late.ics", "404 Not Found"), byGet: appointment("Late")},
			more:   "Late",
		},
		{
			name:   "a stray line",
			server: iCloud{members: withData("odd.ics", appointment("Odd\r\nno colon here"))},
			more:   "Odd",
		},
		{
			name:    "an empty calendar",
			server:  iCloud{members: withData("odd.ics", emptyCalendar)},
			skipped: "sent it empty",
		},
		{name: "an empty event", server: iCloud{members: withData("odd.ics", noStart)}, skipped: "no start"},
		{name: "half an event", server: iCloud{members: withData("odd.ics", noStart[:30])}, skipped: "in the middle"},
		{
			name:    "no data",
			server:  iCloud{members: withProps(odd, "<C:calendar-data/>", "404 Not Found")},
			skipped: "odd",
		},
		{name: "a refused event", server: iCloud{members: withStatus(odd, "403 Forbidden")}, skipped: "odd.ics"},
		{
			name:    "a list cut short",
			server:  iCloud{members: withStatus(iCloudWork, "507 Too Many")},
			skipped: "every event",
		},
		{
			name:    "a failing calendar",
			server:  iCloud{calendars: withStatus(iCloudHome+"b/", "500 Error")},
			skipped: "500",
		},
	}
	from := time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			server := httptest.NewServer(c.server)
			defer server.Close()
			account := Account{CalDAV: server.URL + "/", User: "me", Password: "dummy-password"}
			events, skipped, err := account.Read(t.Context(),
				Window{From: from, To: from.AddDate(0, 0, 5), Zone: time.UTC})
			if err != nil {
				t.Fatal(err)
			}
			titles := ""
			for _, e := range events {
				titles += e.Title
			}
			if titles != c.more+"Dentist" {
				t.Errorf("the events are %q", titles)
			}
			said := strings.Join(skipped, "; ")
			if !strings.Contains(said, c.skipped) || c.skipped == "" && said != "" {
				t.Errorf("skipped %q; want %q", said, c.skipped)
			}
		})
	}
}
