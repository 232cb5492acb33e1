package vault

import (
	"errors"
	"os"
	"testing"
	"time"
)

func scratch(t *testing.T) *Vault {
	t.Helper()
	v, err := Open(Options{
		Dir:      t.TempDir(),
		StateDir: t.TempDir(),
		Host:     "laptop",
		Layout:   Layout{}.WithDefaults(),
		Now:      time.Now,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = v.Close() })
	return v
}

func TestAMoveCutShortIsFinishedOrDropped(t *testing.T) {
	for _, landed := range []bool{true, false} {
		v := scratch(t)
		to, from := &file{path: "to.md", after: "answer\n", exists: true}, &file{
			path: "from.md", before: "ask\n", framed: "ask\n", existed: true,
		}
		err := errors.Join(
			os.WriteFile(v.Abs("from.md"), []byte("ask\n"), 0o644),
			v.saveIntent(Change{
				ID: "abcdefgh", Time: v.Now(), Host: v.Host, Files: []FileEdit{to.edit(), from.edit()},
			}),
		)
		if landed {
			err = errors.Join(err, os.WriteFile(v.Abs("to.md"), []byte("answer\n"), 0o644))
		}
		if err := errors.Join(err, v.Recover(), v.Recover()); err != nil {
			t.Fatal(err)
		}
		log, _ := v.Log(0)
		if v.Exists("to.md") != landed || v.Exists("from.md") == landed || (len(log) == 1) != landed {
			t.Errorf("landed %v: to %v, from %v, %d logged", landed, v.Exists("to.md"), v.Exists("from.md"), len(log))
		}
	}
}

// Editors take no lock, so a save can land in the file that a rename has just replaced.
func TestASaveIntoTheReplacedFileIsKept(t *testing.T) {
	v := scratch(t)
	const before = "one\n\n\n\ntwo\n"
	if err := os.WriteFile(v.Abs("a.md"), []byte(before), 0o644); err != nil {
		t.Fatal(err)
	}
	editor, err := os.OpenFile(v.Abs("a.md"), os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer editor.Close()
	_, err = v.Change(User, func(tx *Tx) error { return tx.Write("a.md", before+"three\n") })
	_, lateErr := editor.WriteAt([]byte("ONE"), 0)
	if err := errors.Join(err, lateErr,
		v.keepLateEdits([]*file{{path: "a.md", held: editor, before: before}})); err != nil {
		t.Fatal(err)
	}
	if got, _ := v.Read("a.md"); got != "ONE\n\n\n\ntwo\nthree\n" {
		t.Errorf("got %q", got)
	}
}

func TestAChangeIsLoggedThoughItsNoteHasGoneSince(t *testing.T) {
	v := scratch(t)
	note := &file{path: "ask.md", after: "ask\n", exists: true}
	change := Change{ID: "abcdefgh", Time: v.Now(), Host: v.Host, Files: []FileEdit{note.edit()}}
	inTheWay := v.Abs(changes.File(v, change.Time))
	if err := errors.Join(v.saveIntent(change), os.WriteFile(v.Abs("ask.md"), []byte("ask\n"), 0o644),
		os.MkdirAll(inTheWay, 0o755)); err != nil {
		t.Fatal(err)
	}
	if v.logChange(change) == nil {
		t.Fatal("the log took it")
	}
	if err := errors.Join(os.Remove(inTheWay), os.Remove(v.Abs("ask.md")), v.Recover(), v.Recover()); err != nil {
		t.Fatal(err)
	}
	if log, _ := v.Log(0); len(log) != 1 || v.Exists("ask.md") {
		t.Errorf("%d logged; the note is back: %v", len(log), v.Exists("ask.md"))
	}
}

func TestALateEditDoesNotDisplaceAChangeThatWaitsToBeLogged(t *testing.T) {
	v := scratch(t)
	note := &file{path: "a.md", after: "one\n", exists: true}
	change := Change{ID: "abcdefgh", Time: v.Now(), Host: v.Host, Files: []FileEdit{note.edit()}}
	err := errors.Join(v.saveIntent(change), os.WriteFile(v.Abs("a.md"), []byte("one\n"), 0o644), v.markMade(),
		v.keepLateEdit(note, "two\n"), v.Recover())
	if log, _ := v.Log(0); err != nil || len(log) != 2 {
		t.Errorf("%d logged: %v", len(log), err)
	}
}
