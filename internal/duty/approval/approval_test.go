package approval

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

// request is an approval of the tools a, b and c. Its boxes are: all, each of the three, and Decline.
type request struct {
	Keeper
	v       *vaulttest.Vault
	note    desk.Note
	done    string
	failing string
}

func newRequest(t *testing.T) *request {
	r := &request{v: vaulttest.New(t)}
	r.Keeper = Keeper{Vault: r.v.Vault, Desk: desk.New(r.v.Vault)}
	r.Do = func(_ context.Context, actor string, a desk.Action) error {
		if actor != "agent" {
			t.Errorf("it was done as %s", actor)
		}
		r.done += a.Tool
		if a.Tool == r.failing {
			return errors.New("the bank is shut")
		}
		return nil
	}
	var actions []desk.Action
	for _, tool := range []string{"a", "b", "c"} {
		actions = append(actions, desk.Action{Tool: tool, Args: json.RawMessage("{}"), Label: "Run " + tool})
	}
	ask, _, err := r.Request("agent", desk.Ask{Question: "May it?"}, actions)
	vaulttest.Check(t, err)
	r.note, err = r.Desk.Find(ask.ID)
	vaulttest.Check(t, err)
	return r
}

func TestOnlyWhatIsTickedIsDone(t *testing.T) {
	for name, c := range map[string]struct {
		answer    desk.Answer
		done      string
		isRefused bool
	}{
		"all":                   {desk.Answer{Option: 1}, "abc", false},
		"two of three":          {desk.Answer{Option: 2, More: []int{4}}, "ac", false},
		"declined":              {desk.Answer{Option: 5}, "", false},
		"approved and declined": {desk.Answer{Option: 1, More: []int{5}}, "", true},
		"words":                 {desk.Answer{Reply: "approve"}, "", true},
		"a box with words":      {desk.Answer{Option: 1, Reply: "but not b"}, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRequest(t)
			_, err := r.Handler().Deliver(t.Context(), r.note, c.answer)
			_, isRefused := errors.AsType[desk.Refusal](err)
			if r.done != c.done || isRefused != c.isRefused {
				t.Errorf("it did %q, and returned %v", r.done, err)
			}
		})
	}
}

func TestAfterAFailureNothingIsDoneAgain(t *testing.T) {
	r := newRequest(t)
	r.failing = "b"
	_, err := r.Handler().Deliver(t.Context(), r.note, desk.Answer{Option: 1})
	if err == nil || !strings.Contains(err.Error(), "the bank is shut") {
		t.Errorf("it returned %v", err)
	}
	_, err = r.Handler().Deliver(t.Context(), r.note, desk.Answer{Option: 1})
	if err == nil || r.done != "abc" {
		t.Errorf("it did %q, and returned %v", r.done, err)
	}
}

func TestANoteFromAnotherMachineApprovesNothing(t *testing.T) {
	r := newRequest(t)
	r.Vault = vaulttest.At(t, r.v.Dir, "server").Vault
	_, err := r.Handler().Deliver(t.Context(), r.note, desk.Answer{Option: 1})
	if err == nil || r.done != "" {
		t.Errorf("it did %q, and returned %v", r.done, err)
	}
}

func TestAnApprovalLapsesAfterTwoWeeksButNotForOneWrongTick(t *testing.T) {
	const day = 24 * time.Hour
	r := newRequest(t)
	steps := []struct {
		pass      time.Duration
		hasLapsed bool
	}{{365 * day, false}, {-357 * day, false}, {5*day + time.Hour, false}, {day, true}}
	for _, step := range steps {
		r.v.Pass(step.pass)
		if why := r.Handler().WhyObsolete(r.note); (why != "") != step.hasLapsed {
			t.Errorf("on %v the reason is %q", r.v.Now(), why)
		}
	}
}

func TestWhatWasDoneBeforeAStopIsNamedAndNotRepeated(t *testing.T) {
	r := newRequest(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var calls []string
	keeper := r.Keeper
	keeper.Do = func(ctx context.Context, _ string, a desk.Action) error {
		calls = append(calls, a.Tool+string(a.Args))
		if len(calls) == 2 {
			stop()
		}
		return ctx.Err()
	}
	if _, err := keeper.Handler().Deliver(ctx, r.note, desk.Answer{Option: 1}); err == nil {
		t.Fatal("the stop went unnoticed")
	}
	told := keeper.Handler().Progress(r.note)
	if !strings.Contains(told, "Item 1 is done") || !strings.Contains(told, "Item 2 had begun") {
		t.Errorf("the user is told %q", told)
	}
	_, err := keeper.Handler().Deliver(t.Context(), r.note, desk.Answer{Option: 1})
	if err != nil || slices.Contains(calls[1:], calls[0]) || calls[2] != calls[1] {
		t.Errorf("it ran %q, and returned %v", calls, err)
	}
}

func TestAnUntouchedApprovalCanBeReclaimedOnce(t *testing.T) {
	r := newRequest(t)
	if got := r.Reclaim(r.note.ID, 2); got != nil {
		t.Errorf("with no room it gave %v", got)
	}
	first := r.Reclaim(r.note.ID, 3)
	second := r.Reclaim(r.note.ID, 3)
	if len(first) != 3 || second != nil {
		t.Errorf("it gave %v and then %v", first, second)
	}
}
