package install

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/model"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
)

//go:embed workflow.yml
var workflow string

const workflowPath = ".github/workflows/chief.yml"

// Workflow is what was written for GitHub Actions.
type Workflow struct {
	Path    string   `json:"path"`
	Secrets []string `json:"secrets"`
	// Left lists what is in this machine's config, but cannot work on a runner.
	Left []string `json:"left_out"`
}

// secret replaces a credential by a variable that the workflow must be given.
func (w *Workflow) secret(name string) secret.Ref {
	name = "CHIEF_" + strings.ToUpper(strings.ReplaceAll(config.HostName(name), "-", "_"))
	w.Secrets = append(w.Secrets, name)
	return secret.Ref("env:" + name)
}

func isLocal(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.User != nil || slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// cloudConfig is this machine's config as a runner can use it, with no secret in it.
func (in Installer) cloudConfig(w *Workflow) (m config.Machine) {
	m.Host = "github"
	m.Models = map[string]model.Config{}
	m.ChatTables = in.app.Machine.ChatTables
	for _, name := range slices.Sorted(maps.Keys(in.app.Machine.Models)) {
		if c := in.app.Machine.Models[name]; (c.Engine == model.Anthropic || c.Engine == model.OpenAI) &&
			!isLocal(c.BaseURL) {
			c.APIKey = w.secret("model-" + name + "-key")
			m.Models[name] = c
		} else {
			w.Left = append(w.Left, "the model "+name)
		}
	}
	m.Calendars = map[string]calendar.Account{}
	m.Mail = map[string]mail.Account{}
	m.Meetings = map[string]meeting.Source{}
	for _, name := range slices.Sorted(maps.Keys(in.app.Machine.Calendars)) {
		c := in.app.Machine.Calendars[name]
		if c.IsFile() || isLocal(c.CalDAV) {
			w.Left = append(w.Left, "the calendar "+name)
			continue
		}
		if c.URL != "" {
			c.URL = w.secret("calendar-" + name + "-url")
		}
		if c.Password != "" {
			c.Password = w.secret("calendar-" + name + "-password")
		}
		m.Calendars[name] = c
	}
	for _, name := range slices.Sorted(maps.Keys(in.app.Machine.Mail)) {
		if box := in.app.Machine.Mail[name]; box.Token == "" && box.CAFile == "" {
			box.Password = w.secret("mail-" + name + "-password")
			m.Mail[name] = box
		} else {
			w.Left = append(w.Left, "the mailbox "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(in.app.Machine.Meetings)) {
		if s := in.app.Machine.Meetings[name]; s.Notion != "" {
			s.Token = w.secret("meetings-" + name + "-token")
			m.Meetings[name] = s
		} else {
			w.Left = append(w.Left, "the transcripts in "+name)
		}
	}
	chats := m.Chats()
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(chats))) {
		chats[name].UseOnRunner(func() secret.Ref { return w.secret(name + "-token") })
	}
	if len(in.app.Machine.Tools)+len(in.app.Machine.MCP) > 0 || in.app.Memory.Manager != nil {
		w.Left = append(w.Left, "your own tools")
	}
	return m
}

// WorkflowOutdated reports whether the vault's workflow was written by an earlier build, and so
// needs `chief service install --github` again. One that is absent, or the user's own, is not.
func (in Installer) WorkflowOutdated() (bool, error) {
	text, err := in.app.Vault.Read(workflowPath)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	isChiefs := strings.Contains(text, "# Written by `chief service install --github`")
	return isChiefs && workflowRevision(text) < workflowRevision(workflow), nil
}

// workflowRevision reads the number in a workflow's heading, which the first had none of.
// Raise it in workflow.yml when a change must reach the workflows that are already written.
func workflowRevision(text string) int {
	_, rest, _ := strings.Cut(text, "\n# Revision ")
	digits, _, _ := strings.Cut(rest, ".")
	revision, err := strconv.Atoi(digits)
	if err != nil {
		return 1
	}
	return revision
}

// WriteWorkflow has GitHub Actions tick the vault's repository.
func (in Installer) WriteWorkflow(actor string) (Workflow, vault.Change, error) {
	w := Workflow{Path: workflowPath, Secrets: []string{}, Left: []string{}}
	chosen, err := toml.Marshal(in.cloudConfig(&w))
	if err != nil {
		return w, vault.Change{}, err
	}
	text := workflow
	for line := range strings.Lines(strings.TrimSpace(string(chosen)) + "\n") {
		text += strings.TrimRight("            "+line, " \n") + "\n"
	}
	for _, name := range w.Secrets {
		text += fmt.Sprintf("          %s: ${{ secrets.%[1]s }}\n", name)
	}
	change, err := in.app.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Configured
		tx.Summary = "Write the workflow that ticks this vault"
		return tx.Write(w.Path, text)
	})
	return w, change, err
}
