package cli

import (
	"github.com/spf13/cobra"

	"chief/internal/connector/mail"
	"chief/internal/duty/source"
	"chief/internal/operation"
)

func (c *cli) mailCmd() *cobra.Command {
	list := c.command("list", "List the last 30 days' mail that awaits a reply either way, or is unread", cobra.NoArgs,
		c.listMail)
	read := c.command("read ID", "Print a mail as text; it stays unread", cobra.ExactArgs(1),
		func(args []string) error {
			text, err := get(c, operation.ReadMail, args[0])
			if err != nil {
				return err
			}
			return c.showText(text)
		})
	draft := c.command("draft ID TEXT", "Save a reply among your drafts", cobra.MinimumNArgs(2),
		func(args []string) error {
			return showChange(c, operation.SaveDraft, operation.Draft{ID: args[0], Text: words(args[1:])})
		})
	archive := c.command("archive ID", "Move a mail to the archive", cobra.ExactArgs(1), func(args []string) error {
		return showChange(c, operation.ArchiveMail, operation.MailID{ID: args[0]})
	})
	return parent("mail", "See who waits on whom; read, draft and archive", list, read, draft, archive)
}

func (c *cli) listMail([]string) error {
	bag, err := get(c, operation.ListMail, operation.None{})
	if err != nil {
		return err
	}
	none := "No mail needs you."
	switch {
	case !bag.Connected:
		none = "No mailbox is connected; see `chief connect mail --help`."
	case len(bag.Faults) > 0:
		none = "No mail is known."
	case bag.Cut:
		c.say("Only the newest %d messages of the inbox were looked at.", mail.Most)
	}
	if err := showList(c, bag.Letters, none, func(l source.Letter) []string {
		return []string{l.String()}
	}); err != nil {
		return err
	}
	return c.partly(bag.Faults...)
}
