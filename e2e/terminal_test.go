package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// terminal is a person at a real pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	screen *output
	seen   int
}

func (u *user) atTerminal(args ...string) *terminal {
	term := &terminal{t: u.t, cmd: u.command(binary, args...), screen: &output{}}
	var err error
	term.keys, err = pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 40, Cols: 120})
	check(u.t, err)
	go func() { _, _ = io.Copy(term.screen, term.keys) }()
	u.t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.keys.Close()
		if u.t.Failed() {
			u.t.Log(term.screen)
		}
	})
	return term
}

func (term *terminal) expect(text string) {
	term.t.Helper()
	eventually(term.t, "the screen shows "+text, func() bool {
		return strings.Contains(term.screen.String()[term.seen:], text)
	})
	term.seen += strings.Index(term.screen.String()[term.seen:], text) + len(text)
}

func (term *terminal) answer(question, keys string) {
	term.t.Helper()
	term.expect(question)
	_, err := term.keys.WriteString(keys + "\r")
	check(term.t, err)
}

func TestInitAsksOneQuestionAtATimeAndPrintsTheBrief(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.atTerminal("init")
	term.answer("your name?", "Sam")
	term.answer("time zone?", "Berlin")
	term.expect("not a time zone")
	term.answer("time zone?", "europe/berlin")
	term.answer("What do you do", "I run a bakery")
	term.answer("working towards?", "Bread for all")
	term.answer("this quarter?", "")
	term.answer("goal for this week", "Fix the oven")
	term.answer("Another goal", "")
	term.answer("in the background", "n")
	term.expect("**Goal:** Bread for all · **Quarter:** not set · **Week:** Fix the oven")
	check(t, term.cmd.Wait())
	for _, want := range []string{"Sam", "Europe/Berlin", "I run a bakery"} {
		if !strings.Contains(u.chief("context"), want) {
			t.Errorf("the context lacks %q", want)
		}
	}
}

func TestInitAddsAnAnswerToANoteThatIsThere(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("weekly/2027-W01-goals.md", "- Order flour\n")
	term := u.atTerminal("init", "--timezone", "UTC", "--now", "2027-01-04T09:00:00Z")
	for _, question := range []string{"your name?", "What do you do", "working towards?", "this quarter?"} {
		term.answer(question, "")
	}
	term.answer("goal for this week", "Fix the oven")
	term.answer("Another goal", "")
	term.answer("in the background", "n")
	term.expect("your answers added to weekly/2027-W01-goals.md")
	term.expect("**Week:** Order flour; Fix the oven")
	check(t, term.cmd.Wait())
}

func TestTheInboxSavesEachAnswerAtOnce(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	var asks []ask
	for _, question := range []string{"First?", "Second?", "Third?", "Fourth?"} {
		asks = append(asks, chiefJSON[ask](u, "ask", question, "--option", "Yes=go", "--option", "No=stop"))
	}
	term := u.atTerminal("inbox")
	term.answer("First?", "7")
	term.expect("has no option 7")
	term.answer("First?", "2: for now")
	term.answer("Second?", "2 weeks is fine")
	term.answer("Third?", "/snooze 2h")
	term.expect("Fourth?")
	check(t, term.cmd.Process.Kill())
	for i, want := range []string{"delivered stop\nfor now", "delivered 2 weeks is fine", "snoozed ", "pending "} {
		if a := chiefJSON[ask](u, "show", asks[i].ID); a.Status+" "+a.Answer != want {
			t.Errorf("%s is %+v", a.Question, a)
		}
	}
}
