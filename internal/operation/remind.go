package operation

import (
	"context"
	"errors"

	"chief/internal/brain/vault"
	"chief/internal/duty/routine"
)

// NewReminder is a text, and when to show it in words such as "at 5pm".
type NewReminder struct{ Text, At string }

// Remind sets a reminder. It never waits, since it runs nothing, and keeps the mark of outside text.
var Remind = Op[NewReminder, routine.Reminder]{
	Name: "remind", Effect: ChangesVault, Approval: Never,
	Describe: func(_ *Caller, in NewReminder) Sentence { return says("Remind you %s: %s", in.At, in.Text) },
	Do: func(_ context.Context, c *Caller, in NewReminder) (routine.Reminder, vault.Change, error) {
		when, err := routine.ParseWhen(in.At, c.Vault.Now())
		if err != nil {
			return routine.Reminder{}, vault.Change{}, BadInput{err}
		}
		// The routines folder is closed to a model, but code writes all of this note except one line of text.
		by := c.Memory
		by.Vault = by.Vault.Unconfined()
		reminder, change, err := c.Routines.AddReminder(by, c.Actor, in.Text, when)
		c.startSchedules(change)
		return reminder, change, err
	},
}

// startSchedules has a new routine count from now, though no tick may come before its first time.
func (c *Caller) startSchedules(change vault.Change) {
	if change.Made() {
		_ = c.Routines.Notice() // the next tick does it otherwise
	}
}

// ListReminders lists those that are still to come.
var ListReminders = query("remind list", func(_ context.Context, c *Caller, _ None) ([]routine.Reminder, error) {
	reminders := c.Routines.Reminders()
	for _, r := range reminders {
		c.Distrust(r.Source)
	}
	return reminders, nil
})

// CancelReminder deletes the reminder that holds some words.
var CancelReminder = Op[string, routine.Reminder]{
	Name: "remind cancel", Effect: ChangesVault,
	Check: func(_ context.Context, c *Caller, words string) error {
		_, err := c.Routines.FindReminder(words)
		return err
	},
	Describe: func(c *Caller, words string) Sentence {
		reminder, _ := c.Routines.FindReminder(words) // it has been checked
		return says("Cancel the reminder on %s", reminder.String()).on(reminder.Path).editing(reminder.Path)
	},
	Do: func(_ context.Context, c *Caller, words string) (routine.Reminder, vault.Change, error) {
		reminder, err := c.Routines.FindReminder(words)
		if err != nil {
			return reminder, vault.Change{}, err
		}
		c.Distrust(reminder.Source)
		change, err := reminder.Cancel(c.Memory.Vault.Unconfined(), c.Actor)
		return reminder, change, err
	},
}

type remindArgs struct {
	Text   string `json:"text,omitempty"`
	At     string `json:"at,omitempty" jsonschema:"at 5pm, in 20 minutes, friday 14:00, every weekday at 9"`
	Cancel bool   `json:"cancel,omitempty"`
}

func remindTool() Tool {
	const description = "Set a reminder, or cancel the one that holds the text. With nothing: list them."
	return defineTool("remind", description, func(args remindArgs) (call, error) {
		switch {
		case args == remindArgs{}:
			return bind(ListReminders, None{}, listOf("No reminders.", routine.Reminder.String)), nil
		case args.Cancel && args.At != "":
			return nil, errors.New("at does not apply to cancel; give only the text")
		case args.Cancel:
			cancelled := func(r routine.Reminder) string { return "Cancelled: " + r.String() }
			return bind(CancelReminder, args.Text, cancelled), nil
		}
		return bind(Remind, NewReminder{args.Text, args.At}, routine.Reminder.String), nil
	})
}
