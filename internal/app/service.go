package app

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/model"
	"chief/internal/connector/secret"
	"chief/internal/connector/service"
	"chief/internal/duty/meeting"
	"chief/internal/duty/setup"
)

// Service is the daemon as the system would run it.
func (a *App) Service() service.Service {
	s := service.Service{Name: "chief", GOOS: runtime.GOOS, Home: a.Options.Dirs.Home, Env: map[string]string{}}
	if !a.isDefaultVault() {
		s.Name += "-" + vault.Sum(a.Vault.Dir)[:8]
	}
	return s
}

func (a *App) vaultRemedy() string {
	if folder := setup.ProtectedFolder(runtime.GOOS, a.Options.Dirs.Home, a.Vault.Dir); folder != "" {
		program, _ := Program()
		return fmt.Sprintf("macOS keeps background programs out of %s: add %s under System Settings, Privacy & Security, Full Disk Access, or move the vault to ~/brain", folder, program)
	}
	return "check the folder's owner and permissions"
}

// health is where a service answers the installer's request to check itself.
func (a *App) health() spool.Dir[[]Check] {
	return spool.Dir[[]Check](filepath.Join(a.Vault.StateDir, "health"))
}

func (a *App) checkIfAsked(ctx context.Context) (r vault.Report) {
	if a.health().Take("request") {
		r.Fail(a.health().Put("checks", a.reachChecks(ctx)))
	}
	return r
}

// Health returns what the service found when it was installed.
func (a *App) Health() []Check {
	checks, _, _ := a.health().Get("checks")
	return append([]Check{}, checks...)
}

// InstallService starts the service, and returns its own checks on itself.
func (a *App) InstallService(ctx context.Context) ([]Check, error) {
	s := a.Service()
	reach, err := a.Reach()
	if pid := a.DaemonPID(); pid != 0 && !s.Installed() {
		err = fmt.Errorf("a daemon is already running, as process %d; stop it first", pid)
	}
	if err != nil {
		return nil, err
	}
	s.Argv, s.Env = []string{reach.Program, "--vault", a.Vault.Dir, "daemon"}, reach.Env
	for _, name := range []string{"PATH", "LANG", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "TMUX_TMPDIR"} {
		if value := os.Getenv(name); value != "" {
			s.Env[name] = value
		}
	}
	if err := errors.Join(a.health().Remove("checks"), a.health().Put("request", nil)); err != nil {
		return nil, err
	}
	if err := s.Install(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is written, but did not start: %w\nWith no service manager, run `chief tick` from cron", s.File(), err), a.health().Remove("request"))
	}
	const startWithin, checkWithin = 30 * time.Second, 5 * time.Minute
	for began := time.Now(); len(a.Health()) == 0; time.Sleep(100 * time.Millisecond) {
		if _, waiting, _ := a.health().Get("request"); ctx.Err() != nil || time.Since(began) > checkWithin || waiting && time.Since(began) > startWithin {
			return []Check{{"service", false, "it did not report, so it may be unable to read the vault", a.vaultRemedy() + "; its log is " + a.DaemonLog()}}, nil
		}
	}
	return a.Health(), nil
}

//go:embed workflow.yml
var workflow string

// Workflow is what was written for GitHub Actions.
type Workflow struct {
	Path    string   `json:"path"`
	Secrets []string `json:"secrets"`
	// Left lists what is in this machine's config, but cannot work on a runner.
	Left []string `json:"left_out"`
}

// secret replaces a credential by a variable that the workflow must be given.
func (w *Workflow) secret(name string) secret.Ref {
	name = "CHIEF_" + strings.ToUpper(strings.ReplaceAll(hostName(name), "-", "_"))
	w.Secrets = append(w.Secrets, name)
	return secret.Ref("env:" + name)
}

func isLocal(address string) bool {
	u, err := url.Parse(address)
	return err != nil || u.User != nil || slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// cloudConfig is this machine's config as a runner can use it, with no secret in it.
func (a *App) cloudConfig(w *Workflow) (m Machine) {
	m.Host, m.Models = "github", map[string]model.Config{}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Models)) {
		if c := a.Machine.Models[name]; (c.Engine == model.Anthropic || c.Engine == model.OpenAI) && !isLocal(c.BaseURL) {
			c.APIKey = w.secret("model-" + name + "-key")
			m.Models[name] = c
		} else {
			w.Left = append(w.Left, "the model "+name)
		}
	}
	m.Calendars, m.Mail, m.Meetings = map[string]calendar.Account{}, map[string]mail.Account{}, map[string]meeting.Source{}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Calendars)) {
		c := a.Machine.Calendars[name]
		if c.IsFile() || isLocal(c.CalDAV) {
			w.Left = append(w.Left, "the calendar "+name)
			continue
		} else if c.URL != "" {
			c.URL = w.secret("calendar-" + name + "-url")
		}
		if c.Password != "" {
			c.Password = w.secret("calendar-" + name + "-password")
		}
		m.Calendars[name] = c
	}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Mail)) {
		if box := a.Machine.Mail[name]; box.Token == "" && box.CAFile == "" {
			box.Password = w.secret("mail-" + name + "-password")
			m.Mail[name] = box
		} else {
			w.Left = append(w.Left, "the mailbox "+name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Meetings)) {
		if s := a.Machine.Meetings[name]; s.Notion != "" {
			s.Token = w.secret("meetings-" + name + "-token")
			m.Meetings[name] = s
		} else {
			w.Left = append(w.Left, "the transcripts in "+name)
		}
	}
	if m.Telegram = a.Machine.Telegram; m.Telegram.Token != "" {
		m.Telegram.Token = w.secret("telegram-token")
	}
	if m.Slack = a.Machine.Slack; m.Slack.Token != "" {
		m.Slack.Token, m.Slack.AppToken = w.secret("slack-token"), ""
	}
	if len(a.Machine.Tools)+len(a.Machine.MCP) > 0 || a.Sources.HasManager() {
		w.Left = append(w.Left, "your own tools")
	}
	return m
}

// WriteWorkflow has GitHub Actions tick the vault's repository.
func (a *App) WriteWorkflow(actor string) (Workflow, vault.Change, error) {
	w := Workflow{Path: ".github/workflows/chief.yml", Secrets: []string{}, Left: []string{}}
	config, err := toml.Marshal(a.cloudConfig(&w))
	if err != nil {
		return w, vault.Change{}, err
	}
	text := workflow
	for line := range strings.Lines(strings.TrimSpace(string(config)) + "\n") {
		text += strings.TrimRight("            "+line, " \n") + "\n"
	}
	for _, name := range w.Secrets {
		text += fmt.Sprintf("          %s: ${{ secrets.%[1]s }}\n", name)
	}
	change, err := a.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "Write the workflow that ticks this vault"
		return tx.Write(w.Path, text)
	})
	return w, change, err
}
