package index

import (
	"os"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/vault/vaulttest"
)

func open(t *testing.T) (*vaulttest.Vault, *Index) {
	t.Helper()
	v := vaulttest.New(t)
	ix := New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	return v, ix
}

func wantTasks(t *testing.T, ix *Index, want string) {
	t.Helper()
	vaulttest.Check(t, ix.Refresh())
	tasks, err := ix.OpenTasks()
	vaulttest.Check(t, err)
	var texts []string
	for _, task := range tasks {
		texts = append(texts, task.Text)
	}
	if got := strings.Join(texts, " "); got != want {
		t.Errorf("the tasks are %q, want %q", got, want)
	}
}

func TestAnUnchangedNoteIsNotParsedAgain(t *testing.T) {
	v, ix := open(t)
	v.Put("a.md", "- [ ] a")
	v.Put("b.md", "- [ ] b")
	wantTasks(t, ix, "a b")
	v.Put("b.md", "- [ ] c")
	wantTasks(t, ix, "a c")
	wantTasks(t, ix, "a c")
	if ix.parsed != 3 {
		t.Errorf("%d notes were parsed, want 3", ix.parsed)
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	v, ix := open(t)
	then := time.Now().Add(-time.Hour)
	for _, text := range []string{"a", "b"} {
		v.Put("a.md", "- [ ] "+text)
		vaulttest.Check(t, os.Chtimes(v.Abs("a.md"), then, then))
		wantTasks(t, ix, text)
	}
}

func TestMovedAndDeletedNotesLeaveTheIndex(t *testing.T) {
	v, ix := open(t)
	v.Put("x/y/a.md", "- [ ] a")
	v.Put("b.md", "- [ ] b")
	wantTasks(t, ix, "b a")
	v.Move("x", "Templates")
	wantTasks(t, ix, "b")
	v.Delete("b.md")
	wantTasks(t, ix, "")
}

func TestOnlyTheUsersNotesHoldTasks(t *testing.T) {
	v, ix := open(t)
	for _, path := range []string{
		"desk/inbox/a.md", "desk/archive/a.md", "skills/a/SKILL.md", "routines/a.md", "_templates/a.md", ".trash/a.md",
		"a.txt",
		"a.sync-conflict-20270104-090000-ABCDEFG.md", "a (Sam's conflicted copy 2027-01-04).md",
	} {
		v.Put(path, "- [ ] no")
	}
	v.Put("Notes/Offsite (conflict with the board).MD", "- [ ] yes")
	wantTasks(t, ix, "yes")
}

func TestADamagedIndexRebuildsItself(t *testing.T) {
	v, ix := open(t)
	v.Put("a.md", "- [ ] a")
	for _, damage := range []func() error{
		func() error { return os.WriteFile(ix.file(), []byte(strings.Repeat("rubbish ", 2000)), 0o600) },
		func() error { return os.Truncate(ix.file(), 5000) },
		func() error { return os.RemoveAll(ix.dir) },
	} {
		wantTasks(t, ix, "a")
		vaulttest.Check(t, ix.Close())
		vaulttest.Check(t, damage())
	}
	wantTasks(t, ix, "a")
}

func TestAnEvictedNoteKeepsItsTasksAndIsReported(t *testing.T) {
	v, ix := open(t)
	v.Put("a.md", "- [ ] a")
	wantTasks(t, ix, "a")
	v.Move("a.md", ".a.md.icloud")
	wantTasks(t, ix, "a")
	if problems, _ := ix.Problems(); len(problems) != 1 ||
		!strings.Contains(problems[0].Error(), "a.md: is not downloaded") {
		t.Errorf("got %v", problems)
	}
}
