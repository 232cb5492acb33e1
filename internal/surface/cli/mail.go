package cli

import (
	"chief/internal/connector/mail"
	"chief/internal/duty/source"
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
)

// freshMail runs a mail command on a list that is up to date.
func (c *cli) freshMail(run func(ctx context.Context, args []string) error) func([]string) error {
	return func(args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		c.Sources.Refresh(ctx, source.Mailboxes, 0, source.DaemonWait)
		return run(ctx, args)
	}
}

func (c *cli) mailCmd() *cobra.Command {
	list := c.command("list", "List the last 30 days' mail that awaits a reply either way, or is unread", cobra.NoArgs, c.freshMail(func(context.Context, []string) error {
		letters, faults := c.Sources.Letters()
		none := "No mail needs you."
		switch {
		case len(c.Machine.Mail) == 0:
			none = "No mailbox is connected; see `chief connect mail --help`."
		case len(faults) > 0:
			none = "No mail is known."
		case c.Sources.MailCut():
			c.say("Only the newest %d messages of the inbox were looked at.", mail.Most)
		}
		return cmp.Or(showList(c, letters, none, func(l source.Letter) []string { return []string{l.String()} }), c.partly(faults...))
	}))
	read := c.command("read ID", "Print a mail as text; it stays unread", cobra.ExactArgs(1), c.freshMail(func(ctx context.Context, args []string) error {
		text, err := c.Sources.ReadMail(ctx, args[0])
		if err != nil {
			return err
		}
		return c.showText(text)
	}))
	draft := c.command("draft ID TEXT", "Save a reply among your drafts", cobra.MinimumNArgs(2), c.freshMail(func(ctx context.Context, args []string) error {
		return c.showDone(c.Sources.Draft(ctx, c.actor, args[0], words(args[1:])))
	}))
	archive := c.command("archive ID", "Move a mail to the archive", cobra.ExactArgs(1), c.freshMail(func(ctx context.Context, args []string) error {
		if insideAgent() != "" {
			return errors.New("an agent archives through chief's `archive` tool, which asks the user")
		}
		return c.showDone(c.Sources.Archive(ctx, c.actor, args[0]))
	}))
	return parent("mail", "See who waits on whom; read, draft and archive", list, read, draft, archive)
}
