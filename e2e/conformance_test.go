//go:build conformance

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withData returns a user whose vault is a copy of a folder of other people's data.
func withData(t *testing.T, folder string) *user {
	u := newUser(t)
	check(t, os.CopyFS(u.vault, os.DirFS(filepath.Join(os.Getenv("DATA"), folder))))
	return u
}

func TestConformanceARealVaultIsLeftByteIdentical(t *testing.T) {
	u := withData(t, "vaults/kepano")
	before, err := sumFiles(u.vault)
	check(t, err)
	u.chief("init", u.vault, "--yes")
	if page := u.chief("brief"); !strings.Contains(page, "## Today") || strings.Contains(page, "Could not read") {
		t.Errorf("the brief is\n%s", page)
	}
	after, err := sumFiles(u.vault)
	check(t, err)
	for path, sum := range before {
		if after[path] != sum {
			t.Errorf("%s has changed", path)
		}
	}
	if len(before) < 100 {
		t.Fatalf("the vault has only %d files", len(before))
	}
	t.Logf("%d files are byte-identical; %d were added", len(before), len(after)-len(before))
}
