package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chief/internal/testkit/chats"
	"chief/internal/testkit/machine"
)

// releases are the commits whose vault and state every later build must open. Add each new format here.
var releases = []string{"912b69c"}

func eachRelease(t *testing.T, test func(t *testing.T, u *user, old func(args ...string) string, program string)) {
	t.Parallel()
	for _, commit := range releases {
		t.Run(commit, func(t *testing.T) {
			t.Parallel()
			u, program := newUser(t), machine.Tool(t, "chief-"+commit)
			old := func(args ...string) string {
				t.Helper()
				var stderr bytes.Buffer
				cmd := u.command(program, args...)
				cmd.Stderr = &stderr
				out, err := cmd.Output()
				if err != nil && cmd.ProcessState.ExitCode() != 3 {
					t.Fatalf("the released chief %q: %v\n%s", args, err, &stderr)
				}
				return string(out)
			}
			old("init", u.vault, "--yes")
			check(t, os.RemoveAll(u.path("routines")))
			u.write("chief.toml", u.read("chief.toml")+"[thresholds]\noutbox_settle = '10ms'\noutbox_quiet = '50ms'\n")
			u.git("init", "--bare", "--initial-branch=main", u.home+"/remote.git")
			old("sync", "--setup", u.home+"/remote.git")
			test(t, u, old, program)
		})
	}
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestTodaysBuildFinishesWhatAReleaseBegan(t *testing.T) {
	eachRelease(t, func(t *testing.T, u *user, old func(...string) string, program string) {
		var modelIsUp atomic.Bool
		model := u.withModel(func(r sent) reply {
			if !modelIsUp.Load() {
				return reply{Status: 401}
			}
			if r.Has("# The session") {
				return r.JSON(proposed(item("preference", "", "Indent with tabs",
					"Always indent with tabs from now on")))
			}
			return reply{Text: "Here it is."}
		})
		var paid atomic.Int32
		u.configure(payee(t, func(string) error { paid.Add(1); return nil }))
		question := func(text string) ask { return decoded[ask](t, old("ask", text, "--option", "Yes", "--json")) }

		// An ask in every status.
		pending, snoozed, submitted, delivered := question("Pending?"), question("Snoozed?"), question("Sent?"),
			question("Over?")
		old("snooze", snoozed.ID, "2h")
		old("answer", delivered.ID, "--option", "1")
		task := decoded[struct{ ID string }](t, old("task", "add", "Buy flour", "--json"))
		withdrawn := decoded[ask](t, old("ask", "Bought?", "--task", task.ID, "--json"))
		old("task", "done", task.ID)
		answered := question("Elsewhere?")
		old("sync")
		server := cloneAs(t, u.home+"/remote.git", "server")
		check(t, server.command(program, "answer", answered.ID, "--option", "1").Run())

		// An approval.
		agent := must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).
			Connect(t.Context(), &mcp.CommandTransport{Command: u.command(program, "mcp")}, nil))
		client{t, agent}.works("far_pay", `{"text":"the baker"}`, "approval")
		check(t, agent.Close())

		// Receipts: one run that went well, and one that waits for a retry. So does a session.
		minute := time.Now().UTC().Format("2006-01-02 15:04")
		u.write("routines/brief.md", "---\nat: "+minute+"\nstep: brief\n---\n")
		u.write("routines/report.md", "---\nat: "+minute+"\noutput: Report.md\n---\nWrite the report.")
		session := u.transcript("a", u.row("user", "Always indent with tabs from now on"),
			u.row("assistant", "Will do."))
		_ = u.command(program, "capture", session).Run()
		old("tick")

		// A held file, and a change whose record is masked.
		u.write("keys.md", "- [ ] Rotate ghp_"+strings.Repeat("f6", 18)+"\n")
		old("task", "done", "keys.md:1")
		masked := decoded[[]struct{ ID string }](t, old("log", "--json"))[0].ID

		// Work that waits, while paused: a message to the chief. And an answer that nothing has read yet.
		old("pause")
		u.write("desk/outbox/Hello.md", "What is the plan?")
		old("tick")
		u.submit(submitted)
		check(t, server.command(program, "sync").Run())
		if s := decoded[struct{ Queued int }](t, old("status", "--json")); s.Queued != 2 {
			t.Fatalf("the release has %d jobs queued", s.Queued)
		}

		// The upgrade. The folder is renamed too, before today's build has ever seen it.
		check(t, os.Rename(u.vault, u.home+"/renamed"))
		u.vault = u.home + "/renamed"
		u.chief("--vault", u.vault, "resume")
		modelIsUp.Store(true)
		model.Forget()
		for _, a := range chiefJSON[[]struct{ ID, Type string }](u, "inbox") {
			if a.Type == "approval" {
				u.chief("answer", a.ID, "--option", "1")
			}
		}
		later := "--now=" + time.Now().Add(3*time.Hour).Format(time.RFC3339)
		u.chief("tick", later)
		u.chief("tick", later)

		for id, want := range map[string]string{
			pending.ID: "pending", snoozed.ID: "pending", submitted.ID: "delivered", delivered.ID: "delivered",
			answered.ID: "delivered", withdrawn.ID: "withdrawn",
		} {
			if got := chiefJSON[ask](u, "show", id, later); got.Status != want {
				t.Errorf("%s is %s, not %s", got.Question, got.Status, want)
			}
		}
		if paid.Load() != 1 {
			t.Errorf("the approved call was made %d times", paid.Load())
		}
		wantIn(t, u.chief("inbox"), "Re: What is the plan?", "keys.md")
		wantCalls(t, model, "", 3)
		wantIn(t, u.read("compass/preferences.md"), "Indent with tabs")
		u.wantRun("report", "ok pull:ok model:ok push:ok output:ok")
		if briefs := strings.Count(u.chief("log"), "routine brief"); briefs != 1 {
			t.Errorf("the brief ran %d times", briefs)
		}
		wantIn(t, u.git("show", "origin/main:Report.md"), "Here it is.")
		wantNotIn(t, u.history(u.home+"/remote.git"), "ghp_f6")
		u.chief("undo", masked)
		wantIn(t, u.read("keys.md"), "- [ ] Rotate ghp_")
		wantIn(t, u.chief("status", later), "Problems: 0")
	})
}

func TestTodaysBuildDrainsTheQueuesOfAReleaseThatWasKilled(t *testing.T) {
	eachRelease(t, func(t *testing.T, u *user, old func(...string) string, program string) {
		p := withPhone(u, "telegram")
		var modelIsUp atomic.Bool
		u.withModel(func(r sent) reply {
			if !modelIsUp.Load() {
				return reply{Status: 401}
			}
			return r.JSON(`{"summary":["The deck is due"],"decisions":[],"follow_ups":[],"project":"","topics":[]}`)
		})
		tool := newGate(t)
		var paid atomic.Int32
		u.configure(payee(t, func(string) error {
			paid.Add(1)
			tool.pass()
			return nil
		}))

		// A meeting whose summary has failed once, and a reply whose fate is unknown.
		u.write("meetings/drop/Call.txt", "Dana: I will send the deck on Friday.\n")
		old("meetings", "process")
		p.Send(said{Text: "task Buy flour"})
		p.Fail(chats.LostReply)
		_ = u.command(program, "tick").Run()

		// A command that dies in the middle of an approved call.
		agent := must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).
			Connect(t.Context(), &mcp.CommandTransport{Command: u.command(program, "mcp")}, nil))
		client{t, agent}.works("far_pay", `{"text":"the baker"}`, "approval")
		check(t, agent.Close())
		approval := decoded[[]ask](t, old("inbox", "--json"))[0]
		answering := u.start(program, "answer", approval.ID, "--option", "1")
		tool.untilReached(t, "the release makes the call")
		check(t, answering.Process.Kill())
		_ = answering.Wait()

		// A message that is saved and not yet handled.
		state := filepath.Dir(decoded[status](t, old("status", "--json")).DaemonLog)
		handling := flock.New(state + "/chat/telegram/in/handle.lock")
		check(t, handling.Lock())
		p.Send(said{Text: "task Buy yeast"})
		tick := u.start(program, "tick")
		queued := func(dir string) int { return len(must(filepath.Glob(state + "/" + dir + "/*.json"))) }
		eventually(t, "the release saves it", func() bool { return queued("chat/telegram/in") == 1 })
		check(t, tick.Process.Kill())
		_ = tick.Wait()
		check(t, handling.Close())
		if queued("chat/telegram/out") != 1 || queued("sending") != 1 {
			t.Fatal("the release has not left a reply and a delivery")
		}

		modelIsUp.Store(true)
		wantIn(t, u.fails("answer", approval.ID, "--option", "1"), "may have been sent")
		u.chief("tick", "--now="+time.Now().Add(time.Hour).Format(time.RFC3339))
		p.wantSent("(This may be a repeat.)\nAdded: Buy flour", 1)
		p.wantSent("Added: Buy yeast", 1)
		wantIn(t, u.chief("meetings", "list"), "done")
		wantNotIn(t, u.chief("status"), "Queue: ")
		if paid.Load() != 1 || queued("chat/telegram/in")+queued("chat/telegram/out")+queued("sending") != 0 {
			t.Errorf("the call was made %d times, or old files are left", paid.Load())
		}
	})
}

func TestDoctorFindsWhatAReleasePushed(t *testing.T) {
	eachRelease(t, func(t *testing.T, u *user, old func(...string) string, _ string) {
		u.write(".gitignore", "private/\n")
		u.write("private/Health.md", "- [ ] Book the knee scan 📅 "+time.Now().Format(time.DateOnly)+"\n")
		u.write("notes/Server.md", "# Server\n\n"+fakePrivateKey)
		old("sync")
		old("note", "Server", "It is in the cellar")
		old("brief")
		old("sync")
		commit := u.git("rev-parse", "--short=10", "HEAD")
		wantIn(t, u.history(u.home+"/remote.git"), "keybody", "knee scan")

		report := u.fails("doctor")
		wantIn(t, report, "--laptop.jsonl holds words of notes/Server.md, in commit "+commit,
			".md holds words of private/Health.md, in commit "+commit, "replace any credential",
			"new, empty repository")
		for _, a := range chiefJSON[[]ask](u, "inbox") {
			if strings.Contains(a.Question, "history of your git remote") {
				u.chief("answer", a.ID, "--option", "1")
			}
		}
		u.wantWell(realTime)
	})
}
