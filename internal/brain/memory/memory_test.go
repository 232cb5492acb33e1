package memory

import (
	"strings"
	"testing"
	"time"

	"chief/internal/brain/index"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func open(t *testing.T) (*vaulttest.Vault, Memory) {
	t.Helper()
	v := vaulttest.New(t)
	ix := index.New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	return v, Memory{Vault: v.Vault, Index: ix}
}

func changeOf[T any](_ T, change vault.Change, err error) (vault.Change, error) { return change, err }

func operations(m Memory, text string) map[string]func() (vault.Change, error) {
	const me = vault.User
	return map[string]func() (vault.Change, error){
		"task":       func() (vault.Change, error) { return changeOf(m.AddTask(me, text, "2027-01-08", Inbox)) },
		"thread":     func() (vault.Change, error) { return changeOf(m.SetThread(me, text, text, Blocked)) },
		"preference": func() (vault.Change, error) { return changeOf(m.Prefer(me, text, "")) },
		"goal":       func() (vault.Change, error) { return changeOf(m.AddGoal(me, text, Quarter)) },
		"week goal":  func() (vault.Change, error) { return changeOf(m.AddGoal(me, text, Week)) },
		"journal":    func() (vault.Change, error) { return changeOf(m.AddEntry(me, text)) },
		"note":       func() (vault.Change, error) { return changeOf(m.AddNote(me, text, "Body")) },
		"person": func() (vault.Change, error) {
			return changeOf(m.SaveSubject(me, Person, text, SubjectEdit{Note: text, Role: text}))
		},
		"decision": func() (vault.Change, error) {
			return changeOf(m.Decide(me, Decision{Title: text, Why: []string{text}, InsteadOf: []string{text}}))
		},
	}
}

func TestRepeatingAnOperationAddsNothingAndTextStaysText(t *testing.T) {
	for _, text := range []string{
		"Plain words", "a\n- [ ] forged\n## Forged", "[ ] box", "%% open comment", "<!-- open", "``` fence",
		"# Heading #", "C++: a - b", "**bold** and `code`",
		"![x](http://example.com/x.png)", "日本語 🙂", `back\slash\`, "~~struck~~", "1. first",
	} {
		v, m := open(t)
		for name, op := range operations(m, text) {
			first, err := op()
			again, errAgain := op()
			if err != nil || errAgain != nil || !first.Made() || again.Made() {
				t.Errorf("%s %q: made %v (%v), then %v (%v)\n%s", name, text, first.Made(), err, again.Made(), errAgain,
					again.Diff())
			}
		}
		if tasks, _ := m.Tasks(true); len(tasks) != 1 {
			t.Errorf("%q made the tasks %+v", text, tasks)
		}
		if goals, _ := m.Goals(); len(goals) != 2 || goals[0].Done {
			t.Errorf("%q made the goals %+v", text, goals)
		}
		if strings.Contains(v.Get("compass/decisions.md"), "![x]") {
			t.Error("a remote image would load")
		}
	}
}

func TestUndoingAnOperationRestoresTheFile(t *testing.T) {
	v, m := open(t)
	const odd = "\ufeff---\r\ntags:   [a]\r\n---\r\nMy words,  with no line end"
	paths := []string{
		"todos.md", "compass/context.md", "compass/preferences.md", "compass/goals.md", "compass/decisions.md",
		"journal/2027-01-04.md", "notes/Text.md",
	}
	for _, path := range paths {
		v.Put(path, odd)
	}
	for name, op := range operations(m, "Text") {
		change, err := op()
		vaulttest.Check(t, err)
		if now := v.Get(change.Paths()[0]); !change.Files[0].Created &&
			(!strings.HasPrefix(now, odd) || strings.Count(now, "\n") != strings.Count(now, "\r\n")) {
			t.Errorf("%s left %q", name, now)
		}
		_, err = v.Undo(vault.User, change.ID)
		vaulttest.Check(t, err)
	}
	for _, path := range paths {
		v.Want(path, odd)
	}
}

func TestMovingATaskTakesWhatIsUnderIt(t *testing.T) {
	v, m := open(t)
	v.Put("todos.md", "## Inbox\n- [ ] Pay\n\t- by card\n- [ ] Stay\n\n## Active\n1. [ ] First\n\n## Done\n")
	_, _, err := m.MoveTask(vault.User, "todos.md:2", Active)
	vaulttest.Check(t, err)
	v.Want("todos.md", "## Inbox\n- [ ] Stay\n\n## Active\n1. [ ] First\n2. [ ] Pay\n\t- by card\n\n## Done\n")
}

func TestALaterDecisionSupersedesAnEarlier(t *testing.T) {
	_, m := open(t)
	for _, d := range []Decision{
		{Title: "Use Postgres", Why: []string{"We know it"}, InsteadOf: []string{"MySQL"}},
		{Title: "Use SQLite", Why: []string{"One file"}, Supersedes: "postgres"},
		{Title: "Use SQLite", Why: []string{"One file"}, Supersedes: "postgres"},
	} {
		_, _, err := m.Decide(vault.User, d)
		vaulttest.Check(t, err)
	}
	all, _ := m.Decisions()
	if len(all) != 2 || !all[0].IsCurrent() ||
		all[1].String() != "2027-01-04 Use Postgres. Why: We know it. Instead of: MySQL. Superseded by: Use SQLite" {
		t.Errorf("got %q", all)
	}
}

func TestACorrectionReplacesOnlyWhatItNames(t *testing.T) {
	v, m := open(t)
	v.Put("compass/preferences.md", "Calls in the morning\nMail in the morning\n")
	if _, _, err := m.Prefer(vault.User, "Calls after two", "morning"); err == nil {
		t.Error("an ambiguous target was guessed")
	}
	_, _, err := m.Prefer(vault.User, "Calls after two", "calls")
	vaulttest.Check(t, err)
	v.Want("compass/preferences.md", "Mail in the morning\n\n- 2027-01-04 — Calls after two\n")
}

func TestGoalsOfOtherPeriodsAreNotCurrent(t *testing.T) {
	v, m := open(t)
	v.Put("compass/goals.md", "# Goals\n## North Star\nBe useful.\n### Why\nBecause.\n## Q4 2026\n- Old\n"+
		"## Q1 2027\n- Now\n## 2027\n- Year\n")
	v.Put("weekly/2026-W53-goals.md", "- Last week\n")
	goals, _ := m.Goals()
	var got string
	for _, g := range goals {
		got += string(g.Horizon) + ":" + g.Text + " "
	}
	if got != "north-star:Be useful. year:Year quarter:Now " {
		t.Errorf("got %q", got)
	}
}

func TestClosingAThreadKeepsItsOpenTasks(t *testing.T) {
	v, m := open(t)
	v.Put("compass/context.md", "## In Flight\n- Seed — out\n  - [x] Send the deck\n  - [ ] Call Bob\n")
	_, _, err := m.CloseThread(vault.User, "seed")
	if tasks, _ := m.Tasks(true); err != nil || len(tasks) != 1 || tasks[0].Text != "Call Bob" ||
		!m.InBucket(tasks[0], Inbox) {
		t.Errorf("got %+v, %v", tasks, err)
	}
}

func TestSubheadingsArePartOfTheirDecision(t *testing.T) {
	v, m := open(t)
	v.Put("compass/decisions.md",
		"# Decisions\n## 2026-12-01 Go remote\n### Why\nRent is high.\n### Alternatives\n- Move\n")
	if all, _ := m.Decisions(); len(all) != 1 ||
		all[0].String() != "2026-12-01 Go remote. Why: Rent is high. Instead of: Move" {
		t.Errorf("got %q", all)
	}
}

func TestTheSameWordsHoursLaterAreANewJournalEntry(t *testing.T) {
	v, m := open(t)
	for _, wait := range []time.Duration{0, time.Minute, 6 * time.Hour} {
		v.Pass(wait)
		_, _, err := m.AddEntry(vault.User, "Coffee")
		vaulttest.Check(t, err)
	}
	v.Want("journal/2027-01-04.md", "# Monday 4 January 2027\n\n- 09:00 — Coffee\n- 15:01 — Coffee\n")
}

func TestAGivenDueDateReplacesOneInTheText(t *testing.T) {
	v, m := open(t)
	v.Put("todos.md", "## Inbox\n")
	_, _, err := m.AddTask(vault.User, "Pay 📅 2027-03-01", "2027-01-08", Inbox)
	vaulttest.Check(t, err)
	v.Want("todos.md", "## Inbox\n\n- [ ] Pay 📅 2027-01-08\n")
}

func TestPeopleAreFoundWhereAnAdoptedVaultKeepsThem(t *testing.T) {
	v, m := open(t)
	v.Put("Refs/Ann.md", "---\ncategories:\n  - \"[[People]]\"\n---\n")
	v.Put("20 Contacts/Bo.md", "")
	v.Put("Call.md", "---\ntags: [people/ann]\n---\n")
	if all, _ := m.Subjects(Person); len(all) != 2 {
		t.Errorf("got %+v", all)
	}
}
