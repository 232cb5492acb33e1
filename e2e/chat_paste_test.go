package e2e

import (
	"strings"
	"testing"
	"time"

	"chief/internal/testkit/chats"
)

// asks puts a question, and returns it with its message's id.
func (p phone) asks(question string) (ask, string) {
	a := chiefJSON[ask](p.user, "ask", question)
	p.chief("tick")
	return a, p.gets(question).ID
}

func (p phone) wantAnswer(a ask, want string) {
	p.t.Helper()
	if got := chiefJSON[ask](p.user, "show", a.ID).Answer; got != want {
		p.t.Errorf("%s got %d of %d bytes, ending %q", a.Path, len(got), len(want), got[max(0, len(got)-30):])
	}
}

func TestChatJoinsAPasteThatComesInPieces(t *testing.T) {
	eachChat(t, func(t *testing.T, p phone) {
		p.Behind(time.Minute)
		long := []rune(strings.Repeat("Write to <a@b.c> about snake_case 😀.\n", 270) + "The end.")
		cut := 37*200 - 1 // a line's end
		paste := func(question string) ask {
			a, id := p.asks(question)
			p.Send(said{Text: string(long[:4096]), ReplyTo: id})
			time.AfterFunc(500*time.Millisecond, func() {
				p.Send(said{Text: string(long[4096:cut]), ReplyTo: id})
				p.Send(said{Text: string(long[cut+1:]), ReplyTo: id})
			})
			return a
		}
		ticked := paste("With no daemon?")
		p.chief("tick")
		p.daemon()
		live := paste("With one?")
		eventually(t, "it is answered", func() bool { return chiefJSON[ask](p.user, "show", live.ID).Answer != "" })
		p.Redeliver()
		p.settle()
		p.wantAnswer(ticked, string(long))
		p.wantAnswer(live, string(long))
		p.wantSent("was not sent", 0)
	})
}

func TestACommandAfterALongReplyIsNoPartOfIt(t *testing.T) {
	eachChat(t, func(_ *testing.T, p phone) {
		long := strings.Repeat("word ", 500) + "end."
		a, id := p.asks("Why?")
		p.Send(said{Text: long, ReplyTo: id})
		p.Send(said{Text: "task Call the bank"})
		p.chief("tick")
		p.wantAnswer(a, long)
		p.wantSent("Added: Call the bank", 1)

		long = strings.Repeat("word ", 810) + "end."
		a, id = p.asks("And then?")
		p.Send(said{Text: long, ReplyTo: id})
		p.Send(said{Text: "Note: not before Friday, whatever they may say to you."})
		p.chief("tick")
		p.wantAnswer(a, long+"\nNote: not before Friday, whatever they may say to you.")

		a, id = p.asks("And last?")
		p.Send(said{Text: long, ReplyTo: id})
		p.Send(said{Text: "/task Call the bank --due 2099-01-05"})
		p.chief("tick")
		p.wantAnswer(a, long)
		p.wantSent("Already there, and now dated", 1)
	})
}

func TestHalfAPasteWaitsOutAFailedPoll(t *testing.T) {
	t.Parallel()
	p, first := withPhone(withVault(t), "telegram"), strings.Repeat("a", 4096)
	a, id := p.asks("Why?")
	p.Send(said{Text: first, ReplyTo: id})
	p.Send(said{Text: "the end", ReplyTo: id})
	p.Fail(chats.Trickle, chats.Conflict)
	p.fails("tick")
	p.wantAnswer(a, "")
	p.Fail(chats.Conflict)
	p.daemon()
	p.settle()
	p.wantAnswer(a, first+"the end")
}
