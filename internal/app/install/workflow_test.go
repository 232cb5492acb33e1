package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"chief/internal/app"
	"chief/internal/brain/vault/vaulttest"
)

type workflowStep struct {
	ID, Uses, Run string
	With          map[string]any
}

func workflowSteps(t *testing.T) []workflowStep {
	t.Helper()
	var file struct {
		Jobs struct {
			Tick struct{ Steps []workflowStep }
		}
	}
	vaulttest.Check(t, yaml.Unmarshal([]byte(workflow+"            host = 'github'\n"), &file))
	return file.Jobs.Tick.Steps
}

// runner runs the workflow's scripts as GitHub does, in a scratch home.
type runner struct {
	t    *testing.T
	home string
}

func (r runner) shell(script string, env ...string) (string, error) {
	cmd := exec.Command("bash", "-e", "-c", script)
	cmd.Dir = r.home
	cmd.Env = slices.Concat(env, []string{
		"HOME=" + r.home,
		"PATH=" + r.home + ":" + os.Getenv("PATH"),
		"RUNNER_TEMP=" + r.t.TempDir(),
		"GITHUB_OUTPUT=" + filepath.Join(r.home, "output"),
	})
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (r runner) must(script string, env ...string) string {
	r.t.Helper()
	out, err := r.shell(script, env...)
	if err != nil {
		r.t.Fatalf("%v: %s", err, out)
	}
	return out
}

func (r runner) script(id string) string {
	r.t.Helper()
	steps := workflowSteps(r.t)
	at := slices.IndexFunc(steps, func(s workflowStep) bool { return s.ID == id })
	if at < 0 {
		r.t.Fatalf("the workflow has no step %s", id)
	}
	return steps[at].Run
}

func (r runner) standIn(program, script string) {
	vaulttest.Check(r.t, os.WriteFile(filepath.Join(r.home, program), []byte("#!/bin/bash\n"+script), 0o700))
}

func TestTheWorkflowBuildsTheCommitThatItsRefNames(t *testing.T) {
	r := runner{t, t.TempDir()}
	r.standIn("go", `git rev-parse HEAD > "$3"`)
	const git = "git -C source -c user.name=Test -c user.email=test@example.com "
	commit := func() string { return r.must(git + "commit -q --allow-empty -m next; " + git + "rev-parse HEAD") }
	source := "SOURCE=file://" + filepath.Join(r.home, "source")
	wantBuilt := func(ref, want string) {
		t.Helper()
		r.must(r.script("source"), source, "REF="+ref)
		found := r.must("tail -n 1 output | cut -d = -f 2")
		r.must(r.script("build"), source, "COMMIT="+found)
		if built := r.must("cat chief"); found != want || built != want {
			t.Errorf("%s gave the key %s and the build %s; want %s", ref, found, built, want)
		}
	}
	r.must("git init -q -b main source")
	first := commit()
	r.must(git + "tag -a v1 -m v1")
	wantBuilt("main", first)
	wantBuilt("main", commit())
	wantBuilt("v1", first)
	if out, err := r.shell(r.script("source"), source, "REF=typo"); err == nil || !strings.Contains(out, "CHIEF_REF") {
		t.Errorf("a ref that is not there gave %q, %v", out, err)
	}
}

func TestTheWorkflowSavesItsBuildBeforeItTicks(t *testing.T) {
	steps := workflowSteps(t)
	save := slices.IndexFunc(steps, func(s workflowStep) bool {
		return strings.HasPrefix(s.Uses, "actions/cache/save@")
	})
	tick := slices.IndexFunc(steps, func(s workflowStep) bool { return s.ID == "tick" })
	if save < 0 || save > tick {
		t.Fatalf("it saves at step %d, and ticks at step %d", save, tick)
	}
	if key := fmt.Sprint(steps[save].With["key"]); !strings.Contains(key, "steps.source.outputs.commit") {
		t.Errorf("the key is %s", key)
	}
}

func TestTheWorkflowKeepsToItsMinutes(t *testing.T) {
	cases := []struct {
		name          string
		day, hour     int
		runs, seconds int
		ticks         bool
	}{
		{"the month's first run", 1, 0, 0, 0, true},
		{"a month of two-minute runs", 31, 23, 743, 120, true},
		{"a month of three-minute runs", 31, 23, 743, 121, false},
		{"a morning of ticks that hang", 1, 8, 8, 1500, false},
		{"three days after that morning", 4, 8, 8, 1500, true},
		// With 744 first minutes and one more run of 25, this is the documented 1,921.
		{"the whole allowance", 31, 23, 576, 180, true},
		{"more than the whole allowance", 31, 23, 577, 180, false},
	}
	r := runner{t, t.TempDir()}
	for _, c := range cases {
		r.standIn("date", fmt.Sprintf("case $2 in +%%-d) echo %d;; +%%-H) echo %d;; esac", c.day, c.hour))
		r.standIn("gh", fmt.Sprintf("for ((i = 0; i < %d; i++)); do echo %d; done", c.runs, c.seconds))
		out, err := r.shell(r.script("minutes"), "EXTRA_MINUTES_A_DAY=34")
		if (err == nil) != c.ticks || strings.Contains(out, "No tick") == c.ticks {
			t.Errorf("%s gave %q, %v", c.name, out, err)
		}
	}
	r.standIn("gh", "exit 1")
	if out := r.must(r.script("minutes")); !strings.Contains(out, "not checked") {
		t.Errorf("with GitHub's API down it gave %q", out)
	}
}

func TestAnEarlierBuildsWorkflowIsOutdated(t *testing.T) {
	v := vaulttest.New(t)
	a := &app.App{Vault: v.Vault}
	want := func(what string, outdated bool) {
		t.Helper()
		if got, err := For(a).WorkflowOutdated(); got != outdated || err != nil {
			t.Errorf("%s gave %v, %v", what, got, err)
		}
	}
	want("no workflow", false)
	v.Put(workflowPath, "name: mine\n")
	want("the user's own", false)
	v.Put(workflowPath, "# Written by `chief service install --github`. Keep this repository private.\nname: chief\n")
	want("the first revision", true)
	_, _, err := For(a).WriteWorkflow("test")
	vaulttest.Check(t, err)
	want("one written again", false)
	v.Put(workflowPath, strings.Replace(v.Get(workflowPath), "5 * * * *", "5 6-22 * * *", 1))
	want("one with the user's own hours", false)
}
