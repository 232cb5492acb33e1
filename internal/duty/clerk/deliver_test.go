package clerk

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func TestAnAnswerIsNotCarriedOutTwiceAfterACrash(t *testing.T) {
	o, deliveries := newOffice(t), 0
	o.Handlers = map[string]desk.Handler{"keys": {Once: true,
		Deliver: func(context.Context, desk.Note, desk.Answer) (string, error) {
			deliveries++
			if deliveries == 1 {
				runtime.Goexit() // as the process dies, nothing more is recorded
			}
			return "typed", nil
		}}}
	a, _, err := o.Desk.File("api", desk.Ask{Type: "keys", From: "api", Question: "Ship it?"})
	vaulttest.Check(t, err)
	o.v.Put(inbox, o.v.Get(inbox)+"go")
	o.v.Move(inbox, outbox)
	o.wait(10 * time.Second)
	if note := o.v.Get(inbox); deliveries != 1 || !strings.Contains(note, "may have been sent") ||
		!strings.HasSuffix(note, "go") {
		t.Fatalf("%d deliveries, and the note is\n%s", deliveries, note)
	}
	o.v.Move(inbox, outbox)
	o.wait(5 * time.Second)
	o.wantAsk(a.ID, desk.Delivered, "go")
}

func TestAKeyInAReplyReachesItsTerminalButNotTheVault(t *testing.T) {
	const key = "sk-ant-dummy0123456789abcdef"
	o, typed := newOffice(t), ""
	o.Handlers = map[string]desk.Handler{"keys": {Once: true,
		Deliver: func(_ context.Context, _ desk.Note, a desk.Answer) (string, error) {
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

func TestAHandlerMayAnswerAnotherAsk(t *testing.T) {
	o := newOffice(t)
	inner, _, err := o.Desk.File("api", desk.Ask{Type: "inner", From: "api", Question: "Which port?"})
	vaulttest.Check(t, err)
	outer, _, err := o.Desk.File("api", desk.Ask{Type: "outer", From: "api", Question: "Answer it?"})
	vaulttest.Check(t, err)
	o.Handlers = map[string]desk.Handler{
		"inner": {Deliver: func(context.Context, desk.Note, desk.Answer) (string, error) { return "noted", nil }},
		"outer": {Once: true, Deliver: func(ctx context.Context, _ desk.Note, _ desk.Answer) (string, error) {
			_, _, err := o.Answer(ctx, "agent", inner.ID, desk.Answer{Reply: "80"})
			return "done", err
		}},
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, _, err = o.Answer(ctx, "user", outer.ID, desk.Answer{Reply: "yes"})
	vaulttest.Check(t, err)
	o.wantAsk(inner.ID, desk.Delivered, "80")
}

func TestDeliveriesThatTheFirstReleaseBeganAreNotRepeated(t *testing.T) {
	for receipt, want := range map[string]string{"": "may have been sent", "typed": "receipt: typed"} {
		o := newOffice(t)
		o.Handlers = map[string]desk.Handler{"keys": {
			Once: true,
			Deliver: func(context.Context, desk.Note, desk.Answer) (string, error) {
				t.Error("it was carried out again")
				return "", nil
			},
		}}
		a, _, err := o.Desk.File("api", desk.Ask{Type: "keys", From: "api", Question: "Ship it?"})
		vaulttest.Check(t, err)
		o.v.PutState("sending/"+a.ID+".json", fmt.Sprintf(`{"Answer":%q,"Receipt":%q}`, vault.Sum("go"), receipt))
		o.v.Put(inbox, o.v.Get(inbox)+"go")
		o.v.Move(inbox, outbox)
		o.wait(5 * time.Second)
		n, err := o.Desk.Find(a.ID)
		if err != nil || !strings.Contains(n.Src, want) || o.answers().Len()+o.outbox().Len() > 0 {
			t.Errorf("%d jobs are left (%v), and the note is\n%s", o.answers().Len(), err, n.Src)
		}
	}
}

func TestAnAnswerThatIsUnderWayGetsTimeToFinish(t *testing.T) {
	for finishes, want := range map[bool]string{true: "already answered", false: "may have been sent"} {
		o := newOffice(t)
		daemon, stop := context.WithCancel(t.Context())
		pay := func(ctx context.Context, _ desk.Note, _ desk.Answer) (string, error) {
			stop()
			if finishes {
				return "paid", ctx.Err()
			}
			<-ctx.Done()
			return "", desk.Refusal("the call was cancelled")
		}
		o.Handlers = map[string]desk.Handler{"pay": {Once: true, Deliver: pay}}
		a, _, err := o.Desk.File("api", desk.Ask{Type: "pay", From: "api", Question: "Pay?"})
		vaulttest.Check(t, err)
		_, _, _ = o.Answer(daemon, "user", a.ID, desk.Answer{Reply: "yes"})
		_, _, err = o.Answer(t.Context(), "user", a.ID, desk.Answer{Reply: "yes"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("answering again gave %v, not %q", err, want)
		}
	}
}
