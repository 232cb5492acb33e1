package tools

import (
	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

func sourceTools() []Tool {
	needing := func(t Tool, needs func(Box) bool) Tool {
		t.needs = needs
		return t
	}
	hasMail := func(b Box) bool { return len(b.Sources.Mail) > 0 }
	archive := define("archive", "Propose moving a mail out of the inbox. It waits for the user's approval.", (*Session).archive)
	archive.preview = decoding(func(s *Session, in mailInput) (desk.Action, error) {
		_, m, err := s.Sources.Message(in.ID)
		return desk.Action{Label: "Archive mail " + in.ID, Detail: markdown.Clip(m.From.String()+": "+m.Subject, 300)}, err
	})
	return []Tool{
		needing(readOnly(define("agenda", "The user's meetings, clashes and free time.", (*Session).agenda)), func(b Box) bool { return len(b.Sources.Calendars) > 0 }),
		needing(readOnly(define("mail", "List the mail that is unread or awaits a reply, either way. With an id, read one.", (*Session).mail)), hasMail),
		needing(harmless(define("draft", "Save a reply to a mail among the user's drafts. Nothing can be sent.", (*Session).draft)), hasMail),
		needing(archive, hasMail),
		needing(harmless(define("meetings", "List the meeting transcripts. With an id and a digest, save the summary of one that waits.", (*Session).meetings)), func(b Box) bool {
			return len(b.Meetings.Sources) > 0 || b.Memory.Vault.Stamp(b.Memory.Vault.Layout.Drop()) != vault.Stamp{} || b.Meetings.Any()
		}),
	}
}

func withFaults(text string, faults []error) string {
	for _, fault := range faults {
		text += "\nDo not take this as complete: " + fault.Error()
	}
	return text
}

type agendaInput struct {
	From string `json:"from,omitempty" jsonschema:"today (default), tomorrow, friday or 2027-01-08"`
	Days int    `json:"days,omitempty"`
}

func (s *Session) agenda(in agendaInput) (string, error) {
	now := s.Memory.Vault.Now()
	day, err := dates.ParseDay(cmp.Or(in.From, "today"), dates.Of(now))
	if err != nil || len(s.Sources.Calendars) == 0 {
		return "No calendar is connected.", err
	}
	s.Distrust("calendar")
	a := s.Sources.Agenda(context.Background(), day.At(0, 0, now.Location()), day.Add(min(max(1, in.Days), 31)).At(0, 0, now.Location()))
	return withFaults(markdown.Clip(a.Text(now), pageChars), a.Faults), nil
}

type mailInput struct {
	ID string `json:"id,omitempty"`
}

func (s *Session) mail(in mailInput) (string, error) {
	if len(s.Sources.Mail) == 0 {
		return "No mailbox is connected.", nil
	}
	s.Distrust("mail")
	s.Sources.Refresh(context.Background(), source.Mailboxes, time.Minute, source.UsualWait)
	if in.ID != "" {
		text, err := s.Sources.ReadMail(context.Background(), in.ID)
		return markdown.Clip(text, pageChars), err
	}
	letters, faults := s.Sources.Letters()
	return withFaults(lines(letters, "None.", source.Letter.String), faults), nil
}

type draftInput struct {
	ID   string `json:"id" jsonschema:"of the mail to answer"`
	Text string `json:"text"`
}

func (s *Session) draft(in draftInput) (string, error) {
	change, err := s.Sources.Draft(context.Background(), s.Actor, in.ID, in.Text)
	return s.saved("The draft is in the user's mailbox.", change, err)
}

func (s *Session) archive(in mailInput) (string, error) {
	change, err := s.Sources.Archive(context.Background(), s.Actor, in.ID)
	return s.saved("Archived.", change, err)
}

type meetingsInput struct {
	ID     string          `json:"id,omitempty"`
	Digest *meeting.Digest `json:"digest,omitempty"`
}

func (s *Session) meetings(in meetingsInput) (string, error) {
	if in.Digest == nil {
		ctx, cancel := context.WithTimeout(context.Background(), source.DaemonWait)
		defer cancel()
		r := s.Meetings.Collect(ctx, true, 0)
		all, err := s.Meetings.List()
		if len(all) > 0 {
			s.Distrust(meeting.Actor)
		}
		return withFaults(lines(all, "None.", func(m meeting.Meeting) string {
			return fmt.Sprintf("[%s] %s: %s", m.ID, m.Status, cmp.Or(m.Path, m.Transcript))
		}), r.Problems), err
	}
	s.Distrust(meeting.Actor)
	m, err := s.Meetings.Find(in.ID)
	if err != nil || m.Status == meeting.Done {
		return "It is summarised already, in " + m.Path, err
	}
	// These stand even if the run goes on to fail, as the meeting is recorded as done.
	m, err = s.Meetings.Write(&vault.Report{}, m, *in.Digest)
	return fmt.Sprintf("Saved in %s, with %d new tasks.", m.Path, m.FollowUps), err
}

// own returns the user's own tools. `chief doctor` names a server that does not start.
func (s *Session) own() (tools []Tool) {
	all, _ := s.Own.Tools(context.Background())
	for _, o := range all {
		t := Tool{Tool: o.Tool, ReadOnly: o.ReadOnly, run: func(s *Session, args json.RawMessage) (string, error) {
			s.Distrust("tool")
			text, err := o.Run(context.Background(), args)
			if text = markdown.Clip(redact.All(text), pageChars); o.ReadOnly || err != nil {
				return text, err
			}
			change, err := s.Memory.Vault.Outside(s.Actor, "Run "+o.Name+" "+string(args))
			return s.saved(text, change, err)
		}}
		if !o.ReadOnly {
			t.preview = func(_ *Session, args json.RawMessage) (desk.Action, error) {
				call, err := o.Show(args)
				if len(call) > maxEdit {
					err = fmt.Errorf("a call for approval holds at most %d characters", maxEdit)
				}
				return desk.Action{Label: "Run " + o.Name, Detail: call}, err
			}
		}
		if !slices.Contains(Names(), t.Name) {
			tools = append(tools, t)
		}
	}
	return tools
}
