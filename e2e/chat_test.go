package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"chief/internal/brain/vault"
	"chief/internal/testkit/chats"
	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

type said = chats.Said

// phone is a user with a chat.
type phone struct {
	*user
	*chats.Service
}

func withPhone(u *user, name string) phone {
	p := phone{u, chats.New(u.t, name)}
	u.write("chief.toml", u.read("chief.toml")+"quiet_hours = 'off'\n")
	u.configure(p.Config())
	return p
}

// eachChat is the contract that both transports keep.
func eachChat(t *testing.T, test func(t *testing.T, p phone)) {
	t.Parallel()
	for _, name := range []string{"telegram", "slack"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, withPhone(withVault(t), name))
		})
	}
}

func (p phone) daemon() *exec.Cmd {
	cmd := p.start(binary, "daemon")
	eventually(p.t, "it listens", func() bool {
		return p.Listening() && !strings.Contains(p.chief("status"), "poll: never")
	})
	return cmd
}

// gets waits for a message that holds a text, and returns the latest.
func (p phone) gets(text string) chats.Message {
	p.t.Helper()
	defer func() {
		if p.t.Failed() {
			p.t.Logf("the phone has %.80v", p.Sent(""))
		}
	}()
	eventually(p.t, "the phone gets "+text, func() bool { return len(p.Sent(text)) > 0 })
	return p.Sent(text)[len(p.Sent(text))-1]
}

func (p phone) wantSent(text string, n int) {
	p.t.Helper()
	if got := p.Sent(text); len(got) != n {
		p.t.Fatalf("%d messages hold %q; want %d: %+v", len(got), text, n, p.Sent(""))
	}
}

// settle waits until all that was sent so far has been handled.
func (p phone) settle() {
	n := len(p.Sent("Nothing found"))
	p.Send(said{Text: "search zzzz"})
	eventually(p.t, "it catches up", func() bool { return len(p.Sent("Nothing found")) > n })
}

func TestChatPutsAsksOneAtATimeAndHearsOnlyTheOwner(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.daemon()
		first := chiefJSON[ask](p.user, "ask", "Ship <!channel> *it*?", "--option", "Yes=Ship it", "--option",
			strings.Repeat("No ", 40))
		second, third := chiefJSON[ask](p.user, "ask", "How many?", "--option", "One", "--option", "Ten"),
			chiefJSON[ask](p.user, "ask", "Third?", "--option", "Yes")
		m := p.gets("Ship <!channel> *it*?")
		p.Send(said{From: chats.Stranger, Tap: m.Buttons[1].Data, ReplyTo: m.ID})
		p.Send(said{From: chats.Stranger, Text: "task Pay the stranger"})
		p.settle()
		p.wantSent("", 2)
		for _, button := range []int{0, 0, 1} {
			p.Send(said{Tap: m.Buttons[button].Data, ReplyTo: m.ID})
		}
		p.gets("has closed, so nothing was done")
		m = p.gets("\n\n✓ Ship it — recorded")
		if len(p.Sent("Ship <!")[0].Buttons) > 0 || strings.Count(p.chief("log"), "Answer "+first.ID) != 1 {
			t.Errorf("the message is %+v", m)
		}
		p.Send(said{Text: "2", ReplyTo: p.gets("How many?").ID})
		p.gets("Third?")
		p.chief("answer", third.ID, "--option", "1")
		p.gets("✓ Yes")
		if got := chiefJSON[ask](p.user, "show", second.ID); got.Answer != "2" ||
			strings.Contains(p.read("todos.md"), "stranger") {
			t.Errorf("the second is %+v", got)
		}
	})
}

func TestChatWorksWithNoModel(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.daemon()
		for _, s := range []said{
			{Text: "Task Call the bank"}, {Text: "task Mistake"}, {Text: "undo"}, {Text: "task Pay —due 2099-01-05"},
			{Text: "buy flour & <yeast>"}, {Text: "note Ovens\nRye before wheat"}, {Text: "search rye"},
			{Text: "pause", Forwarded: true}, {Text: "The whiteboard", File: "picture"}, {Text: "brief"},
			{Text: "tell API: go on"}, {Text: "inbox"},
		} {
			p.Send(s)
		}
		p.gets("Nothing waits for you")
		p.Redeliver()
		p.settle()
		for text, n := range map[string]int{
			"Taken back: Add task: Mistake":                       1,
			"Added: Pay, due 2099-01-05":                          1,
			"No model is set up, so I saved it to the task Inbox": 2,
			"Ovens · ":      1,
			"Drifting":      1,
			"not done: no ": 1,
		} {
			p.wantSent(text, n)
		}
		wantIn(t, p.chief("task", "list"), "Call the bank", "buy flour & <yeast>",
			"pause (from forward, not yet accepted)")
		wantNotIn(t, p.read("todos.md"), "Mistake")
		file := p.list("notes/attachments")[0]
		wantIn(t, p.read("notes/From "+p.Name+" "+time.Now().UTC().Format(time.DateOnly)+".md"), "The whiteboard",
			"![[notes/attachments/photo ")
		wantIn(t, p.read("notes/attachments/"+filepath.Base(file)), "picture")
		p.Send(said{Text: "undo"})
		p.gets("Taken back: Note")
		if p.has("notes/attachments/"+file) || !p.has(".trash/"+file) {
			t.Error("the photo is not in the trash")
		}
	})
}

func TestChatSurvivesAKillAndAPauseStopsARun(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		long := strings.Repeat("Write to <a@b.c> about snake_case_names and __init__ 😀.\n", 180) + "The end."
		var started atomic.Bool
		model := p.withModel(func(r sent) reply {
			switch {
			case strings.Contains(r.Said, "Think hard"):
				started.Store(true)
				<-r.Done
			case strings.Contains(r.Said, "Tell me"):
				return reply{Text: long}
			case len(r.Results) == 0:
				return scripted.Use("journal", `{"text":"Met Dana"}`)
			}
			return reply{Text: "Noted."}
		})
		daemon := p.daemon()
		// Holding this lock stops it between receiving and handling.
		handling := flock.New(filepath.Dir(chiefJSON[struct {
			Log string `json:"daemon_log"`
		}](p.user, "status").Log) + "/jobs/" + p.Name + " in/" + vault.Sum("") + ".lane")
		check(t, errors.Join(os.MkdirAll(filepath.Dir(handling.Path()), 0o700), handling.Lock()))
		p.Send(said{Text: "I met Dana"})
		eventually(t, "it is acknowledged", p.Taken)
		check(t, daemon.Process.Kill())
		_ = daemon.Wait()
		wantCalls(t, model, "", 0)
		check(t, handling.Close())
		p.Send(said{Text: "task Sent while it was down"})
		p.daemon()
		p.gets("Noted.\n\nSaved: Journal: Met Dana")
		p.gets("Added: Sent while")

		p.Fail(chats.Conflict, chats.RateLimit, chats.Outage)
		p.Send(said{Text: "Tell me all"})
		p.gets("The end.")
		var whole string
		for _, m := range p.Sent("<a@b.c>") {
			whole += strings.TrimPrefix(m.Text, "(This may be a repeat.)\n")
		}
		if whole != long || len([]rune(long)) < 10_000 || p.TooEarly() > 0 ||
			!model.Requests("Tell me all")[0].Has("I met Dana") {
			t.Errorf("%d of %d bytes arrived, and %d sends came too early", len(whole), len(long), p.TooEarly())
		}
		p.Fail(chats.LostReply)
		p.Send(said{Text: "help"})
		p.gets("(This may be a repeat.)\nWrite to me")
		p.wantSent("Write to me", 2)

		p.Send(said{Text: "Think hard"})
		eventually(t, "the run starts", started.Load)
		p.Send(said{Text: "/pause"})
		p.gets("Paused.")
		eventually(t, "the run stops", func() bool { return strings.Contains(p.chief("inbox"), "got no answer") })
		p.Send(said{Text: "resume"})
		p.gets("Running.")
		wantNotIn(t, p.chief("status")+string(must(os.ReadFile(filepath.Join(handling.Path(), "../../../daemon.log")))),
			"dummy-chat-token")
	})
}

func TestChatFromFreshClones(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		remote := filepath.Join(p.home, "remote.git")
		p.git("init", "--bare", remote)
		p.write("chief.toml", strings.Replace(strings.Replace(p.read("chief.toml"), "laptop", "cloud", 1), "'off'",
			"'22:00-06:30'", 1))
		p.write("routines/morning.md", "---\n"+daily+"\nstep: brief\n---\n")
		p.chief("task", "add", "Pay the rent", "--bucket", "active")
		p.chief("sync", "--setup", remote)
		model := scripted.New(t, hello)
		tick := func(clock string, before ...string) *user {
			c := cloneAs(t, remote, "cloud")
			c.env = append(c.env, "CHIEF_STATELESS=1",
				fmt.Sprintf("CHIEF_CONFIG_TOML=%s[models.default]\nengine='openai'\nmodel='m'\nbase_url=%q", p.Config(),
					model.URL))
			if len(before) > 0 {
				c.chief(before...)
			}
			c.chief("tick", in2099(5, clock))
			return c
		}
		tick("06:00", "ask", "Ship it?", "--option", "Yes", "--option", "No")
		p.wantSent("", 0) // quiet hours
		tick("07:00").wantRun("morning", "ok pull:ok claim:ok step:ok "+p.Name+":ok push:ok")
		m := p.gets("2. No\n\nReply to this message with a number")
		if (len(m.Buttons) > 0) != (p.Name == "telegram") {
			t.Errorf("its buttons are %v", m.Buttons)
		}
		p.Send(said{Text: "2", ReplyTo: m.ID})
		p.Send(said{Text: "What about the second?", ReplyTo: p.gets("Active: Pay the rent").ID})
		tick("07:10")
		tick("07:20").wantNoAsk()
		p.wantSent("✓ No", 1)
		p.wantSent("Hello.", 1)
		p.wantSent("", 3)
		wantCalls(t, model, "I am replying to this, which is data\nmorning 2099-01-05", 1)
	})
}

func TestChatIsPairedByACode(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.chief("disconnect", p.Name)
		args := []string{"connect", p.Name, "--api-url", p.URL, "--token", chats.Token}
		if p.Name == "slack" {
			args = append(args, "--app-token", chats.Token)
		}
		wantNotIn(t, p.fails("connect", p.Name, "--api-url", "http://"+freePort(t), "--token", chats.Token),
			"dummy-chat-token")
		p.Send(said{Text: "task Before pairing"})
		pairing := p.start(binary, args...)
		var code []string
		eventually(t, "it shows a code", func() bool {
			code = regexp.MustCompile(`this code: (\w+)`).FindStringSubmatch(pairing.Stderr.(*output).String())
			return code != nil && p.Listening()
		})
		p.Send(said{From: chats.Stranger, Text: "wrongone"})
		p.Send(said{Text: strings.ToUpper(code[1])})
		check(t, pairing.Wait())
		p.gets("You are paired")
		p.Send(said{Text: "task After pairing"})
		p.chief("tick")
		if tasks := p.chief("task", "list"); strings.Count(tasks, "\n") != 1 || !strings.Contains(tasks, "After") {
			t.Errorf("the tasks are\n%s", tasks)
		}
	})
}

func TestATapInTelegramUnblocksARealAgent(t *testing.T) {
	t.Parallel()
	d, address := withRealAgent(t, "claude", true, 100), freePort(t)
	_, port, _ := net.SplitHostPort(address)
	d.start(must(exec.LookPath("node")), "-e",
		fmt.Sprintf(`new (require(%q))({host: "127.0.0.1", port: %s, storeTimeout: 600}).start()`,
			machine.Tool(t, "telegram-test-api"), port))
	listening(t, address)
	post := func(path, body string) string {
		response, err := http.Post("http://"+address+path, "application/json", strings.NewReader(body))
		check(t, err)
		defer response.Body.Close() //nolint:errcheck // only read
		return string(must(io.ReadAll(response.Body)))
	}
	history := func() string { return post("/getUpdatesHistory", `{"token":"dummy"}`) }
	d.write("chief.toml", d.read("chief.toml")+"quiet_hours = 'off'\n")
	d.configure("[telegram]\ntoken = 'dummy'\nowner = 42\napi_url = 'http://" + address + "'")
	d.cue("DO_BASH tapped")
	a := d.asked("touch tapped")
	d.start(binary, "daemon")
	eventually(t, "the ask arrives", func() bool { return strings.Contains(history(), "touch tapped") })
	data := regexp.MustCompile(`"callback_data":"([^"]+)"`).FindAllStringSubmatch(history(), -1)
	for _, tap := range [][2]string{{"66", data[len(data)-1][1]}, {"42", data[0][1]}} {
		post("/sendCallback",
			fmt.Sprintf(`{"botToken":"dummy","from":{"id":%s},"data":%q,"message":{"message_id":1,"chat":{"id":42}}}`,
				tap[0], tap[1]))
	}
	eventually(t, "the command runs, and the message shows it", func() bool {
		return d.has("tapped") && strings.Contains(history(), "taken by API")
	})
	wantIn(t, chiefJSON[ask](d.user, "show", a.ID).Path, "desk/archive/")
	wantNotIn(t, history(), "callback_data")
}

func TestChatNeverAnswersAQuestionThatItDidNotShow(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		a := chiefJSON[ask](p.user, "ask", "Pay Bob how much?", "--option", "3", "--option", "1")
		p.chief("tick")
		m := p.gets("Pay Bob")
		p.write(a.Path, strings.Replace(p.read(a.Path), "Bob", "Eve", 1))
		if len(m.Buttons) > 0 {
			p.tap(m)
		}
		p.Send(said{Text: "3", ReplyTo: m.ID})
		p.chief("tick")
		m = p.gets("Pay Eve")
		p.Send(said{Text: "/help", ReplyTo: m.ID})
		p.Send(said{Text: "1", ReplyTo: m.ID})
		p.Send(said{Text: "resume"})
		p.Send(said{Text: "pause"})
		p.chief("tick")
		if got := chiefJSON[ask](p.user, "show", a.ID); got.Answer != "1" || !p.has("desk/paused.md") {
			t.Errorf("the ask is %+v, or it is not paused", got)
		}
	})
}

func TestASecondKeyForAClosedQuestionIsNotDroppedInSilence(t *testing.T) {
	eachChat(t, func(_ *testing.T, p phone) {
		p.withModel(hello)
		p.write("routines/r.md", "---\n"+daily+"\n---\nSay hello.")
		p.chief("tick", in2099(5, "06:00"))
		p.chief("tick", in2099(5, "07:00"))
		id := p.gets("Hello.").ID
		p.Send(said{Text: "sk-ant-wrong0123456789abcdef", ReplyTo: id})
		p.Send(said{Text: "sk-ant-right0123456789abcdef", ReplyTo: id})
		p.chief("tick", in2099(5, "07:01"))
		p.wantSent("If this is another, it was not sent.", 1)
		p.wantSent("sk-ant-", 0)
	})
}
