package vault

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrForbidden marks a path that a model may not use.
var ErrForbidden = errors.New("not open to agents")

// Confined returns the vault as a model may change it: everything but the desk,
// the log, the config, hidden files and what instructs other models.
func (v *Vault) Confined() *Vault {
	confined := *v
	confined.confined = true
	return &confined
}

// Unconfined reverses Confined, for a note whose place and form code has chosen.
func (v *Vault) Unconfined() *Vault {
	open := *v
	open.confined = false
	return &open
}

// Visible returns where a path really leads, unless that is hidden or outside the vault.
func (v *Vault) Visible(p string) (string, error) {
	resolved, err := filepath.Rel(v.Dir, RealPath(v.Abs(p)))
	resolved = filepath.ToSlash(resolved)
	if err != nil || !filepath.IsLocal(p) || strings.Contains("/"+path.Clean(p)+"/"+resolved, "/.") {
		return "", &Problem{
			Path: p,
			What: "is hidden or outside the vault",
			Fix:  "name a note by its path in the vault",
			Err:  ErrForbidden,
		}
	}
	return resolved, nil
}

// RealPath resolves the symlinks in as much of an absolute path as exists.
func RealPath(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if abs == filepath.Dir(abs) {
		return abs
	}
	return filepath.Join(RealPath(filepath.Dir(abs)), filepath.Base(abs))
}

// Instructs reports whether a note tells models what to do. Letter case is
// ignored, as some file systems ignore it.
func (l Layout) Instructs(p string) bool {
	guides := []string{"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"}
	return withinAny(p, l.Folders.Skills, l.Folders.Routines) || slices.Contains(guides, strings.ToLower(path.Base(p)))
}

func withinAny(p string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(strings.ToLower(p), strings.ToLower(dir)) })
}

func (v *Vault) checkConfined(files []*file) error {
	for _, f := range files {
		resolved, err := v.Visible(f.path)
		if err != nil {
			return err
		}
		if l := v.Layout; !IsNote(path.Base(resolved)) || l.Instructs(resolved) ||
			withinAny(resolved, l.Folders.Desk, l.Folders.Log) {
			return &Problem{
				Path: resolved,
				What: "is not for agents to change",
				Fix:  "ask the user to make that change",
				Err:  ErrForbidden,
			}
		}
	}
	return nil
}
