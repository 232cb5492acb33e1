package calendar

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Event is one occurrence. An all-day one runs from midnight to midnight in the viewer's zone.
type Event struct {
	UID       string     `json:"uid"`
	Title     string     `json:"title"`
	Start     time.Time  `json:"start"`
	End       time.Time  `json:"end"`
	AllDay    bool       `json:"all_day"`
	Free      bool       `json:"free,omitempty"` // it blocks no time
	Away      bool       `json:"away,omitempty"` // it does, even if all-day
	Location  string     `json:"location,omitempty"`
	Attendees []Attendee `json:"attendees,omitempty"`
	Calendar  string     `json:"calendar"`
}

// Attendee is someone other than the user.
type Attendee struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email"`
	// Note is the path of their note, once they have been matched to one.
	Note string `json:"note,omitempty"`
}

// Within reports whether any of an event falls in a time.
func (e Event) Within(from, to time.Time) bool {
	return e.Start.Before(to) && (e.End.After(from) || !e.Start.Before(from))
}

func (e Event) busy() bool { return !e.AllDay && !e.Free && e.End.After(e.Start) }

// Merge sorts events, and keeps one of those that are in several calendars.
func Merge(events []Event) (merged []Event) {
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End))
	})
	from := 0
	for _, e := range events {
		if len(merged) > 0 && !merged[from].Start.Equal(e.Start) {
			from = len(merged)
		}
		twin := slices.IndexFunc(merged[from:], func(o Event) bool {
			return o.UID == e.UID && o.UID != "" || o.Calendar != e.Calendar && o.End.Equal(e.End) &&
				strings.EqualFold(o.Title, e.Title)
		})
		if twin < 0 {
			merged = append(merged, e)
		} else if len(e.Attendees) > len(merged[from+twin].Attendees) {
			merged[from+twin].Attendees = e.Attendees
		}
	}
	return merged
}

// Clashes returns, for each of some sorted events, the indexes of the first few that it overlaps.
func Clashes(events []Event) [][]int {
	const most = 5
	with := make([][]int, len(events))
	for i, e := range events {
		for j := i + 1; e.busy() && j < len(events) && events[j].Start.Before(e.End); j++ {
			if events[j].busy() && len(with[i]) < most {
				with[i] = append(with[i], j)
			}
			if events[j].busy() && len(with[j]) < most {
				with[j] = append(with[j], i)
			}
		}
	}
	return with
}

// Gap is free time.
type Gap struct{ From, To time.Time }

// Gaps lists the free times of half an hour or more, among sorted events.
func Gaps(events []Event, from, to time.Time) (gaps []Gap) {
	for _, e := range append(slices.Clone(events), Event{Start: to, End: to.Add(time.Second)}) {
		if !e.busy() && !e.Away || !e.End.After(from) {
			continue
		}
		if until := slices.MinFunc([]time.Time{e.Start, to}, time.Time.Compare); until.Sub(from) >= 30*time.Minute {
			gaps = append(gaps, Gap{from, until})
		}
		from = e.End
	}
	return gaps
}
