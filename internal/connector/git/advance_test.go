package git

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAdvanceNeverLeavesACommitBehind(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	r, ctx := Repo{Dir: t.TempDir(), Author: "test"}, t.Context()
	err := r.Init(ctx, "main")
	var commits []string
	for _, text := range []string{"one", "two"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(r.Dir, "a.md"), []byte(text), 0o600),
			r.Commit(ctx, text, []string{"a.md"}))
		commits = append(commits, r.Resolve(ctx, "HEAD"))
	}
	if err != nil {
		t.Fatal(err)
	}
	err = r.Advance(ctx, commits[0])
	if text, _ := os.ReadFile(filepath.Join(r.Dir, "a.md")); err == nil || string(text) != "two" {
		t.Errorf("the file holds %q; %v", text, err)
	}
}
