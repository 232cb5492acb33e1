package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual() []string {
	return slices.Concat(must(filepath.Glob("../*.md")), must(filepath.Glob("../docs/*.md")))
}

// These would reach an account, a service manager or a terminal, or wait for a person. Only their
// command and flags are checked here; other tests run each against a server of its own.
var needsTheWorld = regexp.MustCompile(`^chief (connect (model|calendar|mail|meetings|server|telegram|slack|tool)|service|fleet \w|chat\s*(#|$))|--wait`)

func TestTheExamplesInTheDocsRun(t *testing.T) {
	t.Parallel()
	for _, file := range manual() {
		blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(must(os.ReadFile(file))), "\\\n", ""), -1)
		if len(blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.chief("init", u.vault, "--yes")
			u.chief("person", "Dana Example", "--new")
			u.withModel(hello)
			u.chief("chat", "Hello")
			u.folder("code/api")
			for _, block := range blocks {
				for _, line := range regexp.MustCompile(`(?m)^(?:\w+=\$\()?(chief .*?)(?:\)\s+#.*)?$`).FindAllStringSubmatch(block[1], -1) {
					u.runExample(line[1])
				}
			}
		})
	}
}

func (u *user) runExample(line string) {
	type item struct{ ID string }
	switch {
	case needsTheWorld.MatchString(line):
		line, _, _ = strings.Cut(line, " #")
		line, _, _ = strings.Cut(line, " -- ")
		words := strings.Fields(line)
		if out := string(must(u.command("sh", "-c", line+" --help").CombinedOutput())); !strings.Contains(out,
			"Usage:\n  "+strings.Join(words[:min(3, len(words))], " ")) && words[1] != "ask" {
			u.t.Errorf("%s\ngives %s", line, out)
		}
		return
	case strings.Contains(line, "CHANGE"):
		line = strings.Replace(line, "CHANGE", chiefJSON[[]item](u, "log")[0].ID, 1)
	case strings.HasPrefix(line, "chief task") && strings.Contains(line, " ID"):
		line = strings.Replace(line, "ID", chiefJSON[[]item](u, "task", "list")[0].ID, 1)
	case strings.Contains(line, " ID"):
		line = strings.Replace(line, "ID", chiefJSON[item](u, "ask", "Next?", "--option", "Yes").ID, 1)
	}
	if out, err := u.command("sh", "-c", strings.Replace(line, " [ID]", "", 1)).CombinedOutput(); err != nil {
		u.t.Errorf("%s\ngives %v: %s", line, err, out)
	}
}

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, file := range manual() {
		text := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(string(must(os.ReadFile(file))), "")
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(file), cmp.Or(link[1], filepath.Base(file))))
			anchors := strings.ReplaceAll(regexp.MustCompile(`[^\w\n#  -]`).ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if err != nil || link[2] != "" && !strings.Contains(anchors, "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s", file, link[0])
			}
		}
	}
}
