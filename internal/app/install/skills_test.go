package install

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/duty/skill"
	"chief/internal/operation"
)

func newApp(t *testing.T) *app.App {
	opts := app.Options{Dirs: config.ScratchDirs(t.TempDir()), Vault: t.TempDir()}
	a, _, err := Init(opts, Plan{Dir: opts.Vault}, Answers{})
	vaulttest.Check(t, err)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestShippedSkillsNameOnlyToolsAndFactsThatExist(t *testing.T) {
	a := newApp(t)
	skills, problems := a.Operations.Skills.List()
	if len(problems) > 0 || len(skills) != len(skill.Shipped()) {
		t.Fatalf("%d skills, and %v", len(skills), problems)
	}
	for _, s := range skills {
		for _, named := range regexp.MustCompile("`([^` ]+)`").FindAllStringSubmatch(s.Body, -1) {
			if !slices.Contains(s.Tools, named[1]) || !slices.Contains(operation.ToolNames(), named[1]) {
				t.Errorf("%s names %s, which it does not have", s.Name, named[0])
			}
		}
		if prompt, _ := a.Operations.Skills.Prompt(s, ""); strings.Contains(prompt, "Could not be read") ||
			strings.Contains(prompt, "`skill` tool") {
			t.Errorf("%s gives\n%s", s.Name, prompt)
		}
	}
}

func TestABrokenSkillIsNamedByLine(t *testing.T) {
	a := newApp(t)
	path, _, err := a.Operations.Skills.New("user", "mine")
	vaulttest.Check(t, err)
	good, _ := a.Vault.Read(path)
	for edit, want := range map[[2]string]string{
		{"\n", "\r\n"}: "", {"mcp__chief__note", "Bash(git add:*) Read note"}: "",
		{"name: mine", "name: other"}:     ":2: the name",
		{"chief__note", "chief__shell"}:   `:4: "mcp__chief__shell" is not a tool`,
		{"tasks search", "tasks weather"}: `:6: "weather" is not a fact`,
		{"  facts: ", "  facts: [\""}:     "not valid YAML",
	} {
		vaulttest.Check(t, os.WriteFile(a.Vault.Abs(path), []byte(strings.ReplaceAll(good, edit[0], edit[1])), 0o644))
		if _, err := a.Operations.Skills.Find("mine"); (err == nil) != (want == "") || err != nil &&
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", edit, err)
		}
	}
}

func TestAnUpgradeRefreshesOnlyUntouchedSkills(t *testing.T) {
	v := vaulttest.New(t)
	install := func(release string) {
		var texts []skill.Text
		for _, name := range []string{"plain", "edited", "deleted", "own"} {
			texts = append(texts, skill.Text{Name: name, Text: release + "\n"})
		}
		_, err := skill.Library{Vault: v.Vault}.Install(texts, true)
		vaulttest.Check(t, err)
	}
	v.Put("skills/own/SKILL.md", "mine")
	install("one")
	v.Put("skills/plain/SKILL.md", "one\r\n")
	v.Put("skills/edited/SKILL.md", "one, edited")
	v.Delete("skills/deleted/SKILL.md")
	install("two")
	install("one")
	v.Want("skills/plain/SKILL.md", "two\n")
	v.Want("skills/edited/SKILL.md", "one, edited")
	v.Want("skills/own/SKILL.md", "mine")
	if v.Exists("skills/deleted/SKILL.md") {
		t.Error("a deleted skill came back")
	}
}
