package dates

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// morning is the hour meant by a day with no time.
const morning = 6

// ParseDay reads a day as typed on the command line: a full date, today,
// tomorrow, yesterday, a weekday (the next one), next week, 3d or in 2 weeks.
func ParseDay(s string, today Day) (Day, error) {
	s = strings.ToLower(strings.Join(strings.Fields(s), " "))
	switch s {
	case "today":
		return today, nil
	case "tomorrow":
		return today.Add(1), nil
	case "yesterday":
		return today.Add(-1), nil
	case "next week":
		return today.Monday().Add(7), nil
	}
	if weekday, ok := Weekday(s); ok {
		return today.Add((int(weekday-today.Time().Weekday())+6)%7 + 1), nil
	}
	switch n, unit := amount(s); unit {
	case "d", "day", "days":
		return today.Add(n), nil
	case "w", "week", "weeks":
		return today.Add(7 * n), nil
	}
	day, n, err := Scan(s)
	switch {
	case errors.Is(err, ErrNoDate) || n < len(s):
		return "", fmt.Errorf("cannot read %q as a date; write %s, tomorrow, friday or 3d", s, today)
	case err != nil:
		return "", fmt.Errorf("%w; write the year, month and day, as today is %s", err, today)
	}
	return day, nil
}

// ParseTime reads a moment: 30m, 2h, 15:00, RFC 3339, or a day as ParseDay reads
// it with an optional time. A day alone means its early morning.
func ParseTime(s string, now time.Time) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.In(now.Location()), nil
	}
	s = strings.ToLower(strings.Join(strings.Fields(s), " "))
	switch n, unit := amount(s); unit {
	case "m", "min", "mins", "minute", "minutes":
		return now.Add(time.Duration(n) * time.Minute), nil
	case "h", "hour", "hours":
		return now.Add(time.Duration(n) * time.Hour), nil
	}
	today := Of(now)
	if hour, minute, ok := clock(s); ok {
		if t := today.At(hour, minute, now.Location()); t.After(now) {
			return t, nil
		}
		return today.Add(1).At(hour, minute, now.Location()), nil
	}
	dayText := s
	hour := morning
	minute := 0
	if i := strings.LastIndexAny(s, " t"); i > 0 {
		if h, m, ok := clock(s[i+1:]); ok {
			dayText = strings.TrimSuffix(s[:i], " at")
			hour = h
			minute = m
		}
	}
	day, err := ParseDay(dayText, today)
	if err != nil {
		return time.Time{}, fmt.Errorf("%w, or a time such as 2h or \"tomorrow 14:00\"", err)
	}
	return day.At(hour, minute, now.Location()), nil
}

// ParseStamp reads a time from frontmatter, as chief or Obsidian writes it. One with no offset
// is in the given zone.
func ParseStamp(s string, zone *time.Location) (time.Time, bool) {
	s = strings.Replace(s, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, Stamp + "Z07:00", Stamp, Stamp + ":05", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, s, zone); err == nil {
			return t.In(zone), true
		}
	}
	return time.Time{}, false
}

// Stamp is the layout of a time on the clock, in whichever zone the vault is.
const Stamp = "2006-01-02T15:04"

// FormatInstant writes a moment for frontmatter, to the minute. The offset keeps it the same
// moment when the vault's zone changes, and in the hour that the clocks repeat.
func FormatInstant(t time.Time) string { return t.Truncate(time.Minute).Format(time.RFC3339) }

// amount splits "in 3 days" or "+3d" into 3 and its unit.
func amount(s string) (int, string) {
	s = strings.TrimPrefix(strings.TrimPrefix(s, "in "), "+")
	unit := strings.TrimLeft(s, "0123456789")
	n, err := strconv.Atoi(s[:len(s)-len(unit)])
	if err != nil || n > 9999 {
		return 0, ""
	}
	return n, strings.TrimSpace(unit)
}

func clock(s string) (hour, minute int, ok bool) {
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.Hour(), t.Minute(), true
		}
	}
	return 0, 0, false
}
