package primer

import (
	"fmt"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
)

type asks []desk.Note

func (a asks) Pending() ([]desk.Note, error) { return a, nil }
func (asks) Paused() bool                    { return false }

func TestTheContextFitsHoweverLargeTheFilesGrow(t *testing.T) {
	for _, padding := range []string{"", strings.Repeat("長🙂", 400)} {
		v := vaulttest.New(t)
		many := func(format string) string {
			var b strings.Builder
			for i := range 600 {
				fmt.Fprintf(&b, format+"\n", i, padding)
			}
			return b.String()
		}
		v.Put("references/professional-self.md", many("- Self %d %s"))
		v.Put("compass/preferences.md", many("- 2026-01-01 — Old %d %s")+"- 2027-01-03 — The newest correction\n")
		v.Put("compass/goals.md", "## This quarter\n"+many("- Goal %d %s"))
		v.Put("compass/context.md", "## In Flight\n"+many("- Thread %d — %s"))
		v.Put("compass/decisions.md", many("## Decision %d\nBecause %s"))
		v.Put("journal/2027-01-04.md", many("- 09:00 Entry %d %s"))
		v.Put("todos.md", many("- [ ] Task %d %s 📅 2027-01-04"))
		ix := index.New(v.Vault, t.TempDir())
		defer ix.Close()
		c := Primer{
			Memory: memory.Memory{Vault: v.Vault, Index: ix},
			Asks:   asks{{Ask: desk.Ask{ID: "a7k2m", Type: desk.Question, Question: "Ship it?"}}},
		}.Build(Occasion{})
		if len(c.Text) > 9500 || len(c.Text) < 8000 {
			t.Errorf("the context has %d bytes", len(c.Text))
		}
		for _, want := range []string{
			"Monday 4 January 2027", "The newest correction", "Self 0", "Goal 0", "Thread 0", "Decision 599",
			"Entry 599", "Task 0", "[a7k2m] Ship it?",
			"more, in compass/preferences.md", "more, in `chief task list`",
		} {
			if !strings.Contains(c.Text, want) {
				t.Errorf("%q is missing", want)
			}
		}
	}
}
