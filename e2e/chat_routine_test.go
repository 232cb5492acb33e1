package e2e

import (
	"os"
	"testing"
)

func TestAReminderComesToItsChatOnceAndOutOfTurn(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.chief("ask", "Ahead in the queue?", in2099(5, "08:00"))
		p.write("routines/Call the bank.md", "---\nat: 2099-01-05 09:00\ndeliver: ["+p.Name+"]\n---\n")
		p.chief("tick", in2099(5, "08:00"))
		p.chief("tick", in2099(5, "09:00"))
		wantIn(t, p.chief("routine", "runs", "Call the bank"), p.gets("Reminder: Call the bank").ID)
		p.Send(said{Text: "Fine", ReplyTo: p.gets("Ahead in the queue?").ID})
		p.chief("tick", in2099(5, "09:01"))
		p.gets("✓ Fine")
		p.wantSent("Call the bank", 1)

		p.chief("ask", "Next in the queue?", in2099(5, "07:00"))
		p.Send(said{Text: "inbox"})
		p.chief("tick", in2099(5, "09:02"))
		p.wantSent("Reminder: Call the bank\n\n", 2)
		p.wantSent("Next in the queue?", 1) // in the list
	})
}

func TestNothingIsBuiltOnAStepThatFailed(t *testing.T) {
	t.Parallel()
	p := withPhone(withVault(t), "telegram")
	model := p.withModel(hello)
	p.chief("task", "add", "Pay the rent", "--bucket", "active", "--due", "2099-01-05")
	p.write("routines/morning.md",
		"---\n"+daily+"\nstep: brief\noutput: out.md\ndeliver: [telegram]\n---\nComment on it.")
	p.chief("tick", in2099(5, "06:00"))
	check(t, os.RemoveAll(p.path("daily")))
	p.write("daily", "in the way")
	p.fails("tick", in2099(5, "07:00"))
	wantCalls(t, model, "", 0)
	p.wantRun("morning", "failed step:failed")
	wantIn(t, p.chief("status", in2099(5, "07:01")), "Routine:  morning has failed")
	check(t, os.Remove(p.path("daily")))
	p.chief("tick", in2099(5, "07:03"))
	p.wantRun("morning", "ok step:ok model:ok output:ok telegram:ok")
	wantIn(t, p.gets("Hello.").Text, "Pay the rent")
	wantIn(t, p.read("out.md"), "Pay the rent", "Hello.")
}
