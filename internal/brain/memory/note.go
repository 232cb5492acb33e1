package memory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// AddNote creates a note, or adds to the end of the one with that title. The
// body is markdown. It returns the note's path.
func (m Memory) AddNote(actor, title, body string) (string, vault.Change, error) {
	if err := tidy("title", &title); err != nil {
		return "", vault.Change{}, err
	}
	var lines []string
	for _, l := range markdown.SplitLines(strings.TrimRight(strings.Trim(body, "\r\n"), " \t\r\n")) {
		lines = append(lines, l.Text)
	}
	heading := "# " + markdown.Escape(title)
	var p string
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) (err error) {
		if p, err = m.notePath(m.Vault.Layout.Folders.Notes, title); err != nil {
			return err
		}
		doc, err := seeded(tx, p, markdown.Frontmatter(markdown.Prop("created", string(m.Vault.Today())))+"\n"+heading+"\n")
		if err != nil {
			return err
		}
		tx.Summary = "Note: " + title
		has := func(lines ...string) bool {
			return strings.Contains("\n"+doc.BodyText()+"\n", "\n"+strings.TrimSpace(strings.Join(lines, "\n"))+"\n")
		}
		// A file name cannot hold every title, so two titles may share a note.
		if markdown.Key(vault.Stem(p)) != markdown.Key(title) && !has(heading) {
			return tx.Write(p, doc.AppendBlock(slices.Concat([]string{heading, ""}, lines)...))
		}
		if len(lines) == 0 || has(lines...) {
			return nil
		}
		return tx.Write(p, doc.AppendBlock(lines...))
	})
	return p, change, err
}

// notePath returns the path for a title, matching an existing note in any
// letter case.
func (m Memory) notePath(dir, title string) (string, error) {
	name := vault.FileName(title)
	if name == "" {
		return "", fmt.Errorf("%q has no letter or digit to name a file with", title)
	}
	names, err := m.Vault.Names(dir)
	name += ".md"
	for _, existing := range names {
		if markdown.Key(existing) == markdown.Key(name) {
			name = existing
		}
	}
	return path.Join(dir, name), err
}
