package e2e

import (
	"chief/internal/testkit/chats"
	"errors"
	"sync/atomic"
	"testing"
)

func (p phone) losesButtons(text string) {
	p.t.Helper()
	eventually(p.t, "the first copy loses its buttons", func() bool { return len(p.Sent(text)[0].Buttons) == 0 })
}

func TestATapThatFailsIsNotRepeatedAndItsButtonsGo(t *testing.T) {
	for name, fault := range map[string]chats.Fault{"the edit fails": chats.EditOutage, "on a stray copy": chats.LostReply} {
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
				first := p.Sent("rent")[0]
				for range 2 {
					p.Send(said{Tap: first.Buttons[0].Data, ReplyTo: first.ID})
				}
				p.gets("nothing was done")
				p.losesButtons("rent")
				eventually(t, "it can be tapped anew", func() bool { return len(p.gets("rent").Buttons) > 0 })
				if tries.Load() != 1 {
					t.Errorf("it was tried %d times", tries.Load())
				}
			})
		})
	}
}

func TestATapOnAStrayCopyClosesBoth(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.Fail(chats.LostReply)
		p.daemon()
		p.chief("ask", "Ship it?", "--option", "Yes")
		p.gets("(This may be a repeat.)\nShip it?")
		first := p.Sent("Ship it?")[0]
		p.Send(said{Tap: first.Buttons[0].Data, ReplyTo: first.ID})
		eventually(t, "both show the outcome", func() bool { return len(p.Sent("✓ Yes")) == 2 })
		p.losesButtons("Ship it?")
	})
}
