package vault_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func write(v *vaulttest.Vault, path, text string) (vault.Change, error) {
	return v.Change(vault.User, func(tx *vault.Tx) error {
		tx.Summary = "Write " + path
		return tx.Write(path, text)
	})
}

func TestAnEditSavedMeanwhileIsKept(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("a.md", "one\n")
	tries := 0
	_, err := v.Change(vault.User, func(tx *vault.Tx) error {
		text, _, err := tx.Read("a.md")
		tries++
		if tries == 1 {
			v.Put("a.md", "ONE\n")
		}
		return errors.Join(err, tx.Write("a.md", text+"two\n"))
	})
	vaulttest.Check(t, err)
	v.Want("a.md", "ONE\ntwo\n")
}

func TestAChangeThatCannotBeLoggedIsNotMade(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("a.md", "old")
	v.Put("log", "a file where the folder should be")
	if _, err := write(v, "a.md", "new"); err == nil {
		t.Error("no error")
	}
	v.Want("a.md", "old")
}

func TestWritesStayInsideTheVault(t *testing.T) {
	v, outside := vaulttest.New(t), t.TempDir()
	vaulttest.Check(t, os.WriteFile(filepath.Join(outside, "b.md"), []byte("theirs"), 0o644))
	vaulttest.Check(t, os.Symlink(outside, v.Abs("out")))
	vaulttest.Check(t, os.Symlink(filepath.Join(outside, "b.md"), v.Abs("link.md")))
	for _, path := range []string{"../a.md", filepath.Join(outside, "a.md"), "out/a.md", "link.md"} {
		if _, err := write(v, path, "x"); err == nil {
			t.Errorf("wrote %s", path)
		}
	}
	if entries, _ := os.ReadDir(outside); len(entries) != 1 {
		t.Errorf("outside now holds %v", entries)
	}
}

func TestAWriteKeepsTheModeAndALink(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("real.md", "old")
	vaulttest.Check(t, os.Chmod(v.Abs("real.md"), 0o600))
	vaulttest.Check(t, os.Symlink("real.md", v.Abs("link.md")))
	_, err := write(v, "link.md", "new")
	vaulttest.Check(t, err)
	v.Want("real.md", "new")
	if info, _ := os.Stat(v.Abs("real.md")); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestAnEvictedFileIsNeitherAbsentNorEmpty(t *testing.T) {
	v := vaulttest.New(t)
	v.Put(".todos.md.icloud", "stub")
	if _, err := write(v, "todos.md", "new"); !errors.Is(err, vault.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(v.Abs("todos.md")); !errors.Is(err, fs.ErrNotExist) {
		t.Error("a note was created over the stub")
	}
}

func TestUndoRefusesWhatWasEditedSince(t *testing.T) {
	v := vaulttest.New(t)
	v.Put("a.md", "one\n")
	change, err := write(v, "a.md", "one\ntwo\n")
	vaulttest.Check(t, err)
	for edited, why := range map[string]string{
		"one\ntwo, and my words\n": "edited since", "one\ntwo\n  - my subtask\n": "nested under",
	} {
		v.Put("a.md", edited)
		if _, err := v.Undo(vault.User, change.ID); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v", err)
		}
		v.Want("a.md", edited)
	}
}

func TestAnUndoHappensOnceAndCanBeUndone(t *testing.T) {
	v := vaulttest.New(t)
	change, err := write(v, "a.md", "one\n")
	vaulttest.Check(t, err)
	undo, err := v.Undo(vault.User, change.ID)
	if err != nil || v.Exists("a.md") {
		t.Fatalf("the file is still there: %v", err)
	}
	if _, err := v.Undo(vault.User, change.ID); err == nil {
		t.Error("undone twice")
	}
	_, err = v.Undo(vault.User, undo.ID)
	vaulttest.Check(t, err)
	v.Want("a.md", "one\n")
}

func TestEditThenUndoRestoresEveryByte(t *testing.T) {
	pieces := []string{"a", "b", "- [ ] é", "\n", "\n", "\r\n", "\r", " ", "\t", "\ufeff", "---", "\u2028", "\"", "\\"}
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(s []string) string {
		return strings.Join(s, "")
	})
	v := vaulttest.New(t)
	rapid.Check(t, func(t *rapid.T) {
		versions := rapid.SliceOfN(texts, 2, 4).Draw(t, "versions")
		versions = slices.Compact(versions)
		v.Put("a.md", versions[0])
		var ids []string
		for _, text := range versions[1:] {
			change, err := write(v, "a.md", text)
			if err != nil {
				t.Fatal(err)
			}
			ids = append(ids, change.ID)
		}
		for i, id := range slices.Backward(ids) {
			if _, err := v.Undo(vault.User, id); err != nil || v.Get("a.md") != versions[i] {
				t.Fatalf("got %q, %v; want %q", v.Get("a.md"), err, versions[i])
			}
		}
	})
}

// The user edits one part of a note after the change edited another.
func TestUndoKeepsLaterEditsElsewhere(t *testing.T) {
	v := vaulttest.New(t)
	rapid.Check(t, func(t *rapid.T) {
		n := 0
		lines := func(label string, least int) []string {
			fresh := make([]string, rapid.IntRange(least, 3).Draw(t, label))
			for i := range fresh {
				n++
				fresh[i] = fmt.Sprintf("- %s %d", label, n)
			}
			return fresh
		}
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		note := func(parts ...[]string) string { return strings.Join(slices.Concat(parts...), eol) + eol }
		top, above, old, below, end := lines("top", 0), lines("above", 1), lines("old", 0), lines("below", 1),
			lines("end", 0)
		v.Put("a.md", note(top, above, old, below, end))
		added := lines("added", 1-min(1, len(old)))
		change, err := write(v, "a.md", note(top, above, added, below, end))
		if err != nil {
			t.Fatal(err)
		}
		top, end = lines("new top", 0), lines("new end", 0)
		v.Put("a.md", note(top, above, added, below, end))
		if _, err := v.Undo(vault.User, change.ID); err != nil || v.Get("a.md") != note(top, above, old, below, end) {
			t.Fatalf("got %q, %v", v.Get("a.md"), err)
		}
	})
}
