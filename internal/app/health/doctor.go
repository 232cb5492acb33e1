package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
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

// Doctor checks every part.
func (h Checker) Doctor(ctx context.Context) []Check {
	checks := h.reachChecks(ctx)
	s, err := h.Status()
	checks = append(checks, checked("index", fmt.Sprintf("%d notes", s.Notes), err, "delete "+h.app.Options.Dirs.Cache))
	for _, p := range s.Problems {
		if !errors.Is(p, vault.ErrUnwritable) { // that has its own check
			checks = append(checks, Check{
				Name:   strings.TrimSuffix(fmt.Sprint(p.Path, ":", p.Line), ":0"),
				Detail: p.What,
				Remedy: p.Fix,
			})
		}
	}
	for _, one := range s.Duties {
		if !one.Overdue {
			checks = append(checks, Check{Name: "duty " + one.Name, OK: true, Detail: one.String()})
		}
	}
	running := Check{Name: "daemon", OK: true, Detail: "running"}
	if !s.Daemon {
		// Cron may be doing its work, so that is a fault only if a service should be.
		running = Check{
			"daemon", !h.installer.Service().Installed(), "not running, so only `chief tick` does unattended work",
			"run `chief service install`",
		}
	}
	_, fleetErr := h.app.Operations.Fleet.List(ctx)
	checks = append(checks, running, checked("terminals", "they can be listed", fleetErr, "see docs/fleet.md"))
	if s.Paused {
		checks = append(checks, Check{"pause", false, "the chief is paused", "run `chief resume`"})
	}
	if state := h.app.Syncer.State(); h.app.Syncer.On() && len(state.Held) > 0 {
		checks = append(checks, Check{
			Name:   "sync",
			OK:     true,
			Detail: "held back on this machine: " + markdown.Clip(strings.Join(state.Held, ", "), 300),
		})
	}
	if used, allowed, _ := h.app.Meter.Today(); used >= allowed {
		checks = append(checks, Check{
			"token cap", false, fmt.Sprintf("%d of %d used today", used, allowed),
			"answer its ask, or raise daily_tokens",
		})
	}
	return slices.Concat(checks, h.leakChecks(ctx), h.agentChecks(), h.routineChecks(s))
}

// routineChecks covers the routines that the status has no problem with.
func (h Checker) routineChecks(s Status) (checks []Check) {
	routines, _ := h.app.Routines.List()
	for _, one := range routines {
		name := "routine " + one.Name
		if slices.ContainsFunc(s.Problems, func(p *vault.Problem) bool { return p.Path == name }) {
			continue
		}
		latest, hasRun, err := h.app.Routines.Latest(one.Name)
		detail := "it has not run yet"
		if hasRun {
			detail = latest.Status + " on " + latest.Slot.Format(shownTime)
		}
		if one.Skill != "" && err == nil {
			_, err = h.app.Operations.Skills.Find(one.Skill)
		}
		checks = append(checks, checked(name, detail, err, "see `chief routine runs "+one.Name+"`"))
	}
	return checks
}

func (h Checker) agentChecks() (checks []Check) {
	for _, agent := range agents.All.Connectable() {
		if !h.app.Options.Dirs.Connected(agent) {
			continue
		}
		name := agent.Profile().Name
		checks = append(checks, checked(name, "connected", h.installer.WiringFault(agent),
			"run `chief connect "+name+"`"))
	}
	return checks
}
