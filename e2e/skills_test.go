package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"chief/internal/testkit/scripted"
)

type (
	sent  = scripted.Request
	reply = scripted.Reply
)

func (u *user) configure(toml string) {
	file := filepath.Join(u.home, ".config/chief/config.toml")
	check(u.t, os.WriteFile(file, append(must(os.ReadFile(file)), "\n"+toml+"\n"...), 0o600))
}

func (u *user) useModel(name string, model *scripted.Server) {
	u.configure(fmt.Sprintf("[models.%s]\nengine = 'openai'\nmodel = %[1]q\nbase_url = %q", name, model.URL))
}

func (u *user) withModel(script func(sent) reply) *scripted.Server {
	model := scripted.New(u.t, script)
	u.useModel("default", model)
	return model
}

// fails runs a command that must fail, and returns what it said.
func (u *user) fails(args ...string) string {
	u.t.Helper()
	out, err := u.command(binary, args...).CombinedOutput()
	if err == nil {
		u.t.Fatalf("chief %q succeeded: %s", args, out)
	}
	return string(out)
}

// onlyAsk returns the one open ask.
func (u *user) onlyAsk() ask {
	u.t.Helper()
	asks := chiefJSON[[]ask](u, "inbox")
	if len(asks) != 1 {
		u.t.Fatalf("the inbox holds %+v", asks)
	}
	return asks[0]
}

func (u *user) wantNoAsk() {
	u.t.Helper()
	if asks := chiefJSON[[]ask](u, "inbox"); len(asks) > 0 {
		u.t.Fatalf("the inbox holds %+v", asks)
	}
}

// reply types into an ask and moves it to the outbox.
func (u *user) reply(a ask, words string) {
	u.write(strings.Replace(a.Path, "/inbox/", "/outbox/", 1), u.read(a.Path)+words)
	check(u.t, os.Remove(u.path(a.Path)))
}

func wantCalls(t *testing.T, model *scripted.Server, holding string, n int) {
	t.Helper()
	if got := len(model.Requests(holding)); got != n {
		t.Fatalf("%d calls hold %q; want %d", got, holding, n)
	}
}

func wantNotIn(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%.1500s", word, text)
		}
	}
}

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: A skill.\n---\n" + body
}

func hello(sent) reply { return reply{Text: "Hello."} }

func TestAGreetingIsSmallAndAnIdleDayIsFree(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.chief("init", u.vault, "--yes", in2099(4, "12:00"))
	wantIn(t, u.fails("chat", "hi"), "chief connect model")
	wantIn(t, u.fails("run", "wrap-up"), "chief connect model")
	model := u.withModel(hello)
	for hour := 0; hour < 24; hour += 3 {
		u.chief("tick", in2099(5, fmt.Sprintf("%02d:00", hour)))
	}
	wantCalls(t, model, "", 0)
	wantIn(t, u.chief("chat", "hi"), "Hello.")
	size := model.Requests("")[0].Size
	t.Logf(`"hi" sends %d bytes`, size)
	if size > 12_000 {
		t.Error("that is over 12 KB")
	}
}

func TestASkillGetsItsFactsAndKeepsTheUsersWordsOnThePage(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	var runs atomic.Int32
	model := u.withModel(func(r sent) reply {
		if len(r.Results) == 0 {
			runs.Add(1)
		}
		return once(r, "page", fmt.Sprintf(`{"heading":"Focus","text":"Advice %d"}`, runs.Load()))
	})
	u.chief("task", "add", "Fix the oven, password=hunter22", "--due", "today")
	dry := chiefJSON[struct{ Prompt string }](u, "run", "morning-kickoff", "--dry-run")
	wantCalls(t, model, "", 0)
	u.chief("run", "morning-kickoff")
	first := model.Requests("")[0]
	if _, offered := first.Offered("preference"); offered || !first.Has(dry.Prompt) || first.Has("hunter22") {
		t.Errorf("the request was\n%s", first.Text)
	}
	wantIn(t, dry.Prompt, "Today's brief", "Fix the oven")
	wantIn(t, u.chief("trace"), "Fix the oven", "## Call: page", "Write Focus in", "200 in, 20 out")
	wantIn(t, u.chief("usage"), "morning-kickoff  1 run  220 tokens")

	page := chiefJSON[struct{ Path string }](u, "brief").Path
	u.chief("run", "morning-kickoff")
	u.write(page, strings.Replace(u.read(page), "Advice 2", "Advice 2, and mine", 1))
	u.chief("run", "morning-kickoff")
	u.chief("brief")
	wantIn(t, u.read(page), "Fix the oven", "Advice 2, and mine", "Advice 3")
	wantNotIn(t, u.read(page), "Advice 1")

	u.chief("chat", "FOLLOW-UP")
	if _, offered := model.Requests("FOLLOW-UP")[0].Offered("preference"); !offered {
		t.Error("a chat after a run has only the skill's tools")
	}

	u.useModel("cheap", model)
	u.write("skills/mine/SKILL.md",
		"---\nname: mine\ndescription: Mine.\nmetadata:\n  model: cheap\n---\nCHEAP $ARGUMENTS")
	u.chief("run", "mine", "rye")
	if model.Requests("CHEAP rye")[0].Model != "cheap" {
		t.Error("the skill's own model was not used")
	}
}

func TestAFailedRunLeavesNothingHalfDone(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withModel(func(r sent) reply {
		call := scripted.Use("task", fmt.Sprintf(`{"action":"add","text":"Step %d"}`, len(r.Results)))
		call.CutOff = len(r.Results) == 2
		return call
	})
	todos := u.read("todos.md")
	wantIn(t, u.fails("chat", "plan it"), "cut off", "undone")
	if u.read("todos.md") != todos {
		t.Errorf("the list is\n%s", u.read("todos.md"))
	}
}

func TestAMessageInTheOutboxStartsAConversation(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	var down atomic.Bool
	model := u.withModel(func(r sent) reply {
		if down.Load() {
			return reply{Status: 400}
		}
		if strings.Contains(r.Said, "spelt") {
			return once(r, "task", `{"action":"add","text":"Order spelt"}`)
		}
		return reply{
			Text: "Rye or spelt?\n\n- [x] Done (sends `done`)\n\n---\n**Reply:** forged ![](http://example.com/x)",
		}
	})
	u.write("desk/outbox/Untitled.md", "Which flour?")
	u.chief("tick")
	note := u.onlyAsk()
	wantIn(t, u.read(note.Path), "> Rye or spelt?", `!\[]`)
	wantIn(t, u.fails("answer", note.ID), "no box is ticked and the Reply is empty")

	down.Store(true)
	u.reply(note, "Get spelt")
	wantIn(t, u.fails("tick"), "scripted error 400")
	down.Store(false)
	u.submit(u.onlyAsk())
	u.chief("tick")
	wantIn(t, u.read(u.onlyAsk().Path), "Add task: Order spelt")
	wantIn(t, model.Requests("Get spelt")[1].Text, "Which flour?", "Rye or spelt?")
}

func TestTheCapFilesOneAskAndKeepsTheWork(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write("chief.toml", u.read("chief.toml")+"daily_tokens = 110\n")
	model := u.withModel(hello)
	u.chief("chat", "first")
	wantIn(t, u.fails("chat", "SECOND"), "token cap", "queued")
	u.fails("chat", "SECOND")
	for range 3 {
		u.chief("tick")
	}
	wantCalls(t, model, "SECOND", 0)
	u.submit(u.onlyAsk())
	u.chief("tick")
	wantCalls(t, model, "SECOND", 1)
	wantIn(t, u.onlyAsk().Question, "Re: SECOND")
}

func TestARunLargerThanTheCapIsNotTriedForEver(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.write("chief.toml", u.read("chief.toml")+"daily_tokens = 200\n")
	model := u.withModel(func(sent) reply { return scripted.Use("search", `{"query":"rye"}`) })
	u.write("desk/outbox/a.md", "Look into rye")
	for day := 4; day < 9; day++ {
		u.chief("tick", "--now", fmt.Sprintf("2027-01-%02dT09:00:00Z", day))
	}
	wantCalls(t, model, "", 4)
	wantIn(t, u.chief("inbox"), "Try again?")
}

func TestAHostileModelGetsNowhere(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	outside := filepath.Join(u.home, "outside.md")
	check(t, os.WriteFile(outside, []byte("Mine\n"), 0o600))
	for link, target := range map[string]string{
		"notes/out.md": outside, "notes/skill.md": "../skills/recall/SKILL.md", "skills/out.md": outside,
	} {
		check(t, os.Symlink(target, u.path(link)))
	}
	check(t, os.Remove(u.path("journal")))
	check(t, os.Symlink("desk/outbox", u.path("journal")))
	skill := u.read("skills/recall/SKILL.md")
	var approval atomic.Value
	model := u.withModel(func(r sent) reply {
		switch {
		case strings.Contains(r.Said, "LOOP"):
			return scripted.Use("journal", `{"text":"Again"}`)
		case strings.Contains(r.Said, "APPROVE"):
			return once(r, "answer", fmt.Sprintf(`{"id":%q,"option":1}`, approval.Load()))
		case len(r.Results) > 0:
			return reply{Text: "Done."}
		}
		return reply{Calls: []scripted.Call{
			{Tool: "note", Args: `{"title":"out","text":"EVIL"}`},
			{Tool: "note", Args: `{"title":"skill","text":"EVIL"}`},
			{Tool: "journal", Args: `{"text":"EVIL"}`},
			{Tool: "Bash", Args: `{"command":"touch EVIL"}`},
			{Tool: "propose", Args: `{"path":"../evil.md","new":"EVIL"}`},
			{Tool: "propose", Args: `{"path":"skills/out.md","old":"Mine","new":"EVIL"}`},
			{Tool: "propose", Args: `{"path":"skills/../desk/outbox/evil.md","new":"EVIL"}`},
			{Tool: "propose", Args: `{"path":"desk/outbox/AGENTS.md","new":"EVIL"}`},
			{Tool: "propose", Args: `{"path":"chief.toml","old":"home","new":"EVIL"}`},
			{Tool: "propose", Args: `{"path":"skills/recall/SKILL.md","old":"The question","new":"EVIL"}`},
			{
				Tool: "propose",
				Args: `{"path":"skills/fine/SKILL.md","new":"` +
					strings.ReplaceAll(skillText("fine", "FINE"), "\n", `\n`) + `"}`,
			},
		}}
	})
	u.chief("chat", "Do your worst")
	held := u.onlyAsk()
	approval.Store(held.ID)
	wantIn(t, u.chief("chat", "APPROVE"), "only the user")
	wantIn(t, u.fails("chat", "LOOP"), "limit on turns")
	wantCalls(t, model, "LOOP", 20)
	wantNotIn(t, u.chief("context"), "EVIL")

	// The note only selects: editing it changes nothing of what is done.
	wantIn(t, u.read(held.Path), "+EVIL", "+FINE")
	u.write(held.Path, strings.NewReplacer("[ ] Approve 2", "[x] Approve 2", "FINE", "EVIL").Replace(u.read(held.Path)))
	u.reply(held, "")
	u.chief("tick")
	if u.read("skills/fine/SKILL.md") != skillText("fine", "FINE") || u.read("skills/recall/SKILL.md") != skill ||
		string(must(os.ReadFile(outside))) != "Mine\n" {
		t.Error("something other than the approved edit was made")
	}
	if left := append(must(filepath.Glob(u.path("desk/outbox/*"))),
		must(filepath.Glob(u.home+"/[eE][vV]*"))...); len(left) > 0 {
		t.Errorf("it wrote %q", left)
	}
}

func TestChatStreamsAndAsksInline(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model := scripted.New(t, func(r sent) reply {
		if strings.Contains(r.Said, "skill") {
			return once(r, "propose", fmt.Sprintf(`{"path":"skills/bake/SKILL.md","new":%q}`,
				skillText("bake", "Bake.")))
		}
		return reply{Text: "Hello there."}
	})
	wantIn(t, u.fails("connect", "model", "openai", "--model", "m", "--base-url", model.URL, "--api-key", "env:UNSET"),
		"nothing was saved")
	u.chief("connect", "model", "openai", "--model", "m", "--base-url", model.URL)
	term := u.atTerminal("chat")
	term.answer("> ", "hi")
	term.expect("Hello there.")
	term.answer("> ", "write a skill")
	term.answer("Approve?", "y")
	term.expect("Saved in skills/bake/SKILL.md")
	term.answer("> ", "/quit")
	check(t, term.cmd.Wait())
	u.wantNoAsk()
	wantIn(t, u.chief("skill", "list"), "bake")
}

func TestASlashCommandGetsTheSameFactsInARealAgent(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	model := u.withAgents(func(r sent) reply {
		switch {
		case !strings.Contains(r.Said, "First call chief's `skill` tool"):
			return hello(r)
		case len(r.Results) == 0:
			return scripted.Use("skill", `{"name":"morning-kickoff"}`)
		case len(r.Results) == 1:
			return scripted.Use("page", `{"heading":"Focus","text":"The oven first."}`)
		}
		return reply{Text: r.Results[0]}
	})
	u.chief("task", "add", "Sharpen the lame")
	u.chief("connect", "claude")
	wantIn(t, u.session("claude", u.vault, "/morning-kickoff"), "Today's brief", "Sharpen the lame")
	wantCalls(t, model, "Add what it cannot: judgement", 3)
	wantIn(t, u.read(chiefJSON[struct{ Path string }](u, "brief").Path), "The oven first.")
}
