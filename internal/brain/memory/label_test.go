package memory

import (
	"testing"

	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func TestANewLineIsNotPutUnderALabel(t *testing.T) {
	const me = vault.User
	prefer := func(m Memory) (vault.Change, error) { return changeOf(m.Prefer(me, "Call me", "")) }
	about := func(m Memory) (vault.Change, error) { return m.AddAbout(me, "Baker") }
	entry := func(m Memory) (vault.Change, error) { return changeOf(m.AddEntry(me, "Signed")) }
	goal := func(m Memory) (vault.Change, error) { return changeOf(m.AddGoal(me, "Hire", Year)) }
	weekGoal := func(m Memory) (vault.Change, error) { return changeOf(m.AddGoal(me, "Hire", Week)) }
	thread := func(m Memory) (vault.Change, error) { return changeOf(m.SetThread(me, "Oven", "ordered", "")) }
	person := func(m Memory) (vault.Change, error) {
		return changeOf(m.SaveSubject(me, Person, "Ines", SubjectEdit{Note: "Call her"}))
	}
	const prefs, called = "compass/preferences.md", "- 2027-01-04 — Call me\n"
	people := vault.Layout{}.WithDefaults().Folders.People
	for _, c := range []struct {
		add                 func(Memory) (vault.Change, error)
		path, before, after string
	}{
		{prefer, prefs, "## Never\n- Call me\n", "## Never\n- Call me\n\n## Notes\n\n" + called},
		{prefer, prefs, "# Never\n- Guess\n", "# Never\n- Guess\n\n# Notes\n\n" + called},
		{prefer, prefs, "Never:\n- Guess\n", "Never:\n- Guess\n\n## Notes\n\n" + called},
		{prefer, prefs, "## Notes\n- Ask\n## Never\n", "## Notes\n- Ask\n" + called + "## Never\n"},
		{prefer, prefs, "# Preferences\n- Ask\n", "# Preferences\n- Ask\n" + called},
		{about, "references/professional-self.md", "## Not\n- Baker\n", "## Not\n- Baker\n\n## Notes\n\n- Baker\n"},
		{entry, "journal/2027-01-04.md", "## Plans\n- Signed\n",
			"## Plans\n- Signed\n\n## Notes\n\n- 09:00 — Signed\n"},
		{goal, "compass/goals.md", "## 2027\n- Ship\n\nNot:\n- Hire\n", "## 2027\n- Ship\n- Hire\n\nNot:\n- Hire\n"},
		{weekGoal, "weekly/2027-W01-goals.md", "- Ship\n## Not now\n- Move\n", "- Ship\n- Hire\n## Not now\n- Move\n"},
		{thread, "compass/context.md", "## In Flight\n**Paused**\n- A\n",
			"## In Flight\n\n- Oven — ordered\n\n**Paused**\n- A\n"},
		{person, people + "/Ines.md", "## Notes\nNever:\n- Call her\n",
			"## Notes\nNever:\n- Call her\n\n## Notes\n\n- 2027-01-04 — Call her\n"},
	} {
		v, m := open(t)
		v.Put(c.path, c.before)
		change, err := c.add(m)
		vaulttest.Check(t, err)
		_, err = c.add(m)
		vaulttest.Check(t, err)
		v.Want(c.path, c.after)
		_, err = v.Undo(me, change.ID)
		vaulttest.Check(t, err)
		v.Want(c.path, c.before)
	}
}

func TestARescuedTaskKeepsTheLinesUnderIt(t *testing.T) {
	const nested = "- Lease\n  - [ ] Sign\n    - bring the passport\n    - [ ] Copy it\n" +
		"  - [x] Read\n    - [ ] File it\n"
	for path, remove := range map[string]func(Memory) (vault.Change, error){
		"compass/context.md": func(m Memory) (vault.Change, error) {
			return changeOf(m.CloseThread("user", "Lease"))
		},
		"compass/goals.md": func(m Memory) (vault.Change, error) {
			return changeOf(m.FinishGoal("user", "Lease", true))
		},
		"compass/preferences.md": func(m Memory) (vault.Change, error) {
			return changeOf(m.Prefer("user", "Buy", "Lease"))
		},
	} {
		v, m := open(t)
		v.Put(path, "## In Flight\n"+nested)
		v.Put("todos.md", "## Inbox\n- [ ] Bake\n")
		_, err := remove(m)
		vaulttest.Check(t, err)
		v.Want("todos.md", "## Inbox\n- [ ] Bake\n- [ ] Sign\n  - bring the passport\n  - [ ] Copy it\n- [ ] File it\n")
	}
}
