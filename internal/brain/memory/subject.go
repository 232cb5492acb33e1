package memory

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

// Kind tells a person's note from a project's.
type Kind string

// The kinds of subject.
const (
	Person  Kind = "person"
	Project Kind = "project"
)

// Groups are the subfolders of the people folder.
func Groups() []string { return []string{"internal", "partners", "candidates", "customers"} }

// Subject is a person or a project with a note of its own.
type Subject struct {
	Name    string   `json:"name"`
	Kind    Kind     `json:"kind"`
	Path    string   `json:"path"`
	Aliases []string `json:"aliases"`
	Role    string   `json:"role,omitempty"`
	Email   string   `json:"email,omitempty"`
	Status  string   `json:"status,omitempty"`
	Notes   []string `json:"notes"`
	// Lines are the Notes, with their labels and dates apart.
	Lines []Line `json:"-"`
}

// ErrUnknown means that no note has the name.
var ErrUnknown = errors.New("no note")

func (m Memory) folderOf(kind Kind) string {
	if kind == Person {
		return m.Vault.Layout.Folders.People
	}
	return m.Vault.Layout.Folders.Projects
}

// Subjects lists the notes in the kind's folder, then those elsewhere that say
// they are of the kind.
func (m Memory) Subjects(kind Kind) ([]index.Note, error) {
	if err := m.Index.Refresh(); err != nil {
		return nil, err
	}
	return m.SubjectsAsIndexed(kind)
}

// SubjectsAsIndexed is Subjects for a caller that has just refreshed the index.
func (m Memory) SubjectsAsIndexed(kind Kind) ([]index.Note, error) {
	own, err := m.Index.NotesIn(m.folderOf(kind))
	if err != nil {
		return nil, err
	}
	others, err := m.Index.OfKind(string(kind))
	return append(own, slices.DeleteFunc(others, func(n index.Note) bool {
		return vault.Within(n.Path, m.folderOf(kind))
	})...), err
}

// locate finds a subject's note by path, file name or alias. With partial set,
// part of a name will do.
func (m Memory) locate(kind Kind, name string, partial bool) (string, error) {
	all, err := m.Subjects(kind)
	if err != nil {
		return "", err
	}
	named, err := m.Index.Named(name)
	if err != nil {
		return "", err
	}
	var found []index.Note
	for _, fits := range []func(index.Note) bool{
		func(n index.Note) bool { return n.Path == name || n.Path == name+".md" },
		func(n index.Note) bool {
			return vault.Within(n.Path, m.folderOf(kind)) &&
				markdown.Key(vault.Stem(n.Path)) == markdown.Key(vault.FileName(name))
		},
		func(n index.Note) bool { return slices.Contains(named, n) },
		func(n index.Note) bool { return partial && prose.NewPhrase(name).In(vault.Stem(n.Path)) },
	} {
		found = slices.DeleteFunc(slices.Clone(all), func(n index.Note) bool { return !fits(n) })
		if len(found) > 0 {
			break
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%w is about the %s %q", ErrUnknown, kind, name)
	case 1:
		return found[0].Path, nil
	}
	var paths []string
	for _, n := range found {
		paths = append(paths, n.Path)
	}
	return "", fmt.Errorf("%q could be any of these; give the full name or the path:\n  %s", name,
		strings.Join(paths, "\n  "))
}

// FindSubject reads the note of a person or project.
func (m Memory) FindSubject(kind Kind, name string) (Subject, error) {
	p, err := m.locate(kind, name, true)
	if err != nil {
		return Subject{}, err
	}
	doc, err := m.Vault.Doc(p)
	if err != nil {
		return Subject{}, err
	}
	return m.readSubject(kind, p, doc), nil
}

func (m Memory) readSubject(kind Kind, p string, doc *markdown.Doc) Subject {
	props, _ := doc.Properties() // the index reports broken frontmatter
	s := Subject{
		Name: cmp.Or(props.Get("name"), vault.Stem(p)), Kind: kind, Path: p,
		Aliases: append([]string{}, props["aliases"]...),
		Role:    props.Get("role"), Email: props.Get("email"), Status: props.Get("status"), Notes: []string{},
	}
	s.Lines = readLines(doc, s.topic(), m.Vault.Today())
	for _, line := range s.Lines {
		s.Notes = append(s.Notes, line.String())
	}
	return s
}

func (s Subject) topic() topic {
	return topicOf(append([]string{s.Name, vault.Stem(s.Path), string(s.Kind)}, s.Aliases...)...)
}

// SubjectEdit is what to record about a person or project. Empty fields are left
// as they are.
type SubjectEdit struct {
	Group                      string // one of Groups, for a new person
	Role, Email, Status, Owner string
	Aliases                    []string
	Note                       string // a dated line to add
	// New creates the note even if the name is part of another's.
	New bool
}

// SaveSubject creates or updates the note of a person or project.
func (m Memory) SaveSubject(actor string, kind Kind, name string, edit SubjectEdit) (Subject, vault.Change, error) {
	err := tidy("name", &name)
	if err == nil && edit.Note != "" {
		err = tidy("note", &edit.Note)
	}
	if edit.Group != "" && !slices.Contains(Groups(), edit.Group) {
		err = fmt.Errorf("%q is not a group; use %s", edit.Group, strings.Join(Groups(), ", "))
	}
	if err != nil {
		return Subject{}, vault.Change{}, err
	}
	p, err := m.locate(kind, name, false)
	if errors.Is(err, ErrUnknown) {
		// News about "Dana" must neither start a second note nor land on the wrong Dana.
		like, likeErr := m.locate(kind, name, true)
		if !edit.New && likeErr == nil {
			return Subject{}, vault.Change{},
				fmt.Errorf("%q may be %q; give that full name, or set the `new` option to create a note", name,
					vault.Stem(like))
		}
		if !edit.New && !errors.Is(likeErr, ErrUnknown) {
			return Subject{}, vault.Change{}, likeErr
		}
		p, err = m.notePath(path.Join(m.folderOf(kind), edit.Group), name)
	}
	if err != nil {
		return Subject{}, vault.Change{}, err
	}
	var saved Subject
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = strings.TrimSuffix(fmt.Sprintf("Update %s %s: %s", kind, name, edit.Note), ": ")
		props := []markdown.Property{markdown.Prop("type", string(kind))}
		if name != vault.Stem(p) {
			props = append(props, markdown.Prop("name", name))
		}
		doc, err := seeded(tx, p, markdown.Frontmatter(props...)+"\n# "+markdown.Escape(name)+"\n")
		if err == nil {
			err = m.editSubject(tx, m.readSubject(kind, p, doc), doc.Src, edit)
		}
		if err == nil {
			doc, err = tx.Doc(p)
		}
		if err == nil {
			saved = m.readSubject(kind, p, doc)
		}
		return err
	})
	return saved, change, err
}

func (m Memory) editSubject(tx *vault.Tx, s Subject, text string, edit SubjectEdit) error {
	var props []markdown.Property
	before := text
	for _, fact := range []struct{ key, value string }{
		{"role", edit.Role}, {"email", edit.Email}, {"status", edit.Status}, {"owner", edit.Owner},
	} {
		value := markdown.OneLine(fact.value)
		if value == "" {
			continue
		}
		// A value is changed where the note keeps it, so that the note never says two things.
		doc := markdown.Parse(text)
		old, _ := doc.Properties() // SetProperties reports broken frontmatter
		var isField bool
		text, isField = doc.SetField(fact.key, value)
		if _, isProperty := old[fact.key]; (isProperty || !isField) && old.Get(fact.key) != value {
			props = append(props, markdown.Prop(fact.key, value))
		}
	}
	if text != before {
		if err := tx.Write(s.Path, text); err != nil {
			return err
		}
	}
	aliases := s.Aliases
	for _, alias := range edit.Aliases {
		alias = markdown.OneLine(alias)
		if alias != "" && !slices.ContainsFunc(aliases, func(a string) bool {
			return markdown.Key(a) == markdown.Key(alias)
		}) {
			aliases = append(aliases, alias)
		}
	}
	if len(aliases) > len(s.Aliases) {
		props = append(props, markdown.Property{Key: "aliases", Values: aliases, List: true})
	}
	if len(props) > 0 {
		out, err := markdown.SetProperties(text, props...)
		if err != nil {
			return vault.AsProblem(s.Path, err)
		}
		if err := tx.Write(s.Path, out); err != nil {
			return err
		}
	}
	known := slices.ContainsFunc(s.Lines, func(line Line) bool {
		_, note := Undate(line.Text)
		return markdown.Key(Labelled(line.Under, note)) == markdown.Key(edit.Note)
	})
	if edit.Note == "" || known {
		return nil
	}
	to := list{path: s.Path, heading: plainHeading}
	return to.addUnlabelled(tx, s.topic(), dated(m.Vault.Today(), edit.Note))
}
