package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"howett.net/plist"

	"chief/internal/connector/service"
	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

func unauthorised(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/vault.git"
}

// in2099 is a time in January of a year whose 5th is a Monday.
func in2099(day int, clock string) string {
	return fmt.Sprintf("--now=2099-01-%02dT%s:00Z", day, clock)
}

// tickAt ticks, whether or not all goes well.
func (u *user) tickAt(day int, clocks ...string) {
	for _, clock := range clocks {
		_ = u.command(binary, "tick", in2099(day, clock)).Run()
	}
}

// only leaves a vault one routine, first seen on Monday at six.
func (u *user) only(name, frontmatter, prompt string) {
	check(u.t, os.RemoveAll(u.path("routines")))
	u.write("routines/"+name+".md", "---\n"+frontmatter+"\n---\n"+prompt+"\n")
	u.tickAt(5, "06:00")
}

type run struct {
	Status, Version string
	Legs            []struct{ Name, Status, Receipt string }
}

func (u *user) wantRun(name, want string) {
	u.t.Helper()
	runs := chiefJSON[[]run](u, "routine", "runs", name)
	if len(runs) == 0 {
		u.t.Fatal("there is no run")
	}
	got := runs[0].Status
	for _, leg := range runs[0].Legs {
		got += " " + leg.Name + ":" + leg.Status
	}
	if got != want {
		u.t.Fatalf("the run is %s: %+v", got, runs[0])
	}
}

const daily = `schedule: "0 7 * * *"`

func TestARoutinesOutputLandsOnceAndItsPromptIsKept(t *testing.T) {
	t.Parallel()
	u, _, remote := twoMachines(t)
	model := u.withModel(func(sent) reply { return reply{Text: "The report."} })
	u.only("report", daily+"\noutput: reports/{date}.md", "FIRST prompt")
	u.write("reports/2099-01-05.md", "Mine\n")
	u.write("routines/bad.md", "---\ntags: x\nschedule: 61 7 * * *\n---\nHi")
	var ticks []*exec.Cmd
	for range 3 {
		ticks = append(ticks, u.start(binary, "tick", in2099(5, "07:00")))
	}
	for _, tick := range ticks {
		_ = tick.Wait()
	}
	wantCalls(t, model, "FIRST", 1)
	u.wantRun("report", "ok pull:ok model:ok output:ok push:ok")
	wantIn(t, u.chief("status"), "routines/bad.md:3:")
	wantIn(t, u.onlyAsk().Question, "bad cannot run")
	fresh := cloneAs(t, remote, "other")
	wantIn(t, fresh.read("reports/2099-01-05.md"), "Mine\n", "The report.")
	fresh.wantRun("report", "ok pull:ok model:ok output:ok push:ok")

	u.write("routines/report.md", strings.Replace(u.read("routines/report.md"), "FIRST", "SECOND", 1))
	prompt := chiefJSON[struct{ Prompt string }](u, "routine", "run", "report", "--dry-run", in2099(6, "07:00")).Prompt
	u.tickAt(6, "07:00")
	wantCalls(t, model, prompt, 1)
	wantIn(t, u.chief("routine", "history", "report"), "-FIRST prompt\n+SECOND prompt",
		chiefJSON[[]run](u, "routine", "runs")[0].Version)
}

func TestEachKindOfFailureGivesAFailedRunAndOneAsk(t *testing.T) {
	for name, c := range map[string]struct {
		reply          reply
		keys, run, why string
		calls          int
	}{
		"a model that claims a write": {
			reply{Text: "I wrote notes/plan.md."},
			"expects: [notes/plan.md]",
			"failed pull:ok model:ok expects:failed push:ok",
			"did not change notes/plan.md",
			1,
		},
		"a model that is down": {
			reply{Status: 400}, "output: out.md", "failed pull:ok model:failed push:ok", "scripted error", 3,
		},
		"a rejected push": {
			reply{Text: "Hello."},
			"output: out.md",
			"failed pull:ok model:ok output:ok push:failed",
			"not today",
			1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, _, remote := twoMachines(t)
			model := u.withModel(func(sent) reply { return c.reply })
			u.only("job", daily+"\n"+c.keys, "Do it")
			reject(t, remote, c.why == "not today")
			u.tickAt(5, "07:00", "07:01", "07:05", "07:20", "08:00", "15:00")
			u.wantRun("job", c.run)
			wantCalls(t, model, "", c.calls)
			wantIn(t, u.read(u.onlyAsk().Path), c.why, "**To do:**")
			if c.why == "not today" {
				reject(t, remote, false)
				u.submit(u.onlyAsk())
				u.tickAt(5, "15:01")
				u.wantRun("job", "ok pull:ok model:ok output:ok push:ok")
				wantCalls(t, model, "", 1)
			}
		})
	}
}

func TestAnotherMachineRaisesASlotWithNoReceipt(t *testing.T) {
	t.Parallel()
	laptop, server, _ := twoMachines(t)
	laptop.only("brief", daily+"\nstep: brief", "")
	server.tickAt(5, "08:00")
	server.wantNoAsk()
	server.tickAt(5, "09:30", "10:00")
	wantIn(t, server.onlyAsk().Question, "brief has not run on laptop")
	laptop.tickAt(5, "11:00")
	server.tickAt(5, "11:05")
	server.wantNoAsk()
}

func TestAHostWithNoStateClaimsASlotOrRunsNothing(t *testing.T) {
	t.Parallel()
	laptop, _, remote := twoMachines(t)
	model := scripted.New(t, hello)
	laptop.only("job", daily+"\nhost: github\noutput: out/{date}.md", "Do it")
	laptop.configure("[models.default]\nengine = 'anthropic'\napi_key = 'dummy-literal'\n[models.local]\n" +
		"engine = 'codex'")
	wantIn(t, laptop.chief("service", "install", "--github"), "the secret CHIEF_MODEL_DEFAULT_KEY", "the model local")
	workflow := laptop.read(".github/workflows/chief.yml")
	wantNotIn(t, workflow, "dummy-literal")
	if out, err := laptop.command(machine.Tool(t, "actionlint"),
		laptop.path(".github/workflows/chief.yml")).CombinedOutput(); err != nil {
		t.Errorf("actionlint: %s", out)
	}
	_, config, _ := strings.Cut(workflow, "CHIEF_CONFIG_TOML: |")
	config, _, _ = strings.Cut(config, "CHIEF_MODEL_DEFAULT_KEY: ")
	runner := func(clock string) {
		u := cloneAs(t, remote, "")
		u.env = append(u.env, "CHIEF_STATELESS=1", "CHIEF_MODEL_DEFAULT_KEY=dummy",
			fmt.Sprintf("CHIEF_CONFIG_TOML=%s\nbase_url = %q", config, model.URL))
		u.tickAt(5, clock)
	}
	reject(t, remote, true)
	runner("07:05")
	wantCalls(t, model, "", 0)
	reject(t, remote, false)
	runner("07:35")
	runner("08:05")
	wantCalls(t, model, "", 1)
	laptop.chief("sync")
	laptop.wantRun("job", "ok pull:ok claim:ok model:ok output:ok push:ok")
}

func TestTheShippedRoutinesKeepAWeekWithNoModel(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chief("init", u.vault, "--yes", in2099(4, "12:00"))
	u.write("routines/call.md", "---\nat: 2099-01-09 12:00\n---\nCall the bank")
	inbox := func(day int) string { return u.chief("inbox", in2099(day, "23:00")) }
	u.tickAt(5, "08:00")
	u.wantRun("morning-brief", "ok step:ok model:skipped")
	goals := chiefJSON[[]ask](u, "inbox", in2099(5, "09:00"))[0]
	for day, shown := range []bool{6: true, 7: false, 8: true} {
		if day >= 6 {
			u.tickAt(day, "06:00", "07:00")
			if page := u.read(must(filepath.Glob(u.path(fmt.Sprintf("daily/2099010%d*",
				day))))[0][len(u.vault):]); strings.Contains(page, "your goals") != shown {
				t.Errorf("on the %dth the brief is\n%s", day, page)
			}
		}
	}
	u.chief("answer", goals.ID, "--reply", "- Fix the oven\n- Sign the lease\n3. Hire a baker", in2099(8, "09:00"))
	wantIn(t, u.read("weekly/2099-W02-goals.md"), "- Fix the oven\n- Sign the lease\n- Hire a baker")
	u.chief("goal", "done", "oven", in2099(9, "09:00"))
	u.tickAt(9, "16:00", "16:30")
	wantIn(t, inbox(9), "Reminder: Call the bank", "Did “Sign the lease” happen?", "Did “Hire a baker” happen?")
	wantNotIn(t, inbox(9), "oven")

	// Before a question comes back, the notes are searched for its answer.
	u.chief("journal", "We signed the lease at the notary", in2099(10, "09:00"))
	u.chief("journal", "Still hoping to hire a baker", in2099(10, "09:01"))
	model := u.withModel(func(r sent) reply {
		if strings.Contains(r.Said, "Sign the lease") {
			return r.JSON(`{"quote":"We signed the lease","option":1}`)
		}
		return r.JSON(`{"quote":"We hired a baker today","option":1}`)
	})
	u.tickAt(10, "10:00", "11:00")
	wantCalls(t, model, "", 2)
	wantIn(t, u.read("weekly/2099-W02-recap.md"), "Fix the oven — reached",
		"Sign the lease — Yes: We signed the lease ([[journal/2099-01-10]])", "Hire a baker — not known yet")
	wantIn(t, u.read("weekly/2099-W02-goals.md"), "~~Sign the lease~~")
	wantIn(t, u.read("desk/inbox/Did “Hire a baker” happen.md"), "Perhaps answered in")
	u.chief("routine", "run", "monthly-consolidation", "--now=2099-02-01T09:00:00Z")
	wantIn(t, u.read("notes/2099-01 in review.md"), "## Finished", "- Fix the oven")
}

func TestAServiceChecksItselfFromInside(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in is for systemd")
	}
	u := withVault(t)
	model := scripted.New(t, hello)
	u.configure(fmt.Sprintf("[models.default]\nengine = 'openai'\nmodel = 'm'\nbase_url = %q\n"+
		"api_key = 'env:ONLY_IN_THE_SHELL'", model.URL))
	// A stand-in for systemctl starts the unit's own command, with none of the shell's variables.
	unit := u.home + "/.config/systemd/user/chief.service"
	check(t, os.WriteFile(u.folder("bin")+"/systemctl", fmt.Appendf(nil, `#!/bin/sh
[ "$2" = restart ] || exit 0
eval "exec env -i HOME=$HOME TMUX_TMPDIR=$HOME $(sed -n 's/^Environment=//p' %s | tr '\n' ' ') \
$(sed -n 's/^ExecStart=//p' %[1]s)" >/dev/null 2>&1 &
`, unit), 0o755))
	u.env = append(u.env, "ONLY_IN_THE_SHELL=dummy", "PATH="+u.home+"/bin:/usr/bin:/bin")
	out := u.fails("service", "install")
	check(t, syscall.Kill(chiefJSON[struct {
		PID int `json:"daemon_pid"`
	}](u, "status").PID, syscall.SIGTERM))
	wantIn(t, out, "ok    vault", "FAIL  model default", "a service has none of your shell's variables")
	verify := u.command(machine.Tool(t, "systemd-analyze"), "verify", "--man=no", unit)
	if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "chief.service") {
		t.Errorf("systemd-analyze: %v: %s", err, out)
	}
	eventually(t, "it stops", func() bool { return !chiefJSON[status](u, "status").Daemon })
	wantIn(t, u.fails("doctor"), "FAIL  daemon", "ok    model default")
	u.chief("service", "uninstall")
	u.chief("doctor")
}

func TestThePlistParses(t *testing.T) {
	var got struct{ ProgramArguments []string }
	text := must(service.Service{Name: "chief", GOOS: "darwin", Argv: []string{"/a <b> & c/chief", "daemon"}}.Text())
	if _, err := plist.Unmarshal([]byte(text), &got); err != nil || got.ProgramArguments[0] != "/a <b> & c/chief" {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestTheDoctorAuditsWhatAlreadyRuns(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	put := func(file, text string) {
		check(t, os.WriteFile(filepath.Join(u.folder(filepath.Dir(file)), filepath.Base(file)), []byte(text), 0o755))
	}
	put("bin/crontab", "#!/bin/sh\necho '# off\nMAILTO=me\n0 3 * * * API_TOKEN=abc123def456 backup.sh'")
	put(".config/systemd/user/mail.timer", "[Timer]\nOnCalendar=daily\n")
	put(".config/systemd/user/mail.service", "[Service]\nExecStart=/bin/fetch-mail\n")
	put("Library/LaunchAgents/x.plist",
		must(service.Service{Name: "x", GOOS: "darwin", Argv: []string{"/bin/tidy"}}.Text()))
	put(".claude/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}`)
	put(".claude/scheduled-tasks/digest/SKILL.md", "---\ndescription: Morning digest\n---\n")
	u.env = append(u.env, "PATH="+u.home+"/bin:/usr/bin:/bin")
	u.chief("init", u.vault, "--yes")
	wantIn(t, u.read("references/automations.md"), "(0 3 * * *): API_TOKEN=[secret] backup.sh", "/bin/fetch-mail",
		"/bin/tidy", "(Stop): say done", "Morning digest")
	u.write(".github/workflows/ci.yml", "name: Nightly\non:\n  schedule:\n    - cron: '0 1 * * *'\n")
	wantIn(t, u.chief("doctor"), "6 automations", "1 new since last time", "new: workflow, ci.yml (0 1 * * *): Nightly")
	u.chief("answer", u.onlyAsk().ID, "--reply", "A Zap that files invoices")
	wantIn(t, u.chief("doctor"), "0 new")
	wantIn(t, u.read("references/automations.md"), "A Zap that files invoices")
	u.wantNoAsk()
}

func TestTwoClonesAtOnceRunASlotOnce(t *testing.T) {
	t.Parallel()
	u, _, remote := twoMachines(t)
	release := make(chan struct{})
	model := scripted.New(t, func(sent) reply {
		<-release
		return reply{Text: "The report."}
	})
	u.only("report", daily+"\nhost: cloud\noutput: report.md", "Write it.")
	clone := func() *user {
		c := cloneAs(t, remote, "cloud")
		c.env = append(c.env, "CHIEF_STATELESS=1",
			fmt.Sprintf("CHIEF_CONFIG_TOML=[models.default]\nengine='openai'\nmodel='m'\nbase_url=%q", model.URL))
		return c
	}
	early := clone()
	first := clone().start(binary, "tick", in2099(5, "07:00"))
	eventually(t, "the first clone runs", func() bool { return len(model.Requests("Write it.")) == 1 })
	early.chief("tick", in2099(5, "07:01"))
	clone().chief("tick", in2099(5, "07:02"))
	close(release)
	check(t, first.Wait())
	wantCalls(t, model, "Write it.", 1)
}

func TestALateReminderStillGoesOff(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.only("call", "at: 2099-01-01 09:00", "Call the bank")
	wantIn(t, u.onlyAsk().Question, "Call the bank")
}
