package cli

import (
	"github.com/spf13/cobra"

	"chief/internal/duty/routine"
	"chief/internal/operation"
)

func (c *cli) remindCmd() *cobra.Command {
	const help = `Set a reminder, or list them
  chief remind "at 5pm" Call the bank
  chief remind "in 20 minutes" Take the bread out
  chief remind "every weekday at 9" Check the orders`
	var cancel string
	cmd := c.command("remind [WHEN TEXT]", help, nil, func(args []string) error {
		switch {
		case cancel != "":
			reminder, change, err := call(c, operation.CancelReminder, words(append([]string{cancel}, args...)))
			return c.saved(reminder, "Cancelled: "+reminder.String(), change, err)
		case lists(args):
			return listAll(c, operation.ListReminders, operation.None{}, "No reminders.",
				func(r routine.Reminder) []string { return []string{r.String()} })
		case len(args) == 1:
			return usagef("give the time in quotes, and then the text")
		}
		reminder, change, err := call(c, operation.Remind, operation.NewReminder{At: args[0], Text: words(args[1:])})
		if err == nil && c.app.Home() == c.app.Machine.Host && c.app.DaemonPID() == 0 {
			c.say("No daemon is running, so it goes off at the first `chief tick` after that time.")
		}
		return c.saved(reminder, reminder.String(), change, err)
	})
	cmd.Flags().StringVar(&cancel, "cancel", "", "delete the reminder that holds these `words`")
	return cmd
}
