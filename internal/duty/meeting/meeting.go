// Package meeting files each transcript once, and has a model summarise it.
package meeting

import (
	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/connector/secret"
	"chief/internal/connector/transcript"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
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
	} else if s.Folder == "" {
		return nil, errors.New("it needs `folder` or `notion`")
	}
	return transcript.InFolder(s.Folder, since)
}

// Actor is the name in the log, and the source that the notes are marked with.
const Actor = "transcript"

// Processor files and summarises transcripts.
type Processor struct {
	Memory   memory.Memory
	Desk     *desk.Desk
	Searcher search.Searcher
	Sources  map[string]Source
	// Model is nil where there is none.
	Model     model.Engine
	ModelName string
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
	Size      int       `json:"size"`
	Sum       string    `json:"sum"`
	FollowUps int       `json:"follow_ups"`
	Error     string    `json:"error,omitempty"`
	Tries     int       `json:"tries,omitempty"`
	Time      time.Time `json:"time"`
}

// List returns the meetings, newest first.
func (p Processor) List() ([]Meeting, error) { return p.Since("") }

// Since returns those that were filed or summarised from a day's month on.
func (p Processor) Since(day dates.Day) (meetings []Meeting, err error) {
	all, err := vault.ReadSince[Meeting](p.Memory.Vault, records, day)
	seen := map[string]bool{}
	slices.SortStableFunc(all, func(a, b Meeting) int { return a.Time.Compare(b.Time) })
	for _, m := range slices.Backward(all) {
		if !seen[m.ID] {
			meetings, seen[m.ID] = append(meetings, m), true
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
	return Meeting{}, cmp.Or(err, fmt.Errorf("no meeting has the id %q; `chief meetings` lists them", id))
}

func (p Processor) save(m Meeting) error {
	m.Time = p.Memory.Vault.Now()
	return vault.Append(p.Memory.Vault, records, m)
}

// versions are the files that have been dealt with, so that none is read at each pass.
func (p Processor) versions() spool.Dir[[]string] {
	return spool.Dir[[]string](filepath.Join(p.Memory.Vault.StateDir, "transcripts"))
}

const (
	// A new source's older transcripts are not news.
	recent = 14 * 24 * time.Hour
	// Settle is how long an unattended pass leaves a file that may still be growing.
	Settle = time.Minute
	drop   = "drop"
)

// Collect files the new transcripts of the drop folder and, with remote set, of Notion too.
func (p Processor) Collect(ctx context.Context, remote bool, settle time.Duration) (r vault.Report) {
	v := p.Memory.Vault
	unlock, err := p.versions().Lock(ctx, "collect")
	defer unlock()
	r.Fail(err)
	known := sync.OnceValues(p.List)
	if items, err := transcript.InFolder(v.Abs(v.Layout.Drop()), time.Time{}); !errors.Is(err, fs.ErrNotExist) {
		r.Fail(err)
		p.fileAll(ctx, &r, drop, items, known, settle)
		names, _ := v.Names(v.Layout.Drop()) // the listing above has the error
		for _, name := range slices.DeleteFunc(names, desk.IsLitter) {
			if _, err := transcript.File(v.Abs(path.Join(v.Layout.Drop(), name))); path.Ext(name) != "" {
				r.Fail(err)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Sources)) {
		if p.Sources[name].Notion != "" && !remote {
			continue
		}
		since := v.Now()
		meetings, _ := known() // file reports it
		if i := slices.IndexFunc(meetings, func(m Meeting) bool { return m.Source == name }); i >= 0 {
			since = meetings[i].Time // however long the machine was off
		}
		items, err := p.Sources[name].List(ctx, since.Add(-recent), v.Now())
		if p.fileAll(ctx, &r, name, items, known, settle); err != nil {
			r.Fail(fmt.Errorf("meetings %s: %w", name, err))
		}
	}
	return r
}

// UnreadAsk is the type of the ask about a transcript that could not be read or summarised.
const UnreadAsk = "transcript-failed"

func (p Processor) fileAll(ctx context.Context, r *vault.Report, source string, items []transcript.Item, known func() ([]Meeting, error), settle time.Duration) {
	before, _, _ := p.versions().Get(vault.Sum(source)) // without it, the files are read again
	var seen []string
	for _, item := range items {
		if item.Version != "" && slices.Contains(before, vault.Sum(item.Version)) {
			seen = append(seen, vault.Sum(item.Version))
			continue
		} else if item.ID == "" && time.Since(item.Time).Abs() < settle {
			continue
		}
		meetings, err := known()
		if err == nil {
			_, err = p.file(ctx, r, source, item, meetings)
		}
		if r.Fail(err); err == nil && item.Version != "" {
			seen = append(seen, vault.Sum(item.Version))
		} else if err != nil && item.ID == "" && ctx.Err() == nil {
			r.Add(p.Desk.FileOnce(desk.Ask{
				Type: UnreadAsk, From: vault.Chief, Source: Actor, Key: desk.Occurrence(UnreadAsk, err.Error()), Question: "A transcript could not be read. Can you fix it?",
				Facts: []desk.Fact{{Label: "Why", Text: markdown.Clip(err.Error(), 500)}}, Options: []desk.Option{{Label: "I know", Sends: "ok"}},
			}, 365))
		}
	}
	if !slices.Equal(before, seen) {
		r.Fail(p.versions().Put(vault.Sum(source), seen))
	}
}

// Add files one transcript that the user names, however old.
func (p Processor) Add(ctx context.Context, file string) (r vault.Report) {
	item, err := transcript.File(file)
	known, listErr := p.List()
	if err = cmp.Or(err, listErr); err == nil {
		var filed bool
		if filed, err = p.file(ctx, &r, "file", item, known); !filed && err == nil {
			err = fmt.Errorf("%s is empty", file)
		}
	}
	r.Fail(err)
	return r
}

func idOf(identity string) string { return "t" + vault.Sum(identity)[:8] }

// file copies a transcript into the vault. A file is known by its words, so a renamed one is not new.
func (p Processor) file(ctx context.Context, r *vault.Report, source string, item transcript.Item, known []Meeting) (filed bool, err error) {
	v := p.Memory.Vault
	same := slices.IndexFunc(known, func(m Meeting) bool { return item.ID != "" && m.ID == idOf(item.ID) })
	if same >= 0 && known[same].Time.After(item.Edited) {
		return true, nil
	}
	text, err := item.Read(ctx)
	words := markdown.OneLine(text)
	if item.ID == "" {
		same = slices.IndexFunc(known, func(m Meeting) bool {
			return m.Size <= len(words) && (m.Size == len(words) || m.Size > 200) && vault.Sum(words[:m.Size]) == m.Sum
		})
	}
	if err != nil || text == "" {
		return false, err
	} else if same >= 0 {
		return true, p.grow(r, known[same], text)
	}
	m := Meeting{
		ID: idOf(cmp.Or(item.ID, words)), Source: source, Status: Waiting, Date: dates.Of(item.Time.In(v.Now().Location())), Size: len(words), Sum: vault.Sum(words),
	}
	if day, start, end := dates.Find(item.Title); day != "" {
		m.Date, item.Title = day, item.Title[:start]+item.Title[end:]
	}
	m.Title = cmp.Or(markdown.Clip(markdown.OneLine(strings.Trim(item.Title, " -_—")), 60), "Meeting")
	change, err := p.createOnce(m, "transcript", path.Join(v.Layout.Folders.Meetings, "transcripts"), " transcript", "\n"+markdown.Defuse(text)+"\n")
	if err != nil {
		return false, err
	}
	r.Add(change, nil)
	m.Transcript = change.Paths()[0]
	return true, p.save(m)
}

// grow replaces the copy of a transcript that has gained more than a touch-up, such as a page
// that held only an agenda. That is then summarised again.
func (p Processor) grow(r *vault.Report, m Meeting, text string) error {
	const touchUp = 200
	words := markdown.OneLine(text)
	if len(words) < m.Size+touchUp {
		return nil
	}
	p.Memory.Source, m.Size, m.Sum, m.Status, m.Tries = Actor, len(words), vault.Sum(words), Waiting, 0
	change, err := p.Memory.Vault.Change(Actor, func(tx *vault.Tx) (err error) {
		tx.Summary = "File the longer transcript " + m.ID
		m.Transcript, err = p.put(tx, m, m.Transcript, "transcript", "\n"+markdown.Defuse(text)+"\n")
		return err
	})
	if r.Add(change, nil); err != nil {
		return err
	}
	return p.save(m)
}

// put writes a meeting's note. It replaces one that is there only if the user has not touched that.
func (p Processor) put(tx *vault.Tx, m Meeting, at, kind, body string) (_ string, err error) {
	if p.Memory.SourceOf(at) == Actor {
		err = tx.Remove(at)
	} else {
		at, err = p.Memory.Vault.FreePath(path.Dir(at), vault.Stem(at))
	}
	if err != nil {
		return "", err
	}
	p.Memory.Source = Actor
	return at, p.Memory.CreateMarked(tx, at, markdown.Frontmatter(markdown.Prop("type", kind), markdown.Prop("date", string(m.Date)))+body)
}

// createOnce writes a meeting's note, or finds the one that was written before a crash.
func (p Processor) createOnce(m Meeting, kind, dir, suffix, body string) (vault.Change, error) {
	v, key := p.Memory.Vault, kind+" "+m.ID+m.Sum
	if earlier, err := v.Did(key, v.Now().AddDate(0, -1, 0)); earlier.Made() || err != nil {
		return earlier, err
	}
	return v.Change(Actor, func(tx *vault.Tx) error {
		tx.Summary, tx.Key = "File the "+kind+" note "+m.ID, key
		at, err := v.FreePath(dir, vault.FileName(string(m.Date)+" "+m.Title+suffix))
		if err == nil {
			_, err = p.put(tx, m, cmp.Or(m.Path, at), kind, body)
		}
		return err
	})
}

// Any reports whether a transcript has ever been filed.
func (p Processor) Any() bool {
	months, _ := records.Months(p.Memory.Vault)
	return len(months) > 0
}
