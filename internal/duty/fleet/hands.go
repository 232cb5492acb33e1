package fleet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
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

// typed is the record of all that chief has typed.
const typed vault.Records = "typed"

type typing struct {
	Time time.Time `json:"time"`
	By   string    `json:"by"`
	To   string    `json:"to"`
	Text string    `json:"text"`
	Sum  string    `json:"sum"`
}

func (h hands) record(words string) error {
	v := h.Memory.Vault
	return vault.Append(v, typed, typing{v.Now().Truncate(time.Second), h.by, h.s.Name, markdown.Clip(redact.All(words), 500), vault.Sum(agentcli.Squash(words))})
}

// Typed returns a test for the words that chief has lately typed into a terminal.
func (f *Fleet) Typed() (func(words string) bool, error) {
	records, err := vault.ReadSince[typing](f.Memory.Vault, typed, f.Memory.Vault.Today().Add(-31))
	return func(words string) bool {
		sum := vault.Sum(agentcli.Squash(words))
		return slices.ContainsFunc(records, func(t typing) bool { return t.Sum == sum })
	}, err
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

// find matches options by their labels.
func (h hands) find(labels []string) ([]agentcli.Option, error) {
	var options []agentcli.Option
	for _, label := range labels {
		fitting := slices.DeleteFunc(slices.Clone(h.s.Screen.Dialog.Options), func(o agentcli.Option) bool {
			return o.Other || agentcli.Squash(shown(o.Label)) != agentcli.Squash(label)
		})
		if len(fitting) != 1 {
			return nil, refuse("the dialog in %s has no single option %q, so nothing was typed", h.s.Name, label)
		}
		options = append(options, fitting[0])
	}
	return options, nil
}

// answer gives a dialog the options with these labels, and any words.
func (h hands) answer(labels []string, words string) error {
	d := h.s.Screen.Dialog
	options, err := h.find(labels)
	switch {
	case err != nil:
		return err
	case h.s.Blind != "":
		return refuse("%s; nothing was typed", h.s.Blind)
	case h.s.Screen.Draft != "" || d.Writing:
		return refuse("something is half typed in %s, so nothing was added. Send or clear that first", h.s.Name)
	case d.Kind != agentcli.Permission:
		return h.answerChoice(options, words)
	case len(options) != 1:
		return refuse("words cannot answer a permission dialog, so nothing was typed. Tick a box; with No, your words are sent after it")
	case denies(options[0]):
		return h.deny(options[0], words)
	case words != "":
		return refuse("a permission cannot come with words, so nothing was typed. Clear the Reply, or tick No to send them")
	case !h.s.whole():
		return refuse("part of what %s wants to do is not on its screen, so it can be allowed only there", h.s.Name)
	case options[0].Label == "Yes" && h.byHook(agentcli.Verdict{Allow: true}):
		return h.taken()
	}
	return h.choose(options[0])
}

func denies(o agentcli.Option) bool { return strings.HasPrefix(markdown.Words(o.Label)+" ", "no ") }

func (h hands) deny(no agentcli.Option, words string) error {
	if h.byHook(agentcli.Verdict{Words: words}) {
		return h.taken()
	}
	if err := h.choose(no); err != nil || words == "" {
		return err
	}
	h.until(atPrompt)
	h.s.Screen, h.s.State = h.screen(), Idle
	if err := h.say(words); err != nil {
		return refuse("the request was denied, but your words were not sent: %v", err)
	}
	return nil
}

// byHook answers with no keystrokes, if a hook waits beside this very dialog.
func (h hands) byHook(v agentcli.Verdict) bool {
	return h.s.Agent == agentcli.Claude && h.s.exact() != "" && (v.Words == "" || h.record(v.Words) == nil) && h.Signals.give(h.s.Signal.ID, v)
}

func (h hands) sameDialog(s agentcli.Screen) bool {
	return s.Dialog.Identity() == h.s.Screen.Dialog.Identity() && s.History == h.s.Screen.History
}

func (h hands) left(s agentcli.Screen) bool {
	return !h.sameDialog(s) || h.s.Status.Since > 0 && agentcli.StatusOf(h.Home, h.s.PIDs[0]) != h.s.Status
}

func (h hands) taken() error {
	if !h.until(h.left) {
		return refuse("your answer was given, but the dialog in %s is still open. Look at the terminal before you answer again", h.s.Name)
	}
	return nil
}

func (h hands) on(o agentcli.Option) func(agentcli.Screen) bool {
	return func(s agentcli.Screen) bool {
		return h.sameDialog(s) && slices.ContainsFunc(s.Dialog.Options, func(now agentcli.Option) bool {
			return now.Selected && (now.Label == o.Label || now.Other && o.Other)
		})
	}
}

func (h hands) moveTo(o agentcli.Option) error {
	options := h.s.Screen.Dialog.Options
	at, to := slices.IndexFunc(options, func(o agentcli.Option) bool { return o.Selected }), slices.Index(options, o)
	key, step := terminal.Down, 1
	if to < at {
		key, step = terminal.Up, -1
	}
	for ; at != to && at >= 0; at += step {
		if err := h.press(key, h.on(options[at])); err != nil {
			return err
		}
		h.until(h.on(options[at+step]))
	}
	return nil
}

// choose presses an option's digit. Enter follows only where the dialog runs nothing
// itself, since after a slow redraw it could answer the next one.
func (h hands) choose(o agentcli.Option) error {
	d := h.s.Screen.Dialog
	if o.Number == 0 || o.Number > 9 || h.s.Agent == agentcli.Codex && d.Question == "Hooks need review" {
		if err := h.moveTo(o); err != nil {
			return err
		}
		return h.submit(terminal.Enter, h.on(o))
	}
	return h.submit(terminal.Key(strconv.Itoa(o.Number)), h.sameDialog)
}

func (h hands) submit(key terminal.Key, expected func(agentcli.Screen) bool) error {
	if err := h.press(key, expected); err != nil {
		return err
	}
	return h.taken()
}

func (h hands) answerChoice(options []agentcli.Option, words string) error {
	d := h.s.Screen.Dialog
	other := d.Options[len(d.Options)-1]
	var parts []string
	for _, o := range options {
		parts = append(parts, o.Label)
	}
	all := strings.TrimSpace(strings.Join(parts, ", ") + "\n" + words)
	switch {
	case h.byHook(agentcli.Verdict{Allow: true, Words: all}):
		return h.taken()
	case words != "" && (d.Kind == agentcli.Checklist || !other.Other || d.Writing):
		return refuse("this dialog in %s takes only boxes, so nothing was typed. Clear the Reply", h.s.Name)
	case d.Kind == agentcli.Checklist:
		return h.check(options)
	case words == "":
		return h.choose(options[0])
	}
	// Claude Code's field is its last option. Codex opens one beside any option.
	open, at := terminal.Key(strconv.Itoa(other.Number)), h.sameDialog
	if h.s.Agent == agentcli.Codex {
		if len(options) > 0 {
			other, all = options[0], words
		}
		if err := h.moveTo(other); err != nil {
			return err
		}
		open, at = terminal.Tab, h.on(other)
	}
	writing := func(s agentcli.Screen) bool {
		return s.Dialog != nil && s.Dialog.Kind == agentcli.Choice && s.Dialog.Writing
	}
	if err := h.press(open, at); err != nil {
		return err
	} else if !h.until(writing) {
		return refuse("%s opened no field for your words, so they were not typed", h.s.Name)
	} else if err := h.paste(agentcli.AsText(agentcli.Codex, all)); err != nil {
		return err
	} else if err := h.press(terminal.Enter, writing); err != nil {
		return err
	} else if !h.until(func(s agentcli.Screen) bool { return !writing(s) }) {
		return refuse("your words were typed, but %s did not take them. They may still be in its input", h.s.Name)
	}
	return nil
}

func (h hands) check(wanted []agentcli.Option) error {
	for i, o := range h.s.Screen.Dialog.Options {
		if want := slices.Contains(wanted, o); want != o.Checked {
			if err := h.press(terminal.Key(strconv.Itoa(o.Number)), h.sameDialog); err != nil {
				return err
			}
			if !h.until(func(s agentcli.Screen) bool { return h.sameDialog(s) && s.Dialog.Options[i].Checked == want }) {
				return refuse("%s did not tick %q. Look at the terminal before you answer again", h.s.Name, o.Label)
			}
		}
	}
	// Right goes to the next question, or with only one, to Submit.
	onSubmit := func(s agentcli.Screen) bool {
		return h.sameDialog(s) && !slices.ContainsFunc(s.Dialog.Options, func(o agentcli.Option) bool { return o.Selected })
	}
	if err := h.press(terminal.Right, h.sameDialog); err != nil {
		return err
	} else if h.until(func(s agentcli.Screen) bool { return onSubmit(s) || h.left(s) }); onSubmit(h.screen()) {
		return h.submit(terminal.Enter, onSubmit)
	}
	return h.taken()
}
