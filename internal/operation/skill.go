package operation

import (
	"context"
	"errors"
	"path"
	"strings"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/skill"
)

// SkillRequest names a skill and its arguments.
type SkillRequest struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Steps     bool   `json:"steps,omitempty" jsonschema:"include its instructions"`
}

// GatherSkill returns the facts that a skill needs, or with no name, the list of skills.
var GatherSkill = query("skill", func(_ context.Context, c *Caller, in SkillRequest) (string, error) {
	if in.Name == "" {
		skills, _ := c.Skills.List() // `chief status` names the broken ones
		return listOf("No skills.", func(k skill.Skill) string { return k.Name + ": " + k.Description })(skills), nil
	}
	k, err := c.Skills.Find(in.Name)
	if err != nil {
		return "", err
	}
	gather := c.Skills.FactsFor
	if in.Steps {
		gather = c.Skills.Prompt
	}
	text, source := gather(k, in.Arguments)
	c.Distrust(source)
	return text, nil
})

func skillTool() Tool {
	return offer(GatherSkill, "Get the facts that a skill needs, gathered now. With no name, list the skills.", asIs)
}

// EditInstructions edits a skill, a routine or AGENTS.md. It leaves the confined vault,
// so it always needs approval.
var EditInstructions = Op[memory.Replacement, None]{
	Name: "propose", Effect: ChangesVault, Approval: Always,
	Check: func(_ context.Context, c *Caller, in memory.Replacement) error {
		_, after, err := c.previewEdit(in)
		if err != nil {
			return err
		}
		if err := c.Routines.Check(in.Path, after); err != nil {
			return err
		}
		return c.Skills.Check(in.Path, after)
	},
	Describe: func(c *Caller, in memory.Replacement) Sentence {
		before, after, _ := c.previewEdit(in) // it has been checked
		return describeEdit(in.Path, before, after)
	},
	Do: func(_ context.Context, c *Caller, in memory.Replacement) (None, vault.Change, error) {
		change, err := c.Vault.Change(c.Actor, func(tx *vault.Tx) error {
			tx.Summary = "Edit " + in.Path + ", as approved"
			if err := c.checkInstructs(in.Path); err != nil {
				return err
			}
			text, _, err := tx.Read(in.Path)
			if err != nil {
				return err
			}
			text, err = in.Apply(text)
			if err != nil {
				return err
			}
			return tx.Write(in.Path, text)
		})
		c.startSchedules(change)
		return None{}, change, err
	},
}

func (c *Caller) checkInstructs(p string) error {
	resolved, err := c.Vault.Visible(p)
	if err != nil {
		return err
	}
	l := c.Vault.Layout
	isOnDesk := vault.Within(strings.ToLower(p), strings.ToLower(l.Folders.Desk))
	if resolved != p || !l.Instructs(p) || !vault.IsNote(path.Base(p)) || isOnDesk {
		return errors.New("only a skill, a routine or AGENTS.md can be edited this way, by its own path")
	}
	return nil
}

func (c *Caller) previewEdit(in memory.Replacement) (before, after string, err error) {
	if err := c.checkInstructs(in.Path); err != nil {
		return "", "", err
	}
	doc, err := c.Vault.Doc(in.Path)
	if err != nil {
		return "", "", err
	}
	after, err = in.Apply(doc.Src)
	return doc.Src, after, err
}

func proposeTool() Tool {
	const description = "Edit or create a skill, a routine or AGENTS.md, after approval. A recurring job is " +
		"routines/NAME.md: a cron `schedule` in frontmatter, then its prompt."
	return offer(EditInstructions, description, saying("Edited."))
}
