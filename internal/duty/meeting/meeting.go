// Package meeting files each transcript once, and has a model summarise it.
package meeting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/connector/secret"
	"chief/internal/connector/transcript"
)

// Source is a folder of transcripts, or a Notion database.
type Source struct {
	Folder string     `toml:"folder,omitempty"`
	Notion string     `toml:"notion,omitempty"`
	Token  secret.Ref `toml:"token,omitempty"`
	APIURL string     `toml:"api_url,omitempty"`
}

// List returns the transcripts that have changed since a time.
func (s Source) List(ctx context.Context, since, now time.Time) ([]transcript.Item, error) {
	if s.Notion != "" {
		return transcript.Notion{Database: s.Notion, Token: s.Token, APIURL: s.APIURL}.List(ctx, since, now)
	}
	if s.Folder == "" {
		return nil, errors.New("it needs `folder` or `notion`")
	}
	return transcript.InFolder(s.Folder, since)
}

// Actor is the name in the log, and the source that the notes are marked with.
const Actor = "transcript"

// Operations are those that a meeting leads to.
type Operations interface {
	AddTask(ctx context.Context, by memory.Author, text, due string) (task.Task, vault.Change, error)
	ProposeTask(ctx context.Context, by memory.Author, text, due string) (desk.Action, error)
}

// Processor files and summarises transcripts.
type Processor struct {
	Memory   memory.Memory
	Desk     *desk.Desk
	Searcher search.Searcher
	Sources  map[string]Source
	// Model is nil where there is none.
	Model      model.Engine
	ModelName  string
	Operations Operations
	// Approve puts the follow-ups to the user, where they would go to a task manager.
	Approve func(actor string, ask desk.Ask, actions []desk.Action) (desk.Ask, vault.Change, error)
}

// The statuses of a meeting.
const (
	Waiting = "waiting" // for its summary
	Done    = "done"
	Failed  = "failed"
)

const records vault.Records = "meetings"

// Meeting is a transcript that has been filed. Each change to it is a further record.
type Meeting struct {
	ID         string    `json:"id"`
	Source     string    `json:"source"`
	Title      string    `json:"title"`
	Date       dates.Day `json:"date"`
	Status     string    `json:"status"`
	Transcript string    `json:"transcript"`
	Path       string    `json:"path,omitempty"` // of the summary
	// Size and Sum are those of its words, to know it again when it has grown.
	Size      int    `json:"size"`
	Sum       string `json:"sum"`
	FollowUps int    `json:"follow_ups"`
	// Tasks are the ids of those that were made from it.
	Tasks []string  `json:"tasks,omitempty"`
	Error string    `json:"error,omitempty"`
	Tries int       `json:"tries,omitempty"`
	Time  time.Time `json:"time"`
}

// List returns the meetings, newest first.
func (p Processor) List() ([]Meeting, error) { return p.Since("") }

// TasksOf returns the ids of the tasks that were made from the meeting with this summary, if it is one.
func (p Processor) TasksOf(summary string) ([]string, error) {
	meetings, err := p.List()
	for _, m := range meetings {
		if m.Path == summary {
			return m.Tasks, nil
		}
	}
	return nil, err
}

// Since returns those that were filed or summarised from a day's month on.
func (p Processor) Since(day dates.Day) (meetings []Meeting, err error) {
	all, err := vault.ReadSince[Meeting](p.Memory.Vault, records, day)
	seen := map[string]bool{}
	// What a wrong clock wrote must not outrank what has happened since.
	order := func(m Meeting) time.Time {
		if p.Memory.Vault.InFuture(m.Time) {
			return time.Time{}
		}
		return m.Time
	}
	slices.SortStableFunc(all, func(a, b Meeting) int { return order(a).Compare(order(b)) })
	for _, m := range slices.Backward(all) {
		if !seen[m.ID] {
			meetings = append(meetings, m)
			seen[m.ID] = true
		}
	}
	slices.SortStableFunc(meetings, func(a, b Meeting) int { return cmp.Compare(b.Date, a.Date) })
	return meetings, err
}

// Find returns a meeting by its id.
func (p Processor) Find(id string) (Meeting, error) {
	all, err := p.List()
	if i := slices.IndexFunc(all, func(m Meeting) bool { return m.ID == id }); i >= 0 {
		return all[i], nil
	}
	if err != nil {
		return Meeting{}, err
	}
	return Meeting{}, fmt.Errorf("no meeting has the id %q; `chief meetings` lists them", id)
}

func (p Processor) save(m Meeting) error {
	m.Time = p.Memory.Vault.Now()
	return vault.Append(p.Memory.Vault, records, m)
}

// Any reports whether a transcript has ever been filed.
func (p Processor) Any() bool {
	months, _ := records.Months(p.Memory.Vault)
	return len(months) > 0
}

// Quotes names the notes that the title is from.
func (m Meeting) Quotes() []string { return []string{m.Transcript, m.Path} }
