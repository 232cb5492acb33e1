package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// calendar times a week's agenda from a feed of ten years, in which one event in ten repeats for ever.
func (b *bench) calendar() error {
	var feed strings.Builder
	feed.WriteString("BEGIN:VCALENDAR\r\n")
	for i := range 20_000 {
		start := time.Now().AddDate(-9, 0, 0).Add(time.Duration(i) * 263 * time.Minute)
		fmt.Fprintf(&feed, "BEGIN:VEVENT\r\nUID:%d\r\nSUMMARY:Meeting %[1]d\r\nDTSTART;TZID=Europe/Berlin:%s\r\n"+
			"DTEND;TZID=Europe/Berlin:%s\r\n", i,
			start.Format("20060102T150400"), start.Add(30*time.Minute).Format("20060102T150400"))
		fmt.Fprintf(&feed, "ATTENDEE;CN=Guest %d;PARTSTAT=ACCEPTED:mailto:guest%[1]d@example.com\r\nDESCRIPTION:%s\r\n",
			i%300, strings.Repeat("Some words.\r\n ", 20))
		if i%10 == 0 {
			feed.WriteString("RRULE:FREQ=" + []string{"WEEKLY", "WEEKLY;INTERVAL=2", "MONTHLY", "YEARLY"}[i/10%4] +
				"\r\n")
		}
		feed.WriteString("END:VEVENT\r\n")
	}
	file := filepath.Join(b.home, "feed.ics")
	if err := b.setUp(0); err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte(feed.String()+"END:VCALENDAR\r\n"), 0o600); err != nil {
		return err
	}
	if err := b.configure(fmt.Sprintf("[calendars.work]\nurl = %q\n", file)); err != nil {
		return err
	}
	var events []struct{}
	times := make([]time.Duration, 10)
	for i := range times {
		began := time.Now()
		if err := chiefJSON(b, &events, "agenda", "--days", "7"); err != nil {
			return err
		}
		times[i] = time.Since(began)
	}
	b.target(fmt.Sprintf("a week of 20,000 events (%d occurrences), slowest", len(events)),
		percentile(times, 100).Seconds(), "s", 1)
	return nil
}
