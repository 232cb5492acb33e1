package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/automation"
	"chief/internal/duty/doctor"
)

// Check is one part's health.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

func checked(name, detail string, err error, remedy string) Check {
	if err != nil {
		return Check{name, false, redact.All(err.Error()), remedy}
	}
	return Check{Name: name, OK: true, Detail: detail}
}

// reachChecks are what can work at a terminal and still fail inside a service.
func (a *App) reachChecks(ctx context.Context) []Check {
	_, err := a.Vault.Names(".")
	remedy := a.vaultRemedy()
	unwritable, isUnwritable := errors.AsType[*vault.Problem](a.Vault.CheckWritable())
	if err == nil && isUnwritable {
		err = errors.New(unwritable.Path + " " + unwritable.What + ", so no model is called")
		remedy = unwritable.Fix
	}
	checks := []Check{checked("vault", a.Vault.Dir+" can be read and written", err, remedy)}
	if a.Syncer.On() {
		checks = append(checks, checked("git", "the remote answers", a.Syncer.Reach(ctx),
			"git must reach it with no prompt: use a credential helper, or an SSH key that needs no agent"))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Models)) {
		if isUnwritable {
			break
		}
		engine, err := a.engine(name)
		if err == nil {
			err = a.tryModel(ctx, engine)
		}
		checks = append(checks, checked("model "+name, "it answers", err,
			"check its login, or its key and address; a service has none of your shell's variables, so give the key as file:, cmd: or keyring:"))
	}
	return slices.Concat(checks, a.sourceChecks(ctx), a.chatChecks(ctx))
}

// Doctor checks every part.
func (a *App) Doctor(ctx context.Context) []Check {
	checks := a.reachChecks(ctx)
	s, err := a.Status()
	checks = append(checks, checked("index", fmt.Sprintf("%d notes", s.Notes), err, "delete "+a.Options.Dirs.Cache))
	for _, p := range s.Problems {
		if !errors.Is(p, vault.ErrUnwritable) { // that has its own check
			checks = append(checks, Check{Name: strings.TrimSuffix(fmt.Sprint(p.Path, ":", p.Line), ":0"), Detail: p.What, Remedy: p.Fix})
		}
	}
	for _, h := range s.Duties {
		if !h.Overdue {
			checks = append(checks, Check{Name: "duty " + h.Name, OK: true, Detail: h.String()})
		}
	}
	running := Check{Name: "daemon", OK: true, Detail: "running"}
	if !s.Daemon {
		// Cron may be doing its work, so that is a fault only if a service should be.
		running = Check{"daemon", !a.Service().Installed(), "not running, so only `chief tick` does unattended work", "run `chief service install`"}
	}
	_, fleetErr := a.Fleet.List(ctx)
	checks = append(checks, running, checked("terminals", "they can be listed", fleetErr, "see docs/fleet.md"))
	if s.Paused {
		checks = append(checks, Check{"pause", false, "the chief is paused", "run `chief resume`"})
	}
	if state := a.Syncer.State(); a.Syncer.On() && len(state.Held) > 0 {
		checks = append(checks, Check{Name: "sync", OK: true, Detail: "held back on this machine: " + markdown.Clip(strings.Join(state.Held, ", "), 300)})
	}
	if used, allowed, _ := a.Meter.Today(); used >= allowed {
		checks = append(checks, Check{"token cap", false, fmt.Sprintf("%d of %d used today", used, allowed), "answer its ask, or raise daily_tokens"})
	}
	return slices.Concat(checks, a.leakChecks(ctx), a.agentChecks(), a.routineChecks(s))
}

func (a *App) agentChecks() (checks []Check) {
	for _, agent := range agents.All.Connectable() {
		if !a.Options.Dirs.Connected(agent) {
			continue
		}
		steps, err := a.Connect(agent, true)
		if len(steps) > 0 {
			err = fmt.Errorf("%s lacks its %s", a.Options.Dirs.Short(steps[0].File), steps[0].Kind)
		}
		name := agent.Profile().Name
		checks = append(checks, checked(name, "connected", err, "run `chief connect "+name+"`"))
	}
	return checks
}

// routineChecks covers the routines that the status has no problem with.
func (a *App) routineChecks(s Status) (checks []Check) {
	routines, _ := a.Routines.List()
	for _, one := range routines {
		name := "routine " + one.Name
		if slices.ContainsFunc(s.Problems, func(p *vault.Problem) bool { return p.Path == name }) {
			continue
		}
		latest, hasRun, err := a.Routines.Latest(one.Name)
		detail := "it has not run yet"
		if hasRun {
			detail = latest.Status + " on " + latest.Slot.Format(shownTime)
		}
		if one.Skill != "" && err == nil {
			_, err = a.Skills.Find(one.Skill)
		}
		checks = append(checks, checked(name, detail, err, "see `chief routine runs "+one.Name+"`"))
	}
	return checks
}

// Audit lists what runs by itself for the user on this machine.
func (a *App) Audit(ctx context.Context, actor string) (doctor.Audit, vault.Change, error) {
	var jobs []automation.Job
	if d := a.Options.Dirs; !d.Scratch {
		var folders []string
		for _, folder := range slices.Sorted(maps.Keys(a.Machine.Projects)) {
			folder, _ = d.Expand(folder)
			folders = append(folders, folder)
		}
		jobs = automation.Find(ctx, d.Home, a.Vault.Dir, folders)
	}
	return a.Auditor.Record(actor, jobs)
}
