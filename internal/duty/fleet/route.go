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
	sendPrefix = "send to "
	stopPrefix = "stop "
)

// reroute gives a message back to the user, with the terminals as boxes.
func (f *Fleet) reroute(id, text string, kill bool, why error, choices []observation) (vault.Change, error) {
	a := desk.Ask{
		Type:     RouteAsk,
		From:     vault.Chief,
		Key:      desk.Occurrence(RouteAsk, id),
		Question: "Your message was not delivered. Which terminal should get it?",
	}
	prefix := sendPrefix
	if kill {
		a.Question, prefix = "Nothing was stopped. Which terminal did you mean?", stopPrefix
	} else if err := f.routed().Put(a.Key, text); err != nil {
		return vault.Change{}, err
	}
	addFact(&a, "Why", why.Error())
	addFact(&a, "The message", text)
	for _, s := range choices[:min(len(choices), desk.MaxOptions-1)] {
		a.Options = append(a.Options, desk.Option{Label: s.Name + " (" + string(s.State) + ")", Sends: prefix + s.Name})
	}
	a.Options = append(a.Options, desk.Option{Label: "None of them", Sends: sendNothing})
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
	badName, isBadName := errors.AsType[nameError](err)
	_, refused := errors.AsType[desk.Refusal](err)
	if !isBadName && !refused {
		return receipt, err
	}
	choices := badName.choices
	if refused {
		choices = live(f.last())
	}
	if len(choices) == 0 || refused && kind == desk.Kill {
		return "", desk.Refusal(err.Error())
	}
	_, fileErr := f.reroute(id, n.Body, kind == desk.Kill, err, choices)
	return "not delivered, and returned with the choices: " + err.Error(), fileErr
}

// RouteHandler acts on the user's choice of terminal.
func (f *Fleet) RouteHandler() desk.Handler {
	return desk.Handler{Once: true, Deliver: f.deliverRouted}
}

func (f *Fleet) deliverRouted(ctx context.Context, n desk.Note, answer desk.Answer) (receipt string, err error) {
	ctx = context.WithoutCancel(ctx) // an answer is tried only once
	chosen := n.Chosen(answer)
	if len(chosen) == 0 {
		return "", desk.Refusal("tick a terminal")
	}
	receipt = "nothing was sent"
	if name, ok := strings.CutPrefix(chosen[0], sendPrefix); ok {
		text, _, _ := f.routed().Get(n.Key)
		receipt, err = f.Send(ctx, Caller{}, n.ID, name, strings.TrimSpace(text+"\n"+answer.Reply))
	} else if name, ok := strings.CutPrefix(chosen[0], stopPrefix); ok {
		receipt, err = f.Stop(ctx, Caller{}, name)
	}
	if err != nil {
		return "", desk.Refusal(err.Error())
	}
	return receipt, f.routed().Remove(n.Key)
}
