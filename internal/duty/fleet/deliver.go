package fleet

import (
	"context"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// current finds the terminal that an ask is about. If that is no longer where it was,
// stale says why.
func current(n desk.Note, all []observation) (s observation, stale string) {
	target, aboutIdleDirector := strings.CutSuffix(n.Subject, idleDirectorSuffix)
	i := slices.IndexFunc(all, func(s observation) bool { return s.Target == target && s.isLive() })
	if i < 0 {
		return s, "the agent in " + n.To + " has exited"
	}
	key := all[i].key()
	if aboutIdleDirector {
		key = askAboutIdleDirector(all[i], waitingWorkers(all[i], all)).Key
	}
	if key != n.Key {
		return s, n.To + " has moved on since this was asked"
	}
	return all[i], ""
}

// returnedFor is how long an ask that came back stays, so that the user sees why.
const returnedFor = 24 * time.Hour

// Handler takes an answer to its terminal.
func (f *Fleet) Handler() desk.Handler {
	return desk.Handler{Deliver: f.deliver, Once: true, WhyObsolete: func(n desk.Note) string {
		if n.Returned != "" && f.sinceSaved(n) < returnedFor {
			return ""
		}
		_, stale := current(n, f.last())
		return stale
	}}
}

func (f *Fleet) sinceSaved(n desk.Note) time.Duration {
	return time.Since(time.Unix(0, f.Memory.Vault.Stamp(n.Path).Modified))
}

func (f *Fleet) deliver(ctx context.Context, n desk.Note, answer desk.Answer) (receipt string, err error) {
	chosen := n.Chosen(answer)
	if slices.Contains(chosen, sendNothing) {
		if answer.Reply == "" {
			return "nothing was sent", nil
		}
		chosen = nil
	}
	// An answer is tried only once, so it is not given up when chief is told to stop.
	err = f.withTypist(context.WithoutCancel(ctx), vault.User, func(t typist, all []observation) error {
		s, stale := current(n, all)
		if stale != "" {
			return refuse("%s, so nothing was typed", stale)
		}
		t.seen = s
		var err error
		if worker, chose := chosenWorker(n, chosen); chose {
			receipt, err = t.reachWorker(all, worker, answer.Reply)
		} else {
			receipt, err = t.respond(chosen, answer.Reply)
		}
		return err
	})
	return receipt, err
}

// chosenWorker names the Worker that the user would sooner reach than its idle Director.
func chosenWorker(n desk.Note, chosen []string) (name string, chose bool) {
	if len(chosen) == 0 || !strings.HasSuffix(n.Subject, idleDirectorSuffix) {
		return "", false
	}
	return strings.CutPrefix(chosen[0], reachPrefix)
}

// reachWorker gives a Worker the user's words, or with none, files its own ask.
func (t typist) reachWorker(all []observation, name, words string) (receipt string, err error) {
	t.seen, err = resolve(all, name, false)
	if err != nil {
		return "", desk.Refusal(err.Error())
	}
	if words != "" {
		return t.respond(nil, words)
	}
	ask, _, err := t.Desk.File(vault.Chief, t.askAbout(t.seen))
	return "asked as " + ask.ID, err
}

func (t typist) respond(chosen []string, words string) (receipt string, err error) {
	receipt = "taken by " + t.seen.Name
	if t.seen.Screen.Dialog != nil {
		return receipt, t.answer(chosen, words)
	}
	if t.seen.State == Idle && t.seen.Role != Director {
		defer t.expect(t.seen) // the user is in a conversation with it
	}
	return receipt, t.say(strings.Join(append(chosen, words), "\n"))
}
