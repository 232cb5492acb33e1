package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// RouteAsk is the type of the ask about a message that found no terminal.
const RouteAsk = "route"

const (
	sendTo = "send to "
	stop   = "stop "
)

// reroute gives a message back to the user, with the terminals as boxes.
func (f *Fleet) reroute(id, text string, kill bool, why error, choices []sighting) (vault.Change, error) {
	a := desk.Ask{Type: RouteAsk, From: vault.Chief, Key: desk.Occurrence(RouteAsk, id), Question: "Your message was not delivered. Which terminal should get it?"}
	verb := sendTo
	if kill {
		a.Question, verb = "Nothing was stopped. Which terminal did you mean?", stop
	} else if err := f.routed().Put(a.Key, text); err != nil {
		return vault.Change{}, err
	}
	fact(&a, "Why", why.Error())
	fact(&a, "The message", text)
	for _, s := range choices[:min(len(choices), desk.MaxOptions-1)] {
		a.Options = append(a.Options, desk.Option{Label: s.Name + " (" + string(s.State) + ")", Sends: verb + s.Name})
	}
	a.Options = append(a.Options, desk.Option{Label: "None of them", Sends: leaveIt})
	return f.Desk.FileOnce(a, 1)
}

// routed holds each such message's exact words.
func (f *Fleet) routed() spool.Dir[string] { return spool.Dir[string](f.dir("routed")) }

// Message carries out a pulse, a dm-message or a kill from the outbox.
func (f *Fleet) Message(id, kind string, n desk.Note) (receipt string, err error) {
	ctx := context.Background()
	switch kind {
	case desk.Pulse:
		p, r := f.Pulse(ctx, vault.Chief)
		if len(r.Changes) == 0 {
			return "", errors.Join(r.Problems...)
		}
		return fmt.Sprintf("%d terminals need you; see %s", len(p.Asks), p.Path), nil
	case desk.Kill:
		receipt, err = f.Stop(ctx, Caller{}, n.To)
	default:
		receipt, err = f.Send(ctx, Caller{}, id, n.To, n.Body)
	}
	u, isUnclear := errors.AsType[unclear](err)
	_, refused := errors.AsType[desk.Refusal](err)
	if !isUnclear && !refused {
		return receipt, err
	} else if refused {
		u.choices = live(f.last())
	}
	if len(u.choices) == 0 || refused && kind == desk.Kill {
		return "", desk.Refusal(err.Error())
	}
	_, fileErr := f.reroute(id, n.Body, kind == desk.Kill, err, u.choices)
	return "not delivered, and returned with the choices: " + err.Error(), fileErr
}

// RouteHandler acts on the user's choice of terminal.
func (f *Fleet) RouteHandler() desk.Handler {
	return desk.Handler{Once: true, Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (receipt string, err error) {
		chosen := append(n.Chosen(answer), "")[0]
		text, _, _ := f.routed().Get(n.Key)
		if name, ok := strings.CutPrefix(chosen, sendTo); ok {
			receipt, err = f.Send(context.Background(), Caller{}, n.ID, name, strings.TrimSpace(text+"\n"+answer.Reply))
		} else if name, ok := strings.CutPrefix(chosen, stop); ok {
			receipt, err = f.Stop(context.Background(), Caller{}, name)
		} else if receipt = "nothing was sent"; chosen == "" {
			err = errors.New("tick a terminal")
		}
		if err != nil {
			return "", desk.Refusal(err.Error())
		}
		return receipt, f.routed().Remove(n.Key)
	}}
}
