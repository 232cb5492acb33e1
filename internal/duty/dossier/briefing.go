package dossier

import (
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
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
			facts = append(facts, desk.Fact{
				Label: s.Title + ", with " + d.Name,
				Text:  markdown.Clip(strings.Join(s.Lines, "; "), 400),
			})
		}
	}
	p = path.Join(c.Memory.Vault.Layout.Folders.Notes, briefingName+vault.Stem(d.Path)+".md")
	p = c.Memory.Vault.PlaceFor(p, c.notesQuoted(d)...)
	change, err = c.Memory.SetSection(vault.Chief, p, "Where things stand",
		markdown.Link(d.Path, d.Name)+"\n\n"+markdown.EscapeActiveMarkup(d.Text()))
	return p, facts, change, err
}

// notesQuoted lists the notes whose words a dossier holds.
func (c Compiler) notesQuoted(d Dossier) []string {
	paths := []string{d.Path}
	for _, pending := range slices.Concat(d.OnYou, d.WaitingOn) {
		paths = append(paths, pending.Path)
	}
	for _, ask := range slices.Concat(d.OpenAsks, d.AnsweredAsks) {
		paths = append(paths, ask.Path)
	}
	for _, hit := range d.Mentions {
		paths = append(paths, hit.Path)
	}
	if d.LastContact != nil {
		paths = append(paths, d.LastContact.Path)
	}
	if len(d.Decisions) > 0 {
		paths = append(paths, c.Memory.Vault.Layout.Files.Decisions)
	}
	return paths
}
