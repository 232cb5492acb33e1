package operation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
)

// Subject names a person or a project, with what to record about it.
type Subject struct {
	Kind memory.Kind
	Name string
	Edit memory.SubjectEdit
}

// ListSubjects lists the people or the projects.
var ListSubjects = query("subject list", func(_ context.Context, c *Caller, kind memory.Kind) ([]index.Note, error) {
	return c.Memory.Subjects(kind)
})

// BriefOn gathers what the vault holds on a person or a project.
var BriefOn = query("briefing", func(_ context.Context, c *Caller, in Subject) (dossier.Dossier, error) {
	d, err := c.dossiers().Compile(in.Kind, in.Name)
	if c.isModel && errors.Is(err, memory.ErrUnknown) {
		err = fmt.Errorf("%w; try search", err)
	}
	return d, err
})

// SaveSubject creates or updates the note of a person or a project.
var SaveSubject = Op[Subject, memory.Subject]{
	Name: "subject save", Effect: ChangesVault,
	Describe: func(c *Caller, in Subject) Sentence {
		e := in.Edit
		known, _ := c.Memory.FindSubject(in.Kind, in.Name) // a new one has no note yet
		return says("Update the %s %s", string(in.Kind), in.Name).
			with(". Role: ", e.Role).
			with(". Email: ", e.Email).
			with(". Status: ", e.Status).
			with(". Owner: ", e.Owner).
			with(". Group: ", e.Group).
			with(". Also known as: ", strings.Join(e.Aliases, ", ")).
			with(". Note: ", e.Note).
			editing(known.Path)
	},
	Do: func(_ context.Context, c *Caller, in Subject) (memory.Subject, vault.Change, error) {
		return c.Memory.SaveSubject(c.Actor, in.Kind, in.Name, in.Edit)
	},
}

type personArgs struct {
	Name  string `json:"name,omitempty"`
	Note  string `json:"note,omitempty" jsonschema:"a line of news"`
	Role  string `json:"role,omitempty"`
	Email string `json:"email,omitempty"`
	Group string `json:"group,omitempty" jsonschema:"internal, partners, candidates or customers"`
	New   bool   `json:"new,omitempty" jsonschema:"someone other than those with a like name"`
}

func personTool() Tool {
	const description = "With only a name: a briefing on a person. With more: record it. With nothing: list people."
	return defineTool("person", description, func(a personArgs) (call, error) {
		edit := memory.SubjectEdit{Note: a.Note, Role: a.Role, Email: a.Email, Group: a.Group, New: a.New}
		return subjectCall(Subject{memory.Person, a.Name, edit}, a != personArgs{Name: a.Name}), nil
	})
}

type projectArgs struct {
	Name   string `json:"name,omitempty"`
	Note   string `json:"note,omitempty" jsonschema:"a line of news"`
	Status string `json:"status,omitempty"`
	Owner  string `json:"owner,omitempty"`
	New    bool   `json:"new,omitempty"`
}

func projectTool() Tool {
	const description = "With only a name: a briefing on a project. With more: record it. With nothing: list projects."
	return defineTool("project", description, func(a projectArgs) (call, error) {
		edit := memory.SubjectEdit{Note: a.Note, Status: a.Status, Owner: a.Owner, New: a.New}
		return subjectCall(Subject{memory.Project, a.Name, edit}, a != projectArgs{Name: a.Name}), nil
	})
}

func subjectCall(s Subject, isEdit bool) call {
	switch {
	case isEdit:
		return bind(SaveSubject, s, func(saved memory.Subject) string {
			return saved.Name + ". If more of its note is now out of date, correct that with edit."
		})
	case s.Name == "":
		return bind(ListSubjects, s.Kind, subjectList)
	}
	return bind(BriefOn, s, dossier.Dossier.Text)
}

func subjectList(notes []index.Note) string {
	return listOf("None yet.", func(n index.Note) string { return n.Title })(notes)
}
