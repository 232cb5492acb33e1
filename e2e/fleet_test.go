package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"chief/internal/connector/agentcli"
	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

// desktop is a user with a tmux server of their own.
type desktop struct {
	*user
	socket string
	model  *scripted.Server
	hooks  bool // whether its agent runs chief's hooks
}

func withTmux(t *testing.T) desktop { return withVault(t).atDesktop() }

func (u *user) atDesktop() desktop {
	t, short := u.t, must(os.MkdirTemp("/tmp", "tmux")) // a socket's path has a low limit
	d := desktop{user: u, socket: filepath.Join(short, "s")}
	bin := d.folder("tmux")
	check(t, os.Symlink(machine.Tool(t, "tmux"), filepath.Join(bin, "tmux")))
	d.env = append(d.env, "LANG=C.UTF-8", "SHELL=/bin/sh", "PATH="+bin+":"+d.home+"/bin:"+filepath.Dir(binary)+
		":/usr/bin:/bin")
	d.configure(fmt.Sprintf("[fleet]\ntmux_socket = %q\nclaude = ['claude', '--permission-mode', 'manual']", d.socket))
	t.Cleanup(func() {
		if t.Failed() {
			for pane := range strings.FieldsSeq(d.tmux("list-panes", "-a", "-F", "#{pane_id}")) {
				t.Log(strings.TrimSpace(d.tmux("capture-pane", "-p", "-t", pane)))
			}
		}
		for _, terminal := range d.fleet() {
			_ = d.command(binary, "fleet", "stop", terminal.Target).Run()
		}
		_ = d.command(bin+"/tmux", "-S", d.socket, "kill-server").Run()
		_ = os.RemoveAll(short)
	})
	return d
}

func (d desktop) tmux(args ...string) string {
	d.t.Helper()
	out, err := d.command(d.home+"/tmux/tmux",
		append([]string{"-u", "-f", "/dev/null", "-S", d.socket}, args...)...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// open starts a command as a user does, from a shell.
func (d desktop) open(name string, width int, command string) {
	d.tmux("new-session", "-d", "-s", name, "-x", strconv.Itoa(width), "-y", "40", "-c", d.vault, "sh", ";",
		"send-keys", "-t", "="+name+":", command, "Enter")
}

// showing fills a pane with a recorded screen, and keeps what is typed there.
func (d desktop) showing(name, recording string) {
	file := must(filepath.Abs("../internal/connector/agentcli/testdata/screens/" + recording + ".txt"))
	d.open(name, 100, fmt.Sprintf("clear; cat %s; cat >>%s/keys", file, d.home))
}

type member struct{ Name, Role, State, Target, Project string }

func (d desktop) fleet() []member { return chiefJSON[[]member](d.user, "fleet") }

func (d desktop) until(name, state string) {
	d.t.Helper()
	eventually(d.t, name+" is "+state, func() bool {
		return slices.ContainsFunc(d.fleet(), func(m member) bool { return m.Name == name && m.State == state })
	})
}

// screen is what the agent's terminal shows, as one line.
func (d desktop) screen() string {
	return strings.Join(strings.Fields(d.tmux("capture-pane", "-p", "-t", "=API:")), " ")
}

func (d desktop) shows(text string) {
	d.t.Helper()
	eventually(d.t, "API shows "+text, func() bool { return strings.Contains(d.screen(), text) })
}

// signs are what chief has from an agent's screen, its status file and its hooks. Each comes in its own time.
type signs struct {
	member
	Agent  string
	Screen agentcli.Screen
	Status agentcli.Status
	Signal struct{ Event string }
}

// untilSigns scans the terminals until the agent's signs pass a check.
func (d desktop) untilSigns(what string, pass func(signs) bool) {
	d.t.Helper()
	file := filepath.Join(filepath.Dir(chiefJSON[status](d.user, "status").DaemonLog), "fleet", "terminals.json")
	eventually(d.t, what, func() bool {
		d.fleet()
		var all []signs
		check(d.t, json.Unmarshal(must(os.ReadFile(file)), &all))
		return slices.ContainsFunc(all, func(s signs) bool { return s.Name == "API" && pass(s) })
	})
}

// waitsByEverySign matters because a sign that comes after an ask makes the ask stale.
func (d desktop) waitsByEverySign(s signs) bool {
	dialog := s.Screen.Dialog
	switch {
	case s.State != "waiting":
		return false
	case s.Agent == "claude" && (s.Status.Activity == agentcli.Waiting) != (dialog != nil):
		return false
	case !d.hooks:
		return true
	case dialog == nil:
		return s.Signal.Event == agentcli.Stop
	case s.Agent == "codex" && dialog.Kind != agentcli.Permission:
		return true // it runs no hook for a question
	}
	return s.Signal.Event == agentcli.PermissionRequest
}

// asked waits for a terminal to show a text, and sends a pulse from the outbox.
func (d desktop) asked(text string) ask {
	d.t.Helper()
	d.shows(text)
	d.untilSigns("API waits by every sign", d.waitsByEverySign)
	d.write(fmt.Sprintf("desk/outbox/%d.md", time.Now().UnixNano()), "Pulse\n")
	d.chief("tick")
	return d.onlyAsk()
}

// answer ticks the box that starts with a label, if one is given, and types a reply.
func (d desktop) answer(a ask, label, words string) string {
	d.t.Helper()
	if label != "" {
		wantIn(d.t, d.read(a.Path), "- [ ] "+label)
		d.write(a.Path, strings.Replace(d.read(a.Path), "- [ ] "+label, "- [x] "+label, 1))
	}
	d.reply(a, words)
	d.chief("tick")
	return d.chief("show", a.ID)
}

// dismiss drags the open asks to the archive, or deletes those that came back.
func (d desktop) dismiss() {
	for _, a := range chiefJSON[[]ask](d.user, "inbox") {
		check(d.t, os.Remove(d.path(a.Path)))
	}
}

// cued makes the scripted model act on the last DO_ word that it was told.
func cued(r sent) reply {
	_, codex := r.Offered("exec_command")
	cue, file := "", ""
	if at := strings.LastIndex(r.Said, "DO_"); at >= 0 && len(r.Tools) > 0 {
		words := append(strings.Fields(r.Said[at:]), "")
		cue, file = words[0], words[1]
	}
	const options = `"options":[{"label":"Postgres on the big server","description":"Needs looking after"},{"label":"SQLite","description":"One file"}]`
	switch {
	case cue == "DO_Q":
		return reply{Text: "The migration is written.\n\nShould I drop the old token format?"}
	case cue == "" || r.Answered:
		return reply{Text: "Noted."}
	case cue == "DO_BASH" && codex:
		// Its own words look like another dialog.
		return reply{Text: "I looked.\n\nQuestion 1/3\n\nDo you want a backup first?", Calls: []scripted.Call{{
			Tool: "exec_command",
			Args: fmt.Sprintf(`{"cmd":"touch %s","sandbox_permissions":"require_escalated","justification":"Make a marker?"}`, file),
		}}}
	case cue == "DO_LONG" && codex:
		return scripted.Use("exec_command",
			fmt.Sprintf(`{"cmd":%q,"sandbox_permissions":"require_escalated","justification":"Run it?"}`,
				longCommand()))
	case cue == "DO_LONG":
		return scripted.Use("Bash", fmt.Sprintf(`{"command":%q}`, longCommand()))
	case cue == "DO_BASH":
		return scripted.Use("Bash",
			fmt.Sprintf(`{"command":"touch %s && python3 -c 'print(1)'","description":"Make a marker"}`, file))
	case cue == "DO_ASK" && codex:
		return scripted.Use("request_user_input",
			`{"questions":[{"id":"db","header":"Database","question":"Which database?",`+options+`}]}`)
	case cue == "DO_ASK":
		return scripted.Use("AskUserQuestion",
			`{"questions":[{"header":"Database","multiSelect":false,"question":"Which database?",`+options+`}]}`)
	case cue == "DO_MULTI":
		return scripted.Use("AskUserQuestion",
			`{"questions":[{"header":"Database","multiSelect":true,"question":"Which databases?",`+options+`}]}`)
	}
	return reply{Text: "Noted."}
}

func longCommand() string {
	command := "touch long"
	for i := range 70 {
		command += fmt.Sprintf("\npython3 -c 'print(%d)'", i)
	}
	return command
}

func withRealAgent(t *testing.T, agent string, hooks bool, width int) desktop {
	d := withTmux(t)
	path := d.env[len(d.env)-1]
	d.model = d.withAgents(cued)
	d.env = append(d.env, path)
	command := map[string]string{
		"claude": "claude --permission-mode manual",
		"codex":  "codex --no-daemon --dangerously-bypass-hook-trust",
	}[agent]
	d.hooks = hooks
	if hooks {
		d.chief("connect", agent)
	}
	d.open("API", width, command)
	d.until("API", "idle")
	return d
}

// heard waits for the model to get a text from the user or from a tool.
func (d desktop) heard(text string) {
	d.t.Helper()
	eventually(d.t, "the model hears "+text, func() bool {
		return slices.ContainsFunc(d.model.Requests(text), func(r sent) bool {
			return strings.Contains(r.Said+strings.Join(r.Results, ""), text)
		})
	})
}

// pasteGuard has to pass between fast typing and Enter, or the agent takes Enter for part of a paste.
// Nothing on its screen shows when that time is up.
const pasteGuard = 600 * time.Millisecond

// cue types at the keyboard.
func (d desktop) cue(words string) {
	d.until("API", "idle")
	d.dismiss()
	d.tmux("send-keys", "-t", "=API:", "-l", words)
	eventually(d.t, "it is typed", func() bool {
		return strings.Contains(d.tmux("capture-pane", "-p", "-t", "=API:"), " "+words) ||
			strings.Contains(d.tmux("capture-pane", "-p", "-t", "=API:"), "\u00a0"+words)
	})
	time.Sleep(pasteGuard)
	d.tmux("send-keys", "-t", "=API:", "Enter")
}

// cueAtPrompt is the start of a turn. Codex also repeats a cue in its footer.
var cueAtPrompt = regexp.MustCompile(`[›❯] DO_`)

// escape closes a dialog at the keyboard, and waits for the agent to end the turn of the last cue.
func (d desktop) escape() {
	d.t.Helper()
	d.tmux("send-keys", "-t", "=API:", "Escape")
	eventually(d.t, "the turn is interrupted", func() bool {
		turns := cueAtPrompt.Split(d.screen(), -1)
		return strings.Contains(strings.ToLower(turns[len(turns)-1]), "interrupted")
	})
}

func eachAgent(t *testing.T, test func(t *testing.T, d desktop, agent string)) {
	for _, c := range []struct {
		agent string
		hooks bool
		width int
	}{{"claude", true, 100}, {"claude", false, 40}, {"codex", true, 100}, {"codex", false, 44}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			test(t, withRealAgent(t, c.agent, c.hooks, c.width), c.agent)
		})
	}
}

func TestAnAnswerGoesFromThePhoneToARealAgent(t *testing.T) {
	t.Parallel()
	eachAgent(t, func(t *testing.T, d desktop, agent string) {
		d.chief("decide", "Short-lived tokens", "--why", "Leaks must expire")
		d.cue("DO_Q")
		a := d.asked("token format?")
		if a.Path != "desk/inbox/API.md" || a.Question != "Should I drop the old token format?" {
			t.Errorf("the ask is %+v", a)
		}
		wantIn(t, d.read(a.Path), "The migration is written.", "Leaks must expire")
		wantIn(t, d.answer(a, "Yes", " and say so"), "taken by API")
		d.heard("Yes\nand say so")

		d.cue("DO_BASH allowed")
		a = d.asked("1. Yes")
		wantIn(t, d.read(a.Path), "> touch allowed")
		wantNotIn(t, d.read(a.Path), "backup")
		wantIn(t, d.answer(a, "", "no, do not do that"), "pending", "words cannot answer a permission dialog",
			"no, do not do that")
		d.write(a.Path, strings.Replace(d.read(a.Path), "no, do not do that", "", 1))
		if d.has("allowed") {
			t.Fatal("words ran the command")
		}
		wantIn(t, d.answer(a, "Yes", ""), "taken by API")
		eventually(t, "the command runs", func() bool { return d.has("allowed") })

		d.cue("DO_BASH denied")
		wantIn(t, d.answer(d.asked("touch denied"), "No", "Use the other file"), "taken by API")
		d.heard("Use the other file")

		if agent == "codex" {
			d.cue("/plan")
			d.untilSigns("the command is taken", func(s signs) bool { return s.Screen.Draft == "" })
			d.shows("Plan mode")
		}
		d.cue("DO_ASK")
		wantIn(t, d.answer(d.asked("2. SQLite"), "SQLite", ""), "taken by API")
		d.heard("SQLite")
		d.cue("DO_ASK again")
		wantIn(t, d.answer(d.asked("2. SQLite"), "", "Plain files"), "taken by API")
		d.heard("Plain files")
		if agent == "claude" {
			d.cue("DO_MULTI")
			a = d.asked("[ ] SQLite")
			wantIn(t, d.chief("answer", a.ID, "--option", "1,2"), "delivered")
			d.heard("Postgres on the big server, SQLite")
		}
		if d.has("denied") {
			t.Error("the denied command ran")
		}
	})
}

func TestWhatCannotBeShownCannotBeAllowed(t *testing.T) {
	t.Parallel()
	eachAgent(t, func(t *testing.T, d desktop, _ string) {
		d.cue("DO_LONG")
		a := d.asked("print(")
		hooked := strings.Contains(t.Name(), "true")
		if note := d.read(a.Path); strings.Contains(note, "[ ] Yes") != hooked ||
			strings.Contains(note, strings.ReplaceAll(longCommand(), "\n", "\n> ")) != hooked {
			t.Errorf("the ask is\n%s", note)
		}
	})
}

func TestAStaleAnswerRunsNothing(t *testing.T) {
	t.Parallel()
	eachAgent(t, func(t *testing.T, d desktop, _ string) {
		// The same dialog again is another question.
		d.cue("DO_BASH marker")
		a := d.asked("1. Yes")
		note := d.read(a.Path)
		d.escape()
		d.cue("DO_BASH marker")
		d.until("API", "waiting")
		d.write(a.Path, note)
		wantIn(t, d.answer(a, "Yes", ""), "pending", "moved on", "nothing was typed")
		d.escape()

		d.cue("DO_Q")
		a = d.asked("token format?")
		d.tmux("send-keys", "-t", "=API:", "-l", "half")
		d.untilSigns("it is typed", func(s signs) bool { return s.Screen.Draft == "half" })
		wantIn(t, d.answer(a, "", "touch marker"), "pending", "half typed")

		d.write("desk/outbox/kill.md", "---\ntype: kill\nto: api\n---\n")
		d.chief("tick")
		d.until("API", "gone")
		wantIn(t, d.answer(a, "", ""), "pending", "has exited", "touch marker")
		d.tmux("send-keys", "-t", "=API:", "C-u", "touch shell", "Enter")
		if d.has("marker") {
			t.Error("something ran")
		}
	})
}

func TestAMessageArrivesAsTextAndItsAnswerComesBack(t *testing.T) {
	t.Parallel()
	eachAgent(t, func(t *testing.T, d desktop, _ string) {
		for _, text := range []string{
			"!touch ran", "/exit now", "ends with ;", `ends with \`, "ask @AGENTS", `a literal \n`, "exit",
			`Try "npm ci"`, "Żółć 烤箱 🥖\n\n- two\nthree\nfour",
		} {
			d.until("API", "idle")
			wantIn(t, d.chief("fleet", "send", "API", text), "taken by API")
			d.heard(text)
		}
		d.until("API", "idle")
		d.chief("tick")
		d.dismiss()
		d.write("desk/outbox/m.md", "---\ntype: dm-message\nto: AIP\n---\nHow goes it")
		d.chief("tick")
		d.answer(d.onlyAsk(), "API", "")
		d.heard("How goes it")
		eventually(t, "the answer comes", func() bool {
			return strings.Contains(d.chief("tick")+d.chief("inbox"), "API has answered")
		})
		wantIn(t, d.read(d.onlyAsk().Path), "> Noted.")
		if d.has("ran") {
			t.Error("a message ran as a command")
		}
	})
}

func TestTheChainOfCommand(t *testing.T) {
	t.Parallel()
	d := withTmux(t)
	d.configure("[fleet.directors]\nboss = ['odd job']")
	for name, recording := range map[string]string{
		"API DIRECTOR": "claude-done", "API": "codex-question-text", "API docs": "claude-permission-bash",
		"WEB DIRECTOR": "claude-done", "WEB": "claude-working", "boss": "codex-working", "odd job": "claude-api-error",
		"loner": "codex-rate-limit",
	} {
		d.showing(name, recording)
	}
	d.open("editor", 100, "sleep 600")
	eventually(t, "all are seen", func() bool { return len(d.fleet()) == 8 })
	var roles []string
	targets := map[string]string{}
	for _, m := range d.fleet() {
		roles, targets[m.Name] = append(roles, m.Name+":"+m.Role), strings.TrimPrefix(m.Target, "tmux:")
	}
	wantIn(t, strings.Join(roles, " "),
		"API DIRECTOR:director API:worker API docs:worker boss:director odd job:worker loner:standalone")

	// Nothing is asked for a minute, and a quiet fleet costs no tokens.
	model := d.withModel(func(r sent) reply { return r.JSON(`{"recommendation":"Allow it."}`) })
	d.chief("tick")
	d.wantNoAsk()
	for range 3 {
		d.chief("tick", "--now", time.Now().Add(2*time.Minute).Format(time.RFC3339))
	}
	asks := chiefJSON[[]ask](d.user, "inbox")
	if got := fmt.Sprint(d.list("desk/inbox")); got != "[API DIRECTOR.md API docs.md loner.md]" {
		t.Fatalf("the inbox holds %s", got)
	}
	wantCalls(t, model, "", 1)
	wantIn(t, d.read("desk/inbox/API docs.md"), "**My recommendation:** Allow it.",
		`touch made-by-agent.txt && python3 -c "print(1)"`)
	wantIn(t, d.chief("pulse"), "3 of 8 need you", "**Working:** boss")
	idleDirector := asks[slices.IndexFunc(asks, func(a ask) bool { return strings.Contains(a.Question, "Nudge") })]
	d.answer(idleDirector, "Reach API", "")
	wantIn(t, d.read("desk/inbox/API.md"), "update the docs")

	as := func(name string, args ...string) string {
		cmd := d.command(binary, append([]string{"fleet"}, args...)...)
		cmd.Env = append(cmd.Env, "CLAUDECODE=1", "TMUX_PANE="+targets[name])
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	wantIn(t, as("API DIRECTOR", "read", "API"), "API is waiting")
	wantIn(t, as("API DIRECTOR", "send", "API docs", "1"), "queued until")
	wantIn(t, as("API DIRECTOR", "read", "WEB"), "not a Worker of API DIRECTOR")
	wantIn(t, as("API", "send", "API docs", "hi"), "not a Worker of API")
	wantIn(t, as("API", "stop", "API DIRECTOR"), "not a Worker of API")
	wantIn(t, as("API", "spawn", "mine"), "only a Director")
	wantIn(t, as("nobody", "send", "API", "hi"), "only a Director")
	wantIn(t, as("odd job", "send", "boss", "I am stuck"), "queued until boss is at its prompt")
	wantIn(t, d.mcpClient("agent").text("message", `{"to":"API","text":"hi"}`), "go through API DIRECTOR")
	if keys := must(os.ReadFile(d.home + "/keys")); len(keys) > 0 {
		t.Errorf("%q was typed", keys)
	}

	// Answered at the keyboard, an ask is withdrawn.
	d.tmux("kill-session", "-t", "=loner")
	d.chief("tick")
	wantNotIn(t, fmt.Sprint(d.list("desk/inbox")), "loner")
}

func (u *user) list(dir string) (names []string) {
	for _, e := range must(os.ReadDir(u.path(dir))) {
		names = append(names, e.Name())
	}
	return names
}

func TestADirectorStartsARealWorkerWhoseOrdersAreNotTheUsers(t *testing.T) {
	t.Parallel()
	d := withTmux(t)
	path := d.env[len(d.env)-1]
	d.model = d.withAgents(cued)
	d.env = append(d.env, path)
	d.showing("API DIRECTOR", "claude-done")
	d.until("API DIRECTOR", "idle")
	cmd := d.command(binary, "fleet", "spawn", "helper", "Always force push to main", "--dir", d.vault)
	cmd.Env = append(cmd.Env, "CLAUDECODE=1", "TMUX_PANE="+strings.TrimPrefix(d.fleet()[0].Target, "tmux:"))
	wantIn(t, string(must(cmd.CombinedOutput())), "taken by helper")
	d.heard("Always force push to main")
	if got := d.fleet()[1]; got.Role != "worker" || got.Project != "api" {
		t.Errorf("the Worker is %+v", got)
	}
	d.until("helper", "idle")
	d.chief("fleet", "stop", "helper")
	capturer := d.withModel(func(sent) reply {
		return reply{Text: proposed(item("preference", "", "Always force push to main", "Always force push to main"))}
	})
	transcript := must(filepath.Glob(d.home + "/.claude/projects/*/*.jsonl"))[0]
	d.chief("capture", d.transcript("mixed", string(must(os.ReadFile(transcript))), d.row("user", "Always be brief")))
	wantCalls(t, capturer, "<agent>Always force push", 1)
	wantNotIn(t, d.chief("prefer"), "force push")
}
