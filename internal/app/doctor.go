package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/automation"
	"chief/internal/duty/doctor"
	"chief/internal/duty/routine"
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
	probe, err := os.CreateTemp(a.Vault.Dir, ".chief-probe-")
	if err == nil {
		_, err = a.Vault.Names(".")
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	checks := []Check{checked("vault", a.Vault.Dir+" can be read and written", err, a.vaultRemedy())}
	if a.Syncer.On() {
		checks = append(checks, checked("git", "the remote answers", a.Syncer.Reach(ctx),
			"git must reach it with no prompt: use a credential helper, or an SSH key that needs no agent"))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Machine.Models)) {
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
		checks = append(checks, Check{Name: strings.TrimSuffix(fmt.Sprint(p.Path, ":", p.Line), ":0"), Detail: p.What, Remedy: p.Fix})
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
	if state := a.Syncer.State(); a.Syncer.On() && state.Error != "" {
		checks = append(checks, Check{"sync", false, state.Error, "run `chief sync`"})
	} else if a.Syncer.On() && len(state.Held) > 0 {
		checks = append(checks, Check{Name: "sync", OK: true, Detail: "held back on this machine: " + markdown.Clip(strings.Join(state.Held, ", "), 300)})
	}
	if used, allowed, _ := a.Meter.Today(); used >= allowed {
		checks = append(checks, Check{"token cap", false, fmt.Sprintf("%d of %d used today", used, allowed), "answer its ask, or raise daily_tokens"})
	}
	return slices.Concat(checks, a.agentChecks(), a.routineChecks())
}

func (a *App) agentChecks() (checks []Check) {
	for _, agent := range agentcli.Known(a.Options.Dirs.Home) {
		if !a.Options.Dirs.Connected(agent) {
			continue
		}
		steps, err := a.Connect(agent, true)
		if len(steps) > 0 {
			err = fmt.Errorf("%s lacks its %s", a.Options.Dirs.Short(steps[0].File), steps[0].Kind)
		}
		checks = append(checks, checked(agent.Name, "connected", err, "run `chief connect "+agent.Name+"`"))
	}
	return checks
}

func (a *App) routineChecks() (checks []Check) {
	routines, _ := a.Routines.List() // the status has the broken ones
	for _, one := range routines {
		latest, err := a.Routines.Runs(one.Name, 1)
		detail := "it has not run yet"
		if len(latest) > 0 {
			detail = latest[0].Status + " on " + latest[0].Slot.Format("Mon 2 Jan 15:04")
		}
		if len(latest) > 0 && latest[0].Status == routine.Failed {
			err = errors.New(detail)
		} else if _, missing := a.Skills.Find(one.Skill); one.Skill != "" && err == nil {
			err = missing
		}
		checks = append(checks, checked("routine "+one.Name, detail, err, "see `chief routine runs "+one.Name+"`"))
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
