package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// gate holds up the slow side of a test until it is opened.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

func newGate(t *testing.T) gate {
	g := gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach = sync.OnceFunc(func() { close(g.reached) })
	g.open = sync.OnceFunc(func() { close(g.opened) })
	go func() {
		<-t.Context().Done() // before the servers are closed, as they wait for their handlers
		g.open()
	}()
	return g
}

func (g gate) pass() {
	g.reach()
	<-g.opened
}

func (g gate) untilReached(t *testing.T, what string) {
	t.Helper()
	eventually(t, what, func() bool { return isClosed(g.reached) })
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// withSlowModel gives a model that waits at a gate over any request that holds some words.
func (u *user) withSlowModel(words string) (gate, func() int) {
	g := newGate(u.t)
	model := u.withModel(func(r sent) reply {
		if r.Has(words) {
			g.pass()
		}
		return reply{Text: "Here it is."}
	})
	return g, func() int { return len(model.Requests(words)) }
}

func (u *user) askOfType(kind string) (found ask) {
	u.t.Helper()
	eventually(u.t, "there is an ask of the type "+kind, func() bool {
		for _, a := range chiefJSON[[]struct {
			ask
			Type string
		}](u, "inbox") {
			if a.Type == kind {
				found = a.ask
			}
		}
		return found.ID != ""
	})
	return found
}

func (u *user) isDelivered(a ask) bool { return chiefJSON[ask](u, "show", a.ID).Status == "delivered" }

func (u *user) writeDueRoutine(name, keys, prompt string) {
	minute := time.Now().UTC().Format("2006-01-02 15:04")
	u.write("routines/"+name+".md", "---\nat: "+minute+"\n"+keys+"---\n"+prompt+"\n")
}

func stopsOnSIGTERM(t *testing.T, daemon *exec.Cmd) {
	t.Helper()
	check(t, daemon.Process.Signal(syscall.SIGTERM))
	giveUp := time.AfterFunc(time.Minute, func() { _ = daemon.Process.Kill() })
	defer giveUp.Stop()
	check(t, daemon.Wait())
}

func TestAnApprovedAnswerDoesNotDeadlockTheDaemon(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withCalendar("work", vevent("a", withDana))
	u.writeDueRoutine("goals", "step: goals\n", "")
	daemon := u.start(binary, "daemon")
	goals := u.askOfType("question-goals")
	agent := u.mcpClient("agent")
	agent.works("agenda", `{"from":"2099-01-05"}`)
	agent.works("answer", fmt.Sprintf(`{"id":%q,"reply":"Ship the pilot"}`, goals.ID), "approval")
	approval := u.askOfType("approval")
	u.submit(approval)
	eventually(t, "both are delivered", func() bool { return u.isDelivered(approval) && u.isDelivered(goals) })
	wantIn(t, u.chief("context"), "Ship the pilot")
	u.chief("doctor")
	stopsOnSIGTERM(t, daemon)
}

// It is not parallel, since it measures time.
func TestSlowJobsHoldUpNoAnswerAndNoReminder(t *testing.T) {
	p := withPhone(withVault(t), "telegram")
	tool := newGate(t)
	p.configure(payee(t, func(string) error {
		tool.pass()
		return nil
	}))
	model, calls := p.withSlowModel("SLOW")
	daemon := p.daemon()
	p.mcpClient("agent").works("far_pay", `{"text":"rent"}`)
	approval := p.askOfType("approval")
	p.submit(approval)
	p.writeDueRoutine("report", "output: Report.md\n", "SLOW report")
	p.write("desk/outbox/Hello.md", "SLOW question")
	tool.untilReached(t, "the tool runs")
	eventually(t, "the model runs for both", func() bool { return calls() == 2 })

	within3s := func(what string, done func() bool) {
		began := time.Now()
		eventually(t, what, done)
		took := time.Since(began)
		t.Logf("%s after %s", what, took.Round(time.Millisecond))
		if took > 3*time.Second {
			t.Error("that is over 3 s")
		}
	}
	plain := chiefJSON[ask](p.user, "ask", "Ship it?", "--option", "Yes")
	p.submit(plain)
	within3s("the answer is delivered", func() bool { return p.isDelivered(plain) })
	p.writeDueRoutine("bank", "", "Call the bank")
	within3s("the reminder is filed", func() bool { return strings.Contains(p.chief("inbox"), "Call the bank") })

	model.open()
	tool.open()
	eventually(t, "the slow ones finish", func() bool { return p.isDelivered(approval) && p.has("Report.md") })
	stopsOnSIGTERM(t, daemon)
}

func TestASlowApprovalInAChatHoldsUpNoOtherMessage(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		tool := newGate(t)
		p.configure(payee(t, func(string) error {
			tool.pass()
			return nil
		}))
		daemon := p.daemon()
		p.mcpClient("agent").works("far_pay", `{"text":"rent"}`)
		p.tap(p.gets("rent"))
		tool.untilReached(t, "the tool runs")
		p.Send(said{Text: "task Call the bank"})
		p.gets("Added: Call the bank")
		stopsOnSIGTERM(t, daemon)
		wantNotIn(t, string(must(os.ReadFile(chiefJSON[status](p.user, "status").DaemonLog))), "did not stop")
	})
}

func TestSavingTheConfigKillsNoRoutineAndMissesNoEdit(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model, calls := u.withSlowModel("SLOW")
	u.writeDueRoutine("report", "output: Report.md\n", "SLOW report")
	u.start(binary, "daemon")
	model.untilReached(t, "the routine runs")
	logFile := chiefJSON[status](u, "status").DaemonLog
	settings := u.read("chief.toml")
	// Each edit follows the start of the last one's reload as closely as can be seen from outside.
	for i := 1; i <= 3; i++ {
		u.write("chief.toml", fmt.Sprintf("%s[folders]\ndesk = 'Post%d'\n", settings, i))
		eventually(t, "it reads the config", func() bool {
			return strings.Count(string(must(os.ReadFile(logFile))), "read the changed config") >= i
		})
	}
	eventually(t, "it follows the last edit", func() bool { return u.has("Post3/create/pulse.md") })
	model.open()
	eventually(t, "the routine ends", func() bool {
		return chiefJSON[[]run](u, "routine", "runs")[0].Status != "running"
	})
	u.wantRun("report", "ok model:ok output:ok")
	if calls() != 1 {
		t.Errorf("the model was called %d times", calls())
	}
}

func TestStatusListsEveryQueueAndDoctorNamesWhatIsStuck(t *testing.T) {
	t.Parallel()
	p := withPhone(withVault(t), "telegram")
	_, calls := p.withSlowModel("SLOW")
	p.writeDueRoutine("report", "output: Report.md\n", "SLOW report")
	p.write("meetings/drop/Call.txt", "Dana: SLOW down, I will send the deck on Friday.\n")
	anHourAgo := time.Now().Add(-time.Hour)
	check(t, os.Chtimes(p.path("meetings/drop/Call.txt"), anHourAgo, anHourAgo))
	p.daemon()
	eventually(t, "the routine and the summary run", func() bool { return calls() == 2 })

	type queue struct {
		Name    string
		Jobs    int
		Running []struct{ ID string }
	}
	s := chiefJSON[struct {
		Queued int
		Queues []queue
	}](p.user, "status")
	text := p.chief("status")
	for _, name := range []string{
		"outbox", "answers", "messages", "terminal messages", "routines", "meetings", "capture",
		"telegram in", "telegram out",
	} {
		i := slices.IndexFunc(s.Queues, func(q queue) bool { return q.Name == name })
		isBusy := name == "routines" || name == "meetings"
		if i < 0 || isBusy && (s.Queues[i].Jobs != 1 || len(s.Queues[i].Running) != 1) {
			t.Errorf("%s is missing or wrong in %+v", name, s.Queues)
		}
	}
	if s.Queued != 0 {
		t.Errorf("queued counts %d, though no message or session waits", s.Queued)
	}
	wantIn(t, text, "Queue:    routines: 1 job, 1 running", "empty: outbox, answers, messages", "Problems: 0")

	later := "--now=" + time.Now().Add(90*time.Minute).Format(time.RFC3339)
	eventually(t, "the long pass is on record", func() bool {
		return strings.Contains(p.try("status", later), "is stuck in a pass")
	})
	p.fails("status", later)
	report := p.fails("doctor", later)
	wantIn(t, report, "queue routines", `the job "report `, "is stuck in a try")
	if !regexp.MustCompile(`duty (meetings|dropped transcripts).*is stuck in a pass`).MatchString(report) {
		t.Errorf("no stuck duty is named in\n%s", report)
	}
}
