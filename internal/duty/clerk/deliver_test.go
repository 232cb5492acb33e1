package clerk

import (
	"context"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

func TestAnAnswerIsNotCarriedOutTwiceAfterACrash(t *testing.T) {
	o, deliveries := newOffice(t), 0
	o.Handlers = map[string]desk.Handler{"keys": {Once: true, Deliver: func(context.Context, desk.Note, desk.Answer) (string, error) {
		if deliveries++; deliveries == 1 {
			panic("the process dies")
		}
		return "typed", nil
	}}}
	a, _, err := o.Desk.File("api", desk.Ask{Type: "keys", From: "api", Question: "Ship it?"})
	vaulttest.Check(t, err)
	o.v.Put(inbox, o.v.Get(inbox)+"go")
	o.v.Move(inbox, outbox)
	func() {
		defer func() { _ = recover() }()
		o.wait(5 * time.Second)
	}()
	o.wait(5 * time.Second)
	if note := o.v.Get(inbox); deliveries != 1 || !strings.Contains(note, "may have been sent") || !strings.HasSuffix(note, "go") {
		t.Fatalf("%d deliveries, and the note is\n%s", deliveries, note)
	}
	o.v.Move(inbox, outbox)
	o.wait(5 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "go")
}

func TestAKeyInAReplyReachesItsTerminalButNotTheVault(t *testing.T) {
	const key = "sk-ant-dummy0123456789abcdef"
	o, typed := newOffice(t), ""
	o.Handlers = map[string]desk.Handler{"keys": {Once: true, Deliver: func(_ context.Context, _ desk.Note, a desk.Answer) (string, error) {
		typed = a.Reply
		return "typed", nil
	}}}
	a, _, err := o.Desk.File("api", desk.Ask{Type: "keys", From: "api", Question: "Which key?"})
	vaulttest.Check(t, err)
	o.v.Put(a.Path, strings.TrimSpace(o.v.Get(a.Path))+" Use "+key+"\n") // begun in the note, and so no draft
	n, _, err := o.Answer(t.Context(), "user", a.ID, desk.Answer{Reply: "Use " + key})
	vaulttest.Check(t, err)
	if note := o.v.Get(n.Path); typed != "Use "+key || strings.Contains(note, key) || n.Answer != "Use [secret]" {
		t.Errorf("the terminal got %q, and the note is\n%s", typed, note)
	}
}
