package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
func (f *Fleet) expected() spool.Dir[observation] { return spool.Dir[observation](f.dir("expected")) }

func (f *Fleet) expect(s observation) {
	s.Read = time.Now()
	_ = f.expected().Put(vault.Sum(s.Target), s) // a question of its own is still asked
}

// Send gives words to a terminal now, or once it has stopped working. The same id
// twice is one message.
func (f *Fleet) Send(ctx context.Context, from Caller, id, to, text string) (receipt string, err error) {
	err = f.withTypist(ctx, from.String(), func(t typist, all []observation) error {
		if _, queued, _ := f.letters().Get(id); queued || f.posted().Has(id) {
			receipt = "already on its way"
			return nil
		}
		if t.seen, err = resolve(all, to, from.Name == ""); err != nil {
			return err
		} else if err := from.may(t.seen, true); err != nil {
			return err
		} else if strings.TrimSpace(text) == "" || len(text) > MaxWords {
			return refuse("a terminal takes from 1 to %d characters", MaxWords)
		}
		l := letter{From: from.String(), To: t.seen.Name, Target: t.seen.Target, Process: t.seen.Process, Text: text, Queued: time.Now()}
		if receipt = "taken by " + l.To; t.seen.busy() || t.seen.atDialog() && l.From != vault.User || slices.ContainsFunc(f.queue(), func(id string) bool { return f.letter(id).Target == l.Target }) {
			receipt = "queued until " + l.To + " is at its prompt"
			return f.letters().Put(id, l)
		}
		err := t.hand(id, l)
		return errors.Join(err, f.letters().Remove(id))
	})
	return receipt, err
}

// busy reports whether a terminal will take words later, but not now.
func (s observation) busy() bool { return s.State == Working || s.State == Unknown }

func (f *Fleet) letter(id string) letter {
	l, _, _ := f.letters().Get(id)
	return l
}

func (f *Fleet) queue() []string {
	return slices.SortedStableFunc(slices.Values(f.letters().Names()), func(a, b string) int { return f.letter(a).Queued.Compare(f.letter(b).Queued) })
}

// hand types a letter, having recorded that it is about to.
func (t typist) hand(id string, l letter) error {
	l.Typing = true
	if err := t.letters().Put(id, l); err != nil {
		return err
	}
	t.by = l.From
	if err := t.say(l.Text); err != nil {
		return err
	}
	if l.From == vault.User || l.From == vault.Chief {
		t.expect(t.seen)
	}
	return t.posted().Note(id)
}

// post delivers the letters that waited, and brings back the answers to earlier ones.
func (f *Fleet) post(ctx context.Context, all []observation) (r vault.Report) {
	for _, name := range f.expected().Names() {
		then, _, _ := f.expected().Get(name)
		switch now := findProcess(all, then); {
		case now.Agent == "":
			r.Fail(f.expected().Remove(name))
		// Just after the keys, an agent has yet to start.
		case now.busy() || now.Occurrence == then.Occurrence || now.lastMessage()+now.Screen.Error == "" && now.Screen.Dialog == nil:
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
		now := findProcess(all, observation{Terminal: Terminal{Target: l.Target}, Process: l.Process})
		if slices.Contains(served, l.Target) || (now.busy() || now.Screen.Dialog != nil) && !l.Typing && time.Since(l.Queued) < 12*time.Hour {
			continue
		}
		served = append(served, l.Target)
		r.Fail(f.withTypist(ctx, l.From, func(t typist, all []observation) error { return t.forward(&r, id, all) }))
	}
	return r
}

func (t typist) forward(r *vault.Report, id string, all []observation) error {
	l, waiting, err := t.letters().Get(id)
	if !waiting {
		return err
	}
	switch t.seen = findProcess(all, observation{Terminal: Terminal{Target: l.Target}, Process: l.Process}); {
	case t.posted().Has(id):
	case l.Typing:
		err = errors.New("chief stopped while typing it, so it may have been sent")
	case t.seen.Agent == "":
		err = errors.New("the agent exited before it could take it")
	case (t.seen.busy() || t.seen.Screen.Dialog != nil) && time.Since(l.Queued) < 12*time.Hour:
		return nil
	default:
		err = t.hand(id, l)
	}
	if err != nil {
		change, err := t.reroute(id, l.Text, false, fmt.Errorf("it was from %s for %s, and %w", l.From, l.To, err), live(all))
		if r.Add(change, nil); err != nil {
			return err
		}
	}
	return t.letters().Remove(id)
}
