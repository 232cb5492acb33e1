package calendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

// Window is the time to list, and who is looking.
type Window struct {
	From, To time.Time
	Zone     *time.Location
	Me       []string // addresses
}

// entry is one VEVENT: a series, or a change to one.
type entry struct {
	*ical.Component
	start stamp
	// An entry lasts so many days by the calendar, and then so long by the clock.
	days   int
	length time.Duration
}

type expander struct {
	zones
	Window
	events []Event
}

func expand(ctx context.Context, feed *ical.Component, w Window) (events []Event, skipped []string) {
	// Google names a personal feed after its owner.
	w.Me = append(slices.Clone(w.Me), text(feed, "X-WR-CALNAME"))
	x := expander{zones: zones{feed, zoneOf(w.Zone), w.To.AddDate(2, 0, 0), map[string]zone{}}, Window: w}
	var order []string
	series := map[string][]*ical.Component{}
	for i, c := range feed.Children {
		if uid := cmp.Or(text(c, ical.PropUID), strconv.Itoa(i)); c.Name == ical.CompEvent {
			series[uid] = append(series[uid], c)
			if len(series[uid]) == 1 {
				order = append(order, uid)
			}
		}
	}
	for _, uid := range order {
		if all := series[uid]; ctx.Err() == nil && !x.farOff(all) {
			if err := x.series(all); err != nil {
				skipped = append(skipped, fmt.Sprintf("%q: %v", text(all[0], ical.PropSummary), err))
			}
		}
	}
	return x.events, skipped
}

// farOff spares a single event, in any zone, that is nowhere near the window.
func (x *expander) farOff(all []*ical.Component) bool {
	c := all[0]
	if len(all) > 1 || len(c.Props[ical.PropRecurrenceRule])+len(c.Props[ical.PropRecurrenceDates]) > 0 {
		return false
	}
	start, _, err := parseWall(text(c, ical.PropDateTimeStart))
	end, _, endErr := parseWall(text(c, ical.PropDateTimeEnd))
	return err == nil && endErr == nil && !end.Before(start) &&
		(start.After(x.To.Add(day)) || end.Before(x.From.Add(-2*day)))
}

func (x *expander) entry(c *ical.Component) (e entry, err error) {
	e.Component = c
	p := cmp.Or(c.Props.Get(ical.PropDateTimeStart), c.Props.Get(ical.PropRecurrenceID))
	if p == nil {
		return e, errors.New("it has no start")
	}
	e.start, err = x.read(*p, p.Value, x.viewer)
	if err != nil {
		return e, err
	}
	if p := c.Props.Get(ical.PropDateTimeEnd); p != nil && p.Value != "" {
		end, err := x.read(*p, p.Value, e.start.zone)
		if err != nil {
			return e, err
		}
		if e.start.isDate {
			e.days = int(end.wall.Sub(e.start.wall) / day)
		} else {
			e.length = max(0, end.instant().Sub(e.start.instant()))
		}
	} else if p := c.Props.Get(ical.PropDuration); p != nil {
		e.length, err = p.Duration()
		if e.length < 0 {
			e.length = 0
		} else if !strings.HasPrefix(p.Value, "PT") || e.start.isDate {
			e.days = int(e.length / day)
			e.length %= day
		}
	}
	if e.start.isDate {
		e.days = max(1, e.days)
		e.length = 0
	}
	return e, err
}

// slot names the occurrence of a series that an EXDATE or a RECURRENCE-ID means.
func (e entry) slot(s stamp) time.Time {
	switch {
	case e.start.isDate && s.utc:
		return s.wall.Round(day) // the organiser's midnight
	case e.start.isDate:
		return s.wall.Truncate(day)
	case s.isDate:
		return e.start.zone.instant(s.wall.Add(e.start.wall.Sub(e.start.wall.Truncate(day))))
	}
	return s.instant()
}

func (x *expander) series(all []*ical.Component) error {
	// A later revision of the same thing replaces an earlier one.
	revision := func(c *ical.Component) int {
		n, _ := strconv.Atoi(text(c, ical.PropSequence))
		return n
	}
	slices.SortStableFunc(all, func(a, b *ical.Component) int { return revision(a) - revision(b) })
	var masters, overrides []entry
	for _, c := range all {
		e, err := x.entry(c)
		switch last := len(masters) - 1; {
		case err != nil:
			return err
		case c.Props.Get(ical.PropRecurrenceID) != nil:
			overrides = append(overrides, e)
		case last >= 0 && revision(masters[last].Component) < revision(c):
			masters = []entry{e}
		default: // some feeds give different events one UID
			masters = append(slices.DeleteFunc(masters, func(m entry) bool {
				return m.start.wall.Equal(e.start.wall)
			}), e)
		}
	}
	if len(masters) == 0 { // an invitation to single occurrences
		masters = []entry{{Component: ical.NewComponent(ical.CompEvent), start: overrides[0].start}}
	}
	for _, master := range masters {
		if !is(master.Component, ical.PropStatus, "CANCELLED") {
			if err := x.occurrences(master, overrides); err != nil {
				return err
			}
		}
		overrides = nil
	}
	return nil
}

// onward is a change to an occurrence and all after it.
type onward struct {
	entry
	from  time.Time
	shift time.Duration // on the series' wall clock
}

func (x *expander) occurrences(master entry, overrides []entry) error {
	done := map[time.Time]bool{}
	excluded, err := x.dates(master, ical.PropExceptionDates)
	if err != nil {
		return err
	}
	for _, e := range excluded {
		done[master.slot(e.start)] = true
	}
	var later []onward
	margin := day*time.Duration(2+master.days) + master.length
	for _, o := range slices.Backward(overrides) {
		p := o.Props.Get(ical.PropRecurrenceID)
		id, err := x.read(*p, p.Value, master.start.zone)
		if err != nil {
			return err
		}
		slot := master.slot(id)
		if strings.EqualFold(p.Params.Get(ical.ParamRange), "THISANDFUTURE") {
			shift := master.start.zone.wall(o.start.instant()).Sub(master.start.zone.wall(id.instant()))
			later = append(later, onward{o, slot, shift})
			margin = max(margin, shift.Abs()+day*time.Duration(2+o.days)+o.length)
		}
		if !done[slot] {
			done[slot] = true
			x.add(o, master)
		}
	}
	slices.SortStableFunc(later, func(a, b onward) int { return b.from.Compare(a.from) })
	instances, err := x.instances(master, margin)
	for _, e := range instances {
		slot := master.slot(e.start)
		if i := slices.IndexFunc(later, func(o onward) bool { return !o.from.After(slot) }); i >= 0 {
			start := e.start
			e, start.wall, start.isDate = later[i].entry, start.wall.Add(later[i].shift), later[i].start.isDate
			e.start = start
		}
		if !done[slot] {
			done[slot] = true
			x.add(e, master)
		}
	}
	return err
}

func (x *expander) instances(master entry, margin time.Duration) ([]entry, error) {
	if master.Props.Get(ical.PropDateTimeStart) == nil {
		return nil, nil
	}
	all, err := x.dates(master, ical.PropRecurrenceDates)
	all = append(all, master)
	for _, p := range master.Props[ical.PropRecurrenceRule] {
		if p.Value == "" {
			continue
		}
		walls, ruleErr := repeats(p.Value, master.start, x.From.UTC().Add(-margin), x.To.UTC().Add(margin))
		for _, wall := range walls {
			e := master
			e.start.wall = wall
			all = append(all, e)
		}
		if err == nil {
			err = ruleErr
		}
	}
	return all, err
}

// dates reads a list of dates, times or periods as occurrences of a series.
func (x *expander) dates(master entry, name string) (all []entry, err error) {
	for _, p := range master.Props[name] {
		for value := range strings.FieldsFuncSeq(p.Value, func(r rune) bool { return r == ',' }) {
			e := master
			value, end, isPeriod := strings.Cut(value, "/")
			e.start, err = x.read(p, value, master.start.zone)
			if err != nil {
				return nil, err
			}
			if master.start.isDate {
				e.start = stamp{wall: master.slot(e.start), zone: x.viewer, isDate: true}
			} else if e.start.isDate {
				e.start = stamp{wall: master.start.zone.wall(master.slot(e.start)), zone: master.start.zone}
			}
			if until, err := x.read(p, end, e.start.zone); isPeriod && err == nil {
				e.days = 0
				e.length = until.instant().Sub(e.start.instant())
			} else if length, err := (&ical.Prop{Name: ical.PropDuration, Value: end}).Duration(); isPeriod &&
				err == nil {
				e.days, e.length = 0, length
			}
			all = append(all, e)
		}
	}
	return all, nil
}

// add keeps an occurrence that is in the window, and that the user has not declined.
func (x *expander) add(e, master entry) {
	event := Event{
		Start:  e.start.instant().In(x.Zone),
		End:    e.start.zone.instant(e.start.wall.AddDate(0, 0, e.days)).Add(e.length).In(x.Zone),
		AllDay: e.start.isDate,
	}
	if !event.Within(x.From, x.To) || is(e.Component, ical.PropStatus, "CANCELLED") {
		return
	}
	event.UID = text(e.Component, ical.PropUID)
	event.Title = cmp.Or(text(e.Component, ical.PropSummary), text(master.Component, ical.PropSummary))
	event.Location = text(e.Component, ical.PropLocation)
	event.Free = is(e.Component, ical.PropTransparency, "TRANSPARENT")
	// Many calendars export every all-day event as opaque, so only these two words count.
	event.Away = is(e.Component, "X-MICROSOFT-CDO-BUSYSTATUS", "OOF") ||
		is(e.Component, "X-MICROSOFT-CDO-BUSYSTATUS", "BUSY")
	if len(e.Props[ical.PropAttendee]) == 0 {
		e.Component = master.Component
	}
	for _, p := range slices.Concat(e.Props[ical.PropOrganizer], e.Props[ical.PropAttendee]) {
		a := Attendee{
			Name:  p.Params.Get(ical.ParamCommonName),
			Email: strings.ToLower(cmp.Or(p.Params.Get("EMAIL"), strings.TrimSpace(p.Value))),
		}
		a.Email = strings.TrimPrefix(a.Email, "mailto:")
		declined := strings.EqualFold(p.Params.Get(ical.ParamParticipationStatus), "DECLINED")
		mine := slices.ContainsFunc(x.Me, func(me string) bool { return me != "" && strings.EqualFold(me, a.Email) })
		if mine && declined {
			return
		}
		if !mine && !declined && !slices.ContainsFunc(event.Attendees, func(b Attendee) bool {
			return b.Email == a.Email
		}) {
			event.Attendees = append(event.Attendees, a)
		}
	}
	x.events = append(x.events, event)
}
