package operation

import (
	"context"
	"errors"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// ListPreferences lists the preferences, newest first.
var ListPreferences = query("preference list", func(_ context.Context, c *Caller, _ None) ([]memory.Preference, error) {
	return c.Memory.Preferences()
})

// NewPreference is a standing instruction, or a correction of one.
type NewPreference struct {
	Text     string `json:"text"`
	Replaces string `json:"replaces,omitempty" jsonschema:"words from the preference that this corrects"`
}

// Prefer records a preference.
var Prefer = Op[NewPreference, memory.Preference]{
	Name: "preference", Effect: ChangesVault,
	Describe: func(c *Caller, in NewPreference) Sentence {
		old := c.preferenceHolding(in.Replaces)
		sentence := says("Save the preference “%s”", in.Text).with(", in place of: ", old).on(old)
		return sentence.editing(c.Vault.Layout.Files.Preferences)
	},
	Do: func(_ context.Context, c *Caller, in NewPreference) (memory.Preference, vault.Change, error) {
		return c.Memory.Prefer(c.Actor, in.Text, in.Replaces)
	},
}

// RemovePreference takes out the preference that holds some words.
var RemovePreference = Op[string, memory.Preference]{
	Name: "preference remove", Effect: ChangesVault,
	Describe: func(c *Caller, words string) Sentence {
		old := c.preferenceHolding(words)
		return says("Remove the preference “%s”", old).on(old).editing(c.Vault.Layout.Files.Preferences)
	},
	Do: func(_ context.Context, c *Caller, words string) (memory.Preference, vault.Change, error) {
		return c.Memory.RemovePreference(c.Actor, words)
	},
}

func (c *Caller) preferenceHolding(words string) string {
	if words == "" {
		return ""
	}
	found, _, _ := c.dryRun().Memory.RemovePreference(c.Actor, words) // the check reports it
	return found.Meaning()
}

type preferenceArgs struct {
	NewPreference
	Remove bool `json:"remove,omitempty"`
}

func preferenceTool() Tool {
	const description = "Record a standing instruction from the user, or remove one. Every later session reads these."
	return defineTool("preference", description, func(args preferenceArgs) (call, error) {
		if !args.Remove {
			return bind(Prefer, args.NewPreference, func(p memory.Preference) string { return p.Text }), nil
		}
		if args.Replaces != "" {
			return nil, errors.New("replaces does not apply to remove; give only the text")
		}
		return bind(RemovePreference, args.Text, func(p memory.Preference) string { return "Removed: " + p.Text }), nil
	})
}
