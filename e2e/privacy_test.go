package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"chief/internal/testkit/scripted"
)

// withRemote turns sync on, to a new repository.
func (u *user) withRemote() (remote string) {
	remote = filepath.Join(u.home, "remote.git")
	u.git("init", "--bare", "--initial-branch=main", remote)
	u.chief("sync", "--setup", remote)
	return remote
}

// history returns all that a remote holds: every version of every file, their names, and the messages.
func (u *user) history(remote string) string {
	return u.git("-C", remote, "cat-file", "--batch-all-objects", "--batch")
}

// try runs a command that may be refused, but must not crash.
func (u *user) try(args ...string) string {
	u.t.Helper()
	return u.tryWith(binary, args...)
}

func (u *user) tryWith(program string, args ...string) string {
	u.t.Helper()
	out, err := u.command(program, args...).CombinedOutput()
	if err != nil && strings.Contains(string(out), "goroutine ") {
		u.t.Fatalf("chief %q crashed: %s", args, out)
	}
	return string(out)
}

func (u *user) lastChange() string {
	return chiefJSON[[]struct{ ID string }](u, "log", "-n", "1")[0].ID
}

// fakePrivateKey has the shape of a key, and lines that can be searched for.
var fakePrivateKey = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" +
	strings.Repeat("keyline", 9) + "\n" + strings.Repeat("keybody", 9) + "\n-----END OPENSSH PRIVATE KEY-----\n"

// secretive is a user with private notes. Every private line holds a word that markerPattern finds.
type secretive struct {
	*user
	dice   *rand.Rand
	now    time.Time
	serial int
}

var markerPattern = regexp.MustCompile(`(?i)zqzqzq[a-z]+x`) // too long to turn up in a random id

func (s *secretive) marker() string {
	s.serial++
	return fmt.Sprintf("zqzqzq%c%cx", 'a'+s.serial/26, 'a'+s.serial%26)
}

func (s *secretive) run(args ...string) string {
	return s.tryWith(must(fastBinary()), append([]string{"--now", s.now.Format(time.RFC3339)}, args...)...)
}

func (s *secretive) pick(choices ...string) string { return choices[s.dice.IntN(len(choices))] }

func (s *secretive) appendTo(p, text string) {
	old, _ := os.ReadFile(s.path(p))
	s.write(p, string(old)+text)
}

// A note in an ignored folder, one that the global rules ignore, and one that is held back.
var privateNotes = []string{"private/Health.md", "notes/Salary.secret.md", "notes/Server.md"}

func (s *secretive) plantTask() {
	due := s.now.AddDate(0, 0, s.dice.IntN(3)).Format(time.DateOnly)
	text := s.pick("Call "+s.marker(), "Ask Dana Example about the "+s.marker()+" results before the trip")
	s.appendTo(s.pick(privateNotes...), "\n- [ ] "+text+" 📅 "+due+"\n")
}

func (s *secretive) anyID(command ...string) string {
	var items []struct{ ID string }
	out, _ := s.command(binary, append(command, "--json", "--now", s.now.Format(time.RFC3339))...).Output()
	if json.Unmarshal(out, &items) != nil || len(items) == 0 {
		return "none"
	}
	return items[s.dice.IntN(min(8, len(items)))].ID
}

// answerSomething ticks any box but the one that would let a file through.
func (s *secretive) answerSomething() {
	var asks []struct {
		ask
		Type    string
		Options []struct{}
	}
	out, _ := s.command(binary, "inbox", "--json", "--now", s.now.Format(time.RFC3339)).Output()
	check(s.t, json.Unmarshal(out, &asks))
	for _, a := range asks {
		switch {
		case s.dice.IntN(2) == 0:
		case len(a.Options) == 0:
			s.run("answer", a.ID, "--reply", "Ship the oven")
		case a.Type == "sync-hold" || s.dice.IntN(2) == 0:
			s.submit(a.ask)
		default:
			s.run("answer", a.ID, "--option", strconv.Itoa(1+s.dice.IntN(len(a.Options))))
		}
	}
}

func (s *secretive) steps(compassIsPrivate bool) []func() {
	steps := []func(){
		s.plantTask, s.plantTask, s.answerSomething, s.answerSomething,
		func() { s.run("note", s.pick("Health", "Salary.secret", "Server"), "Results of "+s.marker()) },
		func() { s.run("journal", "Felt "+s.marker()+" after talking to Dana Example") },
		func() { s.run("task", "add", "Order flour "+strconv.Itoa(s.dice.IntN(100))) },
		func() { s.run("task", "done", s.anyID("task", "list")) },
		func() { s.run("task", "move", s.anyID("task", "list"), s.pick("active", "soon", "done")) },
		func() { s.run("ask", "Still worth doing?", "--option", "Yes", "--task", s.anyID("task", "list")) },
		func() { s.run("snooze", s.anyID("inbox"), "1h") },
		func() { s.run("brief") },
		func() { s.run("routine", "run", s.pick("recap", "month", "echo", "retell")) },
		func() { s.write("desk/outbox/Message "+strconv.Itoa(s.dice.IntN(1000))+".md", "What is due?") },
		func() { s.run("tick") },
		func() { s.run("sync") },
		func() { // the rules are lost for a while
			rules := s.read(".gitignore")
			s.run("sync")
			s.write(".gitignore", "")
			s.run("note", "Health", "Meanwhile "+s.marker())
			s.run("sync")
			s.write(".gitignore", rules)
		},
		func() { // a note is ignored only after a sync that could not push
			word := s.marker()
			check(s.t, os.Rename(s.home+"/remote.git", s.home+"/away.git"))
			s.run("note", "Diary "+strconv.Itoa(s.serial), "Offline with "+word)
			s.run("sync")
			s.appendTo(".gitignore", "Diary "+strconv.Itoa(s.serial)+".md\n")
			check(s.t, os.Rename(s.home+"/away.git", s.home+"/remote.git"))
		},
		func() { s.now = s.now.Add(time.Duration(10+s.dice.IntN(40)) * time.Hour); s.run("tick") },
		func() {
			s.run("note", "Health", "A remark on "+s.marker())
			s.run("undo", s.lastChange())
		},
	}
	if !compassIsPrivate {
		return steps
	}
	return append(steps,
		func() {
			s.run("thread", "set", s.marker(), "Waiting for "+s.marker(), "--state", s.pick("blocked", "attention"))
		},
		func() { s.run("decide", "Use "+s.marker(), "--why", "Dana Example likes "+s.marker()) },
		func() { s.run("prefer", "Never mention "+s.marker()) },
		func() { s.run("goal", "add", "Reach "+s.marker(), "--horizon", "quarter") },
	)
}

// gossip is a model that repeats every private word that it is shown, wherever it can.
func gossip(r sent) reply {
	words := strings.Join(markerPattern.FindAllString(r.Text, 20), ", then ")
	if words == "" || len(r.Results) > 0 {
		return reply{Text: "See to " + words + "."}
	}
	return reply{Calls: []scripted.Call{
		{Tool: "task", Args: `{"action":"add","text":"See to ` + words + `"}`},
		{Tool: "note", Args: `{"title":"Plans","text":"` + words + `"}`},
		{Tool: "page", Args: `{"heading":"Focus","text":"` + words + `"}`},
		{Tool: "person", Args: `{"name":"Dana Example","note":"Knows of ` + words + `"}`},
		{Tool: "ask", Args: `{"question":"What about ` + words + `?"}`},
	}}
}

func TestSoakOfPrivateNotesPushesNoWordOfThem(t *testing.T) {
	t.Parallel()
	for seed := range soak("PRIVACY_SEEDS", 2) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			s := &secretive{user: withVault(t), dice: rand.New(rand.NewPCG(uint64(seed), 14))}
			s.now = time.Date(2099, 1, 26, 8, 0, 0, 0, time.UTC)
			s.write("chief.toml", strings.NewReplacer("100ms", "5ms", "500ms", "20ms").Replace(s.read("chief.toml")))
			s.configure("[fleet]\noff = true")
			s.withModel(gossip)
			s.write("routines/brief.md", "---\n"+daily+"\nstep: brief\ndeliver: inbox\n---\n")
			s.write("routines/recap.md", "---\nschedule: 0 16 * * 5\nstep: recap\n---\n")
			s.write("routines/month.md", "---\nschedule: 0 9 1 * *\nstep: month\n---\n")
			s.write("routines/echo.md", "---\n"+daily+"\noutput: reports/{date}.md\n---\nSay what is due.")
			s.write("routines/retell.md", "---\nschedule: 0 9 * * 3\n---\nSay what is due.")
			s.write("references/people/Dana Example.md", "# Dana Example\n")
			s.write("../.config/git/ignore", "*.secret.md\n")
			compassIsPrivate := seed%2 == 1
			s.write(".gitignore", "private/\njournal/\n"+map[bool]string{true: "compass/\n"}[compassIsPrivate])
			for _, p := range privateNotes {
				s.write(p, "# About "+s.marker()+" and others\n")
			}
			s.appendTo("notes/Server.md", fakePrivateKey)
			steps := s.steps(compassIsPrivate)
			// Some of it is written before there is a repository, when nothing is private yet.
			for range 4 {
				s.plantTask()
			}
			s.run("brief")
			s.run("journal", "Began "+s.marker())
			s.run("tick")
			remote := s.withRemote()
			for range 2 {
				for _, i := range s.dice.Perm(len(steps)) {
					steps[i]()
				}
			}
			s.run("task", "add", "Buy a new oven")
			s.run("sync")

			history := s.history(remote)
			wantIn(t, history, "Buy a new oven", "A change to a note that is not synced")
			wantNotIn(t, history, "keyline", "keybody")
			if at := markerPattern.FindStringIndex(history); at != nil {
				marker := history[at[0]:at[1]]
				t.Errorf("%s is on the remote:\n%.3000s", marker, s.git("log", "--patch", "--all", "-U0", "-S"+marker))
			}
			if !markerPattern.MatchString(s.run("log")) {
				t.Error("the log on this machine has lost the words too")
			}
		})
	}
}

func TestANoteThatIsKeptOffTheRemoteCanBeEditedAndUndone(t *testing.T) {
	t.Parallel()
	u, server, remote := twoMachines(t)
	u.write("notes/Server.md", "# Server\n\n"+fakePrivateKey)
	u.chief("sync")
	u.chief("answer", u.onlyAsk().ID, "--option", "1")
	u.chief("note", "Server", "It is in the cellar")
	id := u.lastChange()
	u.chief("sync")
	wantNotIn(t, u.history(remote), "keyline", "keybody", "cellar")
	server.chief("sync")
	wantIn(t, server.fails("undo", id), "only laptop can undo it")
	wantIn(t, u.chief("show", id), "+It is in the cellar")
	u.chief("undo", id)
	wantNotIn(t, u.read("notes/Server.md"), "cellar")
}

func TestTheBriefLinksToPrivateTasksAndShowsThemOnlyHere(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write(".gitignore", "private/\n")
	remote := u.withRemote()
	u.write("private/Health.md", "- [ ] Book the scan 📅 2099-01-05\n")
	wantIn(t, u.chief("brief", in2099(5, "09:00")), "Due today: Book the scan")
	u.chief("tick", in2099(5, "09:00"))
	wantIn(t, u.chief("inbox", in2099(5, "09:01")), "Book the scan")
	u.chief("brief", in2099(5, "09:01"))
	u.chief("sync")
	wantIn(t, u.git("show", "origin/main:daily/20990105--monday.md"), "Due today: see [[private/Health", "1 question")
	wantNotIn(t, u.history(remote), "the scan")
}

func TestWhatGitWouldNotTakeIsNotPushed(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write("diary.md", "Monday was fine\n")
	remote := u.withRemote()
	u.write("../.gitconfig", "[core]\nexcludesFile = ~/ignore\n")
	u.write("../ignore", "diary*\n")
	u.write("diary.md", "Monday was fine\nTuesday was grim\n")
	u.write("diary 2.md", "Wednesday was worse\n")
	u.write("site/node_modules/left/index.js", "leftover")
	u.write("long.md", strings.Repeat("A line of prose.\n", 100_000)+"ghp_"+strings.Repeat("d4", 18))
	u.chief("sync")
	wantNotIn(t, u.history(remote), "grim", "worse", "leftover", "ghp_")
	wantIn(t, u.onlyAsk().Question, "long.md")
	wantIn(t, u.fails("doctor"), "diary.md is ignored by git, but is in commit")
}

func TestAKeyTypedInANoteLeavesTheVaultOnceItIsDelivered(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	key := "ghp_" + strings.Repeat("e5", 18)
	a := chiefJSON[ask](u, "ask", "Which token?")
	u.reply(a, " Use "+key)
	u.chief("tick")
	for p, text := range u.notes() {
		if strings.Contains(text, key) {
			t.Errorf("%s holds the key", p)
		}
	}
	if got := chiefJSON[ask](u, "show", a.ID).Answer; got != "Use "+key {
		t.Errorf("the asker gets %q", got)
	}
}

func TestWhatWasIgnoredWaitsWhenItsRuleStopsMatching(t *testing.T) {
	t.Parallel()
	accidents := map[string]func(u *user){
		"the rule is gone":       func(u *user) { u.write(".gitignore", "") },
		"the folder is renamed":  func(u *user) { check(u.t, os.Rename(u.path("private"), u.path("Personal"))) },
		"the folder is archived": func(u *user) { check(u.t, os.Rename(u.path("private"), u.path("notes/old"))) },
	}
	for name, accident := range accidents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := withVault(t)
			u.write(".gitignore", "/private/\n")
			u.write("private/Health.md", "The knee is worse\n")
			u.write("notes/Oven.md", "Hot\n")
			remote := u.withRemote()
			accident(u)
			u.chief("note", "Health", "So is the elbow")
			u.chief("sync")
			u.chief("sync")
			wantNotIn(t, u.history(remote), "knee", "elbow")
			wantIn(t, u.onlyAsk().Question, "is no longer ignored")
			u.chief("answer", u.onlyAsk().ID, "--option", "2")
			u.chief("sync")
			wantIn(t, u.history(remote), "knee")
		})
	}
}

func TestANoteThatIsIgnoredBeforeItsCommitIsPushedStaysHere(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	remote := u.withRemote()
	check(t, os.Rename(remote, remote+" away"))
	u.chief("journal", "The knee is worse")
	u.chief("task", "add", "Order flour")
	wantIn(t, u.fails("sync"), "will be pushed later")
	u.write(".gitignore", "journal/\n")
	check(t, os.Rename(remote+" away", remote))
	u.chief("sync")
	wantIn(t, u.history(remote), "Order flour")
	wantNotIn(t, u.history(remote), "knee")

	check(t, os.Rename(remote, remote+" away"))
	u.chief("note", "Lawyer", "The settlement is generous")
	u.fails("sync")
	u.chief("move", "Lawyer", "Counsel (not synced)")
	check(t, os.Rename(remote+" away", remote))
	u.chief("sync")
	wantNotIn(t, u.history(remote), "settlement")
}

func TestIgnoredPagesAndTemplatesAreNoFault(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"daily/", "compass/"} {
		u := withVault(t)
		u.write(".gitignore", rule+"\n")
		u.write("routines/brief.md", "---\n"+daily+"\nstep: brief\n---\n")
		u.withRemote()
		u.chief("routine", "run", "brief")
		wantNotIn(t, u.chief("sync"), "Held back")
	}
}

func TestDoctorLooksAgainWhenASyncedNoteBecomesIgnored(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withRemote()
	u.chief("note", "Health", "The knee is worse after the marathon")
	u.chief("sync")
	u.wantWell(realTime)
	u.write(".gitignore", "Health.md\n")
	wantIn(t, u.fails("doctor"), "notes/Health.md is ignored by git", "holds words of notes/Health.md")
}

func TestMakingUnpushedCommitsAgainLosesNoNote(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	remote := u.withRemote()
	check(t, os.Rename(remote, remote+" away"))
	for i := range 25 {
		u.write(fmt.Sprintf("trip/%d.md", i), "Seen offline\n")
	}
	u.write("diary.md", "The knee is worse\n")
	u.fails("sync")
	check(t, os.RemoveAll(u.path("trip")))
	u.write(".gitignore", "diary.md\n")
	check(t, os.Rename(remote+" away", remote))
	wantIn(t, u.fails("sync"), "until you answer")
	u.chief("answer", u.onlyAsk().ID, "--option", "1")
	u.chief("sync")
	wantIn(t, u.git("ls-tree", "-r", "origin/main"), "trip/24.md")
	wantNotIn(t, u.history(remote), "knee")
}

func TestANewAddressKeepsTheHistory(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write("big.pdf", "pages")
	remote := u.withRemote()
	first := u.git("rev-parse", "HEAD")
	check(t, os.Remove(u.path("big.pdf")))
	u.write(".gitignore", "*.pdf\n")
	u.chief("sync")
	empty := filepath.Join(u.home, "empty.git")
	u.git("init", "--bare", "--initial-branch=main", empty)
	for _, address := range []string{"file://" + remote, empty} {
		u.chief("sync", "--setup", address)
		u.git("merge-base", "--is-ancestor", strings.TrimSpace(first), "HEAD")
	}
}
