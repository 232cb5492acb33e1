package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chief/internal/brain/vault"
)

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
		if cause, err := os.ReadFile(filepath.Join(d.hookFaults(), e.Name())); err == nil && info != nil &&
			time.Since(info.ModTime()) < 7*24*time.Hour {
			problems = append(problems, &vault.Problem{
				Path: "hook " + e.Name(), Fix: "this clears once the hook works",
				What: fmt.Sprintf("failed on %s: %s", info.ModTime().Format("2 Jan at 15:04"),
					strings.TrimSpace(string(cause))),
			})
		}
	}
	return problems
}
