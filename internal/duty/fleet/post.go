package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// letter is a message on its way to a terminal. A working agent is never typed
// into, since a dialog could open under the keys; its letter waits.
type letter struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Target  string `json:"target"`
	Process string `json:"process"`
	Text    string `json:"text"`
}

// longestWait is how long a letter waits for a busy terminal, before the user is asked about it.
const longestWait = 12 * time.Hour

// letters has a lane for each terminal.
func (f *Fleet) letters() job.Queue[letter] {
	v := f.Memory.Vault
	return job.Queue[letter]{
		Name:     "terminal messages",
		StateDir: v.StateDir,
		Now:      time.Now, // a terminal works by the real clock, whatever --now says
		Policy:   job.Policy{Deadline: 5 * time.Minute, AtMostOnce: true},
		Migrate:  job.FromFolder(f.dir("letters"), fromFormat1),
	}
}

// QueueHealth says how the messages that wait for a terminal stand.
func (f *Fleet) QueueHealth() job.Health { return f.letters().Health() }

func (f *Fleet) enqueue(id string, l letter) error {
	return f.letters().Add(job.Job[letter]{ID: id, Lane: l.Target, Data: l})
}

func (f *Fleet) hasLettersFor(target string) bool {
	jobs, _ := f.letters().List() // post reports a damaged one
	return slices.ContainsFunc(jobs, func(j job.Job[letter]) bool { return j.Data.Target == target })
}

func (f *Fleet) posted() spool.Marks { return spool.Marks(f.dir("posted")) }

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
		if f.letters().Has(id) || f.posted().Has(id) {
			receipt = "already on its way"
			return nil
		}
		t.seen, err = resolve(all, to, from.Name == "")
		if err != nil {
			return err
		}
		if err := from.may(t.seen, true); err != nil {
			return err
		}
		if strings.TrimSpace(text) == "" || len(text) > MaxWords {
			return refuse("a terminal takes from 1 to %d characters", MaxWords)
		}
		l := letter{From: from.String(), To: t.seen.Name, Target: t.seen.Target, Process: t.seen.Process, Text: text}
		if t.seen.busy() || t.seen.atDialog() && l.From != vault.User || f.hasLettersFor(l.Target) {
			receipt = "queued until " + l.To + " is at its prompt"
			return f.enqueue(id, l)
		}
		receipt = "taken by " + l.To
		queue := f.letters()
		queue.Do = func(_ context.Context, try *job.Try[letter]) error { return t.typeLetter(try) }
		// It has a lane of its own, as whoever has the terminal's lane may be waiting for our turn to end.
		return queue.RunNow(ctx, job.Job[letter]{ID: id, Lane: id, Data: l})
	})
	return receipt, err
}

// busy reports whether a terminal will take words later, but not now.
func (s observation) busy() bool { return s.State == Working || s.State == Unknown }

// typeLetter is never tried twice: part of the text may be on the screen.
func (t typist) typeLetter(try *job.Try[letter]) error {
	l := try.Data
	t.by = l.From
	return job.Final(try.Act(func() error {
		if err := t.say(l.Text); err != nil {
			return err
		}
		if l.From == vault.User || l.From == vault.Chief {
			t.expect(t.seen)
		}
		return t.posted().Note(try.ID)
	}))
}

// post delivers the letters that waited, and brings back the answers to earlier ones.
func (f *Fleet) post(ctx context.Context, all []observation) (r vault.Report) {
	for _, name := range f.expected().Names() {
		then, _, _ := f.expected().Get(name)
		switch now := findProcess(all, then); {
		case now.Agent == "":
			r.Fail(f.expected().Remove(name))
		// Just after the keys, an agent has yet to start.
		case now.busy() || now.Occurrence == then.Occurrence || now.lastMessage()+now.Screen.Error == "" &&
			now.Screen.Dialog == nil:
		case !f.asked().Has(now.key()):
			r.Add(f.file(f.askAbout(now)))
			fallthrough
		default:
			if now.Screen.Dialog == nil && f.asked().Has(now.key()) {
				r.Fail(f.expected().Remove(name))
			}
		}
	}
	r.Merge(f.deliverLetters(ctx, all))
	return r
}

func (l letter) recipient(all []observation) observation {
	return findProcess(all, observation{Terminal: Terminal{Target: l.Target}, Process: l.Process})
}

func mustWait(j job.Job[letter], s observation) bool {
	return (s.busy() || s.Screen.Dialog != nil) && time.Since(j.Queued) < longestWait
}

// deliverLetters gives each terminal at most one, since it is busy after that.
func (f *Fleet) deliverLetters(ctx context.Context, all []observation) vault.Report {
	var served sync.Map // by target
	queue := f.letters()
	queue.Ready = func(j job.Job[letter]) bool {
		_, isServed := served.Load(j.Data.Target)
		return !isServed && !mustWait(j, j.Data.recipient(all))
	}
	queue.Do = func(ctx context.Context, try *job.Try[letter]) error {
		served.Store(try.Data.Target, true)
		return f.withTypist(ctx, try.Data.From, func(t typist, all []observation) error {
			return t.forward(try, all)
		})
	}
	queue.GiveUp = func(try *job.Try[letter], why error) error { return f.returnLetter(try, why, all) }
	r := queue.RunAndWait(ctx)
	// A letter that went back to the user is an outcome, and no fault of this pass.
	r.Problems = slices.DeleteFunc(r.Problems, job.IsFinal)
	return r
}

func (t typist) forward(try *job.Try[letter], all []observation) error {
	t.seen = try.Data.recipient(all)
	switch {
	case t.posted().Has(try.ID):
		return nil
	case t.seen.Agent == "":
		return job.Final(errors.New("the agent exited before it could take it"))
	case mustWait(try.Job, t.seen):
		return job.ErrNotNow
	}
	return t.typeLetter(try)
}

// returnLetter asks the user where a letter should go.
func (f *Fleet) returnLetter(try *job.Try[letter], why error, all []observation) error {
	if f.posted().Has(try.ID) {
		return nil
	}
	if errors.Is(why, job.ErrMayHaveBeenDone) {
		why = errors.New("chief stopped while typing it, so it may have been sent")
	}
	l := try.Data
	why = fmt.Errorf("it was from %s for %s, and %w", l.From, l.To, why)
	change, err := f.reroute(try.ID, l.Text, false, why, live(all))
	try.Report.Add(change, nil)
	return err
}
