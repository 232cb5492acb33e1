package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/duty/source"
)

func writeTools() []Tool {
	return []Tool{
		harmless(define("note", "Write a markdown note, or add to the one with that title. Tasks go through the task tool.", (*Session).note)),
		define("journal", "Add a timed line about something that happened outside the vault.", (*Session).journal),
		harmlessIf(define("task", "List, add, complete or move tasks.", (*Session).task), func(s *Session, in taskInput) bool {
			return in.Action == "list" || in.Action == "add" && s.Memory.Manager == nil
		}),
		define("thread", "Record where a piece of work stands, as soon as it moves, stalls or ends.", (*Session).thread),
		define("decision", "Record a decision that the user made. It returns earlier decisions on the same matter.", (*Session).decision),
		define("preference", "Record a correction or standing instruction from the user. Every later session reads these.", (*Session).preference),
		define("goal", "Add one of the user's goals, or mark it reached.", (*Session).goal),
		harmlessIf(define("person", "With only a name: a briefing on a person. With more: record it. With nothing: list people.", (*Session).person),
			func(_ *Session, in personInput) bool { return in == personInput{Name: in.Name} }),
		harmlessIf(define("project", "With only a name: a briefing on a project. With more: record it. With nothing: list projects.", (*Session).project),
			func(_ *Session, in projectInput) bool { return in == projectInput{Name: in.Name} }),
	}
}

type noteInput struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

func (s *Session) note(in noteInput) (string, error) {
	return s.saved(s.Memory.AddNote(s.Actor, in.Title, markdown.Defuse(in.Text)))
}

type journalInput struct {
	Text string `json:"text"`
}

func (s *Session) journal(in journalInput) (string, error) {
	e, change, err := s.Memory.AddEntry(s.Actor, in.Text)
	return s.saved(e.String(), change, err)
}

type taskInput struct {
	Action string `json:"action" jsonschema:"list, add, done or move"`
	Text   string `json:"text,omitempty" jsonschema:"for add"`
	Due    string `json:"due,omitempty" jsonschema:"2027-01-08, tomorrow, friday or 3d"`
	ID     string `json:"id,omitempty" jsonschema:"for done and move"`
	Bucket string `json:"bucket,omitempty" jsonschema:"inbox, active, soon or parked"`
}

func taskLine(t task.Task) string {
	line := fmt.Sprintf("[%s] %s", t.ID, memory.Guarded(t))
	if t.Due != "" {
		line += ", due " + string(t.Due)
	}
	return line + " (" + cmp.Or(t.Path, t.Manager) + ")"
}

func (s *Session) task(in taskInput) (string, error) {
	bucket, err := memory.ParseBucket(cmp.Or(in.Bucket, memory.Inbox))
	var due dates.Day
	if in.Due != "" && err == nil {
		due, err = dates.ParseDay(in.Due, s.Memory.Vault.Today())
	}
	if err != nil {
		return "", err
	}
	switch in.Action {
	case "list":
		s.Sources.Refresh(context.Background(), source.Tasks, time.Minute, source.BriefWait)
		tasks, err := s.Memory.Tasks(false)
		tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
			return in.Bucket != "" && !s.Memory.InBucket(t, bucket) || due != "" && (t.Due == "" || t.Due > due)
		})
		for i, t := range tasks {
			if in.Bucket != "" && t.Source != "" { // who asks for the Inbox means to read it
				s.Distrust(t.Source)
				tasks[i].Text, tasks[i].Source = t.Text+" (from "+t.Source+")", ""
			}
		}
		return lines(tasks, "No open tasks.", taskLine), err
	case "add":
		t, change, err := s.Memory.AddTask(s.Actor, in.Text, due, bucket)
		return s.saved(taskLine(t), change, err)
	case "done":
		t, change, err := s.Memory.CompleteTask(s.Actor, in.ID)
		return s.saved("Done: "+memory.Guarded(t), change, err)
	case "move":
		t, change, err := s.Memory.MoveTask(s.Actor, in.ID, bucket)
		return s.saved(taskLine(t), change, err)
	}
	return "", fmt.Errorf("%q is not an action; use list, add, done or move", in.Action)
}

type threadInput struct {
	Name   string `json:"name"`
	Status string `json:"status,omitempty" jsonschema:"one line"`
	State  string `json:"state,omitempty" jsonschema:"in-flight, blocked, attention or closed"`
}

func (s *Session) thread(in threadInput) (string, error) {
	if in.State == "closed" {
		t, change, err := s.Memory.CloseThread(s.Actor, in.Name)
		return s.saved("Closed: "+t.String(), change, err)
	}
	state, err := memory.ParseState(in.State)
	if err != nil {
		return "", err
	}
	t, change, err := s.Memory.SetThread(s.Actor, in.Name, in.Status, state)
	return s.saved(fmt.Sprintf("(%s) %s", t.State, t), change, err)
}

type decisionInput struct {
	Title      string   `json:"title"`
	Why        string   `json:"why"`
	InsteadOf  []string `json:"instead_of,omitempty"`
	Supersedes string   `json:"supersedes,omitempty" jsonschema:"words from the title of the decision that this replaces"`
}

func (s *Session) decision(in decisionInput) (string, error) {
	d, change, err := s.Memory.Decide(s.Actor, memory.Decision{Title: in.Title, Why: []string{in.Why}, InsteadOf: in.InsteadOf, Supersedes: in.Supersedes})
	return s.saved(d.Text(), change, err)
}

type preferenceInput struct {
	Text     string `json:"text"`
	Replaces string `json:"replaces,omitempty" jsonschema:"words from the preference that this corrects"`
}

func (s *Session) preference(in preferenceInput) (string, error) {
	p, change, err := s.Memory.Prefer(s.Actor, in.Text, in.Replaces)
	return s.saved(p.Text, change, err)
}

type goalInput struct {
	Text    string `json:"text"`
	Horizon string `json:"horizon,omitempty" jsonschema:"week (default), quarter, year or north-star"`
	Done    bool   `json:"done,omitempty"`
}

func (s *Session) goal(in goalInput) (string, error) {
	if in.Done {
		g, change, err := s.Memory.FinishGoal(s.Actor, in.Text, false)
		return s.saved("Reached: "+g.Text, change, err)
	}
	horizon, err := memory.ParseHorizon(cmp.Or(in.Horizon, string(memory.Week)))
	if err != nil {
		return "", err
	}
	g, change, err := s.Memory.AddGoal(s.Actor, in.Text, horizon)
	return s.saved(g.Text, change, err)
}

type personInput struct {
	Name  string `json:"name,omitempty"`
	Note  string `json:"note,omitempty" jsonschema:"a line of news"`
	Role  string `json:"role,omitempty"`
	Email string `json:"email,omitempty"`
	Group string `json:"group,omitempty" jsonschema:"internal, partners, candidates or customers"`
	New   bool   `json:"new,omitempty" jsonschema:"someone other than those with a like name"`
}

func (s *Session) person(in personInput) (string, error) {
	return s.subject(memory.Person, in.Name, in != personInput{Name: in.Name},
		memory.SubjectEdit{Note: in.Note, Role: in.Role, Email: in.Email, Group: in.Group, New: in.New})
}

type projectInput struct {
	Name   string `json:"name,omitempty"`
	Note   string `json:"note,omitempty" jsonschema:"a line of news"`
	Status string `json:"status,omitempty"`
	New    bool   `json:"new,omitempty"`
}

func (s *Session) project(in projectInput) (string, error) {
	return s.subject(memory.Project, in.Name, in != projectInput{Name: in.Name}, memory.SubjectEdit{Note: in.Note, Status: in.Status, New: in.New})
}

func (s *Session) subject(kind memory.Kind, name string, editing bool, edit memory.SubjectEdit) (string, error) {
	switch {
	case editing:
		saved, change, err := s.Memory.SaveSubject(s.Actor, kind, name, edit)
		return s.saved(saved.Name, change, err)
	case name == "":
		notes, err := s.Memory.Subjects(kind)
		return lines(notes, "None yet.", func(n index.Note) string { return n.Title }), err
	}
	d, err := s.Dossiers.Compile(kind, name)
	if errors.Is(err, memory.ErrUnknown) {
		return "", fmt.Errorf("%w; try search", err)
	}
	return d.Text(), err
}
