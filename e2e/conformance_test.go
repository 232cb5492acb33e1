//go:build conformance

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

type recall struct{ questions, first, anyOfFive, allInFive int }

func (r *recall) add(evidence []string, hits []struct{ Path string }) {
	found := 0
	for i, h := range hits {
		if slices.Contains(evidence, h.Path) {
			found++
			if i == 0 {
				r.first++
			}
		}
	}
	r.questions, r.anyOfFive, r.allInFive = r.questions+1, r.anyOfFive+min(found, 1), r.allInFive+found/len(evidence)
}

func (r recall) percent(n int) float64 { return 100 * float64(n) / float64(r.questions) }

func (r recall) String() string {
	return fmt.Sprintf("%d questions: first hit %.1f%%, any in five %.1f%%, all in five %.1f%%", r.questions,
		r.percent(r.first), r.percent(r.anyOfFive), r.percent(r.allInFive))
}

func TestConformanceRecallOnLoCoMo(t *testing.T) {
	lines, err := os.ReadFile(filepath.Join(os.Getenv("DATA"), "locomo/questions.jsonl"))
	check(t, err)
	users := map[string]*user{}
	var all, several, multiHop recall
	for line := range bytes.Lines(lines) {
		var q struct {
			Vault, Question string
			Category        int
			Evidence        []string
		}
		check(t, json.Unmarshal(line, &q))
		u := users[q.Vault]
		if u == nil {
			u = withData(t, filepath.Join("locomo", q.Vault))
			u.chief("init", u.vault, "--yes")
			users[q.Vault] = u
		}
		hits := chiefJSON[[]struct{ Path string }](u, "search", q.Question, "-n", "5")
		all.add(q.Evidence, hits)
		if len(q.Evidence) > 1 {
			several.add(q.Evidence, hits)
		}
		if q.Category == 1 {
			multiHop.add(q.Evidence, hits)
		}
	}
	t.Logf("all, %v\nevidence in several notes, %v\nLoCoMo's multi-hop category, %v", all, several, multiHop)
	if all.percent(all.first) < 73 || all.percent(all.anyOfFive) < 92 || all.percent(all.allInFive) < 81 {
		t.Error("the targets are 73%, 92% and 81%")
	}
}

func TestConformanceCalendars(t *testing.T) {
	type occurrence struct{ Start, End, Summary, Title string }
	var expected struct {
		Cases []struct {
			File, From, To string
			Occurrences    []occurrence
		}
	}
	dir := filepath.Join(os.Getenv("DATA"), "calendars")
	check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected))
	list := func(all []occurrence) (lines []string) {
		for _, o := range all {
			lines = append(lines, o.Start+" "+o.End+" "+strings.TrimSuffix(o.Summary+o.Title, "(no title)"))
		}
		return slices.Sorted(slices.Values(lines))
	}
	for _, c := range expected.Cases {
		u := withVault(t)
		u.chief("connect", "calendar", "it", filepath.Join(dir, c.File))
		if got := list(chiefJSON[[]occurrence](u, "agenda", "--from", c.From, "--to", c.To)); !slices.Equal(got,
			list(c.Occurrences)) {
			t.Errorf("%s gives\n%s\nwant\n%s", c.File, strings.Join(got, "\n"), strings.Join(list(c.Occurrences), "\n"))
		}
	}
	t.Logf("%d cases", len(expected.Cases))
	if len(expected.Cases) < 16 {
		t.Error("cases are missing")
	}
}
