package operation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// EditNote corrects an ordinary note in place. It returns the path.
var EditNote = Op[memory.Replacement, string]{
	Name: "edit", Effect: ChangesVault,
	ApprovalFor: func(c *Caller, in memory.Replacement) Approval {
		// The edit could take off the mark of outside text, which only the user may do.
		if p, _ := c.pathOf(in.Path); c.Memory.SourceOf(p) != "" {
			return Always
		}
		return AfterOutsideText
	},
	Describe: func(c *Caller, in memory.Replacement) Sentence {
		in.Path, _ = c.pathOf(in.Path) // it has been checked
		before, _ := c.Vault.Read(in.Path)
		after, _ := in.Apply(before)
		return describeEdit(in.Path, before, after)
	},
	Do: func(_ context.Context, c *Caller, in memory.Replacement) (string, vault.Change, error) {
		var err error
		in.Path, err = c.pathOf(in.Path)
		if err != nil {
			return "", vault.Change{}, err
		}
		if c.Vault.Layout.Instructs(in.Path) {
			return "", vault.Change{}, fmt.Errorf("%s instructs models, so use the tool propose", in.Path)
		}
		change, err := c.Memory.Replace(c.Actor, in)
		return in.Path, change, err
	},
}

func describeEdit(p, before, after string) Sentence {
	sentence := says("Edit %s", p).editing(p)
	sentence.Detail = strings.TrimSpace(udiff.Unified(p, p, before, after))
	return sentence
}

func editTool() Tool {
	return offer(EditNote, "Correct a note in place, by replacing exact text. Read it first.", func(p string) string {
		return "Edited " + p
	})
}

// Relocation is a note, and where it goes.
type Relocation struct {
	Path string `json:"path"`
	To   string `json:"to" jsonschema:"a new name, a folder such as archive/, or a twin note to merge into"`
}

// MoveNote renames, moves or merges a note, and updates the links to it.
var MoveNote = Op[Relocation, memory.Move]{
	Name: "move", Effect: ChangesVault,
	Describe: func(c *Caller, in Relocation) Sentence {
		move, _ := c.planMove(in) // it has been checked
		if move.Merges {
			return says("Merge %s into %s", move.From, move.To).on(move.From + " into " +
				move.To).editing(move.From).editing(move.To)
		}
		return says("Move %s to %s", move.From, move.To).on(move.From).editing(move.From)
	},
	Do: func(_ context.Context, c *Caller, in Relocation) (memory.Move, vault.Change, error) {
		move, err := c.planMove(in)
		if err != nil {
			return move, vault.Change{}, err
		}
		change, err := c.Memory.MoveNote(c.Actor, move)
		return move, change, err
	},
}

func (c *Caller) planMove(in Relocation) (memory.Move, error) {
	if strings.TrimSpace(in.To) == "" {
		return memory.Move{}, BadInput{errors.New("say where the note goes")}
	}
	from, err := c.pathOf(in.Path)
	if err != nil {
		return memory.Move{}, err
	}
	return c.Memory.PlanMove(from, in.To)
}

func moveTool() Tool {
	const description = "Rename, archive or merge a note. Links to it follow."
	return offer(MoveNote, description, memory.Move.String)
}
