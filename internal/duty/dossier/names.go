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
	} else if err != nil {
		return search.About{}, err
	}
	return c.about(subject)
}

func (c Compiler) about(s memory.Subject) (search.About, error) {
	names := append([]string{s.Name, vault.Stem(s.Path), s.Email}, s.Aliases...)
	first, _, several := strings.Cut(s.Name, " ")
	if s.Kind != memory.Person || !several || len(first) < 3 || strings.HasSuffix(first, ".") {
		return search.NewAbout("", names...), nil
	}
	// A first name will do while no one else has it.
	people, err := c.Memory.SubjectsAsIndexed(memory.Person)
	if slices.ContainsFunc(people, func(n index.Note) bool { return n.Path != s.Path && prose.NewPhrase(first).In(vault.Stem(n.Path)) }) {
		first = ""
	}
	return search.NewAbout(first, names...), err
}
