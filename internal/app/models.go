package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/model"
	"chief/internal/duty/approval"
	"chief/internal/duty/capture"
	"chief/internal/duty/meter"
	"chief/internal/duty/skill"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// DefaultModel is the name of the model that does whatever names no other.
const DefaultModel = "default"

func (a *App) engine(name string) (model.Engine, error) {
	name = cmp.Or(name, DefaultModel)
	config, found := a.Machine.Models[name]
	file := a.Options.Dirs.Short(a.Options.Dirs.ConfigFile)
	if names := slices.Sorted(maps.Keys(a.Machine.Models)); !found && name == DefaultModel && len(names) > 0 {
		name, config = names[0], a.Machine.Models[names[0]]
	} else if !found && name == DefaultModel {
		return nil, model.ErrNoModel
	} else if !found {
		return nil, fmt.Errorf("%s has no [models.%s]; add it with `chief connect model --name %[2]s`", file, name)
	}
	if len(config.Command) > 1 && config.Command[0] == '~' {
		config.Command, _ = a.Options.Dirs.Expand(config.Command)
	}
	engine, err := model.New(config)
	if err != nil {
		return nil, fmt.Errorf("[models.%s] in %s: %w", name, file, err)
	}
	return engine, nil
}

// modelFor names a duty's own model if it has one, and else the default.
func (a *App) modelFor(duty string) string {
	if _, own := a.Machine.Models[duty]; own {
		return duty
	}
	return DefaultModel
}

// HasModel says why there is no model, if there is none.
func (a *App) HasModel() error {
	if len(a.Machine.Models) == 0 {
		return model.ErrNoModel
	}
	return nil
}

// wireModels sets up all that can think. None of it costs anything until it is used.
func (a *App) wireModels() {
	v, t := a.Vault, a.Settings.Thresholds
	a.Meter = meter.Meter{
		Vault: v, Desk: a.Desk, Engine: a.engine, Paused: a.Clerk.Paused, DailyTokens: t.DailyTokens.N, MaxTurns: t.RunTurns.N, Deadline: t.RunDeadline.Duration,
	}
	a.Skills = skill.Library{Vault: v, Tools: operation.ToolNames, IsTool: a.isTool, Facts: a.Operations.Facts()}
	a.Approvals = approval.Keeper{Vault: v, Desk: a.Desk, Do: a.Operations.DoApproved}
	a.Talker = talk.Talker{
		Vault: v, Desk: a.Desk, Model: a.Meter, Ready: a.HasModel, Tools: a.toolsFor, Open: a.openSkill,
		Context: func() string { return a.Context(v.Dir, nil).Text },
	}
	a.Capturer = capture.Capturer{
		Vault: v, Memory: a.confined(), Desk: a.Desk, Model: a.Meter, ModelName: a.modelFor(capture.Actor),
		Operations: a.client(), Scope: a.Scope, Approve: a.Approvals.Request, Paused: a.Clerk.Paused,
	}
	a.Clerk.Converse = func(id, text string) (string, error) { return a.Talker.Queue(id, talk.Turn{Text: text}) }
	a.Clerk.Handlers = map[string]desk.Handler{
		meter.CapAsk: a.Meter.Handler(), approval.Type: a.Approvals.Handler(), talk.Type: a.Talker.Handler(),
		capture.ReviewAsk: a.Capturer.ReviewHandler(), capture.FailedAsk: a.Capturer.FailedHandler(),
	}
}

func (a *App) openSkill(name, args string) (talk.Opening, error) {
	s, err := a.Skills.Find(name)
	if err != nil {
		return talk.Opening{}, err
	}
	prompt, source := a.Skills.Prompt(s, args)
	return talk.Opening{Skill: s.Name, Tools: s.Tools, Model: s.Model, Prompt: prompt, Source: source}, nil
}

func (a *App) toolsFor(actor string, turn talk.Turn) talk.Tools {
	run := a.Operations.NewRun(actor)
	run.Granted = slices.Contains(a.Machine.Grants.Skills, turn.Skill)
	run.Confirm = turn.Confirm
	if turn.Actor+turn.Skill+turn.Source == "" {
		run.Words = turn.Text
	}
	return run
}

// Captures reports whether agent sessions are captured on this machine.
func (a *App) Captures() bool { return a.HasModel() == nil && !a.Machine.Agents.NoCapture }

// Capture finds the sessions that no hook reported, and works through the queue.
func (a *App) Capture(ctx context.Context) (r vault.Report) {
	if !a.Captures() {
		return r
	}
	for _, agent := range agents.All.Connectable() {
		connected, err := os.Stat(a.Options.Dirs.receiptFile(agent))
		if err != nil {
			continue
		}
		// Years of old sessions are not news.
		sessions := agent.Sessions(a.Options.Dirs.Home)
		r.Fail(a.Capturer.Sweep(slices.DeleteFunc(sessions, func(f agentcli.SessionFile) bool {
			return connected.ModTime().Sub(f.Modified) > 24*time.Hour || a.Vault.Now().Sub(f.Modified) > 14*24*time.Hour
		})))
	}
	r.Merge(a.Capturer.Work(ctx))
	r.Add(a.Capturer.Review())
	return r
}

// CaptureFile enqueues a transcript that the user names, wherever its session ran.
func (a *App) CaptureFile(path string) error {
	path, err := a.Options.Dirs.Expand(path)
	if info, missing := os.Stat(path); err != nil || missing != nil || info.IsDir() || filepath.Ext(path) != ".jsonl" {
		return fmt.Errorf("%s is not a session's .jsonl file", path)
	}
	return a.Capturer.Enqueue(path, a.Vault.Dir)
}

// ModelChoice is a model that this machine seems to have.
type ModelChoice struct {
	Title  string
	Config model.Config
}

// ModelChoices looks for programs and keys. It calls nothing.
func ModelChoices() []ModelChoice {
	var found []ModelChoice
	for _, login := range model.Logins {
		c := ModelChoice{login.Title, login.Config}
		// A service has a short PATH, so the whole path is kept.
		if path, err := exec.LookPath(c.Config.Command); err == nil {
			c.Config.Command = path
			found = append(found, c)
		}
	}
	if os.Getenv("ANTHROPIC_API_KEY") != "" {
		found = append(found, ModelChoice{"the Anthropic API, with ANTHROPIC_API_KEY", model.Config{Engine: model.Anthropic, BaseURL: os.Getenv("ANTHROPIC_BASE_URL")}})
	}
	if os.Getenv("OPENAI_API_KEY") != "" {
		found = append(found, ModelChoice{"the OpenAI API, with OPENAI_API_KEY", model.Config{Engine: model.OpenAI}})
	}
	if _, err := exec.LookPath("ollama"); err == nil {
		found = append(found, ModelChoice{"Ollama, on this machine", model.Config{Engine: model.OpenAI, BaseURL: "http://127.0.0.1:11434/v1"}})
	}
	return found
}

// ConnectModel saves a model under a name, once it has answered a test message.
func (a *App) ConnectModel(ctx context.Context, name string, config model.Config) error {
	engine, err := model.New(config)
	if err != nil {
		return err
	}
	if err := a.tryModel(ctx, engine); err != nil {
		return errors.Join(errors.New("the model did not answer, so nothing was saved"), err)
	}
	return setConfig(a.Options.Dirs, config, "models", name)
}

// tryModel sends a test message, whatever the cap.
func (a *App) tryModel(ctx context.Context, engine model.Engine) error {
	trial := a.Meter
	trial.Engine, trial.DailyTokens, trial.Deadline = func(string) (model.Engine, error) { return engine, nil }, 1<<40, 2*time.Minute
	_, err := trial.Run(ctx, model.Request{Purpose: "test", System: "This is a test of the connection.", Messages: []model.Message{{Text: "Reply with OK."}}})
	return err
}
