package cli

import (
	"chief/internal/brain/dates"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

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
	now := c.Vault.Now()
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
		case len(c.Machine.Calendars) == 0:
			c.say("No calendar is connected; see `chief connect calendar --help`.")
			return c.show([]agendaEntry{}, "")
		}
		ctx, stop := untilSignal()
		defer stop()
		a := c.Sources.Agenda(ctx, from, to)
		if c.json {
			return cmp.Or(c.show(agendaEntries(a.Events), ""), c.partly(a.Faults...))
		}
		return cmp.Or(c.show(nil, a.Text(c.Vault.Now())), c.partly(a.Faults...))
	})
	cmd.Flags().StringVar(&fromText, "from", "today", "a `time`: tomorrow, friday, 2027-01-08, or RFC 3339")
	cmd.Flags().StringVar(&toText, "to", "", "the `time` to stop at")
	cmd.Flags().IntVar(&days, "days", 1, "show this many days, in place of --to")
	return cmd
}

func agendaEntries(events []calendar.Event) []agendaEntry {
	entries := []agendaEntry{}
	for i, others := range calendar.Clashes(events) {
		e, layout := events[i], time.RFC3339
		if e.AllDay {
			layout = time.DateOnly
		}
		entry := agendaEntry{e.Title, e.Start.Format(layout), e.End.Format(layout), e.AllDay, e.Calendar, e.Location, append([]calendar.Attendee{}, e.Attendees...), []string{}}
		for _, other := range others {
			entry.Clashes = append(entry.Clashes, events[other].Title)
		}
		entries = append(entries, entry)
	}
	return entries
}

// freshMail runs a mail command on a list that is up to date.
func (c *cli) freshMail(run func(ctx context.Context, args []string) error) func([]string) error {
	return func(args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		c.Sources.Refresh(ctx, source.Mailboxes, 0, source.DaemonWait)
		return run(ctx, args)
	}
}

func (c *cli) mailCmd() *cobra.Command {
	list := c.command("list", "List the last 30 days' mail that awaits a reply either way, or is unread", cobra.NoArgs, c.freshMail(func(context.Context, []string) error {
		letters, faults := c.Sources.Letters()
		none := "No mail needs you."
		switch {
		case len(c.Machine.Mail) == 0:
			none = "No mailbox is connected; see `chief connect mail --help`."
		case len(faults) > 0:
			none = "No mail is known."
		case c.Sources.MailCut():
			c.say("Only the newest %d messages of the inbox were looked at.", mail.Most)
		}
		return cmp.Or(showList(c, letters, none, func(l source.Letter) []string { return []string{l.String()} }), c.partly(faults...))
	}))
	read := c.command("read ID", "Print a mail as text; it stays unread", cobra.ExactArgs(1), c.freshMail(func(ctx context.Context, args []string) error {
		text, err := c.Sources.ReadMail(ctx, args[0])
		if err != nil {
			return err
		}
		return c.showText(text)
	}))
	draft := c.command("draft ID TEXT", "Save a reply among your drafts", cobra.MinimumNArgs(2), c.freshMail(func(ctx context.Context, args []string) error {
		return c.showDone(c.Sources.Draft(ctx, c.actor, args[0], words(args[1:])))
	}))
	archive := c.command("archive ID", "Move a mail to the archive", cobra.ExactArgs(1), c.freshMail(func(ctx context.Context, args []string) error {
		if insideAgent() != "" {
			return errors.New("an agent archives through chief's `archive` tool, which asks the user")
		}
		return c.showDone(c.Sources.Archive(ctx, c.actor, args[0]))
	}))
	return parent("mail", "See who waits on whom; read, draft and archive", list, read, draft, archive)
}

func (c *cli) showDone(change vault.Change, err error) error {
	return c.saved(c.entryOf(change), change.Summary, change, err)
}

func (c *cli) meetingsCmd() *cobra.Command {
	show := func(problems ...error) error {
		all, err := c.Meetings.List()
		if c.Meetings.Model == nil && slices.ContainsFunc(all, func(m meeting.Meeting) bool { return m.Status == meeting.Waiting }) {
			defer c.say("A summary needs a model; see `chief connect model --help`.")
		}
		return cmp.Or(err, showList(c, all, "No transcript yet. Put one in "+c.Vault.Layout.Drop()+", and run `chief meetings process`.", func(m meeting.Meeting) []string {
			return []string{m.ID, m.Status, cmp.Or(m.Path, m.Transcript), m.Error}
		}), c.partly(problems...))
	}
	list := c.command("list", "List the transcripts that have been filed", cobra.NoArgs, func([]string) error { return show() })
	process := c.command("process [FILE]...", "File and summarise the new transcripts, or the ones named", nil, func(files []string) error {
		ctx, stop := untilSignal()
		defer stop()
		var r vault.Report
		for _, file := range files {
			r.Merge(c.Meetings.Add(ctx, file))
		}
		if len(files) == 0 {
			r = c.Meetings.Collect(ctx, true, 0)
		} else if len(r.Problems) == len(files) {
			return errors.Join(r.Problems...)
		}
		c.Sources.Refresh(ctx, source.Tasks, 0, source.UsualWait)
		r.Merge(c.Meetings.Summarise(ctx, true))
		return show(r.Problems...)
	})
	return parent("meetings", "List and summarise meeting transcripts", list, process)
}

func (c *cli) acceptCmd() *cobra.Command {
	return c.command("accept TASK|NOTE", "Lift the mark from a task or note that came from outside", cobra.ExactArgs(1), func(args []string) error {
		if insideAgent() != "" {
			return errors.New("only the user can accept outside text, in a terminal of their own")
		}
		return c.showDone(c.Memory.Accept(c.actor, args[0]))
	})
}
