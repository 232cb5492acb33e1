package calendar

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/emersion/go-ical"
)

const day = 24 * time.Hour

// zone gives the offset from UTC at an instant. A wall-clock time is held as if in UTC.
type zone func(time.Time) time.Duration

func zoneOf(l *time.Location) zone {
	return func(t time.Time) time.Duration {
		_, seconds := t.In(l).Zone()
		return time.Duration(seconds) * time.Second
	}
}

// instant takes a repeated time's first occurrence, and a skipped one as if the clocks had not changed.
func (z zone) instant(wall time.Time) time.Time {
	before := z(wall.Add(-day))
	after := z(wall.Add(day))
	if z(wall.Add(-before)) != before && z(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

func (z zone) wall(t time.Time) time.Time { return t.UTC().Add(z(t)) }

// zones resolves one feed's TZIDs.
type zones struct {
	feed   *ical.Component
	viewer zone
	until  time.Time
	known  map[string]zone
}

func (zs zones) find(id string) zone {
	z, looked := zs.known[id]
	if !looked {
		z = zs.lookUp(strings.TrimSpace(unescape().Replace(id)))
		zs.known[id] = z
	}
	return z
}

func (zs zones) lookUp(id string) zone {
	l, err := time.LoadLocation(id)
	if err == nil && id != "Local" {
		return zoneOf(l)
	}
	if l := ics.WindowsTimezoneToIANA(id); l != nil {
		return zoneOf(l)
	}
	for _, c := range zs.feed.Children {
		if c.Name == ical.CompTimezone && strings.EqualFold(strings.Trim(text(c, ical.PropTimezoneID), `"`), id) {
			if z := defined(c, zs.until); z != nil {
				return z
			}
		}
	}
	// Outlook's label, such as "(UTC+01:00) Amsterdam, Berlin", names cities.
	if _, cities, found := strings.Cut(id, ") "); found {
		for city := range strings.SplitSeq(cities, ", ") {
			for _, area := range []string{"Europe", "America", "Asia", "Australia", "Africa", "Pacific"} {
				if l, err := time.LoadLocation(area + "/" + strings.ReplaceAll(city, " ", "_")); err == nil {
					return zoneOf(l)
				}
			}
		}
		if l := ics.WindowsTimezoneToIANA(strings.Replace(cities, "Time (US & Canada)", "Standard Time", 1)); l != nil {
			return zoneOf(l)
		}
	}
	// Such as /mozilla.org/20050126_1/Europe/Berlin.
	if _, rest, found := strings.Cut(id, "/"); found && rest != "" {
		return zs.lookUp(rest)
	}
	return nil
}

// defined builds a zone from its VTIMEZONE.
func defined(c *ical.Component, until time.Time) zone {
	type change struct {
		at       time.Time
		from, to time.Duration
	}
	var changes []change
	for _, part := range c.Children {
		start, _, err := parseWall(text(part, ical.PropDateTimeStart))
		from, fromErr := parseOffset(text(part, ical.PropTimezoneOffsetFrom))
		to, toErr := parseOffset(text(part, ical.PropTimezoneOffsetTo))
		if err != nil || fromErr != nil || toErr != nil {
			return nil
		}
		walls := []time.Time{start}
		if rule := text(part, ical.PropRecurrenceRule); rule != "" {
			// Outlook starts its rules in 1601.
			start = start.AddDate(max(0, 1970-start.Year()), 0, 0)
			more, err := repeats(rule, stamp{
				wall: start,
				zone: func(time.Time) time.Duration { return from },
			}, start, until)
			walls = append(walls, more...)
			if err != nil {
				return nil
			}
		}
		for _, p := range part.Props[ical.PropRecurrenceDates] {
			for value := range strings.SplitSeq(p.Value, ",") {
				if wall, _, err := parseWall(value); err == nil {
					walls = append(walls, wall)
				}
			}
		}
		for _, wall := range walls {
			changes = append(changes, change{wall.Add(-from), from, to})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	slices.SortStableFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	return func(t time.Time) time.Duration {
		if i := sort.Search(len(changes), func(i int) bool { return changes[i].at.After(t) }); i > 0 {
			return changes[i-1].to
		}
		return changes[0].from
	}
}

func parseOffset(s string) (time.Duration, error) {
	t, err := time.Parse("-070000", (strings.ReplaceAll(s, ":", "") + "0000000")[:7])
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second, err
}

func parseWall(value string) (wall time.Time, isDate bool, err error) {
	digits := strings.NewReplacer("-", "", ":", "").Replace
	value = strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(value)), "Z")
	if strings.ContainsAny(value, "-:") {
		value = digits(value)
	}
	const layout = "20060102T150405"
	wall, err = time.Parse(layout[:min(len(layout), max(8, len(value)))], value)
	if err != nil {
		err = fmt.Errorf("%q is not a date", value)
	}
	return wall, len(value) == 8, err
}

// stamp is a date or a time as a feed gives it.
type stamp struct {
	wall        time.Time
	zone        zone
	isDate, utc bool
}

func (s stamp) instant() time.Time { return s.zone.instant(s.wall) }

// read takes a time with no zone of its own to be in the given one.
func (zs zones) read(p ical.Prop, value string, usual zone) (s stamp, err error) {
	s.wall, s.isDate, err = parseWall(value)
	switch id := p.Params.Get(ical.ParamTimezoneID); {
	case s.isDate || strings.EqualFold(p.Params.Get(ical.ParamValue), "DATE") && s.wall.Truncate(day).Equal(s.wall):
		s.zone, s.isDate = zs.viewer, true
	case strings.HasSuffix(strings.ToUpper(strings.TrimSpace(value)), "Z"):
		s.zone = zoneOf(time.UTC)
		s.utc = true
	case id == "":
		s.zone = usual
	default:
		s.zone = zs.find(id)
		if s.zone == nil {
			s.zone = usual
			err = fmt.Errorf("its time zone, %q, is not known", id)
		}
	}
	return s, err
}
