// Package dates reads dates by a small strict grammar. It never guesses: what
// could mean two days is an error that says so.
package dates

import (
	"fmt"
	"time"
)

// Day is a calendar date as 2006-01-02, or "" for none. Days sort as strings.
type Day string

// Of returns the date that a clock in t's zone shows.
func Of(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// Time returns the day's midnight in UTC, where every day has 24 hours.
func (d Day) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// At returns a wall-clock time on the day.
func (d Day) At(hour, minute int, zone *time.Location) time.Time {
	y, m, day := d.Time().Date()
	return time.Date(y, m, day, hour, minute, 0, 0, zone)
}

// Add returns the day n days later.
func (d Day) Add(n int) Day { return Of(d.Time().AddDate(0, 0, n)) }

// Since counts the days from earlier to d.
func (d Day) Since(earlier Day) int {
	return int((d.Time().Unix() - earlier.Time().Unix()) / (24 * 60 * 60))
}

// Week returns the ISO week, as 2027-W01.
func (d Day) Week() string {
	year, week := d.Time().ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, week)
}

// Monday returns the first day of the ISO week.
func (d Day) Monday() Day { return d.Add(-(int(d.Time().Weekday()) + 6) % 7) }

// Quarter returns 1 to 4.
func (d Day) Quarter() int { return (int(d.Time().Month()) + 2) / 3 }

// Long spells the day out, as Monday 4 January 2027.
func (d Day) Long() string { return d.Time().Format("Monday 2 January 2006") }
