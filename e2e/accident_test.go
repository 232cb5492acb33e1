package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chief/internal/testkit/machine"
)

// wantUnwell checks that doctor fails with some words, and that status counts a problem too.
func (u *user) wantUnwell(now string, words ...string) {
	u.t.Helper()
	wantIn(u.t, u.fails("doctor", now), words...)
	wantNotIn(u.t, u.try("status", now), "Problems: 0")
}

func (u *user) wantWell(now string) {
	u.t.Helper()
	if out, err := u.command(binary, "doctor", now).CombinedOutput(); err != nil {
		u.t.Fatalf("doctor fails:\n%s", out)
	}
	wantIn(u.t, u.chief("status", now), "Problems: 0")
}

const realTime = "--now="

// copyTo is a file sync service. It leaves out the files and folders that are named.
func (u *user) copyTo(other *user, leftOut ...string) {
	u.t.Helper()
	for p, text := range u.notes() {
		top, _, _ := strings.Cut(p, "/")
		if old, _ := os.ReadFile(other.path(p)); !slices.Contains(leftOut, top) &&
			!strings.HasPrefix(string(old), text) {
			other.write(p, text)
		}
	}
}

func machineNamed(t *testing.T, host string) *user {
	u := newUser(t)
	u.env = append(u.env, "CHIEF_HOST="+host)
	return u
}

func TestOverdueWorkFailsStatusAndDoctor(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.only("brief", daily+"\nstep: brief", "")
	u.tickAt(5, "07:00")
	u.wantWell(in2099(5, "07:30"))
	wantIn(t, u.chief("status", in2099(5, "07:30")), "last did its work on Mon 5 Jan 07:00", "outbox", "routines")
	u.wantUnwell(in2099(7, "12:00"), "nothing has run since Mon 5 Jan 07:00", "was due on Tue 6 Jan 07:00",
		"chief service install")
	wantIn(t, u.fails("status", in2099(7, "12:00")), "OVERDUE")
	u.tickAt(7, "12:00")
	u.wantWell(in2099(7, "12:01"))
}

func TestRoutinesGoOnAfterATickAYearAhead(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.only("brief", daily+"\nstep: brief", "")
	u.write("routines/call.md", "---\nat: 2099-01-07 10:00\n---\nCall the bank\n")
	u.tickAt(5, "07:00")
	u.chief("tick", "--now=2100-01-05T09:00:00Z")
	u.chief("tick", in2099(25, "09:00")) // near enough for the reminder to go off
	u.chief("answer", u.onlyAsk().ID, "--option", "1", in2099(5, "09:00"))
	u.tickAt(6, "07:00")
	if !u.has("daily/20990106--tuesday.md") {
		t.Error("the next morning has no brief")
	}
	u.tickAt(7, "10:00")
	wantIn(t, u.onlyAsk().Question, "Call the bank")
	u.wantWell(in2099(7, "10:01"))
}

func TestARenamedVaultKeepsItsSyncItsWorkAndItsDaemon(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.configure("[web]\noff = true")
	u.withRemote()
	u.mcpClient("agent").works("propose", `{"path":"routines/new.md","new":"---\nat: 2099-01-01\n---\nWake"}`)
	approval := u.onlyAsk()
	u.start(binary, "daemon")
	eventually(t, "it runs", func() bool { return chiefJSON[status](u, "status").Daemon })

	moved := filepath.Join(u.folder("elsewhere"), "notes")
	check(t, os.Rename(u.vault, moved))
	u.vault = moved
	u.submit(approval)
	eventually(t, "the approved edit is on the remote", func() bool {
		return strings.Contains(u.git("ls-tree", "-r", "origin/main"), "routines/new.md")
	})
	wantIn(t, u.chief("status"), moved, "running as process", "Sync: ")

	// A copy beside the original is another vault.
	check(t, u.command("cp", "-r", moved, u.home+"/copy").Run())
	wantNotIn(t, u.chief("status", "--vault", u.home+"/copy"), "running as process", "Sync: ")
}

func TestANewLaptopIsToldThatHomeIsGone(t *testing.T) {
	t.Parallel()
	old, fresh := withVault(t), machineNamed(t, "fresh")
	old.only("brief", daily+"\nstep: brief", "")
	old.copyTo(fresh)
	wantIn(t, fresh.try("init", fresh.vault, "--yes"), "chief home --here")
	fresh.tickAt(9, "07:00")
	fresh.wantUnwell(in2099(9, "07:01"), "no sign of life from the home machine, laptop", "chief home --here")
	wantIn(t, fresh.fails("home", in2099(9, "07:01")), "laptop is in charge")
	fresh.chief("home", "--here", in2099(9, "07:02"))
	fresh.tickAt(9, "07:03")
	if !fresh.has("daily/20990109--friday.md") {
		t.Error("the new home wrote no brief")
	}
	fresh.wantWell(in2099(9, "07:04"))
}

func TestAnIdleHomeStillShowsLife(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	for _, day := range []int{5, 9} {
		server.tickAt(day, "07:00")
		laptop.tickAt(day, "07:01")
	}
	server.tickAt(9, "07:02")
	server.wantWell(in2099(9, "07:03"))
}

func TestTwoMachinesWithOneNameAreNoticed(t *testing.T) {
	t.Parallel()
	first := withVault(t)
	second := cloneAs(t, first.withRemote(), "laptop")
	second.chief("sync", "--setup", first.home+"/remote.git")
	second.chief("task", "add", "From the second")
	second.chief("sync")
	wantIn(t, second.chief("status"), "Problems: 0") // so far, it may have replaced the first
	first.chief("task", "add", "From the first")
	first.chief("sync")
	second.chief("sync")
	second.wantUnwell(realTime, "another machine is also named laptop", "`host`")
}

func TestFileSyncWithoutDotFoldersLeavesOneHome(t *testing.T) {
	t.Parallel()
	laptop, desktop := withVault(t), machineNamed(t, "desktop")
	exchange := func() {
		laptop.copyTo(desktop, ".chief", "chief.toml")
		desktop.copyTo(laptop, ".chief", "chief.toml")
		// This service has no other way to carry a rewritten file.
		for _, pair := range [][2]*user{{laptop, desktop}, {desktop, laptop}} {
			own := "log/machines/" + chiefJSON[struct{ Host string }](pair[0], "status").Host + ".md"
			if pair[0].has(own) {
				pair[1].write(own, pair[0].read(own))
			}
		}
	}
	briefsBy := func(u *user) int { return strings.Count(u.chief("log"), "routine brief") }
	laptop.only("brief", daily+"\nstep: brief", "")
	laptop.write("routines/call.md", "---\nat: 2099-01-05 06:30\n---\nCall the bank\n")
	laptop.tickAt(5, "07:00")
	laptop.chief("answer", laptop.onlyAsk().ID, "--option", "1", in2099(5, "07:01"))
	laptop.copyTo(desktop, ".chief", "chief.toml")
	desktop.chief("init", desktop.vault, "--yes", in2099(5, "08:00"))
	wantIn(t, desktop.read("chief.toml"), "home = 'laptop'")

	// Even with a chief.toml that names itself, it leaves the work to the machine that does it.
	desktop.write("chief.toml", strings.Replace(desktop.read("chief.toml"), "'laptop'", "'desktop'", 1))
	desktop.tickAt(5, "08:01")
	desktop.tickAt(6, "07:00")
	exchange()
	laptop.tickAt(6, "07:00")
	if briefsBy(desktop) != 0 || briefsBy(laptop) != 2 {
		t.Fatalf("the desktop ran %d briefs and the laptop %d", briefsBy(desktop), briefsBy(laptop))
	}

	desktop.chief("home", "--here", in2099(6, "09:00"))
	desktop.tickAt(6, "09:01")
	desktop.write("log/machines/laptop.md", laptop.read("log/machines/laptop.md"))
	laptop.write("log/machines/desktop.md", desktop.read("log/machines/desktop.md"))
	laptop.tickAt(7, "07:00")
	desktop.tickAt(7, "07:00")
	if briefsBy(desktop) != 1 || briefsBy(laptop) != 2 {
		t.Errorf("the desktop ran %d briefs and the laptop %d", briefsBy(desktop), briefsBy(laptop))
	}
	desktop.wantNoAsk() // the closed reminder stays closed
}

func TestFileSyncBesideGitReopensNoTask(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	for name, finish := range map[string]func(id string){
		"Pay rent": func(id string) { server.chief("task", "move", id, "done") },
		"Call Bob": func(string) {
			server.write("todos.md", strings.Replace(server.read("todos.md"), "[ ] Call Bob", "[x] Call Bob", 1))
		},
	} {
		added := chiefJSON[struct{ ID string }](laptop, "task", "add", name)
		laptop.chief("sync")
		laptop.copyTo(server)
		finish(added.ID)
		server.chief("sync")
		laptop.chief("sync")
		if todos := laptop.read("todos.md"); strings.Count(todos, name) != 1 || !strings.Contains(todos, "[x] "+name) {
			t.Errorf("the list is\n%s", todos)
		}
	}
	laptop.wantNoAsk()
}

func TestARestoredBackupTakesNothingFromTheRemoteUnasked(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withRemote()
	backup := u.notes()
	u.chief("task", "add", "A newer task")
	u.write("notes/Newer.md", "Written since\n")
	u.chief("sync")
	check(t, os.Remove(u.path("notes/Newer.md")))
	for p, text := range backup {
		u.write(p, text)
	}
	u.chief("sync")
	u.chief("sync")
	wantIn(t, u.git("grep", "-l", "A newer task", "origin/main"), "todos.md", ".chief/changes", "log/")
	wantIn(t, u.git("ls-tree", "-r", "origin/main"), "notes/Newer.md")
	restored := u.onlyAsk()
	wantIn(t, restored.Question, "restored from an older copy")
	u.wantUnwell(realTime, "as after a restore", "answer its ask")
	u.chief("answer", restored.ID, "--option", "1")
	wantIn(t, u.read("todos.md")+u.read("notes/Newer.md"), "A newer task", "Written since")

	// Taking a tick off again, or deleting one note, is no restore.
	open := u.read("todos.md")
	for _, text := range []string{strings.Replace(open, "[ ]", "[x]", 1), open} {
		u.write("todos.md", text)
		wantNotIn(t, u.chief("sync"), "Held back")
	}
	u.write("todos.md", strings.Replace(open, "[ ]", "[x]", 1))
	u.write("notes/Scratch.md", "Soon gone\n")
	u.chief("sync")
	u.write("todos.md", open)
	check(t, os.Remove(u.path("notes/Scratch.md")))
	wantNotIn(t, u.chief("sync"), "Held back")
}

func TestASymlinkThatHidesNotesIsNamed(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write("../outside/work/Plan.md", "- [ ] Pay 📅 2099-01-05\n")
	u.write("../outside/pictures/a.png", "")
	check(t, os.Rename(u.path("todos.md"), u.home+"/outside/todos.md"))
	for _, name := range []string{"work", "pictures", "todos.md"} {
		check(t, os.Symlink(u.home+"/outside/"+name, u.path(name)))
	}
	check(t, os.Symlink("compass", u.path("shortcut")))
	page := u.chief("brief", in2099(5, "07:00"))
	wantIn(t, page, "Could not read all of")
	wantNotIn(t, page, "Nothing is due")
	u.wantUnwell(realTime, "work: is a symlink", "todos.md: is a symlink", "move it into the vault")
	wantNotIn(t, u.chief("status"), "pictures", "shortcut")
}

func TestSyncIsNotInStepWhileAnotherRepositoryIsMissing(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withRemote()
	u.write("code/Plan.md", "Inside\n")
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "First"}} {
		u.git(append([]string{"-C", "code"}, args...)...)
	}
	out := u.fails("sync")
	wantIn(t, out, "code: is a git repository of its own", ".gitignore")
	wantNotIn(t, out, "In step")
	u.wantUnwell(realTime, "is a git repository of its own")

	u.git("submodule", "add", "./code", "code")
	u.git("commit", "-m", "A submodule")
	wantIn(t, u.fails("sync"), "code: is a submodule with commits that are not pushed")
	u.git("init", "--bare", u.home+"/code.git")
	u.git("-C", "code", "remote", "add", "origin", u.home+"/code.git")
	u.git("-C", "code", "push", "origin", "HEAD")
	wantIn(t, u.chief("sync"), "In step")
}

func TestGitLFSContentReachesAFreshClone(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.env = append(u.env, "PATH="+u.folder("bin")+":/usr/bin:/bin")
	check(t, os.Symlink(machine.Tool(t, "git-lfs"), u.home+"/bin/git-lfs"))
	u.git("lfs", "install", "--skip-repo")
	u.write(".gitattributes", "*.png filter=lfs diff=lfs merge=lfs -text\n")
	u.write("oven.png", "a picture")
	remote := "file://" + u.home + "/remote.git"
	u.git("init", "--bare", "--initial-branch=main", u.home+"/remote.git")
	wantIn(t, u.chief("sync", "--setup", remote), "In step")
	wantIn(t, u.git("show", "origin/main:oven.png"), "git-lfs")
	t.Log(u.git("clone", remote, u.home+"/clone"))
	wantIn(t, u.read("../clone/oven.png"), "a picture")
}

func TestOnAFullDiskNoModelIsCalledAndReadingWorks(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model := u.withModel(hello)
	u.write("notes/Oven.md", "- [ ] Mend the quince oven\n")
	full := func(args ...string) (string, error) {
		limited := append([]string{"-c", `trap "" XFSZ; ulimit -f 0; exec "$@"`, "sh", binary}, args...)
		out, err := u.command("sh", limited...).CombinedOutput()
		return string(out), err
	}
	wantIn(t, must(full("search", "quince")), "notes/Oven.md")
	wantIn(t, must(full("task", "list")), "Mend the quince oven")
	for _, command := range [][]string{{"chat", "hi"}, {"doctor"}} {
		out, err := full(command...)
		if err == nil {
			t.Errorf("%v succeeded", command)
		}
		wantIn(t, out, "cannot be written", "free some space")
		wantNotIn(t, out, "login")
	}
	wantCalls(t, model, "", 0)
}

func TestSettingUpTheVaultCannotBeUndone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chief("init", u.vault, "--yes")
	log := chiefJSON[[]struct{ ID string }](u, "log")
	wantIn(t, u.fails("undo", log[len(log)-1].ID), "chief would stop", "nothing was changed")
	u.chief("status")
}

func TestAVaultOnAnotherDiskTakesItsStateOnlyWhenTold(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withRemote()
	u.chief("status")
	original := u.vault
	u.vault = u.home + "/copy"
	copying := u.command("cp", "-r", original, u.vault)
	copying.Dir = u.home
	check(t, copying.Run())
	check(t, os.RemoveAll(original))
	usual := u.env
	u.env = append(slices.Clone(usual), "CHIEF_VAULT="+u.vault)
	u.wantUnwell(realTime, "was at "+original, "chief init")
	wantNotIn(t, u.chief("status"), "Sync: ")
	u.chief("init", u.vault, "--yes")
	u.env = usual
	wantIn(t, u.chief("status"), "Sync: ")
	u.wantWell(realTime)
}
