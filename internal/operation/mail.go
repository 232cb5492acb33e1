package operation

import (
	"context"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/duty/source"
)

func hasMail(s *Services) bool { return len(s.Sources.Mail) > 0 }

func (c *Caller) refreshMail(ctx context.Context) {
	wait := source.DaemonWait
	if c.isModel {
		wait = source.UsualWait
	}
	c.Sources.Refresh(ctx, source.Mailboxes, c.oldestCopy(), wait)
}

// Mailbag is the mail that is unread or awaits a reply, with the mailboxes that could not be read.
type Mailbag struct {
	Letters []source.Letter
	Faults  []error
	// Connected is false with no mailbox. Cut means that only the newest messages were looked at.
	Connected, Cut bool
}

// ListMail lists the mail that needs the user.
var ListMail = query("mail list", func(ctx context.Context, c *Caller, _ None) (Mailbag, error) {
	if !hasMail(c.Services) {
		return Mailbag{}, nil
	}
	c.Distrust("mail")
	c.refreshMail(ctx)
	letters, faults := c.Sources.Letters()
	return Mailbag{Letters: letters, Faults: faults, Connected: true, Cut: c.Sources.MailCut()}, nil
})

// ReadMail returns the mail with an id as text. It stays unread.
var ReadMail = query("mail read", func(ctx context.Context, c *Caller, id string) (string, error) {
	c.Distrust("mail")
	c.refreshMail(ctx)
	return c.Sources.ReadMail(ctx, id)
})

// MailID names a mail.
type MailID struct {
	ID string `json:"id,omitempty"`
}

func mailTool() Tool {
	const description = "List the mail that is unread or awaits a reply, either way. With an id, read one."
	return defineTool("mail", description, func(a MailID) (call, error) {
		if a.ID != "" {
			return bind(ReadMail, a.ID, func(text string) string { return markdown.Clip(text, pageChars) }), nil
		}
		return bind(ListMail, None{}, mailList), nil
	}).readOnly().needing(hasMail)
}

func mailList(bag Mailbag) string {
	if !bag.Connected {
		return "No mailbox is connected."
	}
	return withFaults(listOf("None.", source.Letter.String)(bag.Letters), bag.Faults)
}

// Draft is a reply to a mail.
type Draft struct {
	ID   string `json:"id" jsonschema:"of the mail to answer"`
	Text string `json:"text"`
}

// SaveDraft puts a reply among the user's drafts. Nothing is sent.
var SaveDraft = Op[Draft, None]{
	Name: "draft", Effect: ActsOutside, Approval: Never,
	Describe: func(_ *Caller, in Draft) Sentence { return says("Save a draft in reply to mail %s", in.ID) },
	Do: func(ctx context.Context, c *Caller, in Draft) (None, vault.Change, error) {
		c.refreshMail(ctx)
		change, err := c.Sources.Draft(ctx, c.Actor, in.ID, in.Text)
		return None{}, change, err
	},
}

func draftTool() Tool {
	const description = "Save a reply to a mail among the user's drafts. Nothing can be sent."
	return offer(SaveDraft, description, saying("The draft is in the user's mailbox.")).needing(hasMail)
}

// ArchiveMail moves a mail out of the inbox.
var ArchiveMail = Op[MailID, None]{
	Name: "archive", Effect: ActsOutside, Approval: Always,
	NotFromShell: "an agent archives through chief's `archive` tool, which asks the user",
	Check: func(_ context.Context, c *Caller, in MailID) error {
		_, _, err := c.Sources.Message(in.ID)
		return err
	},
	Describe: func(c *Caller, in MailID) Sentence {
		_, m, _ := c.Sources.Message(in.ID) // it has been checked
		sentence := says("Archive mail %s", in.ID)
		sentence.Detail = markdown.Clip(m.From.String()+": "+m.Subject, 300)
		return sentence
	},
	Do: func(ctx context.Context, c *Caller, in MailID) (None, vault.Change, error) {
		c.refreshMail(ctx)
		change, err := c.Sources.Archive(ctx, c.Actor, in.ID)
		return None{}, change, err
	},
}

func archiveTool() Tool {
	const description = "Propose moving a mail out of the inbox. It waits for the user's approval."
	return offer(ArchiveMail, description, saying("Archived.")).needing(hasMail)
}
