package brief

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

type noAsks struct{}

func (noAsks) Pending() ([]desk.Note, error) { return nil, nil }

const monday = "daily/20270104--monday.md"

// open returns a vault, and a function that writes and returns its brief.
func open(t *testing.T) (*vaulttest.Vault, func() Brief) {
	v := vaulttest.New(t)
	ix := index.New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	b := Briefer{
		Memory:    memory.Memory{Vault: v.Vault, Index: ix},
		Desk:      desk.New(v.Vault),
		Asks:      noAsks{},
		StaleDays: 7,
		MaxActive: 7,
	}
	return v, func() Brief {
		t.Helper()
		brief, err := b.Build()
		vaulttest.Check(t, err)
		_, err = b.Write(vault.User, brief)
		vaulttest.Check(t, err)
		return brief
	}
}

func TestHandEditsAreNewsOnce(t *testing.T) {
	v, brief := open(t)
	v.Put("a.md", "- [ ] Pay\n")
	v.Put("compass/context.md", "## In Flight\n- Hiring — two calls\n- Lease — signed\n")
	brief()
	v.Put("a.md", "- [x] Pay\n- [ ] Call\n")
	v.Put("compass/context.md", "## In Flight\n- Hiring — offer out\n")
	v.Pass(24 * time.Hour)
	const want = "Done: Pay|Closed: Lease|In flight: Hiring — offer out|New task: Call|Edited: [[a]]"
	for range 2 {
		if got := strings.Join(brief().Moved, "|"); got != want {
			t.Errorf("got %q", got)
		}
	}
	v.Pass(24 * time.Hour)
	if len(brief().Moved) != 0 {
		t.Errorf("old news came back: %q", brief().Moved)
	}
}

func TestThePageFitsItsLimitAndCountsTheRest(t *testing.T) {
	v, brief := open(t)
	var tasks string
	for i := range 100 {
		tasks += fmt.Sprintf("- [ ] Now %d 📅 2027-01-04\n- [ ] Late %d 📅 2027-01-01\n", i, i)
	}
	v.Put("todos.md", tasks)
	text := brief().Text
	if n := strings.Count(v.Get(monday), "\n"); n != 30 {
		t.Errorf("the page has %d lines", n)
	}
	for _, label := range []string{"Due today", "3 days overdue"} {
		if more := fmt.Sprintf("…and %d more", 100-strings.Count(text, label)); !strings.Contains(text, more) {
			t.Errorf("%q is missing from\n%s", more, text)
		}
	}
}

func TestRunningAgainKeepsWhatOthersWrote(t *testing.T) {
	v, brief := open(t)
	v.Put(monday, "---\nmood: fine\n---\nWritten before the brief\n")
	v.Put("todos.md", "- [ ] Pay 📅 2027-01-04\n")
	brief()
	v.Put(monday, strings.Replace(v.Get(monday), "- Due today: Pay\n", "- Due today: Pay\n  - by card\n", 1)+
		"\n## Notes\nWritten after\n")
	v.Put("todos.md", "- [x] Pay 📅 2027-01-04\n")
	brief()
	page := v.Get(monday)
	for _, once := range []string{
		"mood: fine", "Written before the brief", "  - by card", "## Notes\nWritten after\n", "## Today",
	} {
		if strings.Count(page, once) != 1 || strings.Contains(page, "Due today") {
			t.Fatalf("want %q once, and no stale line, in\n%s", once, page)
		}
	}
	brief()
	v.Want(monday, page)
}

func TestTheTemplateSetsSectionsOrderAndLimit(t *testing.T) {
	v, brief := open(t)
	v.Put("todos.md", "- [ ] A 📅 2027-01-04\n- [ ] B 📅 2027-01-04\n- [ ] C 📅 2027-01-04\n")
	v.Put("compass/brief-template.md", "---\r\nmax_lines: 5\r\n---\r\n{{ Asks }}\r\n## Do\r\n{{today}}\r\n")
	if got := brief().Text; got != "No open questions.\n## Do\n- Due today: A\n- …and 2 more\n" {
		t.Errorf("got %q", got)
	}
	v.Put("compass/brief-template.md", "# Day\n{{wether}}\n")
	if b := brief(); len(b.Problems) != 1 || !strings.Contains(b.Problems[0].Error(), "brief-template.md:2") ||
		!strings.Contains(b.Text, "Due today: C") {
		t.Errorf("got %v and\n%s", b.Problems, b.Text)
	}
}

func TestAHeadingOfTheUsersStaysTheirs(t *testing.T) {
	v, brief := open(t)
	const mine = "## Today\n- dentist at 3\n\n## Log\nslept badly\n"
	v.Put(monday, mine)
	brief()
	v.Put("todos.md", "- [ ] Pay 📅 2027-01-04\n")
	if text := brief().Text; !strings.HasPrefix(v.Get(monday), mine+"\n"+text) {
		t.Errorf("the page is\n%s", v.Get(monday))
	}
}

func TestTemplateLinesThatWereFilledInAreNotWrittenAgain(t *testing.T) {
	v, brief := open(t)
	v.Put("compass/brief-template.md", "# {{date}}\n- [ ] Exercise\nMood:\n{{asks}}\n")
	brief()
	page := strings.NewReplacer("[ ]", "[x]", "Mood:", "Mood: fine").Replace(v.Get(monday))
	v.Put(monday, page)
	brief()
	brief()
	v.Want(monday, page)
}

func TestNewDatesAndDeletionsAreNews(t *testing.T) {
	v, brief := open(t)
	v.Put("todos.md", "- [ ] Pay 📅 2027-02-01\n- [ ] Call\n")
	v.Put("a.md", "A note")
	brief()
	v.Put("todos.md", "- [ ] Pay 📅 2027-03-01\n")
	v.Delete("a.md")
	v.Pass(24 * time.Hour)
	if got := strings.Join(brief().Moved,
		"|"); got != "Now due 2027-03-01: Pay|Deleted or reworded: 1 task|Deleted: 1 note" {
		t.Errorf("got %q", got)
	}
}
