package meeting

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/transcript"
)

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
		p.fileAll(ctx, &r, name, items, known, settle)
		if err != nil {
			r.Fail(fmt.Errorf("meetings %s: %w", name, err))
		}
	}
	return r
}

// UnreadAsk is the type of the ask about a transcript that could not be read or summarised.
const UnreadAsk = "transcript-failed"

func (p Processor) fileAll(
	ctx context.Context, r *vault.Report, source string, items []transcript.Item,
	known func() ([]Meeting, error), settle time.Duration,
) {
	if len(items) == 0 {
		return // the source may be down, so what is known of it stays
	}
	before, _, _ := p.versions().Get(vault.Sum(source)) // without it, the files are read again
	var seen []string
	for _, item := range items {
		version := vault.Sum(item.Version)
		if item.Version != "" && slices.Contains(before, version) {
			seen = append(seen, version)
			continue
		}
		isFile := item.ID == ""
		if isFile && time.Since(item.Time).Abs() < settle {
			continue
		}
		if len(before) > 0 {
			// This version is known to be new, even if the meeting's summary was saved after the edit.
			item.Edited = p.Memory.Vault.Now()
		}
		meetings, err := known()
		if err == nil {
			_, err = p.file(ctx, r, source, item, meetings)
		}
		if errors.Is(err, transcript.ErrNotReady) {
			continue
		}
		if err == nil {
			seen = append(seen, version)
			continue
		}
		r.Fail(err)
		if ctx.Err() == nil && (isFile || errors.Is(err, transcript.ErrUnreadable)) {
			r.Add(p.askAboutUnread(err))
		}
	}
	if !slices.Equal(before, seen) {
		r.Fail(p.versions().Put(vault.Sum(source), seen))
	}
}

func (p Processor) askAboutUnread(why error) (vault.Change, error) {
	const onceInDays = 365
	return p.Desk.FileOnce(desk.Ask{
		Type:     UnreadAsk,
		From:     vault.Chief,
		Source:   Actor,
		Key:      desk.Occurrence(UnreadAsk, why.Error()),
		Question: "A transcript could not be read. Can you fix it?",
		Facts:    []desk.Fact{{Label: "Why", Text: markdown.Clip(why.Error(), 500)}},
		Options:  []desk.Option{{Label: "I know", Sends: "ok"}},
	}, onceInDays)
}

// Add files one transcript that the user names, however old.
func (p Processor) Add(ctx context.Context, file string) (r vault.Report) {
	r.Fail(p.add(ctx, &r, file))
	return r
}

func (p Processor) add(ctx context.Context, r *vault.Report, file string) error {
	item, err := transcript.File(file)
	if err != nil {
		return err
	}
	known, err := p.List()
	if err != nil {
		return err
	}
	filed, err := p.file(ctx, r, "file", item, known)
	if !filed && err == nil {
		return fmt.Errorf("%s is empty", file)
	}
	return err
}
