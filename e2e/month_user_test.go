package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"chief/internal/testkit/chats"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// act is what the user and their agents do at one machine between two ticks.
func (m *month) act(machine int) {
	if m.chance(35) {
		a := &monthAsk{token: m.token()}
		var filed ask
		if out, err := m.run(machine, "ask", "Question "+a.token+"?", "--option", "Yes", "--json"); err == nil &&
			json.Unmarshal(out, &filed) == nil {
			a.id, m.asks = filed.ID, append(m.asks, a)
		}
	}
	if m.chance(20) {
		m.propose(machine)
	}
	if machine == 0 && !m.diskFull && m.chance(20) {
		m.waitInTerminal()
	}
	if m.chance(30) {
		line := "Task " + m.token()
		if _, err := m.run(machine, "task", "add", line); err == nil {
			m.lines = append(m.lines, line)
		}
	}
	if m.chance(40) {
		m.edit(machine)
	}
	if m.chance(8) {
		text := "Tell " + m.token()
		m.said[text] = true
		m.phone.Send(said{Text: text})
	}
	var open []struct {
		ask
		Type    string
		Options []struct{}
	}
	out, _ := m.run(machine, "inbox", "--json")
	_ = json.Unmarshal(out, &open) // on a full disk there may be no list
	for _, shown := range open {
		i := slices.IndexFunc(m.asks, func(a *monthAsk) bool { return a.id == shown.ID })
		if i >= 0 && !m.asks[i].answered && m.chance(60) {
			m.answer(machine, m.asks[i], shown.Path)
		} else if i < 0 && shown.Type != "approval" &&
			m.chance(40) { // one of chief's own: the last option leaves things as they are
			_, _ = m.run(machine, "answer", shown.ID, "--option", strconv.Itoa(len(shown.Options)))
		}
	}
}

// asAgent calls one of chief's tools, and reports whether that worked.
func (m *month) asAgent(machine int, tool, args string) (done bool) {
	m.watch(machine, func() {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(m.t.Context(),
			&mcp.CommandTransport{Command: m.command(machine, "mcp")}, nil)
		check(m.t, err)
		result, err := session.CallTool(m.t.Context(),
			&mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		done = err == nil && !result.IsError
		_ = session.Close()
	})
	return done
}

// propose has an agent ask for an action at the far end.
func (m *month) propose(machine int) {
	a := &monthAsk{token: m.token(), approval: true}
	m.asAgent(machine, "far_pay", `{"text":"`+a.token+`"}`)
	m.findAsk(machine, a)
}

// findAsk looks in the inbox for the ask that has a token, and follows it from then on.
func (m *month) findAsk(machine int, a *monthAsk) bool {
	for p, text := range m.machines[machine].stamps() {
		if id := property(text, "id"); id != "" && strings.HasPrefix(p, "desk/inbox/") &&
			strings.Contains(text, a.token) {
			a.id, m.asks = id, append(m.asks, a)
		}
	}
	return a.id != ""
}

func property(note, key string) string {
	_, rest, _ := strings.Cut(note, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(value, `"`)
}

func (m *month) write(machine int, p, text string) {
	m.touched[p] = true
	m.machines[machine].write(p, text)
}

// edit adds a line by hand, to a file that chief or the other machine also writes.
func (m *month) edit(machine int) {
	p, line := []string{"todos.md", "notes/Shared.md", "compass/context.md"}[m.dice.IntN(3)], "My line "+m.token()
	text, _ := os.ReadFile(m.machines[machine].path(p))
	lines := strings.SplitAfter(string(text), "\n")
	at := m.dice.IntN(len(lines))
	m.write(machine, p, strings.Join(lines[:at], "")+"- "+line+"\n"+strings.Join(lines[at:], ""))
	m.lines = append(m.lines, line)
}

// answer gives an ask its one answer, from any surface. A surface that reports a failure has not taken it.
func (m *month) answer(machine int, a *monthAsk, p string) {
	words, option := a.words(), 1
	if a.terminal { // its question has no boxes
		option = 0
	}
	// With no daemon, Slack takes no taps, so its options are numbered.
	numbered := func(sent chats.Message) bool { return strings.HasSuffix(sent.Text, "with a number, or in words.") }
	shown := slices.DeleteFunc(m.phone.Sent(a.token), func(sent chats.Message) bool {
		return !numbered(sent) && (len(sent.Buttons) == 0 || m.phone.Name == "slack")
	})
	switch surface := m.dice.IntN(10); {
	case len(shown) > 0 && surface < 6:
		a.answered = true
		switch {
		case !a.approval:
			m.phone.Send(said{Text: words, ReplyTo: shown[0].ID})
		case m.phone.Name == "slack":
			m.phone.Send(said{Text: "1", ReplyTo: shown[0].ID})
		default:
			for range 1 + m.dice.IntN(2) {
				m.phone.Send(said{Tap: shown[0].Buttons[0].Data, ReplyTo: shown[0].ID})
			}
		}
	case surface == 9 && !a.approval:
		a.answered = m.asAgent(machine, "answer", fmt.Sprintf(`{"id":%q,"option":%d,"reply":%q}`, a.id, option, words))
	case surface < 3:
		args := []string{"answer", a.id, "--reply", words}
		if option > 0 {
			args = append(args, "--option", "1")
		}
		_, err := m.run(machine, args...)
		a.answered = err == nil
	case surface == 3 && !m.diskFull:
		a.answered = m.onThePage(machine, a, words)
	default:
		a.answered = true
		m.inObsidian(machine, p, words)
	}
}

// inObsidian answers in the note, under a sync service that halves and doubles files.
func (m *month) inObsidian(machine int, p, words string) {
	u, to := m.machines[machine], strings.Replace(p, "/inbox/", "/outbox/", 1)
	blank := u.read(p)
	filled := strings.Replace(blank, "\n- [ ]", "\n- [x]", 1) + words
	m.touched[p] = true
	check(m.t, os.Remove(u.path(p)))
	if m.chance(25) {
		m.write(machine, to, filled[:m.dice.IntN(strings.Index(filled, "**Reply"))])
		_, _ = m.run(machine, "tick")
	}
	m.write(machine, to, filled)
	switch m.dice.IntN(8) {
	case 0:
		m.write(machine, strings.TrimSuffix(to, ".md")+" 1.md", filled)
	case 1:
		_, _ = m.run(machine, "tick")
		if !u.has(p) {
			m.write(machine, p, blank)
		}
	case 2:
		_, _ = m.run(machine, "tick")
		m.write(machine, to, filled)
	}
}

func (m *month) onThePage(machine int, a *monthAsk, words string) (taken bool) {
	// Stopping the daemon can cut a run short, which is a cause to call again.
	m.set(func() { m.cutShort = true })
	defer m.set(func() { m.cutShort = false })
	m.watch(machine, func() {
		daemon := m.command(machine, "daemon")
		check(m.t, daemon.Start())
		defer func() { _, _ = daemon.Process.Signal(syscall.SIGTERM), daemon.Wait() }()
		var link string
		eventually(m.t, "the page is served", func() bool {
			link = strings.TrimSpace(string(must(m.command(machine, "web").CombinedOutput())))
			return strings.HasPrefix(link, "http")
		})
		client := http.Client{Jar: must(cookiejar.New(nil))}
		page, err := client.Get(link)
		check(m.t, err)
		defer page.Body.Close() //nolint:errcheck // only read
		if shown := regexp.MustCompile(`value="` + a.id +
			`">\s*<input type="hidden" name="revision" value="(\w+)"`).FindSubmatch(must(io.ReadAll(page.Body))); shown != nil {
			form := url.Values{"id": {a.id}, "revision": {string(shown[1])}, "reply": {words}}
			if !a.terminal {
				form.Set("option", "1")
			}
			response, err := client.PostForm(page.Request.URL.String()+"answer", form)
			check(m.t, err)
			taken = response.Body.Close() == nil && response.StatusCode == http.StatusOK
		}
	})
	return taken
}
