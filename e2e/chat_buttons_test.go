package e2e

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"chief/internal/testkit/chats"
)

func (p phone) losesButtons(text string) {
	p.t.Helper()
	eventually(p.t, "the first copy loses its buttons", func() bool { return len(p.Sent(text)[0].Buttons) == 0 })
}

func (p phone) tap(m chats.Message) { p.Send(said{Tap: m.Buttons[0].Data, ReplyTo: m.ID}) }

func TestATapThatFailsIsNotRepeatedAndItsButtonsGo(t *testing.T) {
	for name, fault := range map[string]chats.Fault{
		"the edit fails": chats.EditOutage, "on a stray copy": chats.LostReply,
	} {
		t.Run(name, func(t *testing.T) {
			eachChat(t, func(t *testing.T, p phone) {
				var tries atomic.Int32
				p.configure(payee(t, func(string) error {
					tries.Add(1)
					return errors.New("the bank is shut")
				}))
				p.Fail(fault)
				p.daemon()
				p.mcpClient("agent").works("far_pay", `{"text":"rent"}`)
				p.gets("rent")
				p.settle()
				copies := p.Sent("rent")
				for _, m := range append(copies, copies[0]) {
					p.tap(m)
				}
				p.settle()
				p.gets("nothing was done")
				p.wantSent("That was not done", 1)
				p.losesButtons("rent")
				eventually(t, "a new copy can be tapped", func() bool {
					return len(p.Sent("rent")) > len(copies) && len(p.gets("rent").Buttons) > 0
				})
				if tries.Load() != 1 {
					t.Errorf("it was tried %d times", tries.Load())
				}
			})
		})
	}
}

// The tap comes before the repeat has gone, and its delivery outlasts a round of sending.
func TestATapOnAStrayCopyClosesBoth(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		tool := newGate(t)
		p.configure(payee(t, func(string) error {
			tool.pass()
			return nil
		}))
		p.Fail(chats.LostReply)
		p.daemon()
		p.mcpClient("agent").works("far_pay", `{"text":"rent"}`)
		p.gets("rent")
		p.tap(p.Sent("rent")[0])
		tool.untilReached(t, "the tool runs")
		p.settle() // a round of sending has begun
		p.settle() // and has ended, since this reply goes in a later one
		tool.open()
		eventually(t, "both show the outcome", func() bool { return len(p.Sent("✓ ")) == 2 })
		p.losesButtons("rent")
	})
}

func TestAReplyToAStrayCopyIsNotTakenForANewTask(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.Fail(chats.LostReply)
		p.daemon()
		p.chief("ask", "Ship it?", "--option", "Yes")
		p.gets("Ship it?")
		p.Send(said{Text: "On Friday", ReplyTo: p.Sent("Ship it?")[0].ID})
		p.gets("Reply to the later copy")
		if log := p.chief("log"); strings.Contains(log, "user on") {
			t.Errorf("it was acted on:\n%s", log)
		}
	})
}
