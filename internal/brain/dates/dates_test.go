package dates

import (
	"testing"
	"time"
)

func TestParseDay(t *testing.T) {
	const monday = Day("2027-01-04")
	for text, want := range map[string]Day{
		"2027-01-15": "2027-01-15", "2027/1/5": "2027-01-05", "15.01.2027": "2027-01-15", "15/01/2027": "2027-01-15",
		"1/15/2027":   "2027-01-15",
		"Jan 8, 2027": "2027-01-08", "8th January 2027": "2027-01-08", "20270108": "2027-01-08",
		"2027年1月8日": "2027-01-08",
		"Tomorrow":  "2027-01-05", "fri": "2027-01-08", "monday": "2027-01-11", "next week": "2027-01-11",
		"3d": "2027-01-07", "in 2 weeks": "2027-01-18",
		"01/02/2027": "", "2027-02-30": "", "soon": "", "2027-01-15x": "", "": "",
	} {
		if got, err := ParseDay(text, monday); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseTimeKeepsTheWallClockOverAClockChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 3, 27, 18, 0, 0, 0, berlin)
	for text, want := range map[string]string{
		"2h": "2027-03-27T20:00:00+01:00", "9:00": "2027-03-28T09:00:00+02:00",
		"tomorrow 2pm": "2027-03-28T14:00:00+02:00",
		"tomorrow":     "2027-03-28T06:00:00+02:00", "2027-04-01T08:30": "2027-04-01T08:30:00+02:00",
		"2027-04-01T08:30:00Z": "2027-04-01T10:30:00+02:00",
	} {
		if got, err := ParseTime(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestWeeksAreISOWeeks(t *testing.T) {
	if d := Day("2027-01-01"); d.Week() != "2026-W53" || d.Monday() != "2026-12-28" || d.Quarter() != 1 {
		t.Errorf("got %s, %s, Q%d", d.Week(), d.Monday(), d.Quarter())
	}
}

func TestMentions(t *testing.T) {
	const wednesday = Day("2027-01-06")
	for text, want := range map[string]Span{
		"on friday": {"2027-01-01", "2027-01-01"}, "next friday": {"2027-01-08", "2027-01-08"},
		"this wednesday": {wednesday, wednesday},
		"last week":      {"2026-12-28", "2027-01-03"}, "last January": {"2026-01-01", "2026-01-31"},
		"since March": {"2026-03-01", wednesday},
	} {
		if got := Mentions(text, wednesday); len(got) != 1 || got[0].Span != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	if span, err := ParsePast("Feb 30 2026", wednesday); err == nil {
		t.Errorf("30 February is %v", span)
	}
}
