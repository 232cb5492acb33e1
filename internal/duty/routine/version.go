package routine

import (
	"cmp"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// Version is a text of a routine, and of its skill, that has run.
type Version struct {
	Routine string    `json:"routine"`
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
	Diff    string    `json:"diff,omitempty"`

	path string
}

// Quotes names the note that the text is from.
func (v Version) Quotes() []string { return []string{v.path} }

// History lists a routine's versions, newest first, each with its difference from the last.
func (r *Runner) History(name string) ([]Version, error) {
	all, err := vault.ReadSince[Version](r.Vault, prompts, "")
	slices.SortStableFunc(all, func(a, b Version) int { return a.Time.Compare(b.Time) })
	var versions []Version
	var before Version
	for _, v := range all {
		if v.Routine == name && v.Version != before.Version {
			v.Diff = udiff.Unified(cmp.Or(before.Version, "nothing"), v.Version, before.Text, v.Text)
			versions = append(versions, v)
			before = v
		}
	}
	slices.Reverse(versions)
	return versions, err
}

// keep records the text that is about to run, if it is new, and returns its version.
func (r *Runner) keep(one Routine) (string, error) {
	text := redact.Keys(one.source + r.SkillText(one.Skill))
	v := Version{
		Routine: one.Name,
		Version: "v" + vault.Sum(text)[:7],
		Time:    r.Vault.Now().Truncate(time.Second),
		Text:    text,
		path:    one.Path,
	}
	known, err := r.History(one.Name)
	if err != nil || len(known) > 0 && known[0].Version == v.Version {
		return v.Version, err
	}
	return v.Version, vault.Append(r.Vault, prompts, v)
}
