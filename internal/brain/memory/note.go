package memory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// AddNote creates a note, or adds to the end of the one with that title. The
// body is markdown. It returns the note's path.
func (m Memory) AddNote(actor, title, body string) (string, vault.Change, error) {
	if err := tidy("title", &title); err != nil {
		return "", vault.Change{}, err
	}
	var lines []string
	for _, l := range markdown.SplitLines(strings.TrimRight(strings.Trim(redact.Keys(body), "\r\n"), " \t\r\n")) {
		lines = append(lines, l.Text)
	}
	heading := "# " + markdown.Escape(title)
	p, err := m.NoteFor(title)
	if m.Source != "" {
		p, err = m.notePath(m.Vault.Layout.Folders.Notes, title)
	}
	if err != nil {
		return "", vault.Change{}, err
	}
	// Outside text never joins a note of the user's own.
	for m.Source != "" && m.Vault.Exists(p) && m.SourceOf(p) == "" {
		p = path.Join(m.Vault.Layout.Folders.Notes, vault.Stem(p)+" from "+m.Source+".md")
	}
	p = m.Vault.PlaceFor(p)
	add := func(tx *vault.Tx) error {
		doc, err := seeded(tx, p, markdown.Frontmatter(markdown.Prop("created", string(m.Vault.Today())))+"\n"+heading+
			"\n")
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
	}
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		return m.marking(tx, p, func() error { return add(tx) })
	})
	return p, change, err
}

// NoteFor returns the note that a title means, wherever it is, or else a new one's
// path. A second note of the same name would take over the first one's links.
func (m Memory) NoteFor(title string) (string, error) {
	l := m.Vault.Layout
	own, err := m.notePath(l.Folders.Notes, title)
	if err != nil || m.Vault.Exists(own) {
		return own, err
	}
	if err := m.Index.Refresh(); err != nil {
		return "", err
	}
	named, err := m.Index.Named(vault.Stem(own))
	named = slices.DeleteFunc(named, func(n index.Note) bool {
		return markdown.Key(vault.Stem(n.Path)) != markdown.Key(vault.Stem(own))
	})
	switch {
	case len(named) == 0:
		return own, err
	case len(named) == 1 && !l.HasRole(named[0].Path):
		return named[0].Path, nil
	}
	return m.notePath(l.Folders.Notes, vault.Stem(own)+" note")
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
