package primer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
)

const (
	soul        = "SOUL.md"
	longTerm    = "MEMORY.md"
	self        = "references/professional-self.md"
	preferences = "compass/preferences.md"
	goals       = "compass/goals.md"
	threads     = "compass/context.md"
	decisions   = "compass/decisions.md"
	journal     = "journal/2027-01-04.md"
)

func contextWith(t *testing.T, path, text string) string {
	t.Helper()
	v := vaulttest.New(t)
	v.Layout.Files.Soul, v.Layout.Files.Memory = soul, longTerm
	v.Put(path, text)
	ix := index.New(v.Vault, t.TempDir())
	defer ix.Close()
	return Primer{Memory: memory.Memory{Vault: v.Vault, Index: ix}, Asks: asks{}}.Build(Occasion{}).Text
}

func TestALineKeepsWhatItStandsUnder(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       []string
	}{
		{soul, "# Soul\n## Always\n- Be brief\n## Never\n- Guess\n### Mail\n- Send it\n",
			[]string{"Always: Be brief", "Never: Guess", "Never › Mail: Send it"}},
		{soul, "# Never\n- Guess\n", []string{"Never: Guess"}},
		{soul, "# SOUL.md - Who you are\nBe kind.\n", []string{"Be kind."}},
		{soul, "Never:\n\n- Guess\n- Shout\n\nBe kind.\n", []string{"Never: Guess", "Never: Shout", "Be kind."}},
		{soul, "**Never**\n\nGuess.\n\nShout.\n\n**Always:**\n- Ask\n\nBe kind.\n",
			[]string{"Never: Guess.", "Never: Shout.", "Always: Ask", "Be kind."}},
		{soul, "Never:\nIn mail:\n- Shout\n", []string{"Never › In mail: Shout"}},
		{soul, "> [!warning] Never\n> - Shout\n", []string{"[!warning] Never: Shout"}},
		{soul, "| Do | Avoid |\n|---|---|\n| Ask | Guess |\n", []string{"| Do | Avoid |: | Ask | Guess |"}},
		{soul, "- Mail\n  - Never\n    - Shout\n  - Sign it\n", []string{"Mail - Never (- Shout) - Sign it"}},
		{self, "# About me\n## Former jobs\n- Baker\n", []string{"Former jobs: Baker"}},
		{longTerm, "## No longer true\n- We use Perl\n", []string{"No longer true: We use Perl"}},
		{preferences, "# Preferences\n## Never\n- 2027-01-02 — Book Fridays\n",
			[]string{"2027-01-02 Never: Book Fridays"}},
		{goals, "# Goals\n## This year\n- Ship\n\nNot yet:\n- Hire\n## Avoid\n- Debt\n",
			[]string{"(year) Ship", "(year) Not yet: Hire", "(other) Avoid: Debt"}},
		{threads, "## In Flight\n- Lease — sent\n### On hold\n- Oven — quoted\n",
			[]string{"(in-flight) Lease — sent", "(in-flight) On hold: Oven — quoted"}},
		{journal, "# Monday 4 January 2027\n- 08:00 Baked\n## Tomorrow\n- Sign the lease\n",
			[]string{"2027-01-04 Tomorrow: Sign the lease", "2027-01-04 08:00 Baked"}},
		{decisions, "# Decisions\n## Rejected\n### Use Perl\nToo old\n", []string{"Rejected: Use Perl. Why: Too old"}},
		{decisions, "## 2027-01-02 Use Go\nAlternatives:\n- Perl\n\nIt is quick\n### Risks\n- Hiring\n",
			[]string{"2027-01-02 Use Go. Why: It is quick; Risks: Hiring. Instead of: Perl"}},
	} {
		var got []string
		for line := range strings.Lines(contextWith(t, c.path, c.text)) {
			if text, isItem := strings.CutPrefix(line, "- "); isItem {
				got = append(got, strings.TrimSpace(text))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with\n%s\ngives %q\nwant  %q", c.path, c.text, got, c.want)
		}
	}
}

func filler(format string) string {
	var text strings.Builder
	for i := range 400 {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestTheNewestStaysWhicheverWayANoteIsOrdered(t *testing.T) {
	const old, fresh = "- 2025-02-01 The gate code is 1111\n", "- 2027-01-02 The gate code is 2222\n"
	dated := filler("- 2026-03-01 Supplier %d delivers flour on time")
	undated := filler("- Supplier %d delivers flour on time")
	const fact, correction = "- The gate code is 1111\n", "- Correction: it opens with code 2222\n"
	notes := map[string]string{
		"oldest first":            old + dated + fresh,
		"newest first":            fresh + dated + old,
		"newest first, added to":  "- 2026-12-01 Rye is up\n" + dated + old + fresh,
		"dated headings":          "## 2027-01-02\n- Code 2222\n## 2026-03-01\n" + undated + "## 2025-02-01\n" + fact,
		"no dates":                fact + undated + "- The gate code is 2222\n",
		"no dates, newest first":  correction + undated + fact,
		"corrected in the middle": fact + undated + correction + undated,
		"restated in the middle":  fact + undated + "- The gate code is 2222\n" + undated,
	}
	for name, text := range notes {
		for _, path := range []string{soul, longTerm, self, preferences} {
			if path == preferences && strings.HasSuffix(name, "in the middle") {
				continue // preferences are cut from the old end, so the fact goes too
			}
			context := contextWith(t, path, text)
			if !strings.Contains(context, "2222") || !strings.Contains(context, "Left out") {
				t.Errorf("%s, %s: the correction is cut", path, name)
			}
		}
	}
}

func TestTheNewestStaysInEveryList(t *testing.T) {
	for _, c := range []struct{ path, text string }{
		{goals, "## This year\n" + filler("- Open shop number %d in town") + "- Latest\n"},
		{threads, "## In Flight\n" + filler("- Order %d — on its way to us") + "- Latest — new\n"},
		{journal, "- 08:50 Latest\n" + filler("- 07:00 Batch %d")},
		{decisions, "## 2027-01-02 Latest\n" + filler("## 2027-01-02 Choice %d") + "## 2026-01-01 First\n"},
		{longTerm, "- Never\n" + filler("  - 2026-03-01 Buy from mill %d") + "  - 2027-01-02 Latest\n"},
	} {
		context := contextWith(t, c.path, c.text)
		if !strings.Contains(context, "Latest") || !strings.Contains(context, "Left out") {
			t.Errorf("%s: the newest line is cut", c.path)
		}
	}
}
