package fleet

import (
	"context"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// current finds the terminal that an ask is about, if it is still where it was.
func (f *Fleet) current(n desk.Note, all []sighting) (s sighting, stale string) {
	target, ball := strings.CutSuffix(n.Subject, ballAsk)
	i := slices.IndexFunc(all, func(s sighting) bool { return s.Target == target && s.State != Gone && s.Agent != "" })
	switch {
	case i < 0:
		return s, "the agent in " + n.To + " has exited"
	case !ball && all[i].key() != n.Key, ball && f.askAboutBall(all[i], dropped(all[i], all)).Key != n.Key:
		return s, n.To + " has moved on since this was asked"
	}
	return all[i], ""
}

// returnedFor is how long an ask that came back stays, so that the user sees why.
const returnedFor = 24 * time.Hour

// Handler takes an answer to its terminal.
func (f *Fleet) Handler() desk.Handler {
	return desk.Handler{Deliver: f.deliver, Once: true, Moot: func(n desk.Note) string {
		if n.Returned != "" && time.Since(time.Unix(0, f.Memory.Vault.Stamp(n.Path).Modified)) < returnedFor {
			return ""
		}
		_, stale := f.current(n, f.last())
		return stale
	}}
}

func (f *Fleet) deliver(_ context.Context, n desk.Note, answer desk.Answer) (receipt string, err error) {
	chosen := n.Chosen(answer)
	if slices.Contains(chosen, leaveIt) {
		if chosen = nil; answer.Reply == "" {
			return "nothing was sent", nil
		}
	}
	err = f.withHands(context.Background(), vault.User, func(h hands, all []sighting) error {
		var stale string
		if h.s, stale = f.current(n, all); stale != "" {
			return refuse("%s, so nothing was typed", stale)
		}
		if len(chosen) > 0 && strings.HasSuffix(n.Subject, ballAsk) && strings.HasPrefix(chosen[0], reach) {
			if h.s, err = resolve(all, strings.TrimPrefix(chosen[0], reach), false); err != nil {
				return desk.Refusal(err.Error())
			} else if chosen = nil; answer.Reply == "" {
				ask, _, err := f.Desk.File(vault.Chief, f.askAbout(h.s))
				receipt = "asked as " + ask.ID
				return err
			}
		}
		if receipt = "taken by " + h.s.Name; h.s.Screen.Dialog != nil {
			return h.answer(chosen, answer.Reply)
		} else if h.s.State == Idle && h.s.Role != Director {
			defer f.expect(h.s) // the user is in a conversation with it
		}
		return h.say(strings.Join(append(chosen, answer.Reply), "\n"))
	})
	return receipt, err
}

// withHands looks afresh, and lets one sender at a time type.
func (f *Fleet) withHands(ctx context.Context, by string, do func(hands, []sighting) error) error {
	unlock, err := f.sightings().Lock(ctx, "hands")
	defer unlock()
	if err != nil {
		return err
	}
	all, err := f.look(ctx, true)
	if err != nil && len(live(all)) == 0 {
		return refuse("%v; nothing was typed", err)
	}
	return do(hands{Fleet: f, ctx: context.WithoutCancel(ctx), by: by}, all)
}
