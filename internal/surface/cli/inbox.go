package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/brain/desk"
	"chief/internal/operation"
)

func (c *cli) inboxCmd() *cobra.Command {
	var all bool
	cmd := c.command("inbox", `List the open asks; at a terminal, answer them one at a time

Each answer is saved at once, so you can stop at any point.`,
		cobra.NoArgs, func([]string) error {
			list := c.app.Operations.Clerk.Pending
			if all {
				list = c.app.Operations.Clerk.Open
			}
			notes, err := list()
			if err != nil {
				return err
			}
			warn(c, c.checker().DeskProblems())
			if c.interactive() && !all && len(notes) > 0 {
				return c.walk(notes)
			}
			asks := make([]desk.Ask, len(notes))
			for i, n := range notes {
				asks[i] = n.Ask
				if c.app.Operations.Clerk.Sent(n) {
					asks[i].Status = desk.Answered
				}
			}
			return showList(c, asks, "No open asks.", func(a desk.Ask) []string {
				question := a.Question
				for i, o := range a.Options {
					question += fmt.Sprintf(" (%d) %s", i+1, o.Label)
				}
				return []string{a.ID, a.State(), question}
			})
		})
	cmd.Flags().BoolVar(&all, "all", false, "only list, with the snoozed asks and those in the outbox")
	return cmd
}

const walkHelp = "Type a number, a reply, or both as `2: your words`. Enter skips; /snooze WHEN; /quit."

func (c *cli) walk(notes []desk.Note) error {
	p := c.prompter()
	for i := 0; i < len(notes); {
		// It may have been answered from elsewhere while the last one was showing.
		n, err := c.app.Desk.Find(notes[i].ID)
		if err != nil || n.Status.Closed() || c.app.Operations.Clerk.Sent(n) {
			i++
			continue
		}
		typed, err := p.ask("\n[%d/%d] %s%s", i+1, len(notes), n.Describe(), walkHelp)
		if errors.Is(err, errQuit) || typed == "/quit" || typed == "/q" {
			return nil
		}
		if err != nil {
			return err
		}
		if err := c.takeAnswer(n, typed); err != nil {
			c.say("Not saved: %v", err)
			continue
		}
		i++
	}
	return nil
}

func (c *cli) takeAnswer(n desk.Note, typed string) error {
	if typed == "" {
		return nil
	}
	if word, when, _ := strings.Cut(typed, " "); word == "/snooze" {
		if when == "" {
			when = "tomorrow"
		}
		return c.snooze(n.ID, when)
	}
	answer := desk.Answer{Reply: typed}
	// "2 weeks is fine" is a reply, so words after a number need the colon.
	number, rest, _ := strings.Cut(typed, ": ")
	var boxes []int
	if json.Unmarshal([]byte("["+number+"]"), &boxes) == nil && len(boxes) > 0 && boxes[0] > 0 && len(n.Options) > 0 {
		answer = desk.Answer{Option: boxes[0], More: boxes[1:], Reply: rest}
	}
	return c.answer(n.ID, answer)
}

func (c *cli) answer(id string, answer desk.Answer) error {
	n, change, err := call(c, operation.Answer, operation.GivenAnswer{ID: id, Answer: answer})
	text := fmt.Sprintf("%s  %s: %s", n.ID, n.Status, n.Answer)
	if n.Status == desk.Answered {
		text += "\nIt waits in the outbox for " + n.Host + "."
	}
	return c.saved(n.Ask, text, change, err)
}

func (c *cli) answerCmd() *cobra.Command {
	var answer desk.Answer
	var options []int
	cmd := c.command("answer ID", `Answer an ask

Give a box, a reply or both. With neither, what you filled in on the note is sent.`,
		cobra.ExactArgs(1), func(args []string) error {
			if len(options) > 0 && slices.Min(options) < 1 {
				return usagef("options count from 1")
			}
			if len(options) > 0 {
				answer.Option = options[0]
				answer.More = options[1:]
			}
			return c.answer(args[0], answer)
		})
	cmd.Flags().IntSliceVar(&options, "option", nil,
		"the `number` of the box to tick, from 1; 2,3 where an ask takes several")
	cmd.Flags().StringVar(&answer.Reply, "reply", "", "`text` to send word for word")
	return cmd
}

func (c *cli) snooze(id, when string) error {
	n, change, err := call(c, operation.Snooze, operation.Delay{ID: id, Until: when})
	return c.saved(n.Ask, n.ID+"  "+n.State(), change, err)
}

func (c *cli) snoozeCmd() *cobra.Command {
	return c.command("snooze ID WHEN", `Hide an ask until later

WHEN is 30m, 2h, 3d, 15:00, tomorrow, friday, "next week", a date, or a day and a
time. A day alone means 06:00.`,
		cobra.MinimumNArgs(2), func(args []string) error { return c.snooze(args[0], words(args[1:])) })
}
