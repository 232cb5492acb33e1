package notice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/calendar"
)

const (
	oneDay   = 24 * time.Hour
	danaNote = "people/Dana Reyes.md"
)

// watch is a noticer with the default limits, over sources and a clock that the test sets.
type watch struct {
	Noticer
	v *vaulttest.Vault
	t *testing.T

	events      []calendar.Event
	mail        []Mail
	meetings    []Meeting
	isQuiet     bool
	sourcesDown bool
	operations  recorder
}

func newWatch(t *testing.T) *watch {
	v := vaulttest.New(t)
	ix := index.New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	w := &watch{v: v, t: t}
	w.Noticer = Noticer{
		Memory:   memory.Memory{Vault: v.Vault, Index: ix},
		Desk:     desk.New(v.Vault),
		Searcher: search.Searcher{Vault: v.Vault, Index: ix},
		Limits: Limits{
			MeetingLead: time.Hour, DeadlineDays: 2, BlockedDays: 3, StaleDays: 7, GoalDays: 3, MailDays: 2,
			ClashDays: 2, MaxActive: 2, PerDay: 6,
		},
		Quiet:      func() bool { return w.isQuiet },
		Events:     w.eventsWithin,
		Awaiting:   func() ([]Mail, bool) { return w.mail, !w.sourcesDown },
		Meetings:   func() ([]Meeting, error) { return w.meetings, nil },
		Operations: &w.operations,
		TurnOff: func(k Kind) error {
			w.Off = append(w.Off, k)
			return nil
		},
		Briefing: func(string) (string, []desk.Fact, vault.Change, error) {
			return "notes/Briefing on Dana Reyes.md", nil, vault.Change{}, nil
		},
	}
	return w
}

func (w *watch) eventsWithin(from, to time.Time, _ bool) ([]calendar.Event, bool) {
	isOutside := func(e calendar.Event) bool { return !e.Within(from, to) }
	return slices.DeleteFunc(slices.Clone(w.events), isOutside), !w.sourcesDown
}

// addEvent adds an hour's meeting, with those whose notes are given.
func (w *watch) addEvent(title string, in time.Duration, people ...string) {
	start := w.v.Now().Add(in)
	e := calendar.Event{UID: title, Title: title, Start: start, End: start.Add(time.Hour)}
	for _, note := range people {
		e.Attendees = append(e.Attendees, calendar.Attendee{Note: note})
	}
	w.events = append(w.events, e)
}

// addOldMail adds so many mails that have waited long enough.
func (w *watch) addOldMail(count int) {
	for range count {
		id := fmt.Sprint("m", len(w.mail)+1)
		w.mail = append(w.mail, Mail{ID: id, Person: danaNote, Subject: id, Date: w.v.Now().Add(-2 * oneDay)})
	}
}

func (w *watch) addTask(text, bucket string) {
	w.t.Helper()
	_, _, err := w.Memory.AddTask(vault.User, text, "", bucket)
	vaulttest.Check(w.t, err)
}

func (w *watch) setThread(status string, state memory.State) {
	w.t.Helper()
	_, _, err := w.Memory.SetThread(vault.User, "Lease", status, state)
	vaulttest.Check(w.t, err)
}

// wantOpen looks for every kind, and returns the open asks, of which there must be so many.
func (w *watch) wantOpen(count int) []desk.Note {
	w.t.Helper()
	vaulttest.Check(w.t, errors.Join(w.Pass(Kinds()...).Problems...))
	open, err := w.Desk.Open()
	vaulttest.Check(w.t, err)
	if len(open) != count {
		w.t.Fatalf("on %s the inbox holds %q, want %d asks", w.v.Now(), w.v.List(w.v.Layout.Inbox()), count)
	}
	return open
}

// answer delivers an answer as the clerk does, and closes the ask unless it is refused.
func (w *watch) answer(n desk.Note, answer desk.Answer) error {
	receipt, err := w.Handlers()[n.Type].Deliver(w.t.Context(), n, answer)
	if err != nil {
		return err
	}
	_, err = w.v.Change(vault.User, func(tx *vault.Tx) error {
		tx.Summary = "Answer " + n.ID
		_, err := w.Desk.Close(tx, n, desk.Outcome{Status: desk.Delivered, Receipt: receipt, Answer: &answer})
		return err
	})
	return err
}

func (w *watch) box(n desk.Note, label string) int {
	w.t.Helper()
	i := slices.IndexFunc(n.Options, func(o desk.Option) bool { return o.Label == label })
	if i < 0 {
		w.t.Fatalf("%q has no box %q", n.Question, label)
	}
	return i + 1
}

func (w *watch) tick(n desk.Note, label string) {
	w.t.Helper()
	vaulttest.Check(w.t, w.answer(n, desk.Answer{Option: w.box(n, label)}))
}

// recorder notes the operations that are called, each as a line.
type recorder struct {
	calls   []string
	failure error
}

func (r *recorder) note(by memory.Author, words ...string) (vault.Change, error) {
	if by.Actor != vault.User {
		return vault.Change{}, fmt.Errorf("an answer is the user's, not that of %q", by.Actor)
	}
	r.calls = append(r.calls, strings.Join(words, " "))
	return vault.Change{}, r.failure
}

func (r *recorder) AddTask(_ context.Context, by memory.Author, text, _ string) (task.Task, vault.Change, error) {
	change, err := r.note(by, "AddTask", text)
	return task.Task{}, change, err
}

func (r *recorder) CompleteTask(_ context.Context, by memory.Author, id string) (vault.Change, error) {
	return r.note(by, "CompleteTask", id)
}

func (r *recorder) DropTask(_ context.Context, by memory.Author, id string) (vault.Change, error) {
	return r.note(by, "DropTask", id)
}

func (r *recorder) MoveTask(_ context.Context, by memory.Author, id, bucket string) (vault.Change, error) {
	return r.note(by, "MoveTask", id, bucket)
}

func (r *recorder) RescheduleTask(_ context.Context, by memory.Author, id, due string) (vault.Change, error) {
	return r.note(by, "RescheduleTask", id, due)
}

func (r *recorder) SetThread(_ context.Context, by memory.Author, t memory.Thread) (vault.Change, error) {
	return r.note(by, "SetThread", t.Name, t.Status)
}

func (r *recorder) CloseThread(_ context.Context, by memory.Author, name string) (vault.Change, error) {
	return r.note(by, "CloseThread", name)
}

func (r *recorder) ReachGoal(_ context.Context, by memory.Author, words string) (vault.Change, error) {
	return r.note(by, "ReachGoal", words)
}

func (r *recorder) DropGoal(_ context.Context, by memory.Author, words string) (vault.Change, error) {
	return r.note(by, "DropGoal", words)
}

func (r *recorder) Journal(_ context.Context, by memory.Author, text string) (vault.Change, error) {
	return r.note(by, "Journal", text)
}

func (r *recorder) ArchiveMail(_ context.Context, by memory.Author, id string) (vault.Change, error) {
	return r.note(by, "ArchiveMail", id)
}

func (r *recorder) Accept(_ context.Context, by memory.Author, ref string) (vault.Change, error) {
	return r.note(by, "Accept", ref)
}
