package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
)

// keptDays is how far ahead a calendar's copy reaches.
const keptDays = 15

type window struct {
	From    time.Time        `json:"from"`
	To      time.Time        `json:"to"`
	Events  []calendar.Event `json:"events"`
	Skipped []string         `json:"skipped,omitempty"`
}

func (w window) covers(from, to time.Time) bool { return !from.Before(w.From) && !to.After(w.To) }

func (s Sources) midnight(days int) time.Time {
	return s.Memory.Vault.Today().Add(days).At(0, 0, s.now().Location())
}

func (s Sources) calendar(name string) feed[window] {
	return feed[window]{s, "calendar " + name, fmt.Sprint(s.Calendars[name]),
		func(ctx context.Context) (window, error) {
			return s.readCalendar(ctx, name, s.midnight(0), s.midnight(keptDays))
		}}
}

func (s Sources) readCalendar(ctx context.Context, name string, from, to time.Time) (w window, err error) {
	var me []string
	for _, a := range s.Mail {
		me = append(me, a.Own()...)
	}
	for _, a := range s.Calendars {
		me = append(me, a.Addresses...)
	}
	w.From, w.To = from, to
	w.Events, w.Skipped, err = s.Calendars[name].Read(ctx,
		calendar.Window{From: from, To: to, Zone: s.now().Location(), Me: me})
	return w, err
}

// Agenda is the events of a time.
type Agenda struct {
	From, To time.Time
	Events   []calendar.Event
	// Faults say what may be missing. With any, no time is known to be free.
	Faults []error
}

// Agenda reads the calendars now, and falls back on their copies.
func (s Sources) Agenda(ctx context.Context, from, to time.Time) Agenda {
	if (window{From: s.midnight(0), To: s.midnight(keptDays)}).covers(from, to) {
		s.Refresh(ctx, Calendars, 0, UsualWait)
		return s.WithPeople(s.KnownAgenda(from, to))
	}
	ctx, cancel := context.WithTimeout(ctx, UsualWait)
	defer cancel()
	return s.WithPeople(s.agenda(from, to, func(name string) copyOf[window] {
		w, err := s.readCalendar(ctx, name, from, to)
		if err != nil {
			return copyOf[window]{Health: Health{Name: "calendar " + name, Error: describe(err)}}
		}
		return copyOf[window]{Health{Name: "calendar " + name, Fetched: s.now()}, w}
	}))
}

// KnownAgenda reads only the copies.
func (s Sources) KnownAgenda(from, to time.Time) Agenda {
	return s.agenda(from, to, func(name string) copyOf[window] { return s.calendar(name).last() })
}

func (s Sources) agenda(from, to time.Time, read func(name string) copyOf[window]) Agenda {
	a := Agenda{From: from, To: to}
	for _, name := range names(s.Calendars) {
		c := read(name)
		if !c.Data.covers(from, to) {
			c.Fetched = time.Time{}
		}
		if err := c.Fault(s.now()); err != nil {
			a.Faults = append(a.Faults, err)
		} else if n := len(c.Data.Skipped); n > 0 {
			a.Faults = append(a.Faults, fmt.Errorf("%s has events that cannot be read (%d), such as %s", c.Name, n,
				markdown.Clip(c.Data.Skipped[0], 150)))
		}
		for _, e := range c.Data.Events {
			if e.Within(from, to) {
				zone := s.now().Location()
				e.Calendar = name
				e.Title = cmp.Or(e.Title, "(no title)")
				e.Start = e.Start.In(zone)
				e.End = e.End.In(zone)
				a.Events = append(a.Events, e)
			}
		}
	}
	a.Events = calendar.Merge(a.Events)
	return a
}

// WithPeople matches the attendees to their notes.
func (s Sources) WithPeople(a Agenda) Agenda {
	people := sync.OnceValues(s.Memory.People)
	for _, e := range a.Events {
		for i, who := range e.Attendees {
			directory, _ := people() // nobody is known then
			e.Attendees[i].Note = directory.Find(who.Name, who.Email)
		}
	}
	return a
}

// The hours in which free time is counted.
const dayStarts, dayEnds = 9, 18

// Line is an event or some free time, for a day's list.
type Line struct {
	When, What string
	Free       bool
	People     []string // their notes
	Clashes    []string // titles
	Start      time.Time
}

// Day lists one day's events, with its free time from now on.
func (a Agenda) Day(day dates.Day, now time.Time) (lines []Line) {
	from := day.At(0, 0, now.Location())
	to := day.Add(1).At(0, 0, now.Location())
	events := slices.DeleteFunc(slices.Clone(a.Events), func(e calendar.Event) bool { return !e.Within(from, to) })
	clock := func(t time.Time) string {
		if t.Before(from) || t.After(to) {
			return t.Format("Mon 15:04")
		}
		return t.Format("15:04")
	}
	for i, others := range calendar.Clashes(events) {
		e := events[i]
		l := Line{
			When:  clock(e.Start) + "–" + clock(e.End),
			What:  markdown.Clip(markdown.OneLine(e.Title), 100),
			Start: e.Start,
		}
		if e.AllDay {
			l.When = "All day"
		} else if e.End.Equal(e.Start) {
			l.When = clock(e.Start)
		}
		for _, who := range e.Attendees {
			if who.Note != "" && !slices.Contains(l.People, who.Note) {
				l.People = append(l.People, who.Note)
			}
		}
		for _, other := range others {
			l.Clashes = append(l.Clashes, markdown.Clip(markdown.OneLine(events[other].Title), 40))
		}
		lines = append(lines, l)
	}
	first := slices.MaxFunc([]time.Time{
		day.At(dayStarts, 0, now.Location()), now.Truncate(time.Minute), a.From,
	}, time.Time.Compare)
	for _, gap := range calendar.Gaps(events, first,
		slices.MinFunc([]time.Time{day.At(dayEnds, 0, now.Location()), a.To}, time.Time.Compare)) {
		if len(a.Faults) == 0 {
			lines = append(lines, Line{
				When:  clock(gap.From) + "–" + clock(gap.To),
				What:  "free",
				Free:  true,
				Start: gap.From,
			})
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Start.Compare(b.Start) })
	return lines
}

// words gives a line's text through one function, and its people through another.
func (l Line) words(text, person func(string) string) string {
	out := text(l.What)
	for i, p := range l.People[:min(4, len(l.People))] {
		out += []string{" · with ", ", "}[min(i, 1)] + person(p)
	}
	if len(l.Clashes) > 0 {
		out += " · clashes with " + text(strings.Join(l.Clashes, ", "))
	}
	return out
}

// Text lists each day.
func (a Agenda) Text(now time.Time) string {
	var b strings.Builder
	for day := dates.Of(a.From.In(now.Location())); day.At(0, 0, now.Location()).Before(a.To); day = day.Add(1) {
		lines := a.Day(day, now)
		if len(lines) > 0 {
			b.WriteString(day.Long() + "\n")
		}
		for _, l := range lines {
			fmt.Fprintf(&b, "  %-11s  %s\n", l.When, l.words(strings.TrimSpace, vault.Stem))
		}
	}
	if b.Len() == 0 && len(a.Faults) == 0 {
		return "No events.\n"
	}
	return b.String()
}
