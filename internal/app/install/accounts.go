package install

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

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/owntool"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
	"chief/internal/operation"
)

// ConnectCalendar saves a calendar once it has been read, and says what it holds.
func (in Installer) ConnectCalendar(ctx context.Context, name string, account calendar.Account) (string, error) {
	if account.IsFile() {
		file, _ := in.app.Options.Dirs.Expand(string(account.URL))
		account.URL = secret.Ref(file)
	}
	now := in.app.Vault.Now()
	events, skipped, err := account.Read(ctx, calendar.Window{
		From: now,
		To:   now.AddDate(0, 0, 7),
		Zone: now.Location(),
	})
	found := fmt.Sprintf("Events in the next 7 days: %d.", len(events))
	if len(skipped) > 0 {
		found += fmt.Sprintf(" Events that cannot be read: %d, such as %s.", len(skipped), skipped[0])
	}
	return found, saveTested(in, err, account, "calendars", name)
}

// ConnectMail saves a mailbox once it has been read.
func (in Installer) ConnectMail(ctx context.Context, name string, account mail.Account) (string, error) {
	if account.CAFile != "" {
		account.CAFile, _ = in.app.Options.Dirs.Expand(account.CAFile)
	}
	box, err := account.Poll(ctx, mail.Box{}, in.app.Vault.Now().AddDate(0, 0, -1))
	return fmt.Sprintf("Messages since yesterday: %d. Sent folder: %s.", len(box.Messages),
		cmp.Or(box.Sent, "not found")), saveTested(in, err, account, "mail", name)
}

// ConnectMeetings saves a source of transcripts once it has been listed.
func (in Installer) ConnectMeetings(ctx context.Context, name string, s meeting.Source) (string, error) {
	if s.Folder != "" {
		s.Folder, _ = in.app.Options.Dirs.Expand(s.Folder)
		if vault.Within(in.app.Vault.Dir, vault.RealPath(s.Folder)) ||
			vault.Within(vault.RealPath(s.Folder), in.app.Vault.Dir) {
			return "", fmt.Errorf("give a folder apart from the vault; inside it, use %s, which needs no set-up",
				in.app.Vault.Layout.Drop())
		}
	}
	items, err := s.List(ctx, in.app.Vault.Now().AddDate(0, 0, -14), in.app.Vault.Now())
	return fmt.Sprintf("Transcripts of the last 14 days: %d.", len(items)), saveTested(in, err, s, "meetings", name)
}

// ConnectServer saves an MCP server once it has listed its tools.
func (in Installer) ConnectServer(ctx context.Context, name string, server owntool.Server) (string, error) {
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
	return "Its tools: " + strings.Join(names, ", ") + ".", saveTested(in, err, server, "mcp", name)
}

// ConnectTool saves a command as a tool, if its program is there.
func (in Installer) ConnectTool(name string, c owntool.Command) (string, error) {
	values := map[string]string{}
	for _, value := range c.Names() {
		values[value] = "x"
	}
	c.Command[0] = wholePath(c.Command[0])
	_, err := c.Fill(values)
	if err == nil {
		_, err = exec.LookPath(c.Command[0])
	}
	if slices.Contains(operation.ToolNames(), name) {
		err = fmt.Errorf("chief has a tool named %s; choose another name", name)
	}
	return fmt.Sprintf("It takes: %s.", cmp.Or(strings.Join(c.Names(), ", "), "nothing")), saveTested(in, err, c,
		"tools", name)
}

// ConnectTaskwarrior makes it the place for new tasks.
func (in Installer) ConnectTaskwarrior(ctx context.Context) (string, error) {
	m := owntool.Taskwarrior(wholePath("task"))
	for _, name := range []string{"TASKRC", "TASKDATA"} {
		if value := os.Getenv(name); value != "" {
			m.Env = maps.Collect(maps.All(m.Env))
			m.Env[name] = secret.Ref(value)
		}
	}
	tasks, err := m.Tasks(ctx)
	return fmt.Sprintf("Open tasks: %d. New ones now go there.", len(tasks)), saveTested(in, err, m, "tasks")
}

// wholePath is for a service, whose PATH is short.
func wholePath(program string) string {
	if found, err := exec.LookPath(program); err == nil {
		program, _ = filepath.Abs(found)
	}
	return program
}

func saveTested[T any](in Installer, failure error, values T, table ...string) error {
	if name := table[len(table)-1]; name == "" || strings.ReplaceAll(name, "_", "-") != config.HostName(name) {
		return fmt.Errorf("%q is not a name; use lower-case letters, digits and hyphens", name)
	}
	if failure != nil {
		return fmt.Errorf("%w; nothing was saved", failure)
	}
	return config.SetTable(in.app.Options.Dirs, values, table...)
}
