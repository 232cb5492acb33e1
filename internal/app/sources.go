package app

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"
	"chief/internal/operation"
)

// place makes a path from the config whole. A relative one is in the vault.
func (a *App) place(p string) string {
	if strings.HasPrefix(p, "~") {
		p, _ = a.Options.Dirs.Expand(p)
	} else if p != "" && !filepath.IsAbs(p) {
		p = a.Vault.Abs(p)
	}
	return p
}

// outsideLines gives the sources a few seconds, and then makes do with their copies.
func (a *App) outsideLines() (today, drifting []string) {
	a.Operations.Sources.Refresh(context.Background(), source.All, time.Minute, source.BriefWait)
	return a.Operations.Sources.BriefLines(), a.noticer.Waiting()
}

// isTool reports whether a skill can name a tool. A server's are taken on trust here.
func (a *App) isTool(name string) bool {
	_, command := a.Machine.Tools[name]
	return command || name == operation.OutsideTools || slices.Contains(operation.ToolNames(), name) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(a.Machine.MCP)), func(server string) bool {
			return strings.HasPrefix(name, server+"_")
		})
}

func (a *App) pollSources(ctx context.Context) (r vault.Report) {
	a.Operations.Sources.Refresh(ctx, source.All, source.Current, source.DaemonWait)
	return vault.Report{Problems: a.Operations.Sources.Faults(source.All)}
}

// processMeetings asks Notion only now and then, since each look costs requests.
func (a *App) processMeetings(remote bool) func(context.Context) vault.Report {
	return func(ctx context.Context) vault.Report {
		limited, cancel := context.WithTimeout(ctx, 10*time.Minute)
		defer cancel()
		r := a.Operations.Meetings.Collect(limited, remote, meeting.Settle)
		if remote || len(r.Changes) > 0 {
			r.Merge(a.Operations.Meetings.Summarise(ctx, false))
		}
		return r
	}
}

func (a *App) newSources() source.Sources {
	calendars := maps.Clone(a.Machine.Calendars)
	for name, c := range calendars {
		if c.IsFile() {
			c.URL = secret.Ref(a.place(string(c.URL)))
			calendars[name] = c
		}
	}
	mailboxes := maps.Clone(a.Machine.Mail)
	for name, box := range mailboxes {
		box.CAFile = a.place(box.CAFile)
		mailboxes[name] = box
	}
	tasks := a.Machine.Tasks
	tasks.Name = cmp.Or(tasks.Name, tasks.Server, "the task manager")
	tasks.Via = a.Machine.MCP[tasks.Server]
	tasks.Zone = a.Settings.Timezone.Location
	// The sources feed the memory its outside tasks, so theirs has none.
	notes := a.Memory
	notes.Manager = nil
	return source.Sources{
		Memory:    notes,
		Dir:       filepath.Join(a.cacheDir(), "sources"),
		Calendars: calendars,
		Mail:      mailboxes,
		Manager:   tasks,
	}
}

func (a *App) meetingSources() map[string]meeting.Source {
	sources := maps.Clone(a.Machine.Meetings)
	for name, s := range sources {
		s.Folder = a.place(s.Folder)
		sources[name] = s
	}
	return sources
}
