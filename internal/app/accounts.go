package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/owntool"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
	"chief/internal/operation"
)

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
	if slices.Contains(operation.ToolNames(), name) {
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
