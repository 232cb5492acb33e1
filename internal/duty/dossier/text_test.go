package dossier

import (
	"fmt"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault/vaulttest"
)

type noAsks struct{}

func (noAsks) Pending() ([]desk.Note, error) { return nil, nil }

func compile(t *testing.T, v *vaulttest.Vault, kind memory.Kind, name string) Dossier {
	t.Helper()
	ix := index.New(v.Vault, t.TempDir())
	defer ix.Close()
	c := Compiler{
		Memory: memory.Memory{Vault: v.Vault, Index: ix}, Searcher: search.Searcher{Vault: v.Vault, Index: ix},
		Desk: desk.New(v.Vault), Asks: noAsks{},
	}
	d, err := c.Compile(kind, name)
	vaulttest.Check(t, err)
	return d
}

func TestABriefingKeepsHeadings(t *testing.T) {
	v := vaulttest.New(t)
	v.Put(v.Layout.Folders.People+"/Ines Roth.md", "# Ines Roth\n## Never\n- Call at home\n## Notes\n- Likes rye\n")
	v.Put("notes/Party.md", "# Party\n## Do not invite\n- Ines Roth\n")
	text := compile(t, v, memory.Person, "Ines").Text()
	for _, want := range []string{"- Never: Call at home\n- Likes rye\n", "Do not invite: "} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
}

func TestABriefingKeepsTodaysCorrection(t *testing.T) {
	var facts, news string
	for i := range 9 {
		facts += fmt.Sprintf("- Supplier %d is local\n", i)
		news += fmt.Sprintf("- 2026-12-%d — Batch %d came\n", 20-i, i)
	}
	const what, today = "# Oven\nA deck oven for the shop.\n", "- 2027-01-04 — It costs 9000\n"
	for _, note := range []string{
		what + facts + "## Notes\n" + today,
		what + "## Notes\n" + today + news,
		what + "## Notes\n" + today + "## Suppliers\n" + facts,
		what + "## Notes\n" + today + strings.ReplaceAll(news, "2026", "2027"),
	} {
		v := vaulttest.New(t)
		v.Put(v.Layout.Folders.Projects+"/Oven.md", note)
		d := compile(t, v, memory.Project, "Oven")
		_, notes, _ := strings.Cut(d.Text(), "Notes:\n")
		if !strings.HasPrefix(notes, "- A deck oven") || !strings.Contains(notes, today) {
			t.Errorf("the notes are\n%s", notes)
		}
		if leading := strings.Join(d.Lines()[2:5], "\n"); !strings.Contains(leading, "9000") {
			t.Errorf("the context would start with\n%s", leading)
		}
	}
}
