package app

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"chief/internal/app/tools"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
	"chief/internal/duty/primer"
)

// Scope says whether an agent session in a folder belongs to the vault, and to
// which project. The innermost registered folder decides.
func (a *App) Scope(dir string) (project string, belongs bool) {
	dir, longest := vault.RealPath(dir), ""
	for folder, p := range a.Machine.Projects {
		folder, _ = a.Options.Dirs.Expand(folder)
		if folder = vault.RealPath(folder); vault.Within(dir, folder) && len(folder) > len(longest) && a.isVault(cmp.Or(p.Vault, a.Machine.Vault, a.Vault.Dir)) {
			project, longest = p.Name, folder
		}
	}
	return project, longest != "" || vault.Within(dir, a.Vault.Dir) || a.Machine.Agents.Everywhere
}

// Context is what a session in a folder starts with. refresh may be nil.
func (a *App) Context(dir string, refresh func() error) primer.Context {
	project, _ := a.Scope(dir)
	return a.Primer.Build(primer.Occasion{Project: project, Refresh: refresh, Brief: func() ([]string, error) {
		d, err := a.guardedDossiers().Compile(memory.Project, project)
		if err != nil {
			return nil, err
		}
		return d.Lines(), nil
	}})
}

// confined is memory as a model may write to it.
func (a *App) confined() memory.Memory {
	m := a.Memory
	m.Vault = a.Vault.Confined()
	return m
}

func (a *App) guardedDossiers() dossier.Compiler {
	c := a.Dossiers
	c.Guard = true
	return c
}

// Tools returns the tools for one model, which works in the given folder.
func (a *App) Tools(actor, dir string) *tools.Session {
	granted := func(action desk.Action) (approved, decided bool) {
		return slices.Contains(a.Machine.Grants.Tools, action.Tool), false
	}
	return &tools.Session{Actor: actor, Approves: granted, Box: tools.Box{
		Memory: a.confined(), Clerk: a.Clerk, Dossiers: a.guardedDossiers(), Sources: a.Sources, Own: a.Own, Meetings: a.Meetings,
		Briefer: a.Briefer, Skills: a.Skills, Approvals: a.Approvals, Fleet: a.Fleet,
		Context: func() primer.Context { return a.Context(dir, nil) },
	}}
}

func (d Dirs) hookFaults() string { return filepath.Join(d.State, "hook-faults") }

// NoteHook keeps why a hook failed, until the same hook next works.
func (d Dirs) NoteHook(hook string, fault error) {
	file := filepath.Join(d.hookFaults(), vault.FileName(hook))
	if fault == nil {
		_ = os.Remove(file)
	} else if os.MkdirAll(d.hookFaults(), 0o700) == nil {
		_ = os.WriteFile(file, []byte(fault.Error()), 0o600) // there is nowhere else to say it
	}
}

// HookFaults lists the hooks that failed when they last ran, within a week.
func (d Dirs) HookFaults() []*vault.Problem {
	var problems []*vault.Problem
	entries, _ := os.ReadDir(d.hookFaults())
	for _, e := range entries {
		info, _ := e.Info()
		if cause, err := os.ReadFile(filepath.Join(d.hookFaults(), e.Name())); err == nil && info != nil && time.Since(info.ModTime()) < 7*24*time.Hour {
			problems = append(problems, &vault.Problem{
				Path: "hook " + e.Name(), Fix: "this clears once the hook works",
				What: fmt.Sprintf("failed on %s: %s", info.ModTime().Format("2 Jan at 15:04"), strings.TrimSpace(string(cause))),
			})
		}
	}
	return problems
}

// Detach starts a chief command on this vault that outlives this process.
func (a *App) Detach(args ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, append([]string{"--vault", a.Vault.Dir}, args...)...)
	cmd.Dir, cmd.SysProcAttr = a.Vault.Dir, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // it reports for itself
	return nil
}
