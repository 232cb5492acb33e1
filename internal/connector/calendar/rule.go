package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

const (
	maxSteps = 100_000
	// The library searches up to the year 9999 for a rule that never comes round. The
	// calendar repeats every 400 years, so moving a rule on by this many bounds that.
	ahead = 7600
)

var errEndless = errors.New("it repeats too often")

// repeats lists the wall-clock times that a rule gives, from about one time to another.
func repeats(rule string, start stamp, from, to time.Time) (walls []time.Time, err error) {
	defer func() {
		if recover() != nil { // as the library does on the 53rd Monday of a month
			walls = nil
			err = errors.New("its rule cannot be read")
		}
	}()
	var parts []string
	for part := range strings.SplitSeq(strings.ToUpper(strings.ReplaceAll(rule, " ", "")), ";") {
		if value, ends := strings.CutPrefix(part, "UNTIL="); ends {
			until, isDate, err := parseWall(value)
			switch {
			case err != nil:
				return nil, err
			case isDate:
				until = until.Add(day - time.Second)
			case strings.HasSuffix(value, "Z") && !start.isDate:
				until = start.zone.wall(until)
			case strings.HasSuffix(value, "00Z"): // Exchange gives the organiser's midnight
				until = until.Round(day)
			}
			to = slices.MinFunc([]time.Time{to, until}, time.Time.Compare)
		} else if part != "" && !strings.HasPrefix(part, "X-") && part != "RSCALE=GREGORIAN" {
			parts = append(parts, part)
		}
	}
	if to.Before(from) || to.Before(start.wall) {
		return nil, nil
	}
	o, err := rrule.StrToROption(strings.Join(parts, ";"))
	if err != nil {
		return nil, fmt.Errorf("its rule cannot be read: %w", err)
	}
	if o.Freq > rrule.HOURLY || o.Freq == rrule.HOURLY &&
		(len(o.Bysetpos) > 0 || len(o.Byhour) > 0 && o.Interval > 1) || to.Year()+ahead > 9999 {
		return nil, errEndless
	}
	o.Dtstart = start.wall.AddDate(ahead, 0, 0)
	// Whole periods that are long past need not be counted.
	periods := map[rrule.Frequency]time.Duration{rrule.HOURLY: time.Hour, rrule.DAILY: day, rrule.WEEKLY: 7 * day}
	if period := periods[o.Freq] * time.Duration(min(max(1, o.Interval), 10_000)); period > 0 && o.Count <= 0 &&
		from.Sub(start.wall) > 2*period {
		o.Dtstart = o.Dtstart.Add((from.Sub(start.wall)/period - 1) * period)
	}
	o.Until = to.AddDate(ahead, 0, 0)
	r, err := rrule.NewRRule(*o)
	if err != nil {
		return nil, fmt.Errorf("its rule cannot be read: %w", err)
	}
	next := r.Iterator()
	for range maxSteps {
		wall, more := next()
		if !more {
			return walls, nil
		}
		wall = wall.AddDate(-ahead, 0, 0)
		if !wall.Before(from) {
			walls = append(walls, wall)
		}
	}
	return nil, errEndless
}
