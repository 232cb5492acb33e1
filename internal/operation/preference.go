package operation

import (
	"context"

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
		sentence := says("Save the preference “%s”", in.Text).with(", in place of the one about: ", in.Replaces)
		return sentence.editing(c.Vault.Layout.Files.Preferences)
	},
	Do: func(_ context.Context, c *Caller, in NewPreference) (memory.Preference, vault.Change, error) {
		return c.Memory.Prefer(c.Actor, in.Text, in.Replaces)
	},
}

func preferenceTool() Tool {
	return offer(Prefer, "Record a correction or standing instruction from the user. Every later session reads these.",
		func(p memory.Preference) string { return p.Text })
}
