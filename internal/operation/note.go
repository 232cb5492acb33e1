package operation

import (
	"context"
	"path"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// NewNote is markdown for the note with a title.
type NewNote struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// AddNote writes a note, or adds to the one with that title. It returns the path.
var AddNote = Op[NewNote, string]{
	Name: "note", Effect: ChangesVault, Approval: Never,
	Describe: func(_ *Caller, in NewNote) Sentence { return says("Write in the note “%s”", in.Title) },
	Do: func(_ context.Context, c *Caller, in NewNote) (string, vault.Change, error) {
		if c.isModel {
			in.Text = markdown.EscapeActiveMarkup(in.Text)
		}
		return c.Memory.AddNote(c.Actor, in.Title, in.Text)
	},
}

func noteTool() Tool {
	return offer(AddNote, "Write a markdown note, or add to the one with that title. Tasks go through the task tool.",
		asIs)
}

// Line is one line of text.
type Line struct {
	Text string `json:"text"`
}

// ListJournal lists so many of the latest journal lines, newest first.
var ListJournal = query("journal list", func(_ context.Context, c *Caller, most int) ([]memory.Entry, error) {
	return c.Memory.Journal(most)
})

// Journal adds a timed line to today's journal.
var Journal = Op[Line, memory.Entry]{
	Name: "journal", Effect: ChangesVault,
	Describe: func(c *Caller, in Line) Sentence {
		today := path.Join(c.Vault.Layout.Folders.Journal, string(c.Vault.Today())+".md")
		return says("Add to today's journal: %s", in.Text).editing(today)
	},
	Do: func(_ context.Context, c *Caller, in Line) (memory.Entry, vault.Change, error) {
		return c.Memory.AddEntry(c.Actor, in.Text)
	},
}

func journalTool() Tool {
	return offer(Journal, "Add a timed line about something that happened outside the vault.", memory.Entry.String)
}

// AddAbout adds a line to what every session is told about the user.
var AddAbout = Op[Line, string]{
	Name: "about", Effect: ChangesVault,
	Describe: func(c *Caller, in Line) Sentence {
		return says("Tell every session this about you: %s", in.Text).editing(c.Vault.Layout.Files.Self)
	},
	Do: func(_ context.Context, c *Caller, in Line) (string, vault.Change, error) {
		change, err := c.Memory.AddAbout(c.Actor, in.Text)
		return in.Text, change, err
	},
}

func aboutTool() Tool {
	return offer(AddAbout, "Add a lasting fact about the user's role, company or way of working.", asIs)
}
