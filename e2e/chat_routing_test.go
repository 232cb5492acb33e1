package e2e

import (
	"testing"

	"chief/internal/testkit/chats"
)

func TestOnlyABriefGoesToTheSlackChannel(t *testing.T) {
	t.Parallel()
	p := withPhone(withVault(t), "slack")
	p.configure("channel = 'C7'")
	p.chief("task", "add", "Pay the rent", "--bucket", "active")
	p.only("morning", daily+"\nstep: brief", "")
	p.chief("ask", "Ship it?", "--option", "Yes")
	p.Send(said{Text: "search zzzz"})
	p.tickAt(5, "07:00")
	for text, want := range map[string]string{
		"Active: Pay the rent":  "C7",
		"Reply to this message": "D" + chats.Owner,
		"Nothing found":         "D" + chats.Owner,
	} {
		if got := p.gets(text).Chat; got != want {
			t.Errorf("%q went to %s; want %s", text, got, want)
		}
	}
}

func TestAWaitingTerminalDoesNotQueueBehindAnOpenAsk(t *testing.T) {
	t.Parallel()
	d := withRealAgent(t, "claude", false, 100)
	p := withPhone(d.user, "telegram")
	d.cue("DO_BASH queued")
	d.until("API", "waiting")
	p.chief("ask", "Ship it?", "--option", "Yes")
	p.chief("tick")
	p.wantSent("", 1)
	p.chief("ask", "Second?", "--option", "Yes")
	p.chief("pulse")
	p.chief("tick")
	p.wantSent("touch queued", 1)
	p.wantSent("Second?", 0)
}
