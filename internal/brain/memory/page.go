package memory

import (
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// SetSection puts markdown under a heading of a note. It replaces what an earlier
// call put there, unless anyone has edited that; then both stay.
func (m Memory) SetSection(actor, path, heading, body string) (vault.Change, error) {
	if err := tidy("heading", &heading); err != nil {
		return vault.Change{}, err
	}
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.PageWritten
		tx.Summary = "Write " + heading + " in " + vault.Stem(path)
		return m.marking(tx, path, func() error {
			doc, err := seeded(tx, path, "# "+markdown.Escape(vault.Stem(path))+"\n")
			if err != nil {
				return err
			}
			if m.Source != "" && m.Vault.Exists(path) && markOf(doc) == "" {
				return tx.Write(path, WithSection(doc, heading, body+"\n\n"+afterReading+m.Source+"."))
			}
			return tx.Write(path, WithSection(doc, heading, body))
		})
	})
}

// WithSection returns a note as SetSection leaves it.
func WithSection(doc *markdown.Doc, heading, body string) string {
	const opens = "<!-- chief:section "
	seal := func(lines []string) string { return opens + vault.Sum(strings.Join(lines, "\n"))[:8] + " -->" }
	lines := strings.Split("## "+markdown.Escape(heading)+"\n\n"+strings.TrimSpace(redact.Keys(body))+"\n", "\n")
	lines = append(lines, seal(lines))
	for end, from := 0, -1; end < len(doc.Lines); end++ {
		if text := doc.Lines[end].Text; text == lines[0] {
			from = end
		} else if from >= 0 && strings.HasPrefix(text, opens) && text == seal(doc.Texts(from, end)) {
			return doc.Splice(from, end+1, lines...)
		}
	}
	return doc.AppendBlock(lines...)
}

// AddAbout adds a line to what every session is told about the user.
func (m Memory) AddAbout(actor, text string) (vault.Change, error) {
	if err := tidy("text", &text); err != nil {
		return vault.Change{}, err
	}
	to := list{path: m.Vault.Layout.Files.Self, seed: SeedSelf, find: lastSection}
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(to.path)
		if err != nil {
			return err
		}
		about := m.topicAt(to.path)
		for _, line := range readLines(doc, about, m.Vault.Today()) {
			if line.says(text) {
				return nil
			}
		}
		tx.Summary = "About the user: " + text
		return to.addUnlabelled(tx, about, markdown.Escape(text))
	})
}

// says reports whether a line holds a text, and no label of the line changes its meaning.
func (l Line) says(text string) bool {
	if l.Under != "" {
		return markdown.Key(l.String()) == markdown.Key(text)
	}
	return strings.Contains(markdown.Key(l.Text), markdown.Key(text))
}
