package tools

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/duty/skill"
)

func skillTools() []Tool {
	propose := define("propose", "Propose an edit to a skill, a routine or AGENTS.md. It waits for the user's approval.", (*Session).edit)
	propose.preview = decoding((*Session).previewEdit)
	return []Tool{
		readOnly(define("skill", "Get the facts that a skill needs, gathered now. With no name, list the skills.", (*Session).skill)),
		propose,
	}
}

type skillInput struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Steps     bool   `json:"steps,omitempty" jsonschema:"include its instructions"`
}

func (s *Session) skill(in skillInput) (string, error) {
	if in.Name == "" {
		skills, _ := s.Skills.List() // `chief status` names the broken ones
		return lines(skills, "No skills.", func(k skill.Skill) string { return k.Name + ": " + k.Description }), nil
	}
	k, err := s.Skills.Find(in.Name)
	if err != nil {
		return "", err
	}
	gather := s.Skills.FactsFor
	if in.Steps {
		gather = s.Skills.Prompt
	}
	text, source := gather(k, in.Arguments)
	s.Distrust(source)
	return text, nil
}

type editInput struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty" jsonschema:"the exact text to replace; omit it for a new file"`
	New  string `json:"new"`
}

// maxEdit keeps a proposal short enough to read on a phone.
const maxEdit = 4000

func (in editInput) apply(text string, exists bool) (string, error) {
	if strings.Contains(text, "\r\n") {
		in.Old, in.New = strings.ReplaceAll(in.Old, "\n", "\r\n"), strings.ReplaceAll(in.New, "\n", "\r\n")
	}
	switch {
	case len(in.Old)+len(in.New) > maxEdit:
		return "", fmt.Errorf("an edit holds at most %d characters; propose a smaller one", maxEdit)
	case !exists && in.Old == "":
		return in.New, nil
	case in.Old == "" || strings.Count(text, in.Old) != 1:
		return "", fmt.Errorf("the text to replace does not stand exactly once in %s", in.Path)
	}
	return strings.Replace(text, in.Old, in.New, 1), nil
}

func (s *Session) editable(p string) error {
	v := s.Memory.Vault
	resolved, err := v.Visible(p)
	if err == nil && (resolved != p || !v.Layout.Instructs(p) || !vault.IsNote(path.Base(p)) || vault.Within(strings.ToLower(p), strings.ToLower(v.Layout.Folders.Desk))) {
		err = errors.New("only a skill, a routine or AGENTS.md can be edited this way, by its own path")
	}
	return err
}

func (s *Session) previewEdit(in editInput) (desk.Action, error) {
	if err := s.editable(in.Path); err != nil {
		return desk.Action{}, err
	}
	doc, err := s.Memory.Vault.Doc(in.Path)
	if err != nil {
		return desk.Action{}, err
	}
	after, err := in.apply(doc.Src, s.Memory.Vault.Exists(in.Path))
	if err == nil {
		err = s.Skills.Check(in.Path, after)
	}
	return desk.Action{Label: "Edit " + in.Path, Detail: strings.TrimSpace(udiff.Unified(in.Path, in.Path, doc.Src, after))}, err
}

// edit is the one tool that leaves the confined vault, and runs only once approved.
func (s *Session) edit(in editInput) (string, error) {
	change, err := s.Clerk.Vault.Change(s.Actor, func(tx *vault.Tx) error {
		tx.Summary = "Edit " + in.Path + ", as approved"
		text, exists, err := tx.Read(in.Path)
		if err = errors.Join(err, s.editable(in.Path)); err == nil {
			text, err = in.apply(text, exists)
		}
		if err != nil {
			return err
		}
		return tx.Write(in.Path, text)
	})
	return s.saved("Edited.", change, err)
}
