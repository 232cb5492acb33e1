package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/messenger"
)

// service takes messages, after failing in the ways listed.
type service struct {
	messenger.Transport
	failures  []error
	sent      []string
	downloads int
}

func (s *service) Send(_ context.Context, m messenger.Message) (string, error) {
	if len(s.failures) > 0 {
		err := s.failures[0]
		s.failures = s.failures[1:]
		return "", err
	}
	s.sent = append(s.sent, strings.TrimSpace(m.Text()))
	return fmt.Sprint(len(s.sent)), nil
}

func (s *service) Download(context.Context, messenger.File) ([]byte, error) {
	s.downloads++
	return nil, errors.New("the file server is down")
}

type rig struct {
	*Chat
	t       *testing.T
	v       *vaulttest.Vault
	service *service
	heard   []string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, v: vaulttest.New(t), service: &service{}}
	r.Chat = &Chat{Name: "slack", Owner: "me", Account: "slack-1", Transport: r.service}
	r.Memory = memory.Memory{Vault: r.v.Vault}
	r.Desk = desk.New(r.v.Vault)
	r.Converse = func(_ string, s Said) (string, error) {
		r.heard = append(r.heard, s.Text)
		return "", nil
	}
	return r
}

func (r *rig) receive(updates ...messenger.Update) {
	r.t.Helper()
	for i := range updates {
		updates[i].User = "me"
		updates[i].Private = true
	}
	vaulttest.Check(r.t, r.take(updates, ""))
}

// serve works as the daemon does, a second at a time.
func (r *rig) serve(d time.Duration) {
	for ; d > 0; d -= time.Second {
		r.Handle(r.t.Context())
		r.notBefore.Store(0) // the pace of sending is by the real clock
		r.SendWhenDue(r.t.Context(), false)
		r.v.Pass(time.Second)
	}
}

func (r *rig) want(got []string, want ...string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Fatalf("got %.60q; want %.60q", got, want)
	}
}

func TestOnlyAMessageThatMayHaveArrivedIsMarkedAsARepeat(t *testing.T) {
	lost, refused := errors.New("the connection broke"), &messenger.Refused{Why: "busy"}
	for name, c := range map[string]struct {
		failures []error
		first    string
	}{
		"refused":            {[]error{refused, refused}, "one"},
		"lost":               {[]error{lost}, "(This may be a repeat.)\none"},
		"lost, then refused": {[]error{lost, refused}, "(This may be a repeat.)\none"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.service.failures = c.failures
			for _, text := range []string{"one", "two", "one"} {
				vaulttest.Check(t, r.Say(text, text, ""))
			}
			r.serve(5 * time.Second)
			vaulttest.Check(t, r.Say("one", "one", ""))
			r.serve(time.Second)
			r.want(r.service.sent, c.first, "two")
		})
	}
}

func TestAServiceThatIsDownIsTriedLessAndLess(t *testing.T) {
	r := newRig(t)
	r.service.failures = slices.Repeat([]error{&messenger.Refused{Why: "down"}}, 100)
	vaulttest.Check(t, r.Say("a", "hello", ""))
	r.serve(2 * time.Minute)
	if tries := 100 - len(r.service.failures); tries != 7 || r.Health().Queued != 1 {
		t.Errorf("%d tries, and it stands at %+v", tries, r.Health())
	}
}

func TestWhatTheServiceWillNeverTakeGoesToTheInbox(t *testing.T) {
	r := newRig(t)
	r.service.failures = []error{&messenger.Refused{Why: "bad text", Final: true}}
	vaulttest.Check(t, errors.Join(r.Say("a", "The plan", ""), r.Say("b", "next", "")))
	r.serve(3 * time.Second)
	r.want(r.service.sent, "next")
	open, err := r.Desk.Open()
	if err != nil || len(open) != 1 || !strings.Contains(open[0].Quote, "The plan") {
		t.Errorf("the inbox holds %+v, %v", open, err)
	}
}

func TestAnUpdateThatKeepsFailingHoldsUpNoOtherAndIsGivenUp(t *testing.T) {
	r := newRig(t)
	photo := messenger.Update{ID: "1", Files: []messenger.File{{Name: "a.png"}}}
	r.receive(photo, messenger.Update{ID: "2", Text: "Good morning"})
	r.serve(time.Second)
	r.want(r.heard, "Good morning")
	r.serve(80 * time.Second)
	r.receive(photo, messenger.Update{ID: "2", Text: "Good morning"})
	r.serve(time.Second)
	r.want(r.heard, "Good morning")
	r.want(r.service.sent, "That was not done: the file server is down")
	if r.service.downloads != 6 {
		t.Errorf("it was tried %d times", r.service.downloads)
	}
}

func TestAPasteWaitsForItsLastPiece(t *testing.T) {
	r := newRig(t)
	start := strings.Repeat("x", longestPiece)
	r.receive(messenger.Update{ID: "1", Text: start})
	r.serve(time.Second)
	r.want(r.heard)
	r.receive(messenger.Update{ID: "2", Text: "the end"})
	r.serve(2 * time.Second)
	r.want(r.heard, start+"the end")
	if r.inbox().Len() != 0 {
		t.Errorf("%d pieces are left", r.inbox().Len())
	}
}

func TestATapOnAnApprovalGetsALaneOfItsOwn(t *testing.T) {
	r := newRig(t)
	for kind, isApart := range map[string]bool{approvalAsk: true, desk.Question: false} {
		a, _, err := r.Desk.File("agent", desk.Ask{Type: kind, From: "agent", Key: kind, Question: "May it?"})
		vaulttest.Check(t, err)
		if lane := r.laneOf(messenger.Update{Tap: a.ID + ":1:x"}, ledger{}); (lane != "") != isApart {
			t.Errorf("a tap on a %s is in the lane %q", kind, lane)
		}
	}
}

func TestTheFirstReleasesQueuesDrain(t *testing.T) {
	r := newRig(t)
	const from = `"user":"me","private":true`
	r.v.PutState("chat/slack/in/01799000000000000001-ff.json", `{"id":"8",`+from+`,"text":"Good morning","tries":2}`)
	r.v.PutState("chat/slack/in/01799000000000000002-aa.json", `{"id":"9",`+from+`,"text":"Good night"}`)
	r.v.PutState("chat/slack/out/01799000000000000003-ff.json",
		`{"key":"a","ids":["5"],"parts":[{"spans":[{"text":"sent"}]},{"spans":[{"text":"unsure"}]}],"unsure":true}`)
	r.v.PutState("chat/slack/out/01799000000000000004-aa.json", `{"key":"b","parts":[{"spans":[{"text":"new"}]}]}`)
	r.serve(2 * time.Second)
	r.want(r.heard, "Good morning", "Good night")
	r.want(r.service.sent, "(This may be a repeat.)\nunsure", "new")
}
