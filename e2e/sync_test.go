package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func (u *user) git(args ...string) string {
	u.t.Helper()
	cmd := u.command("git", append([]string{"-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...)
	cmd.Dir = u.vault
	out, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(out))
}

// cloneAs is another machine with a fresh clone.
func cloneAs(t *testing.T, remote, host string) *user {
	u := newUser(t)
	u.env = append(u.env, "CHIEF_HOST="+host, "CHIEF_VAULT="+u.vault)
	check(t, u.command("git", "clone", "--quiet", remote, u.vault).Run())
	return u
}

func twoMachines(t *testing.T) (laptop, server *user, remote string) {
	laptop = withVault(t)
	remote = filepath.Join(laptop.home, "remote.git")
	laptop.git("init", "--bare", "--initial-branch=trunk", remote) // which a plain clone must find
	laptop.chief("sync", "--setup", remote)
	server = cloneAs(t, remote, "server")
	server.chief("sync", "--setup", remote)
	return laptop, server, remote
}

func reject(t *testing.T, remote string, rejecting bool) {
	if hook := remote + "/hooks/pre-receive"; rejecting {
		check(t, os.WriteFile(hook, []byte("#!/bin/sh\necho 'not today' >&2\nexit 1\n"), 0o755))
	} else {
		_ = os.Remove(hook)
	}
}

// notes returns the text of every file but git's own.
func (u *user) notes() map[string]string {
	texts := map[string]string{}
	for path := range must(sumFiles(u.vault)) {
		if rel := strings.TrimPrefix(path, u.vault+"/"); !strings.HasPrefix(rel, ".git/") {
			texts[rel] = u.read(rel)
		}
	}
	return texts
}

func soak(name string, inCI int) int {
	return must(strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(inCI))))
}

func TestSoakOfEditsAndOutagesLosesNoLine(t *testing.T) {
	t.Parallel()
	laptop, server, remote := twoMachines(t)
	machines, r := []*user{laptop, server}, rand.New(rand.NewPCG(6, 6))
	kept, serial := map[string]bool{}, 0
	for range soak("SYNC_ROUNDS", 20) {
		for _, u := range machines {
			serial++
			line, file := fmt.Sprintf("line %d.", serial), fmt.Sprintf("notes/%d.md", r.IntN(4))
			text, _ := os.ReadFile(u.path(file))
			lines := strings.SplitAfter(string(text), "\n")
			switch at := r.IntN(len(lines)); r.IntN(5) {
			case 0:
				u.chief("task", "add", line)
			case 1:
				u.chief("decide", line, "--why", "Because")
			case 2: // both may rewrite the first line
				delete(kept, strings.TrimSpace(strings.TrimPrefix(lines[0], "- ")))
				u.write(file, "- "+line+"\n"+strings.Join(lines[1:], ""))
			default:
				u.write(file, strings.Join(lines[:at], "")+"- "+line+"\n"+strings.Join(lines[at:], ""))
			}
			kept[line] = true
		}
		outage := r.IntN(6)
		reject(t, remote, outage == 0)
		if outage == 1 {
			check(t, os.Rename(remote, remote+".away"))
		}
		a, b := laptop.start(binary, "sync"), server.start(binary, "sync")
		_, _ = a.Wait(), b.Wait()
		_ = os.Rename(remote+".away", remote)
	}
	reject(t, remote, false)
	for _, u := range append(machines, machines...) {
		u.chief("sync")
	}
	ours := laptop.notes()
	if !maps.Equal(ours, server.notes()) || laptop.git("rev-parse", "HEAD") != server.git("rev-parse", "HEAD") {
		t.Fatal("the machines differ")
	}
	var all strings.Builder
	for path, text := range ours {
		if strings.HasPrefix(path, "notes/") || path == "todos.md" || path == "compass/decisions.md" {
			all.WriteString(text)
		}
	}
	for line := range kept {
		wantIn(t, all.String(), line)
	}
	wantNotIn(t, laptop.git("log", "--patch", "--all"), "<<<<<<<")
	t.Logf("%d lines kept, %d conflicts asked about", len(kept), len(chiefJSON[[]ask](laptop, "inbox")))
}

func TestSyncPushesNowhereByDefault(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.git("init", "--bare", u.home+"/remote.git")
	u.git("init")
	u.git("remote", "add", "origin", u.home+"/remote.git")
	u.chief("tick")
	wantIn(t, u.fails("sync"), "--setup")
	if u.git("ls-remote", "origin") != "" {
		t.Error("it pushed")
	}
	u.chief("sync", "--setup", u.home+"/remote.git")
	u.chief("sync", "--off")
	wantIn(t, u.fails("sync"), "sync is off")
}

func TestSyncWorksUnattendedAndKeepsOutOfTheWay(t *testing.T) {
	t.Parallel()
	u, server, remote := twoMachines(t)
	hooks := u.folder("hooks")
	u.git("-C", remote, "config", "core.hooksPath", "hooks") // a real remote has no share in the user's config
	for _, hook := range []string{"pre-commit", "pre-push", "reference-transaction", "post-merge"} {
		check(t, os.WriteFile(hooks+"/"+hook, []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
	check(t, os.WriteFile(hooks+"/ignore", []byte("*.log\n"), 0o644))
	check(t, os.WriteFile(u.home+"/.gitconfig", fmt.Appendf(nil,
		"[commit]\ngpgsign=true\n[push]\ngpgSign=true\n[user]\nuseConfigOnly=true\n[core]\nhooksPath=%s\n"+
			"autocrlf=true\nexcludesFile=%[1]s/ignore\n[pull]\nrebase=true\n", hooks), 0o644))
	u.write("a.md", "one\r\n")
	u.chief("sync")
	server.chief("sync")
	if server.read("a.md") != "one\r\n" {
		t.Error("the note was altered")
	}
	check(t, os.Remove(u.home+"/.gitconfig"))

	// A lock goes only once it is old and no git is at work.
	lock, old := u.path(".git/index.lock"), time.Now().Add(-time.Hour)
	u.write(".git/index.lock", "")
	u.write("a.md", "two\n")
	wantIn(t, u.fails("sync"), "index.lock")
	check(t, os.Chtimes(lock, old, old))
	busy := u.command("git", "-C", u.vault, "cat-file", "--batch")
	stdin := must(busy.StdinPipe())
	stdout := must(busy.StdoutPipe())
	check(t, busy.Start())
	must(fmt.Fprintln(stdin, "HEAD"))
	must(bufio.NewReader(stdout).ReadString('\n')) // once it answers, it is at work in the vault
	wantIn(t, u.fails("sync"), "index.lock")
	_, _ = stdin.Close(), busy.Wait()
	u.chief("sync")

	u.git("checkout", "-b", "side", "HEAD~1")
	wantIn(t, u.fails("sync"), "not checked out")
	u.write("a.md", "three\n")
	u.git("commit", "-am", "Mine")
	u.git("checkout", "trunk")
	u.git("merge", "side")
	wantIn(t, u.fails("sync"), "a merge is under way")
	wantIn(t, u.read("a.md"), "<<<<<<<")
	markers := u.read("a.md")
	u.git("merge", "--abort")
	u.write("a.md", markers)
	wantIn(t, u.chief("sync"), "Held back: 1 file")
	u.write("a.md", "four\n")
	u.chief("tick")
	u.chief("tick")
	u.wantNoAsk()

	// A remote that wants a password is an outage: commit now, and ask when it is overdue.
	u.git("remote", "set-url", "origin", unauthorised(t))
	u.write("a.md", "five\n")
	wantIn(t, u.fails("sync"), "terminal prompts disabled", "committed")
	u.wantNoAsk()
	for range 2 {
		u.fails("sync", "--now", time.Now().Add(7*time.Hour).Format(time.RFC3339))
	}
	wantIn(t, u.onlyAsk().Question, "has not synced")
	u.git("remote", "set-url", "origin", remote)
	u.chief("sync")
	u.wantNoAsk()
	wantNotIn(t, u.git("log", "--patch", "trunk"), "<<<<<<<")
}

func TestAConflictKeepsBothAndAsks(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	laptop.write("plan.md", "Price: 10\n\nOven: old\n")
	laptop.chief("sync")
	server.chief("sync")
	server.write("plan.md", "Price: 12\n\nOven: old\n")
	server.write("clash/inner.md", "Folder\n")
	server.chief("sync")
	laptop.write("plan.md", "Price: 11\n\nOven: new\n")
	laptop.write("clash", "File\n")
	laptop.chief("sync")
	server.chief("sync")
	asks := chiefJSON[[]ask](server, "inbox")
	if len(asks) != 2 || server.read("clash/inner.md") != "Folder\n" ||
		len(must(filepath.Glob(server.path("clash (*")))) != 1 {
		t.Fatalf("the inbox holds %+v", asks)
	}
	for _, a := range asks {
		if strings.Contains(a.Question, "plan.md") {
			wantIn(t, server.read(a.Path), "Price: 11", "Price: 12")
			laptop.chief("answer", a.ID, "--option", "2")
		}
	}
	if laptop.read("plan.md") != "Price: 12\n\nOven: new\n" || len(must(filepath.Glob(laptop.path("plan (*")))) > 0 {
		t.Errorf("the plan is %q", laptop.read("plan.md"))
	}
}

func TestCredentialsAndMassDeletionsWaitForApproval(t *testing.T) {
	t.Parallel()
	u, _, _ := twoMachines(t)
	for i := range 30 {
		u.write(fmt.Sprintf("old/%d.md", i), fmt.Sprint(i))
	}
	u.write("keys.md", "ghp_"+strings.Repeat("a1", 18))
	u.write(".env", "A=1")
	u.chief("sync")
	u.chief("sync")
	wantNotIn(t, u.git("ls-tree", "-r", "origin/trunk"), "\tkeys.md", "\t.env")
	for _, a := range chiefJSON[[]ask](u, "inbox") {
		u.chief("answer", a.ID, "--option",
			map[bool]string{true: "2", false: "1"}[strings.Contains(a.Question, "keys.md")])
	}
	check(t, os.Rename(u.path("old"), u.path("new")))
	u.chief("sync")
	u.wantNoAsk()
	check(t, os.RemoveAll(u.path("new")))
	u.chief("sync")
	wantIn(t, u.git("ls-tree", "-r", "origin/trunk"), "\tkeys.md", "new/29.md")
	wantNotIn(t, u.git("ls-tree", "-r", "origin/trunk"), "\t.env")
	u.chief("answer", u.onlyAsk().ID, "--option", "1")
	if !u.has("new/29.md") {
		t.Error("the files did not come back")
	}
}

func TestAnAnswerGivenElsewhereArrivesOnce(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	a := chiefJSON[ask](laptop, "ask", "Ship it?", "--option", "Yes")
	laptop.chief("sync")
	server.chief("sync")
	laptop.chief("snooze", a.ID, "1h")
	laptop.chief("sync")
	server.start(binary, "daemon")
	server.submit(a)
	eventually(t, "the daemon pushes it", func() bool {
		return strings.Contains(server.git("ls-tree", "-r", "origin/trunk"), "outbox/Ship it")
	})
	laptop.chief("tick")
	laptop.wantNoAsk()
	if log := laptop.chief("log"); strings.Count(log, "Answer "+a.ID) != 1 || len(laptop.list("desk/archive")) != 1 {
		t.Errorf("the log is\n%s", log)
	}
}

func TestAKeyReachesTheRemoteByNoRoute(t *testing.T) {
	t.Parallel()
	u, server, _ := twoMachines(t)
	key := "ghp_" + strings.Repeat("b2", 18)
	u.write("keys.md", "- [ ] Rotate "+key+"\n")
	u.chief("task", "move", "keys.md:1", "active")
	moved := chiefJSON[[]struct{ ID string }](u, "log")[0].ID
	u.chief("sync")
	server.chief("task", "add", "From the server")
	server.chief("sync")
	u.chief("sync")
	wantIn(t, u.read("todos.md"), "From the server")
	aside := must(filepath.Glob(u.path("todos (*")))
	if len(aside) != 1 {
		t.Fatalf("set aside: %v", aside)
	}
	wantIn(t, string(must(os.ReadFile(aside[0]))), key)
	wantNotIn(t, u.git("log", "--patch", "origin/trunk"), key)
	server.chief("sync")
	wantIn(t, server.fails("undo", moved), "only laptop can undo it")
}

func TestASecondHoldOnAFileIsAskedAgain(t *testing.T) {
	t.Parallel()
	u, _, _ := twoMachines(t)
	u.write("keys.md", "ghp_"+strings.Repeat("a1", 18))
	u.chief("sync")
	u.chief("answer", u.onlyAsk().ID, "--option", "2")
	u.chief("sync")
	u.write("keys.md", u.read("keys.md")+"\nA remark\n")
	u.chief("sync")
	u.wantNoAsk()
	u.write("keys.md", u.read("keys.md")+"ghp_"+strings.Repeat("c3", 18))
	u.chief("sync")
	wantIn(t, u.onlyAsk().Question, "keys.md")
}

func TestSyncNeitherFollowsALinkNorRemovesWhatItCannotReplace(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	laptop.write("y/keep.md", "Kept")
	laptop.write("old.md", "Old")
	check(t, os.Symlink("y", laptop.path("x")))
	laptop.chief("sync")
	server.chief("sync")
	check(t, os.Remove(laptop.path("x")))
	laptop.write("x/a.md", "A")
	laptop.write("private/.keep", "")
	check(t, os.Rename(laptop.path("old.md"), laptop.path("private/old.md")))
	laptop.chief("sync")
	server.write("private", "Ignored")
	server.write(".git/info/exclude", "/private\n")
	wantIn(t, server.fails("sync"), "private")
	if !server.has("old.md") {
		t.Fatal("a note is in neither place")
	}
	check(t, os.Remove(server.path("private")))
	server.chief("sync")
	if server.has("y/a.md") || server.read("x/a.md")+server.read("private/old.md") != "AOld" {
		t.Error("a note went through the link")
	}
}

func TestAVaultWithItsOwnRepositoryTakesAnEmptyRemotesBranch(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	remote := filepath.Join(u.home, "remote.git")
	u.git("init", "--bare", "--initial-branch=trunk", remote)
	u.git("init", "--initial-branch=trunk")
	u.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Old")
	u.git("checkout", "-b", "mine")
	u.chief("sync", "--setup", remote)
	if !cloneAs(t, remote, "server").has("chief.toml") || strings.Contains(u.git("ls-tree", "trunk"), "chief.toml") {
		t.Error("a plain clone is empty, or the old branch has moved")
	}
	u.git("checkout", "-b", "experiment")
	wantIn(t, u.fails("sync"), "the branch mine is not checked out")
}
