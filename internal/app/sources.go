package app

import (
	"chief/internal/app/tools"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/owntool"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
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
	m, dir := a.Machine, filepath.Join(a.Options.Dirs.Cache, folderFor(a.Vault.Dir), "sources")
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
	return command || name == tools.Outside || slices.Contains(tools.Names(), name) ||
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

// ConnectCalendar saves a calendar once it has been read, and says what it holds.
func (a *App) ConnectCalendar(ctx context.Context, name string, account calendar.Account) (string, error) {
	if account.IsFile() {
		file, _ := a.Options.Dirs.Expand(string(account.URL))
		account.URL = secret.Ref(file)
	}
	now := a.Vault.Now()
	events, skipped, err := account.Read(ctx, calendar.Window{From: now, To: now.AddDate(0, 0, 7), Zone: now.Location()})
	found := fmt.Sprintf("Events in the next 7 days: %d.", len(events))
	if len(skipped) > 0 {
		found += fmt.Sprintf(" Events that cannot be read: %d, such as %s.", len(skipped), skipped[0])
	}
	return found, saveTested(a, err, account, "calendars", name)
}

// ConnectMail saves a mailbox once it has been read.
func (a *App) ConnectMail(ctx context.Context, name string, account mail.Account) (string, error) {
	if account.CAFile != "" {
		account.CAFile, _ = a.Options.Dirs.Expand(account.CAFile)
	}
	box, err := account.Poll(ctx, mail.Box{}, a.Vault.Now().AddDate(0, 0, -1))
	return fmt.Sprintf("Messages since yesterday: %d. Sent folder: %s.", len(box.Messages), cmp.Or(box.Sent, "not found")), saveTested(a, err, account, "mail", name)
}

// ConnectMeetings saves a source of transcripts once it has been listed.
func (a *App) ConnectMeetings(ctx context.Context, name string, s meeting.Source) (string, error) {
	if s.Folder != "" {
		if s.Folder, _ = a.Options.Dirs.Expand(s.Folder); vault.Within(a.Vault.Dir, vault.RealPath(s.Folder)) || vault.Within(vault.RealPath(s.Folder), a.Vault.Dir) {
			return "", fmt.Errorf("give a folder apart from the vault; inside it, use %s, which needs no set-up", a.Vault.Layout.Drop())
		}
	}
	items, err := s.List(ctx, a.Vault.Now().AddDate(0, 0, -14), a.Vault.Now())
	return fmt.Sprintf("Transcripts of the last 14 days: %d.", len(items)), saveTested(a, err, s, "meetings", name)
}

// ConnectServer saves an MCP server once it has listed its tools.
func (a *App) ConnectServer(ctx context.Context, name string, server owntool.Server) (string, error) {
	if len(server.Command) > 0 {
		server.Command[0] = wholePath(server.Command[0])
	}
	listed, err := server.Tools(ctx)
	var names []string
	for _, t := range listed {
		names = append(names, t.Name)
	}
	for _, marked := range server.ReadOnly {
		if err == nil && !slices.Contains(names, marked) {
			err = fmt.Errorf("it has no tool %q, only %s", marked, strings.Join(names, ", "))
		}
	}
	return "Its tools: " + strings.Join(names, ", ") + ".", saveTested(a, err, server, "mcp", name)
}

// ConnectTool saves a command as a tool, if its program is there.
func (a *App) ConnectTool(name string, c owntool.Command) (string, error) {
	values := map[string]string{}
	for _, value := range c.Names() {
		values[value] = "x"
	}
	c.Command[0] = wholePath(c.Command[0])
	_, err := c.Fill(values)
	_, missing := exec.LookPath(c.Command[0])
	if slices.Contains(tools.Names(), name) {
		err = fmt.Errorf("chief has a tool named %s; choose another name", name)
	}
	return fmt.Sprintf("It takes: %s.", cmp.Or(strings.Join(c.Names(), ", "), "nothing")), saveTested(a, cmp.Or(err, missing), c, "tools", name)
}

// ConnectTaskwarrior makes it the place for new tasks.
func (a *App) ConnectTaskwarrior(ctx context.Context) (string, error) {
	m := owntool.Taskwarrior(wholePath("task"))
	for _, name := range []string{"TASKRC", "TASKDATA"} {
		if value := os.Getenv(name); value != "" {
			m.Env = maps.Collect(maps.All(m.Env))
			m.Env[name] = secret.Ref(value)
		}
	}
	tasks, err := m.Tasks(ctx)
	return fmt.Sprintf("Open tasks: %d. New ones now go there.", len(tasks)), saveTested(a, err, m, "tasks")
}

// wholePath is for a service, whose PATH is short.
func wholePath(program string) string {
	if found, err := exec.LookPath(program); err == nil {
		program, _ = filepath.Abs(found)
	}
	return program
}

func saveTested[T any](a *App, failure error, values T, table ...string) error {
	if name := table[len(table)-1]; name == "" || strings.ReplaceAll(name, "_", "-") != hostName(name) {
		return fmt.Errorf("%q is not a name; use lower-case letters, digits and hyphens", name)
	} else if failure != nil {
		return fmt.Errorf("%w; nothing was saved", failure)
	}
	return setConfig(a.Options.Dirs, values, table...)
}

// Forget removes a table from the machine's config.
func (d Dirs) Forget(table ...string) error {
	before := vault.StampOf(d.ConfigFile)
	if err := dropConfig(d, table...); err != nil || vault.StampOf(d.ConfigFile) != before {
		return err
	}
	return fmt.Errorf("%s has no [%s]", d.Short(d.ConfigFile), strings.Join(table, "."))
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
