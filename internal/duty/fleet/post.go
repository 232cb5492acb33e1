package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// letter is a message on its way to a terminal. A working agent is never typed
// into, since a dialog could open under the keys; its letter waits.
type letter struct {
	From    string    `json:"from"`
	To      string    `json:"to"`
	Target  string    `json:"target"`
	Process string    `json:"process"`
	Text    string    `json:"text"`
	Queued  time.Time `json:"queued"`
	// Typing is set before the first key.
	Typing bool `json:"typing,omitempty"`
}

func (f *Fleet) letters() spool.Dir[letter] { return spool.Dir[letter](f.dir("letters")) }
func (f *Fleet) posted() spool.Marks        { return spool.Marks(f.dir("posted")) }

// expected holds, for each terminal whose answer the user awaits, where it had stopped before.
func (f *Fleet) expected() spool.Dir[sighting] { return spool.Dir[sighting](f.dir("expected")) }

func (f *Fleet) expect(s sighting) {
	s.Read = time.Now()
	_ = f.expected().Put(vault.Sum(s.Target), s) // a question of its own is still asked
}

// Send gives words to a terminal now, or once it has stopped working. The same id
// twice is one message.
func (f *Fleet) Send(ctx context.Context, from Caller, id, to, text string) (receipt string, err error) {
	err = f.withHands(ctx, from.String(), func(h hands, all []sighting) error {
		if _, queued, _ := f.letters().Get(id); queued || f.posted().Has(id) {
			receipt = "already on its way"
			return nil
		}
		if h.s, err = resolve(all, to, from.Name == ""); err != nil {
			return err
		} else if err := from.may(h.s, true); err != nil {
			return err
		} else if strings.TrimSpace(text) == "" || len(text) > MaxWords {
			return refuse("a terminal takes from 1 to %d characters", MaxWords)
		}
		l := letter{From: from.String(), To: h.s.Name, Target: h.s.Target, Process: h.s.Process, Text: text, Queued: time.Now()}
		if receipt = "taken by " + l.To; h.s.busy() || h.s.atDialog() && l.From != vault.User || slices.ContainsFunc(f.queue(), func(id string) bool { return f.letter(id).Target == l.Target }) {
			receipt = "queued until " + l.To + " is at its prompt"
			return f.letters().Put(id, l)
		}
		err := h.hand(id, l)
		return errors.Join(err, f.letters().Remove(id))
	})
	return receipt, err
}

// busy reports whether a terminal will take words later, but not now.
func (s sighting) busy() bool { return s.State == Working || s.State == Unknown }

func (f *Fleet) letter(id string) letter {
	l, _, _ := f.letters().Get(id)
	return l
}

func (f *Fleet) queue() []string {
	return slices.SortedStableFunc(slices.Values(f.letters().Names()), func(a, b string) int { return f.letter(a).Queued.Compare(f.letter(b).Queued) })
}

// hand types a letter, having recorded that it is about to.
func (h hands) hand(id string, l letter) error {
	l.Typing = true
	if err := h.letters().Put(id, l); err != nil {
		return err
	}
	h.by = l.From
	if err := h.say(l.Text); err != nil {
		return err
	}
	if l.From == vault.User || l.From == vault.Chief {
		h.expect(h.s)
	}
	return h.posted().Note(id)
}

// post delivers the letters that waited, and brings back the answers to earlier ones.
func (f *Fleet) post(ctx context.Context, all []sighting) (r vault.Report) {
	for _, name := range f.expected().Names() {
		then, _, _ := f.expected().Get(name)
		switch now := earlier(all, then); {
		case now.Agent == "":
			r.Fail(f.expected().Remove(name))
		// Just after the keys, an agent has yet to start.
		case now.busy() || now.Occurrence == then.Occurrence || now.said()+now.Screen.Error == "" && now.Screen.Dialog == nil:
		case !f.asked().Has(now.key()):
			r.Add(f.file(f.askAbout(now)))
			fallthrough
		default:
			if now.Screen.Dialog == nil && f.asked().Has(now.key()) {
				r.Fail(f.expected().Remove(name))
			}
		}
	}
	var served []string
	for _, id := range f.queue() {
		l := f.letter(id)
		now := earlier(all, sighting{Terminal: Terminal{Target: l.Target}, Process: l.Process})
		if slices.Contains(served, l.Target) || (now.busy() || now.Screen.Dialog != nil) && !l.Typing && time.Since(l.Queued) < 12*time.Hour {
			continue
		}
		served = append(served, l.Target)
		r.Fail(f.withHands(ctx, l.From, func(h hands, all []sighting) error { return h.forward(&r, id, all) }))
	}
	return r
}

func (h hands) forward(r *vault.Report, id string, all []sighting) error {
	l, waiting, err := h.letters().Get(id)
	if !waiting {
		return err
	}
	switch h.s = earlier(all, sighting{Terminal: Terminal{Target: l.Target}, Process: l.Process}); {
	case h.posted().Has(id):
	case l.Typing:
		err = errors.New("chief stopped while typing it, so it may have been sent")
	case h.s.Agent == "":
		err = errors.New("the agent exited before it could take it")
	case (h.s.busy() || h.s.Screen.Dialog != nil) && time.Since(l.Queued) < 12*time.Hour:
		return nil
	default:
		err = h.hand(id, l)
	}
	if err != nil {
		change, err := h.reroute(id, l.Text, false, fmt.Errorf("it was from %s for %s, and %w", l.From, l.To, err), live(all))
		if r.Add(change, nil); err != nil {
			return err
		}
	}
	return h.letters().Remove(id)
}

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
	return desk.Handler{Once: true, Deliver: func(n desk.Note, answer desk.Answer) (receipt string, err error) {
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

// rosters tells the other machines which terminals are here.
const rosters vault.Records = "rosters"

type roster struct {
	Time  time.Time `json:"time"`
	Host  string    `json:"host"`
	Names []string  `json:"names"`
}

// latestRosters returns each machine's, the newest first.
func (f *Fleet) latestRosters() ([]roster, error) {
	all, err := vault.ReadSince[roster](f.Memory.Vault, rosters, f.Memory.Vault.Today().Add(-31))
	var latest []roster
	for _, r := range slices.Backward(all) {
		if !slices.ContainsFunc(latest, func(l roster) bool { return l.Host == r.Host }) {
			latest = append(latest, r)
		}
	}
	slices.SortFunc(latest, func(a, b roster) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Host, b.Host)) })
	return latest, err
}

func (f *Fleet) publish(all []sighting) error {
	v := f.Memory.Vault
	var names []string
	for _, s := range live(all) {
		x, _ := area(s.Name)
		names = append(names, markdown.Key(s.Name), markdown.Key(s.Pane.Name), markdown.Key(s.Project), x)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	f.mu.Lock()
	defer f.mu.Unlock()
	state := fmt.Sprint(v.Today(), names)
	if state == f.published {
		return nil
	}
	f.published = state
	latest, err := f.latestRosters()
	var mine roster
	if i := slices.IndexFunc(latest, func(r roster) bool { return r.Host == v.Host }); i >= 0 {
		mine = latest[i]
	}
	if err != nil || slices.Equal(mine.Names, names) {
		return err
	}
	return vault.Append(v, rosters, roster{v.Now(), v.Host, names})
}

// HostOf names the machine that has a terminal, or with no name, any terminals. It
// prefers the given machine, and is "" if none has.
func (f *Fleet) HostOf(name, preferred string) (host string) {
	latest, _ := f.latestRosters() // the machine in charge then takes it
	for _, r := range latest {
		has := slices.Contains(r.Names, markdown.Key(strings.Trim(name, "[] @")))
		if name == "" {
			has = len(r.Names) > 0
		}
		if has && (host == "" || r.Host == preferred) {
			host = r.Host
		}
	}
	return host
}
