package talk

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/model"
)

// echo is a model that repeats what it is told.
type echo struct {
	heard  []string
	atCap  bool
	before func() error
}

func (e *echo) Run(_ context.Context, r model.Request) (model.Result, error) {
	text := r.Messages[len(r.Messages)-1].Text
	e.heard = append(e.heard, text)
	if e.before != nil {
		if err := e.before(); err != nil {
			return model.Result{}, err
		}
	}
	return model.Result{Text: "You said " + text}, nil
}

func (e *echo) CheckCap() error {
	if e.atCap {
		return model.ErrCap
	}
	return nil
}

func (*echo) Annotate(string, []vault.Change, ...string) {}

// noTools has what a run that calls no tool needs.
type noTools struct{ Tools }

func (noTools) Offer(context.Context, []string) []model.Tool { return nil }
func (noTools) Distrust(string)                              {}
func (noTools) Source() string                               { return "" }
func (noTools) Shown(string)                                 {}
func (noTools) Quotes(string) []string                       { return nil }
func (noTools) Finish() ([]vault.Change, error)              { return nil, nil }
func (noTools) Abandon() ([]vault.Change, error)             { return nil, nil }

type rig struct {
	Talker
	t     *testing.T
	v     *vaulttest.Vault
	model *echo
}

func newRig(t *testing.T) *rig {
	v, m := vaulttest.New(t), &echo{}
	return &rig{t: t, v: v, model: m, Talker: Talker{
		Vault:   v.Vault,
		Desk:    desk.New(v.Vault),
		Model:   m,
		Ready:   func() error { return nil },
		Context: func() string { return "" },
		Tools:   func(string, Turn) Tools { return noTools{} },
	}}
}

func (r *rig) write(id string, turn Turn) {
	r.t.Helper()
	_, err := r.Queue(id, turn)
	vaulttest.Check(r.t, err)
}

func (r *rig) ticks() {
	for range 4 {
		r.Answer(r.t.Context())
	}
}

func (r *rig) wantHeard(want string) {
	r.t.Helper()
	if got := strings.Join(r.model.heard, " "); got != want {
		r.t.Fatalf("the model heard %q, not %q", got, want)
	}
}

func (r *rig) wantAsk(text string) desk.Note {
	r.t.Helper()
	open, err := r.Desk.Open()
	for _, n := range open {
		if strings.Contains(n.Src, text) && r.Queued() == 0 {
			return n
		}
	}
	r.t.Fatalf("%d are queued, and no ask holds %q: %+v, %v", r.Queued(), text, open, err)
	return desk.Note{}
}

func TestTurnsWaitOutTheCapAndAreAnsweredOnceInOrder(t *testing.T) {
	r := newRig(t)
	r.model.atCap = true
	for _, id := range []string{"z", "a", "z"} {
		r.write(id, Turn{Text: id})
	}
	r.ticks()
	r.wantHeard("")
	r.model.atCap = false
	r.ticks()
	r.wantHeard("z a")
	r.wantAsk("You said a")
}

func TestATurnThatCrashesIsRunOnceMore(t *testing.T) {
	for crashes, want := range map[int]string{1: "This ran twice", 9: "cut short twice"} {
		r := newRig(t)
		r.model.before = func() error {
			if len(r.model.heard) <= crashes {
				runtime.Goexit()
			}
			return nil
		}
		r.write("a", Turn{Text: "hi"})
		r.ticks()
		r.wantHeard("hi hi")
		r.wantAsk(want)
	}
}

func TestAReplyThatCannotBeSentCostsNoSecondRun(t *testing.T) {
	r := newRig(t)
	var sent []string
	r.Send = func(_, _, text, _ string) error {
		sent = append(sent, text)
		if len(sent) < 4 {
			return errors.New("the disk is full")
		}
		return nil
	}
	r.write("a", Turn{Conversation: "slack", Via: "slack", Text: "hi"})
	r.ticks()
	r.wantHeard("hi")
	if r.Queued() != 0 || sent[len(sent)-1] != "You said hi" {
		t.Errorf("%d are queued after sending %q", r.Queued(), sent)
	}
}

func TestAFailedTurnOffersToTryAgain(t *testing.T) {
	r := newRig(t)
	r.model.before = func() error { return errors.New("the login has expired") }
	r.write("a", Turn{Text: "hi"})
	r.ticks()
	r.wantHeard("hi")
	r.model.before = nil
	_, err := r.Handler().Deliver(t.Context(), r.wantAsk("the login has expired"), desk.Answer{Option: 1})
	vaulttest.Check(t, err)
	r.ticks()
	r.wantAsk("You said hi")
}

func TestTheFirstReleasesQueueDrains(t *testing.T) {
	r := newRig(t)
	for name, fields := range map[string]string{
		"a": `"text":"second","queued":"2027-01-03T10:00:00Z"`,
		"b": `"text":"first","queued":"2027-01-03T09:00:00Z","tries":1`,
		"c": `"text":"answered","queued":"2027-01-03T11:00:00Z","tries":2,"reply":{"text":"The saved reply"}`,
		"d": `"text":"too long","queued":"2027-01-03T12:00:00Z","tries":2`,
	} {
		r.v.PutState("messages/"+name+".json", `{"conversation":"c`+name+`",`+fields+"}")
	}
	r.ticks()
	r.wantHeard("first second")
	r.wantAsk("The saved reply")
	r.wantAsk("cut short twice")
}
