package cli

import (
	"time"

	"chief/internal/brain/dates"
	"chief/internal/connector/calendar"
	"chief/internal/operation"

	"github.com/spf13/cobra"
)

type agendaEntry struct {
	Title     string              `json:"title"`
	Start     string              `json:"start"`
	End       string              `json:"end"`
	AllDay    bool                `json:"all_day"`
	Calendar  string              `json:"calendar"`
	Location  string              `json:"location"`
	Attendees []calendar.Attendee `json:"attendees"`
	Clashes   []string            `json:"clashes"`
}

// moment reads a time, or a day as its midnight.
func (c *cli) moment(text string) (time.Time, error) {
	now := c.app.Vault.Now()
	if day, err := dates.ParseDay(text, dates.Of(now)); err == nil {
		return day.At(0, 0, now.Location()), nil
	}
	t, err := dates.ParseTime(text, now)
	if err != nil {
		return t, usageError{err}
	}
	return t, nil
}

func (c *cli) agendaCmd() *cobra.Command {
	var fromText, toText string
	var days int
	cmd := c.command("agenda", `Show your calendars, with clashes and free time
It exits 3 if a calendar could not be read, and then shows no time as free.`, cobra.NoArgs, func([]string) error {
		from, err := c.moment(fromText)
		to := dates.Of(from).Add(days).At(0, 0, from.Location())
		if toText != "" && err == nil {
			to, err = c.moment(toText)
		}
		switch {
		case err != nil:
			return err
		case days < 1:
			return usagef("--days must be 1 or more")
		case !to.After(from) || to.After(from.AddDate(50, 0, 0)):
			return usagef("--to must be after --from, by 50 years at most; a date means its midnight")
		case len(c.app.Machine.Calendars) == 0:
			c.say("No calendar is connected; see `chief connect calendar --help`.")
			return c.show([]agendaEntry{}, "")
		}
		a, err := get(c, operation.Agenda, operation.Period{From: from, To: to})
		if err != nil {
			return err
		}
		if c.json {
			return c.showPartly(agendaEntries(a.Events), "", a.Faults)
		}
		return c.showPartly(nil, a.Text(c.app.Vault.Now()), a.Faults)
	})
	cmd.Flags().StringVar(&fromText, "from", "today", "a `time`: tomorrow, friday, 2027-01-08, or RFC 3339")
	cmd.Flags().StringVar(&toText, "to", "", "the `time` to stop at")
	cmd.Flags().IntVar(&days, "days", 1, "show this many days, in place of --to")
	return cmd
}

func agendaEntries(events []calendar.Event) []agendaEntry {
	entries := []agendaEntry{}
	for i, others := range calendar.Clashes(events) {
		e := events[i]
		layout := time.RFC3339
		if e.AllDay {
			layout = time.DateOnly
		}
		entry := agendaEntry{
			e.Title, e.Start.Format(layout), e.End.Format(layout), e.AllDay, e.Calendar, e.Location,
			append([]calendar.Attendee{}, e.Attendees...), []string{},
		}
		for _, other := range others {
			entry.Clashes = append(entry.Clashes, events[other].Title)
		}
		entries = append(entries, entry)
	}
	return entries
}
