package fleet

import (
	"context"
	"fmt"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/redact"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// hands type into one terminal that has just been looked at. Every key is preceded
// by a look at the screen, and every failure is a desk.Refusal that says how far it got.
type hands struct {
	*Fleet
	ctx context.Context
	s   sighting
	by  string
}

const (
	// MaxWords is the size of the longest text that is typed, in bytes.
	MaxWords = 50_000
	// An agent that gets Enter right after a paste takes it as part of the paste.
	pasteSettle = 200 * time.Millisecond
	reactWithin = 8 * time.Second
)

func refuse(format string, args ...any) error { return desk.Refusal(fmt.Sprintf(format, args...)) }

func (h hands) screen() agentcli.Screen {
	screens, _ := h.mux(h.s).Screens(h.ctx, []terminal.Pane{h.s.Pane}) // a screen that cannot be read passes no check
	return agentcli.ReadScreen(redact.Keys(screens[h.s.Pane.ID]))
}

func (h hands) until(done func(agentcli.Screen) bool) bool {
	for deadline := time.Now().Add(reactWithin); !done(h.screen()); time.Sleep(poll) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// press sends a key if the same program is still in front, and the screen is as expected.
func (h hands) press(key terminal.Key, expected func(agentcli.Screen) bool) error {
	processes, err := terminal.ListProcesses(h.ctx)
	if now, there := h.sight(h.mux(h.s), h.s.Pane, processes, nil); err != nil || !there || now.Process != h.s.Process || !expected(h.screen()) {
		return refuse("%s changed while chief was typing, so it stopped. Look at the terminal before you answer again", h.s.Name)
	}
	if err := h.mux(h.s).Press(h.ctx, h.s.Pane, key); err != nil {
		return refuse("a key may not have reached %s (%v). Look at the terminal before you answer again", h.s.Name, err)
	}
	return nil
}

func (h hands) paste(words string) error {
	if err := h.record(words); err != nil {
		return refuse("%v, so nothing was typed", err)
	}
	if err := h.mux(h.s).Paste(h.ctx, h.s.Pane, words); err != nil {
		return refuse("your words may not have reached %s (%v). Look at the terminal before you answer again", h.s.Name, err)
	}
	time.Sleep(pasteSettle)
	return nil
}

func atPrompt(s agentcli.Screen) bool { return s.Agent != "" && s.Dialog == nil && !s.Working }

// say sends words as a message.
func (h hands) say(words string) error {
	text := agentcli.AsText(h.s.Agent, words)
	switch screen := h.s.Screen; {
	case text == "" || len(text) > MaxWords:
		return refuse("a terminal takes from 1 to %d characters, so nothing was typed", MaxWords)
	case h.s.Blind != "":
		return refuse("%s; nothing was typed", h.s.Blind)
	case h.s.atDialog():
		return refuse("%s is at a dialog, so nothing was typed. Answer that first; a pulse shows it", h.s.Name)
	case screen.Draft != "":
		return refuse("something is half typed in %s, so nothing was added. Send or clear that first", h.s.Name)
	case h.s.State == Working || !atPrompt(screen):
		return refuse("%s is not at its prompt, so nothing was typed", h.s.Name)
	}
	if err := h.paste(text); err != nil {
		return err
	}
	holdsIt := func(s agentcli.Screen) bool {
		draft := agentcli.Squash(s.Draft)
		return atPrompt(s) && s.Draft != "" && (strings.Contains(agentcli.Squash(text), draft) || strings.HasPrefix(draft, "[Pasted") || strings.HasPrefix(draft, "[Image"))
	}
	h.until(holdsIt)
	if err := h.press(terminal.Enter, holdsIt); err != nil {
		return err
	}
	if !h.until(func(s agentcli.Screen) bool { return s.Agent != "" && s.Draft == "" }) {
		return refuse("your words were typed, but %s did not take them. They may still be in its input", h.s.Name)
	}
	return nil
}
