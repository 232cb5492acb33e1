package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

// withAgents gives a user the real Claude Code and Codex, on a scripted model.
func (u *user) withAgents(script func(scripted.Request) scripted.Reply, trusted ...string) *scripted.Server {
	model := scripted.New(u.t, script)
	env, bin := machine.Agents(u.t, u.home, model.URL, append(trusted, u.vault)...)
	u.env = append(append(u.env, env...), "PATH="+bin+":"+filepath.Dir(binary)+":/usr/bin:/bin")
	return model
}

// session runs one headless session of an agent in a folder.
func (u *user) session(agent, dir, prompt string, flags ...string) string {
	u.t.Helper()
	args := []string{"-p", "--permission-mode", "manual"}
	if agent == "codex" {
		args = []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-"}
	}
	var stderr bytes.Buffer
	cmd := u.command(filepath.Join(u.home, "bin", agent), append(args, flags...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(prompt), &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s%s", agent, err, out, &stderr)
	}
	return string(out)
}

func (u *user) folder(name string) string {
	dir := filepath.Join(u.home, name)
	check(u.t, os.MkdirAll(dir, 0o755))
	return dir
}

// once calls a tool, then repeats its result.
func once(r scripted.Request, tool, args string) scripted.Reply {
	if len(r.Results) > 0 {
		return scripted.Reply{Text: r.Results[0]}
	}
	return scripted.Use(tool, args)
}

func wantIn(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%.1500s", want, text)
		}
	}
}

type change struct{ ID, Actor, Summary string }

func TestARealAgentStartsWarmAndWritesToTheVault(t *testing.T) {
	for agent, actor := range map[string]string{"claude": "claude-code", "codex": "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			u := withVault(t)
			project, elsewhere := u.folder("code/api/cmd"), u.folder("code/api-other")
			model := u.withAgents(func(r scripted.Request) scripted.Reply {
				if strings.Contains(r.Said, "DECIDE") {
					return once(r, "decision", `{"title":"Use Postgres","why":"We know it"}`)
				}
				if strings.Contains(r.Said, "ELSEWHERE") {
					return once(r, map[string]string{"claude": "mcp__chief__"}[agent]+"context", `{}`)
				}
				return scripted.Reply{Text: "Hello."}
			}, project, elsewhere)
			u.chief("thread", "set", "Oven repair", "Waiting for the part")
			u.chief("project", "api", "--dir", filepath.Dir(project), "--note", "Tokens expire hourly")
			u.write("skills/rye-check/SKILL.md",
				"---\nname: rye-check\ndescription: Counts the sacks of rye.\n---\nCount.\n")
			u.chief("connect", agent)

			u.session(agent, u.vault, "DECIDE in the vault")
			wantIn(t, model.Requests("DECIDE")[0].Text, "Oven repair — Waiting for the part", "rye-check",
				"Three habits")
			wantIn(t, u.read("compass/decisions.md"), "## Use Postgres")
			if last := chiefJSON[[]change](u, "log")[0]; last.Actor != actor || last.Summary != "Decide: Use Postgres" {
				t.Errorf("the last change is %+v", last)
			}

			u.session(agent, project, "PROJECT-SESSION")
			wantIn(t, model.Requests("PROJECT-SESSION")[0].Text, "This folder's project: api", "Tokens expire hourly",
				"Use Postgres")

			if out := u.session(agent, elsewhere, "ELSEWHERE"); strings.Contains(out, "Oven repair") ||
				len(model.Requests("ELSEWHERE")) < 2 {
				t.Errorf("a session in another folder read the vault unasked: %s", out)
			}
			if r := model.Requests("ELSEWHERE")[0]; r.Has("Oven repair") || r.Has("Context from chief") {
				t.Error("a session in another folder got the context")
			}
		})
	}
}

func TestClaudeCodeIsKeptFromTheDeskAndRemindedAfterACompaction(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.vault = filepath.Join(u.home, "my brain (2027) [main]")
	u.chief("init", u.vault, "--yes")
	model := u.withAgents(func(r scripted.Request) scripted.Reply {
		if _, file, ok := strings.Cut(r.Said, "WRITE "); ok {
			return once(r, "Write", fmt.Sprintf(`{"file_path":%q,"content":"pulse"}`, u.path(strings.Fields(file)[0])))
		}
		return scripted.Reply{Text: "Hello."}
	})
	u.chief("connect", "claude")

	for file, allowed := range map[string]bool{"notes/a.md": true, "desk/outbox/a.md": false} {
		u.session("claude", u.vault, "WRITE "+file, "--allowedTools", "Write")
		if u.has(file) != allowed {
			t.Errorf("%s written: %v", file, !allowed)
		}
	}

	id := strings.TrimSuffix(filepath.Base(must(filepath.Glob(u.home + "/.claude/projects/*brain*/*.jsonl"))[0]),
		".jsonl")
	u.chief("prefer", "Spelt before rye")
	u.session("claude", u.vault, "/compact", "--resume", id)
	u.session("claude", u.vault, "after compacting", "--resume", id)
	if !slices.ContainsFunc(model.Requests("after compacting"), func(r scripted.Request) bool {
		return r.Has("Spelt before rye")
	}) {
		t.Error("the context did not come back after a compaction")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
