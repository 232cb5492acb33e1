package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/conffile"
	"chief/internal/duty/approval"
	"chief/internal/duty/dossier"
	"chief/internal/duty/meeting"
	"chief/internal/duty/meter"
	"chief/internal/duty/notice"
	"chief/internal/duty/routine"
	"chief/internal/duty/source"
)

// quiet reports whether it is within the quiet hours.
func (a *App) quiet() bool { return a.Settings.Thresholds.QuietHours.Holds(a.Vault.Now()) }

func (a *App) knownEvents(from, to time.Time, withPeople bool) ([]calendar.Event, bool) {
	agenda := a.Operations.Sources.KnownAgenda(from, to)
	if withPeople {
		agenda = a.Operations.Sources.WithPeople(agenda)
	}
	return agenda.Events, len(a.Operations.Sources.Faults(source.Calendars)) == 0
}

func (a *App) awaitingReply() (all []notice.Mail, whole bool) {
	letters, _ := a.Operations.Sources.Letters()
	for _, l := range letters {
		if l.State == source.Awaiting {
			all = append(all, notice.Mail{ID: l.ID, Person: l.Person, Subject: l.Subject, Date: l.Date})
		}
	}
	return all, len(a.Operations.Sources.Faults(source.Mailboxes)) == 0
}

// newMeetings are those of the last three days that have all that they will get.
func (a *App) newMeetings() (all []notice.Meeting, err error) {
	meetings, err := a.Operations.Meetings.Since(a.Vault.Today().Add(-3))
	for _, m := range meetings {
		p := cmp.Or(m.Path, m.Transcript)
		if (m.Status == meeting.Done || a.Operations.Meetings.Model == nil) &&
			a.Vault.Now().Sub(m.Time) < 3*24*time.Hour && a.Memory.SourceOf(p) != "" {
			all = append(all, notice.Meeting{
				ID:         m.ID,
				Title:      m.Title,
				Path:       p,
				Summarised: m.Path != "",
				FollowUps:  m.FollowUps,
			})
		}
	}
	return all, err
}

func (a *App) turnOff(k notice.Kind) error {
	_, err := a.Vault.Change(vault.User, func(tx *vault.Tx) error {
		tx.Kind = vault.Configured
		tx.Summary = "Turn off notices of the kind " + string(k)
		text, _, err := tx.Read(vault.ConfigFile)
		if err != nil {
			return err
		}
		settings, _, err := config.ParseSettings(text)
		if err != nil || slices.Contains(settings.Notice.Off, k) {
			return err
		}
		text, err = conffile.SetTable(text, []string{"notice"}, config.Notice{Off: append(settings.Notice.Off, k)})
		if err != nil {
			return err
		}
		return tx.Write(vault.ConfigFile, text)
	})
	return err
}

func (a *App) notice(kinds ...notice.Kind) func(context.Context) vault.Report {
	return func(context.Context) vault.Report { return a.noticer.Pass(kinds...) }
}

// events are the causes that stand, for the routines that start on them.
func (a *App) events(name string) (events []routine.Event, known bool) {
	known = slices.Contains(notice.Kinds(), notice.Kind(name))
	if known {
		for _, s := range a.noticer.Standing(notice.Kind(name)) {
			events = append(events, routine.Event{Key: s.Key, Detail: s.Text + s.Detail})
		}
	}
	return events, known
}

func (a *App) newMeetingProcessor(models meter.Meter, approvals approval.Keeper) meeting.Processor {
	p := meeting.Processor{
		Memory:     a.confined(),
		Desk:       a.Desk,
		Searcher:   a.searcher(),
		Sources:    a.meetingSources(),
		Approve:    approvals.Request,
		Operations: a.client(),
	}
	if a.HasModel() == nil {
		p.Model = models
		p.ModelName = a.modelFor("meetings")
	}
	return p
}

func (a *App) newNoticer(dossiers dossier.Compiler) notice.Noticer {
	t := a.Settings.Thresholds
	return notice.Noticer{
		Memory:     a.Memory,
		Desk:       a.Desk,
		Searcher:   a.searcher(),
		Quiet:      a.quiet,
		Briefing:   dossiers.Briefing,
		Events:     a.knownEvents,
		Awaiting:   a.awaitingReply,
		Meetings:   a.newMeetings,
		TurnOff:    a.turnOff,
		Operations: a.client(),
		Limits: notice.Limits{
			MeetingLead:  t.MeetingLead.Duration,
			DeadlineDays: t.DeadlineDays.N,
			BlockedDays:  t.BlockedDays.N,
			StaleDays:    t.ThreadStaleDays.N,
			GoalDays:     t.GoalDays.N,
			MailDays:     t.MailDays.N,
			ClashDays:    min(14, t.ClashDays.N),
			MaxActive:    t.MaxActive.N,
			PerDay:       t.DailyNotices.N,
			Off:          a.Settings.Notice.Off,
		},
	}
}
