package operation

import (
	"cmp"
	"context"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/duty/source"
)

// Period is a stretch of time.
type Period struct{ From, To time.Time }

// Agenda returns the user's meetings in a period.
var Agenda = query("agenda", func(ctx context.Context, c *Caller, in Period) (source.Agenda, error) {
	c.Distrust("calendar")
	return c.Sources.Agenda(ctx, in.From, in.To), nil
})

type agendaArgs struct {
	From string `json:"from,omitempty" jsonschema:"today (default), tomorrow, friday or 2027-01-08"`
	Days int    `json:"days,omitempty"`
}

// describeAgenda is Agenda for whole days, in words, which need the clock.
var describeAgenda = query("agenda", func(ctx context.Context, c *Caller, in agendaArgs) (string, error) {
	const mostDays = 31
	day, err := c.day(cmp.Or(in.From, "today"))
	if err != nil || !hasCalendar(c.Services) {
		return "No calendar is connected.", err
	}
	now := c.Vault.Now()
	after := day.Add(min(max(1, in.Days), mostDays))
	agenda, err := Agenda.Get(ctx, c, Period{day.At(0, 0, now.Location()), after.At(0, 0, now.Location())})
	return withFaults(markdown.Clip(agenda.Text(now), pageChars), agenda.Faults), err
})

func hasCalendar(s *Services) bool { return len(s.Sources.Calendars) > 0 }

func agendaTool() Tool {
	return offer(describeAgenda, "The user's meetings, clashes and free time.", asIs).needing(hasCalendar)
}
