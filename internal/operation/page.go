package operation

import (
	"context"
	"errors"
	"fmt"
	"path"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/brief"
)

// ErrPageNotSaved means that a brief was made, and could not be written to its page.
var ErrPageNotSaved = errors.New("the page was not saved")

// WriteBrief computes today's brief, and writes it on the day's page.
var WriteBrief = Op[None, brief.Brief]{
	Name: "brief", Effect: ChangesVault, Approval: Never,
	Describe: func(*Caller, None) Sentence { return says("Write today's brief") },
	Do: func(_ context.Context, c *Caller, _ None) (brief.Brief, vault.Change, error) {
		page, err := c.Briefer.Build()
		if err != nil {
			return page, vault.Change{}, err
		}
		change, err := c.Briefer.Write(c.Actor, page)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrPageNotSaved, err)
		}
		return page, change, err
	},
}

// Section is markdown under a heading of today's page, or of this week's recap.
type Section struct {
	Page    string `json:"page,omitempty" jsonschema:"today (default) or week"`
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

func (in Section) path(v *vault.Vault) (string, error) {
	switch in.Page {
	case "", "today":
		return brief.PagePath(v.Layout, v.Today()), nil
	case "week":
		return path.Join(v.Layout.Folders.Weekly, v.Today().Week()+"-recap.md"), nil
	}
	return "", BadInput{fmt.Errorf("%q is not a page; use today or week", in.Page)}
}

// WriteSection puts a section on a page, in place of an earlier one with that heading.
var WriteSection = Op[Section, string]{
	Name: "page", Effect: ChangesVault,
	ApprovalFor: func(_ *Caller, in Section) Approval {
		if in.Page == "week" { // later runs read the recap
			return AfterOutsideText
		}
		return Never
	},
	Describe: func(c *Caller, in Section) Sentence {
		p, _ := in.path(c.Vault) // it has been checked
		sentence := says("Write the section “%s” in %s", in.Heading, p).editing(p)
		sentence.Detail = in.Text
		return sentence
	},
	Do: func(ctx context.Context, c *Caller, in Section) (string, vault.Change, error) {
		p, err := in.path(c.Vault)
		if err != nil {
			return "", vault.Change{}, err
		}
		if in.Page != "week" && !c.Vault.Exists(p) {
			if _, _, err := WriteBrief.Run(ctx, c.For(memory.Author{Actor: vault.Chief}), None{}); err != nil {
				return "", vault.Change{}, err
			}
		}
		change, err := c.Memory.SetSection(c.Actor, c.Memory.Vault.PlaceFor(p), in.Heading,
			markdown.EscapeActiveMarkup(in.Text))
		return in.Heading, change, err
	},
}

func pageTool() Tool {
	const description = "Write a section on today's page or this week's recap. " +
		"The same heading replaces your earlier text."
	return offer(WriteSection, description, asIs)
}
