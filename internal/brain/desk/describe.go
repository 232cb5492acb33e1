package desk

import (
	"cmp"
	"fmt"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Describe returns the ask as plain text.
func (a Ask) Describe() string {
	text := a.Question + "\n"
	line := func(label, value string) {
		if value != "" {
			text += "  " + label + ": " + strings.ReplaceAll(value, "\n", "\n    ") + "\n"
		}
	}
	line("Returned", a.Returned)
	if a.Quote != "" {
		text += "  " + strings.ReplaceAll(markdown.Unescape(a.Quote), "\n", "\n  ") + "\n"
	}
	for _, f := range a.Facts {
		line(f.Label, f.Text)
	}
	for i, o := range a.Options {
		text += fmt.Sprintf("  %d. %s", i+1, o.Label)
		if o.Sends != o.Label {
			text += " (sends: " + o.Sends + ")"
		}
		text += "\n"
	}
	if a.Answer == "" {
		line("Typed so far", a.Reply)
	}
	line("Answer", a.Answer)
	line("Receipt", a.Receipt)
	return text + fmt.Sprintf("  %s · %s · from %s · %s\n", a.ID, a.State(), cmp.Or(a.From, "unknown"), a.Path)
}

// State returns the status, with the end of a snooze.
func (a Ask) State() string {
	if a.Status == Snoozed {
		return "snoozed until " + a.Until.Format("Mon 2 Jan 15:04")
	}
	return string(a.Status)
}

// Revision changes whenever what an ask shows does, so that a surface can tell a stale answer.
func (a Ask) Revision() string {
	text := fmt.Sprint(a.Question, a.Quote, a.Facts, a.Returned)
	for _, o := range a.Options {
		text += o.Label + "\x00" + o.Sends
	}
	return vault.Sum(text)[:6]
}
