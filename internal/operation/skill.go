package operation

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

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

// Replacement is an edit of a note by exact text.
type Replacement struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty" jsonschema:"the exact text to replace; omit it for a new file"`
	New  string `json:"new"`
}

// longestProposal keeps one short enough to read on a phone.
const longestProposal = 4000

func (r Replacement) apply(text string, exists bool) (string, error) {
	if strings.Contains(text, "\r\n") {
		r.Old = strings.ReplaceAll(r.Old, "\n", "\r\n")
		r.New = strings.ReplaceAll(r.New, "\n", "\r\n")
	}
	switch {
	case len(r.Old)+len(r.New) > longestProposal:
		return "", fmt.Errorf("an edit holds at most %d characters; propose a smaller one", longestProposal)
	case !exists && r.Old == "":
		return r.New, nil
	case r.Old == "" || strings.Count(text, r.Old) != 1:
		return "", fmt.Errorf("the text to replace does not stand exactly once in %s", r.Path)
	}
	return strings.Replace(text, r.Old, r.New, 1), nil
}

// EditInstructions edits a skill, a routine or AGENTS.md. It is the one operation of a model's that
// leaves the confined vault.
var EditInstructions = Op[Replacement, None]{
	Name: "propose", Effect: ChangesVault, Approval: Always,
	Check: func(_ context.Context, c *Caller, in Replacement) error {
		_, after, err := c.previewEdit(in)
		if err != nil {
			return err
		}
		return c.Skills.Check(in.Path, after)
	},
	Describe: func(c *Caller, in Replacement) Sentence {
		before, after, _ := c.previewEdit(in) // it has been checked
		sentence := says("Edit %s", in.Path).editing(in.Path)
		sentence.Detail = strings.TrimSpace(udiff.Unified(in.Path, in.Path, before, after))
		return sentence
	},
	Do: func(_ context.Context, c *Caller, in Replacement) (None, vault.Change, error) {
		change, err := c.Vault.Change(c.Actor, func(tx *vault.Tx) error {
			tx.Summary = "Edit " + in.Path + ", as approved"
			if err := c.checkInstructs(in.Path); err != nil {
				return err
			}
			text, exists, err := tx.Read(in.Path)
			if err != nil {
				return err
			}
			text, err = in.apply(text, exists)
			if err != nil {
				return err
			}
			return tx.Write(in.Path, text)
		})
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

func (c *Caller) previewEdit(in Replacement) (before, after string, err error) {
	if err := c.checkInstructs(in.Path); err != nil {
		return "", "", err
	}
	doc, err := c.Vault.Doc(in.Path)
	if err != nil {
		return "", "", err
	}
	after, err = in.apply(doc.Src, c.Vault.Exists(in.Path))
	return doc.Src, after, err
}

func proposeTool() Tool {
	const description = "Propose an edit to a skill, a routine or AGENTS.md. It waits for the user's approval."
	return offer(EditInstructions, description, saying("Edited."))
}
