package clerk

import (
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

func TestAnAnswerIsNotCarriedOutTwiceAfterACrash(t *testing.T) {
	o, deliveries := newOffice(t), 0
	o.Handlers = map[string]desk.Handler{"keys": {Once: true, Deliver: func(desk.Note, desk.Answer) (string, error) {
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
