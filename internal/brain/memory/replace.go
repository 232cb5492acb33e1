package memory

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Replacement is an edit of a note by exact text.
type Replacement struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty" jsonschema:"exact text that stands once in the note"`
	New  string `json:"new"`
}

// longestReplacement keeps one short enough to review on a phone.
const longestReplacement = 4000

// Apply returns a note's text after the edit.
func (r Replacement) Apply(text string) (string, error) {
	if len(r.Old)+len(r.New) > longestReplacement {
		return "", fmt.Errorf("an edit holds at most %d characters; make several smaller ones", longestReplacement)
	}
	if strings.Contains(text, "\r\n") {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		r.Old = toCRLF.Replace(r.Old)
		r.New = toCRLF.Replace(r.New)
	}
	if r.Old == "" && text == "" {
		return r.New, nil
	}
	count := strings.Count(text, r.Old)
	if r.Old == "" || count == 0 {
		return "", fmt.Errorf("the text to replace does not stand in %s; read the note, and copy it exactly", r.Path)
	}
	if count > 1 {
		return "", fmt.Errorf("the text to replace stands %d times in %s; give more of its line", count, r.Path)
	}
	return strings.Replace(text, r.Old, r.New, 1), nil
}

// Replace edits a note that exists. It adds no checkbox, image, HTML or template code.
func (m Memory) Replace(actor string, r Replacement) (vault.Change, error) {
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		before, exists, err := tx.Read(r.Path)
		if err != nil {
			return err
		}
		if !exists {
			return fmt.Errorf("%s does not exist", r.Path)
		}
		after, err := r.Apply(before)
		if err != nil {
			return err
		}
		if err := checkReplaced(before, after); err != nil {
			return err
		}
		tx.Kind = vault.Edited
		tx.Summary = fmt.Sprintf("Edit %s: “%s” is now “%s”", r.Path, excerpt(r.Old), excerpt(r.New))
		return m.marking(tx, r.Path, func() error { return tx.Write(r.Path, after) })
	})
}

func excerpt(text string) string { return markdown.Clip(markdown.OneLine(text), 80) }

func checkReplaced(before, after string) error {
	_, wasBroken := markdown.Parse(before).Properties()
	if _, err := markdown.Parse(after).Properties(); err != nil && wasBroken == nil {
		return fmt.Errorf("that would break the note's properties (%w); nothing was changed", err)
	}
	known := activeLines(before)
	for _, line := range activeLines(after) {
		if !slices.Contains(known, line) {
			return fmt.Errorf("the line %q holds a checkbox, an image, HTML or template code, which an edit may not "+
				"write; use plain text, or the task tool for a task", excerpt(line))
		}
	}
	return nil
}

// activeLines are those that do more than show text.
func activeLines(text string) []string {
	body := strings.ReplaceAll(text, "\r\n", "\n")
	harmless := map[string]bool{}
	for line := range strings.SplitSeq(markdown.EscapeActiveMarkup(body), "\n") {
		harmless[line] = true
	}
	return slices.DeleteFunc(strings.Split(body, "\n"), func(line string) bool {
		return harmless[line] || strings.TrimSpace(line) == ""
	})
}
