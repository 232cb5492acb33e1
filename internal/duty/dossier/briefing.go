package dossier

import (
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"path"
	"strings"
)

const briefingName = "Briefing on "

// Briefing writes a person's dossier as a note, in place of the last one. It returns the
// note's path, and what is pending each way.
func (c Compiler) Briefing(person string) (p string, facts []desk.Fact, change vault.Change, err error) {
	c.Guard, c.linking = true, true
	d, err := c.Compile(memory.Person, person)
	if err != nil {
		return "", nil, change, err
	}
	for _, s := range d.Sections()[:2] {
		if len(s.Lines) > 0 {
			facts = append(facts, desk.Fact{Label: s.Title + ", with " + d.Name, Text: markdown.Clip(strings.Join(s.Lines, "; "), 400)})
		}
	}
	p = path.Join(c.Memory.Vault.Layout.Folders.Notes, briefingName+vault.Stem(d.Path)+".md")
	change, err = c.Memory.SetSection(vault.Chief, p, "Where things stand", markdown.Link(d.Path, d.Name)+"\n\n"+markdown.Defuse(d.Text()))
	return p, facts, change, err
}
