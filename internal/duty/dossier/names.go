package dossier

import (
	"errors"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/prose"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
)

// About returns the names that a person or project goes by, for a search filter.
// With no note of that name, it is the name alone.
func (c Compiler) About(kind memory.Kind, name string) (search.About, error) {
	subject, err := c.Memory.FindSubject(kind, name)
	if errors.Is(err, memory.ErrUnknown) {
		return search.NewAbout("", name), nil
	}
	if err != nil {
		return search.About{}, err
	}
	return c.about(subject)
}

// First names that a sentence may well start with.
var ordinaryWords = strings.Fields("april art august bill chase dawn drew faith frank grace grant hope jack joy " +
	"june mark max may page pat ray rich rob rose sue summer will")

func firstName(name string) string {
	first, _, several := strings.Cut(name, " ")
	if !several || len(first) < 3 || strings.HasSuffix(first, ".") {
		return ""
	}
	return first
}

func (c Compiler) about(s memory.Subject) (search.About, error) {
	others, err := c.Memory.SubjectsAsIndexed(s.Kind)
	others = slices.DeleteFunc(others, func(n index.Note) bool { return n.Path == s.Path })
	// A first name will do while nothing else has it.
	first := firstName(s.Name)
	if s.Kind != memory.Person || slices.Contains(ordinaryWords, strings.ToLower(first)) ||
		slices.ContainsFunc(others, func(n index.Note) bool { return prose.NewPhrase(first).In(vault.Stem(n.Path)) }) {
		first = ""
	}
	about := search.NewAbout(first, append([]string{s.Name, vault.Stem(s.Path), s.Email}, s.Aliases...)...)
	for _, n := range others {
		if !vault.Within(n.Path, strings.TrimSuffix(s.Path, ".md")) {
			about = about.Excluding(vault.Stem(n.Path))
		}
	}
	return about, err
}

// anyone matches the name of any person with a note.
func (c Compiler) anyone() (search.About, error) {
	people, err := c.Memory.SubjectsAsIndexed(memory.Person)
	var names []string
	for _, n := range people {
		names = append(names, vault.Stem(n.Path))
	}
	for _, n := range people {
		names = append(names, firstName(vault.Stem(n.Path)))
	}
	return search.NewAbout("", names...), err
}

// Named compiles a dossier on each of the first few subjects that a text names.
func (c Compiler) Named(kind memory.Kind, text string) ([]Dossier, error) {
	const most = 5
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if d, err := c.Compile(kind, text); err == nil {
		return []Dossier{d}, nil
	}
	subjects, err := c.Memory.Subjects(kind)
	var dossiers []Dossier
	for _, n := range subjects {
		name := vault.Stem(n.Path)
		first := ""
		if kind == memory.Person {
			first = firstName(name)
		}
		if err == nil && len(dossiers) < most && search.NewAbout(first, name).In(text) {
			var d Dossier
			d, err = c.Compile(kind, n.Path)
			dossiers = append(dossiers, d)
		}
	}
	return dossiers, err
}
