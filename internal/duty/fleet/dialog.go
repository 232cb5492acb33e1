package fleet

import (
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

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
