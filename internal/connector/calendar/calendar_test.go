package calendar

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/connector/secret"
)

func ics2027(t *testing.T, body string) (listed string, skipped []string) {
	t.Helper()
	feeds, err := parse(strings.NewReader("BEGIN:VCALENDAR\n" + strings.ReplaceAll(body, "|", "\r\n") +
		"\nEND:VCALENDAR\n"))
	if err != nil {
		t.Fatal(err)
	}
	from := time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)
	events, skipped := expand(t.Context(), feeds[0], Window{
		From: from, To: from.AddDate(0, 0, 5), Zone: time.UTC, Me: []string{"me@example.com"},
	})
	for _, e := range Merge(events) {
		listed += e.Start.Format("2 15:04-") + e.End.Format("15:04 ") + e.Title + ";"
	}
	return listed, skipped
}

func event(lines string) string { return "BEGIN:VEVENT|UID:u|" + lines + "|END:VEVENT|" }

func TestOccurrences(t *testing.T) {
	const daily = "SUMMARY:A|DTSTART;TZID=Europe/Berlin:20270326T100000|DURATION:PT1H|RRULE:FREQ=DAILY"
	for name, c := range map[string][2]string{
		"a change to this and future ones, across a clock change": {
			event(daily) + event("SUMMARY:B|RECURRENCE-ID;RANGE=THISANDFUTURE:20270327T090000Z|"+
				"DTSTART;TZID=Europe/Berlin:20270327T120000|DURATION:PT30M") +
				event("SUMMARY:C|RECURRENCE-ID;TZID=Europe/Berlin:20270329T100000|DTSTART:20270329T200000Z"),
			"26 09:00-10:00 A;27 11:00-11:30 B;28 10:00-10:30 B;29 20:00-20:00 C;",
		},
		"cancelled from one on": {
			event(daily) + event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270327T090000Z|STATUS:CANCELLED"),
			"26 09:00-10:00 A;",
		},
		"a cancelled series": {
			event(daily+"|STATUS:CANCELLED") +
				event("SUMMARY:B|RECURRENCE-ID:20270327T090000Z|DTSTART:20270327T120000Z"), "",
		},
		"a Windows zone on its own": {
			event("SUMMARY:A|DTSTART;TZID=Pacific Standard Time:20270326T100000|DTEND;TZID=Pacific Standard " +
				"Time:20270326T110000"), "26 17:00-18:00 A;",
		},
		"a time that the clock skips": {
			event("SUMMARY:A|DTSTART;TZID=Europe/Berlin:20270328T023000"), "28 01:30-01:30 A;",
		},
		"Outlook's label on its own": {
			event(`SUMMARY:A|DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20270326T100000`), "26 09:00-09:00 A;",
		},
		"declined": {
			event(daily + "|ATTENDEE;CN=\"Me: Myself\";PARTSTAT=DECLINED:MAILTO:Me@example.com"), "",
		},
		"all-day until the organiser's midnight": {
			event("SUMMARY:A|DTSTART;VALUE=DATE:20270326|RRULE:FREQ=DAILY;UNTIL=20270326T230000Z"),
			"26 00:00-00:00 A;27 00:00-00:00 A;",
		},
		"a later revision": {
			event("SUMMARY:B|SEQUENCE:2|DTSTART:20270327T100000Z") + event("SUMMARY:A|DTSTART:20270326T100000Z"),
			"27 10:00-10:00 B;",
		},
		"a stray line": {
			event("summary:A\\, folded|  on|no colon here|End: 5pm|Begin: now|END:VALARM|dtstart:20270326T100000Z"),
			"26 10:00-10:00 A, folded on;",
		},
		"a series from long ago": {
			event("SUMMARY:A|DTSTART:19900105T100000Z|RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=FR,SA;"),
			"26 10:00-10:00 A;27 10:00-10:00 A;",
		},
		"a rule that never recurs": {
			event("SUMMARY:A|DTSTART:20200101T100000Z|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "",
		},
		"moved in from far away": {
			event("SUMMARY:A|DTSTART:20260101T100000Z|RRULE:FREQ=YEARLY") +
				event("RECURRENCE-ID:20270101T100000Z|DTSTART:20270326T100000Z"), "26 10:00-10:00 A;",
		},
	} {
		if got, skipped := ics2027(t, c[0]); got != c[1] || len(skipped) > 0 {
			t.Errorf("%s: got %q and skipped %v; want %q", name, got, skipped, c[1])
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for _, lines := range []string{
		"DTSTART:20200101T100000Z|RRULE:FREQ=SECONDLY", "DTSTART;TZID=Nowhere:20270326T100000", "DTSTART:soon",
		"DTSTART:20200101T100000Z|RRULE:FREQ=MONTHLY;BYDAY=53MO",
		"DTSTART:20200101T100000Z|RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=3",
	} {
		if got, skipped := ics2027(t,
			event("SUMMARY:Bad|"+lines)+
				"BEGIN:VEVENT|SUMMARY:Good|DTSTART:20270327T100000Z|END:VEVENT"); len(skipped) != 1 ||
			!strings.Contains(got, "Good") {
			t.Errorf("%s: got %q and skipped %v", lines, got, skipped)
		}
	}
	for text, want := range map[string]string{
		"<html>":                          "not a calendar",
		"BEGIN:VCALENDAR\nBEGIN:VEVENT\n": "ends in the middle",
		strings.Repeat("x", MaxSize+1):    "50 MB",
	} {
		file := filepath.Join(t.TempDir(), "a.ics")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := (Account{URL: secret.Ref(file)}).Read(t.Context(), Window{Zone: time.UTC}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func FuzzFeed(f *testing.F) {
	f.Add(event("DTSTART;TZID=Europe/Berlin:20270326T100000|DURATION:P1DT1H|" +
		"RRULE:FREQ=MONTHLY;BYDAY=-1FR;BYSETPOS=1|EXDATE:20270327|RDATE:20270328T100000Z/PT1H"))
	f.Fuzz(func(t *testing.T, body string) {
		feeds, _ := parse(strings.NewReader("BEGIN:VCALENDAR\n" + strings.ReplaceAll(body, "|", "\n") +
			"\nEND:VCALENDAR"))
		from := time.Date(2027, 3, 25, 0, 0, 0, 0, time.UTC)
		for _, feed := range feeds {
			events, _ := expand(t.Context(), feed, Window{From: from, To: from.AddDate(0, 0, 5), Zone: time.UTC})
			if slices.ContainsFunc(events, func(e Event) bool { return e.End.Before(e.Start) }) {
				t.Errorf("an event ends before it starts: %v", events)
			}
		}
	})
}
