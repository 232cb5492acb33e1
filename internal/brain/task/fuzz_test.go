package task

import (
	"strings"
	"testing"
	"unicode/utf8"

	"chief/internal/brain/markdown"
)

func FuzzTasks(f *testing.F) {
	f.Add("## Inbox\n1. [ ] [t-1] **Pay** 🔁 every week 📅 2027-01-08 [unreviewed:: mail-1a2b] ^id\n" +
		"> - [/] x (due:: [[2027-01-09]]), parent: y\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") { // the vault refuses these
			return
		}
		doc := markdown.Parse(text)
		tasks, _ := Parse("a.md", doc)
		for _, one := range tasks {
			Unmark(doc, one)
			for _, edited := range []string{SetDue(doc, one, "2027-02-03"), first(Complete(doc, one, "2027-01-04"))} {
				if above := text[:doc.Offset(one.Line-1)]; edited != "" && !strings.HasPrefix(edited, above) {
					t.Errorf("an edit changed the lines above: %q", edited)
				}
			}
		}
	})
}

func first(text string, _ error) string { return text }
