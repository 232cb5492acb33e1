package app

import (
	"cmp"
	"context"
	"fmt"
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

func (a *App) wireSources() {
	m, dir := a.Machine, filepath.Join(a.cacheDir(), "sources")
	for name, c := range m.Calendars {
		if c.IsFile() {
			c.URL = secret.Ref(a.place(string(c.URL)))
			m.Calendars[name] = c
		}
	}
	for name, box := range m.Mail {
		box.CAFile = a.place(box.CAFile)
		m.Mail[name] = box
	}
	for name, s := range m.Meetings {
		s.Folder = a.place(s.Folder)
		m.Meetings[name] = s
	}
	m.Tasks.Name, m.Tasks.Via = cmp.Or(m.Tasks.Name, m.Tasks.Server, "the task manager"), m.MCP[m.Tasks.Server]
	m.Tasks.Zone = a.Settings.Timezone.Location
	a.Sources = source.Sources{Memory: a.Memory, Dir: dir, Calendars: m.Calendars, Mail: m.Mail, Manager: m.Tasks}
	a.Own = source.Own{Dir: dir, Commands: m.Tools, Servers: m.MCP}
	if a.Sources.HasManager() {
		a.Memory.Manager = source.Managed{Sources: a.Sources}
	}
}

// outsideLines gives the sources a few seconds, and then makes do with their copies.
func (a *App) outsideLines() (today, drifting []string) {
	a.Sources.Refresh(context.Background(), source.All, time.Minute, source.BriefWait)
	return a.Sources.BriefLines(), a.Noticer.Waiting()
}

// isTool reports whether a skill can name a tool. A server's are taken on trust here.
func (a *App) isTool(name string) bool {
	_, command := a.Machine.Tools[name]
	return command || name == operation.OutsideTools || slices.Contains(operation.ToolNames(), name) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(a.Machine.MCP)), func(server string) bool { return strings.HasPrefix(name, server+"_") })
}

func (a *App) pollSources(ctx context.Context) (r vault.Report) {
	a.Sources.Refresh(ctx, source.All, source.Current, source.DaemonWait)
	return vault.Report{Problems: a.Sources.Faults(source.All)}
}

// processMeetings asks Notion only now and then, since each look costs requests.
func (a *App) processMeetings(remote bool) func(context.Context) vault.Report {
	return func(ctx context.Context) vault.Report {
		limited, cancel := context.WithTimeout(ctx, 10*time.Minute)
		defer cancel()
		r := a.Meetings.Collect(limited, remote, meeting.Settle)
		if remote || len(r.Changes) > 0 {
			r.Merge(a.Meetings.Summarise(ctx, false))
		}
		return r
	}
}

func (a *App) sourceChecks(ctx context.Context) (checks []Check) {
	a.Sources.Refresh(ctx, source.All, 0, source.UsualWait)
	const remedy = "check its address and secret in the machine's config, or run `chief connect` for it again"
	for _, h := range a.Sources.Health(source.All) {
		checks = append(checks, checked(h.Name, "it answers", h.Fault(a.Vault.Now()), remedy))
	}
	ctx, cancel := context.WithTimeout(ctx, source.DaemonWait)
	defer cancel()
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Meetings)) {
		_, err := a.Machine.Meetings[name].List(ctx, a.Vault.Now(), a.Vault.Now())
		checks = append(checks, checked("meetings "+name, "it answers", err, remedy))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.MCP)) {
		listed, err := a.Own.List(ctx, name, 0)
		checks = append(checks, checked("mcp "+name, fmt.Sprint(len(listed), " tools"), err, remedy))
	}
	return checks
}
