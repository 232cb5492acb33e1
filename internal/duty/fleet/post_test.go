package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault/vaulttest"
)

func TestWhatBecomesOfALetterThatTheFirstReleaseQueued(t *testing.T) {
	working := []observation{{
		Terminal: Terminal{Name: "api", Agent: "claude", State: Working, Target: "tmux:%1"},
		Process:  "42",
	}}
	for name, c := range map[string]struct {
		age               time.Duration
		isTyping, isTyped bool
		seen              []observation
		left              int
		ask               string
	}{
		"its terminal is busy":  {seen: working, left: 1},
		"its agent has exited":  {ask: "the agent exited"},
		"it has waited all day": {seen: working, age: 13 * time.Hour, ask: "it was from user for api"},
		"a crash while typing":  {seen: working, isTyping: true, ask: "may have been sent"},
		"a crash after typing":  {seen: working, isTyping: true, isTyped: true},
	} {
		t.Run(name, func(t *testing.T) {
			v := vaulttest.New(t)
			f := &Fleet{Memory: memory.Memory{Vault: v.Vault}, Desk: desk.New(v.Vault)}
			v.PutState("fleet/letters/m1.json", fmt.Sprintf(
				`{"from":"user","to":"api","target":"tmux:%%1","process":"42","text":"Run it","queued":%q,"typing":%v}`,
				time.Now().Add(-c.age).Format(time.RFC3339Nano), c.isTyping))
			if c.isTyped {
				vaulttest.Check(t, f.posted().Note("m1"))
			}
			for range 3 {
				if r := f.deliverLetters(t.Context(), c.seen); len(r.Problems) > 0 {
					t.Fatal(r.Problems)
				}
			}
			jobs, err := f.letters().List()
			if err != nil || len(jobs) != c.left || c.left > 0 && jobs[0].Tries > 0 {
				t.Errorf("the queue holds %+v, %v", jobs, err)
			}
			open, err := f.Desk.Open()
			vaulttest.Check(t, err)
			var asks string
			for _, n := range open {
				asks += n.Src
			}
			if len(open) != min(1, len(c.ask)) || !strings.Contains(asks, c.ask) {
				t.Errorf("the inbox holds:\n%s", asks)
			}
		})
	}
}

func TestLettersWaitOnlyForTheirOwnTerminal(t *testing.T) {
	v := vaulttest.New(t)
	f := &Fleet{Memory: memory.Memory{Vault: v.Vault}, Desk: desk.New(v.Vault)}
	for _, id := range []string{"z", "a", "z"} {
		vaulttest.Check(t, f.enqueue(id, letter{To: "api", Target: "tmux:%1", Process: "42", Text: id}))
	}
	vaulttest.Check(t, f.enqueue("other", letter{To: "web", Target: "tmux:%2", Process: "43", Text: "Go on"}))
	api := observation{Process: "42"}
	api.Terminal = Terminal{Name: "api", Agent: "claude", State: Working, Target: "tmux:%1"}
	f.deliverLetters(t.Context(), []observation{api})
	jobs, err := f.letters().List()
	if err != nil || len(jobs) != 2 || jobs[0].ID != "z" || jobs[1].ID != "a" {
		t.Errorf("the queue holds %+v, %v", jobs, err)
	}
}
