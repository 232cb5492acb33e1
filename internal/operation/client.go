package operation

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
)

// Client is the operations for duties, which cannot import this package. Each duty declares an
// interface with the few that it needs, and each method here only passes the call on.
type Client struct{ Services *Services }

func changeOf[Out any](_ Out, change vault.Change, err error) (vault.Change, error) {
	return change, err
}

// AddTask adds a task to the Inbox.
func (c Client) AddTask(ctx context.Context, by memory.Author, text, due string) (task.Task, vault.Change, error) {
	return AddTask.Run(ctx, c.Services.For(by), NewTask{Text: text, Due: due})
}

// CompleteTask ticks a task.
func (c Client) CompleteTask(ctx context.Context, by memory.Author, id string) (vault.Change, error) {
	return changeOf(CompleteTask.Run(ctx, c.Services.For(by), TaskEdit{ID: id}))
}

// DropTask cancels a task.
func (c Client) DropTask(ctx context.Context, by memory.Author, id string) (vault.Change, error) {
	return changeOf(DropTask.Run(ctx, c.Services.For(by), TaskEdit{ID: id}))
}

// MoveTask moves a task to a bucket.
func (c Client) MoveTask(ctx context.Context, by memory.Author, id, bucket string) (vault.Change, error) {
	return changeOf(MoveTask.Run(ctx, c.Services.For(by), TaskEdit{ID: id, Bucket: bucket}))
}

// RescheduleTask moves a task's due date.
func (c Client) RescheduleTask(ctx context.Context, by memory.Author, id, due string) (vault.Change, error) {
	return changeOf(RescheduleTask.Run(ctx, c.Services.For(by), TaskEdit{ID: id, Due: due}))
}

// SetThread opens or updates a thread.
func (c Client) SetThread(ctx context.Context, by memory.Author, t memory.Thread) (vault.Change, error) {
	return changeOf(SetThread.Run(ctx, c.Services.For(by), ThreadStatus{t.Name, t.Status, string(t.State)}))
}

// CloseThread closes a thread.
func (c Client) CloseThread(ctx context.Context, by memory.Author, name string) (vault.Change, error) {
	return changeOf(CloseThread.Run(ctx, c.Services.For(by), name))
}

// ReachGoal strikes a goal out.
func (c Client) ReachGoal(ctx context.Context, by memory.Author, words string) (vault.Change, error) {
	return changeOf(ReachGoal.Run(ctx, c.Services.For(by), words))
}

// DropGoal removes a goal.
func (c Client) DropGoal(ctx context.Context, by memory.Author, words string) (vault.Change, error) {
	return changeOf(DropGoal.Run(ctx, c.Services.For(by), words))
}

// Decide records a decision.
func (c Client) Decide(ctx context.Context, by memory.Author, d memory.Decision) (vault.Change, error) {
	return changeOf(Decide.Run(ctx, c.Services.For(by), d))
}

// Prefer records a preference.
func (c Client) Prefer(ctx context.Context, by memory.Author, text, replaces string) (vault.Change, error) {
	return changeOf(Prefer.Run(ctx, c.Services.For(by), NewPreference{text, replaces}))
}

// NoteAbout adds a dated line to the note of a person or a project.
func (c Client) NoteAbout(
	ctx context.Context,
	by memory.Author,
	kind memory.Kind,
	name, line string,
) (vault.Change, error) {
	return changeOf(SaveSubject.Run(ctx, c.Services.For(by), Subject{kind, name, memory.SubjectEdit{Note: line}}))
}

// AddNote writes a note, or adds to one, and returns its path.
func (c Client) AddNote(ctx context.Context, by memory.Author, title, text string) (string, vault.Change, error) {
	return AddNote.Run(ctx, c.Services.For(by), NewNote{title, text})
}

// Journal adds a line to today's journal.
func (c Client) Journal(ctx context.Context, by memory.Author, text string) (vault.Change, error) {
	return changeOf(Journal.Run(ctx, c.Services.For(by), Line{text}))
}

// Search returns the best few notes on a query.
func (c Client) Search(ctx context.Context, by memory.Author, query string, most int) ([]search.Hit, error) {
	return Search.Get(ctx, c.Services.For(by), dossier.SearchRequest{Text: query, Limit: most})
}

// Brief writes today's page. It returns the text, and names any outside text in it.
func (c Client) Brief(ctx context.Context, by memory.Author) (text, source string, err error) {
	page, _, err := WriteBrief.Run(ctx, c.Services.For(by), None{})
	return page.Text, c.Services.SourceOf(page.Path), err
}

// Pulse returns an overview of the terminals.
func (c Client) Pulse(ctx context.Context, by memory.Author) (string, error) {
	pulse, _, err := TakePulse.Run(ctx, c.Services.For(by), None{})
	if pulse.Text == "" {
		return "", errors.Join(append(pulse.Problems, err)...)
	}
	return pulse.Text, err
}

// Tell gives the user's words to a terminal.
func (c Client) Tell(ctx context.Context, by memory.Author, id, terminal, text string) (receipt string, err error) {
	receipt, _, err = Tell.Run(ctx, c.Services.For(by), UserWords{id, terminal, text})
	return receipt, err
}

// Answer carries out the answer to an ask.
func (c Client) Answer(ctx context.Context, by memory.Author, id string, answer desk.Answer) (vault.Change, error) {
	return changeOf(Answer.Run(ctx, c.Services.For(by), GivenAnswer{id, answer}))
}

// Snooze hides an ask until later.
func (c Client) Snooze(ctx context.Context, by memory.Author, id, until string) (vault.Change, error) {
	return changeOf(Snooze.Run(ctx, c.Services.For(by), Delay{id, until}))
}

// ArchiveMail moves a mail out of the inbox.
func (c Client) ArchiveMail(ctx context.Context, by memory.Author, id string) (vault.Change, error) {
	return changeOf(ArchiveMail.Run(ctx, c.Services.For(by), MailID{id}))
}

// Accept lifts the mark from a task or a note.
func (c Client) Accept(ctx context.Context, by memory.Author, ref string) (vault.Change, error) {
	return changeOf(Accept.Run(ctx, c.Services.For(by), ref))
}

// Undo reverses a change.
func (c Client) Undo(ctx context.Context, by memory.Author, id string) (vault.Change, error) {
	return changeOf(Undo.Run(ctx, c.Services.For(by), id))
}

// Pause stops unattended work.
func (c Client) Pause(ctx context.Context, by memory.Author) (vault.Change, error) {
	return changeOf(Pause.Run(ctx, c.Services.For(by), ""))
}

// Resume ends a pause.
func (c Client) Resume(ctx context.Context, by memory.Author) (vault.Change, error) {
	return changeOf(Resume.Run(ctx, c.Services.For(by), ""))
}

// ProposeDecision returns a decision as an action for an approval, once it is known to apply.
func (c Client) ProposeDecision(ctx context.Context, by memory.Author, d memory.Decision) (desk.Action, error) {
	args := decisionArgs{d.Title, strings.Join(d.Why, "; "), d.InsteadOf, d.Supersedes}
	return propose(ctx, c.Services.For(by), decisionTool(), args)
}

// ProposeTask returns a new task as an action for an approval, once it is known to apply.
func (c Client) ProposeTask(ctx context.Context, by memory.Author, text, due string) (desk.Action, error) {
	return propose(ctx, c.Services.For(by), taskTool(), taskArgs{Action: "add", Text: text, Due: due})
}

func propose[Args any](ctx context.Context, c *Caller, t Tool, args Args) (desk.Action, error) {
	raw, err := json.Marshal(args)
	if err != nil {
		return desk.Action{}, err
	}
	routed, err := t.route(raw)
	if err != nil {
		return desk.Action{}, err
	}
	return actionFor(ctx, c, t.Name, raw, routed)
}
