package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// typist types into one terminal that has just been scanned. It reads the screen before
// every key, and every failure is a desk.Refusal that says how far it got.
type typist struct {
	*Fleet
	ctx  context.Context
	seen observation
	by   string
}

const (
	// MaxWords is the size of the longest text that is typed, in bytes.
	MaxWords = 50_000
	// An agent that gets Enter right after a paste takes it as part of the paste.
	pasteSettle  = 200 * time.Millisecond
	reactWithin  = 8 * time.Second
	pollInterval = 50 * time.Millisecond
)

// withTypist scans the terminals, and lets one sender at a time type.
func (f *Fleet) withTypist(ctx context.Context, by string, do func(typist, []observation) error) error {
	unlock, err := f.observations().Lock(ctx, "typing")
	defer unlock()
	if err != nil {
		return err
	}
	all, err := f.scan(ctx, true)
	if err != nil && len(live(all)) == 0 {
		return refuse("%v; nothing was typed", err)
	}
	// Typing that has begun is finished, since half a message is worse than a late stop.
	return do(typist{Fleet: f, ctx: context.WithoutCancel(ctx), by: by}, all)
}

func refuse(format string, args ...any) error { return desk.Refusal(fmt.Sprintf(format, args...)) }

// refuseMidway is for a failure after some keys may have arrived.
func refuseMidway(format string, args ...any) error {
	return refuse(format+". Look at the terminal before you answer again", args...)
}

func (t typist) refuseDraft() error {
	return refuse("something is half typed in %s, so nothing was added. Send or clear that first", t.seen.Name)
}

func (t typist) refuseNotTaken() error {
	return refuse("your words were typed, but %s did not take them. They may still be in its input", t.seen.Name)
}

func (t typist) agent() agentcli.Agent { return t.Agents.Named(t.seen.Agent) }

// screenCheck is a condition on what a terminal shows.
type screenCheck func(agentcli.Screen) bool

// screen gives the zero Screen if it cannot be read, and that passes no check before a key.
func (t typist) screen() agentcli.Screen {
	screens, _ := t.mux(t.seen).Screens(t.ctx, []terminal.Pane{t.seen.Pane})
	return t.seen.readScreen(t.Agents, screens[t.seen.Pane.ID])
}

func (t typist) waitFor(done screenCheck) bool {
	deadline := time.Now().Add(reactWithin)
	for !done(t.screen()) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}

func (t typist) sameProcessInFront() bool {
	processes, err := t.ListProcesses(t.ctx)
	if err != nil {
		return false
	}
	now, occupied := t.identify(t.mux(t.seen), t.seen.Pane, processes, nil)
	return occupied && now.Process == t.seen.Process
}

// press sends a key if the same program is still in front, and the screen is as expected.
func (t typist) press(key terminal.Key, expected screenCheck) error {
	if !t.sameProcessInFront() || !expected(t.screen()) {
		return refuseMidway("%s changed while chief was typing, so it stopped", t.seen.Name)
	}
	if err := t.mux(t.seen).Press(t.ctx, t.seen.Pane, key); err != nil {
		return refuseMidway("a key may not have reached %s (%v)", t.seen.Name, err)
	}
	return nil
}

func (t typist) paste(words string) error {
	if err := t.record(words); err != nil {
		return refuse("%v, so nothing was typed", err)
	}
	if err := t.mux(t.seen).Paste(t.ctx, t.seen.Pane, words); err != nil {
		return refuseMidway("your words may not have reached %s (%v)", t.seen.Name, err)
	}
	time.Sleep(pasteSettle)
	return nil
}

func atPrompt(s agentcli.Screen) bool { return s.Agent != "" && s.Dialog == nil && !s.Working }

// say sends words as a message.
func (t typist) say(words string) error {
	if t.seen.ScanError != "" {
		return refuse("%s; nothing was typed", t.seen.ScanError)
	}
	text := t.agent().AsMessage(words)
	switch {
	case text == "" || len(text) > MaxWords:
		return refuse("a terminal takes from 1 to %d characters, so nothing was typed", MaxWords)
	case t.seen.atDialog():
		return refuse("%s is at a dialog, so nothing was typed. Answer that first; a pulse shows it", t.seen.Name)
	case t.seen.Screen.Draft != "":
		return t.refuseDraft()
	case t.seen.State == Working || !atPrompt(t.seen.Screen):
		return refuse("%s is not at its prompt, so nothing was typed", t.seen.Name)
	}
	if err := t.paste(text); err != nil {
		return err
	}
	t.waitFor(t.inputHolds(text))
	if err := t.press(terminal.Enter, t.inputHolds(text)); err != nil {
		return err
	}
	if !t.waitFor(func(s agentcli.Screen) bool { return s.Agent != "" && s.Draft == "" }) {
		return t.refuseNotTaken()
	}
	return nil
}

// inputHolds checks that the input line shows a part of a text, or stands in for it.
func (t typist) inputHolds(text string) screenCheck {
	return func(s agentcli.Screen) bool {
		if !atPrompt(s) || s.Draft == "" {
			return false
		}
		draft := agentcli.Squash(s.Draft)
		startsDraft := func(placeholder string) bool { return strings.HasPrefix(draft, agentcli.Squash(placeholder)) }
		return strings.Contains(agentcli.Squash(text), draft) ||
			slices.ContainsFunc(t.agent().Profile().PastePlaceholders, startsDraft)
	}
}
