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
	lines := append([]string{"## " + markdown.Escape(heading), ""}, strings.Split(strings.TrimSpace(redact.Keys(body)), "\n")...)
	seal := func(lines []string) string {
		return "<!-- chief:section " + vault.Sum(strings.Join(lines, "\n"))[:8] + " -->"
	}
	lines = append(lines, "")
	lines = append(lines, seal(lines))
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "Write " + heading + " in " + vault.Stem(path)
		doc, err := seeded(tx, path, "# "+markdown.Escape(vault.Stem(path))+"\n")
		if err != nil {
			return err
		}
		for end, from := 0, -1; end < len(doc.Lines); end++ {
			if text := doc.Lines[end].Text; text == lines[0] {
				from = end
			} else if from >= 0 && strings.HasPrefix(text, "<!-- chief:section ") && text == seal(doc.Texts(from, end)) {
				return tx.Write(path, doc.Splice(from, end+1, lines...))
			}
		}
		return tx.Write(path, doc.AppendBlock(lines...))
	})
}

// AddAbout adds a line to what every session is told about the user.
func (m Memory) AddAbout(actor, text string) (vault.Change, error) {
	if err := tidy("text", &text); err != nil {
		return vault.Change{}, err
	}
	to := list{path: m.Vault.Layout.Files.Self, seed: SeedSelf, find: lastSection}
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(to.path)
		if err != nil || strings.Contains(markdown.Key(markdown.Unescape(doc.Src)), markdown.Key(text)) {
			return err
		}
		tx.Summary = "About the user: " + text
		return to.add(tx, markdown.Escape(text))
	})
}
