// Package setup gives a folder what it needs to be a vault. It only ever adds: files,
// and the user's answers.
package setup

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

//go:embed AGENTS.md.tmpl
var agentsGuide string

// File is a note to create if its place is free.
type File struct{ Path, Text string }

// Answers are what the user said at set-up. Any may be empty.
type Answers struct {
	About, NorthStar, Quarter string
	Week                      []string
}

// Files lists the notes of a new vault.
func Files(m memory.Memory, a Answers) []File {
	l := m.Vault.Layout
	goals := memory.SeedGoals
	for heading, goal := range map[string]string{"## North star\n": a.NorthStar, "## This quarter\n": a.Quarter} {
		goals = strings.Replace(goals, heading, heading+bullets(goal), 1)
	}
	files := []File{
		{"AGENTS.md", guide(l)},
		{"CLAUDE.md", "@AGENTS.md\n"},
		{l.Files.Goals, goals},
		{l.Files.Context, memory.SeedContext},
		{l.Files.Preferences, memory.SeedPreferences},
		{l.Files.Decisions, memory.SeedDecisions},
		{l.Files.Self, memory.SeedSelf + bullets(a.About)},
		{l.Files.Products, memory.SeedProducts},
		{l.Files.Todos, memory.SeedTodos},
	}
	if week := bullets(a.Week...); week != "" {
		files = append(files, File{m.WeekGoalsPath(), memory.SeedWeek(m.Vault.Today()) + week})
	}
	for _, t := range desk.Templates() {
		files = append(files, File{path.Join(l.Create(), t.Name), t.Text})
	}
	return files
}

func bullets(texts ...string) string {
	var list string
	for _, text := range texts {
		text = markdown.Escape(text)
		if text != "" {
			list += "- " + text + "\n"
		}
	}
	if list == "" {
		return ""
	}
	return "\n" + list
}

func guide(l vault.Layout) string {
	var pairs []string
	for _, p := range l.Places() {
		pairs = append(pairs, "{"+p.Key+"}", *p.Path)
	}
	return strings.NewReplacer(pairs...).Replace(agentsGuide)
}

// Create makes the vault's folders, and each file whose place is free.
func Create(v *vault.Vault, actor string, files []File) (vault.Change, error) {
	l := v.Layout
	d := v.Layout.Folders
	folders := []string{
		d.Projects, d.Daily, d.Weekly, d.Journal, d.Meetings, d.Notes, d.Skills, d.Routines, l.Inbox(), l.Outbox(),
		l.Archive(),
	}
	for _, group := range memory.Groups() {
		folders = append(folders, path.Join(d.People, group))
	}
	for _, dir := range folders {
		if _, there := existing(v.Dir, dir); there {
			continue
		}
		if err := v.MakeFolder(dir); err != nil {
			return vault.Change{}, &vault.Problem{
				Path: dir,
				What: "cannot be made a folder (" + err.Error() + ")",
				Fix:  "name another under [folders] in " + vault.ConfigFile,
			}
		}
	}
	return v.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Configured
		tx.Summary = "Set up the vault"
		for _, f := range slices.DeleteFunc(slices.Clone(files), func(f File) bool { return Taken(v, f.Path) }) {
			if err := tx.Create(f.Path, f.Text); err != nil {
				return err
			}
		}
		return nil
	})
}

// Taken reports whether a file has this path, in any letter case.
func Taken(v *vault.Vault, p string) bool {
	_, there := existing(v.Dir, p)
	return there
}
