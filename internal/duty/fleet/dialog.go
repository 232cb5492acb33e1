package fleet

import (
	"slices"
	"strconv"
	"strings"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

func (t typist) dialog() *agentcli.Dialog  { return t.seen.Screen.Dialog }
func (t typist) keys() agentcli.DialogKeys { return t.agent().Keys(t.dialog()) }

func digit(o agentcli.Option) terminal.Key { return terminal.Key(strconv.Itoa(o.Number)) }
func isSelected(o agentcli.Option) bool    { return o.Selected }

// findOptions goes by label, since numbers differ from one dialog to the next.
func (t typist) findOptions(labels []string) ([]agentcli.Option, error) {
	var options []agentcli.Option
	for _, label := range labels {
		fitting := slices.DeleteFunc(slices.Clone(t.dialog().Options), func(o agentcli.Option) bool {
			return o.Other || agentcli.Squash(askText(o.Label)) != agentcli.Squash(label)
		})
		if len(fitting) != 1 {
			return nil, refuse("the dialog in %s has no single option %q, so nothing was typed", t.seen.Name, label)
		}
		options = append(options, fitting[0])
	}
	return options, nil
}

// answer gives a dialog the options with these labels, and any words.
func (t typist) answer(labels []string, words string) error {
	options, err := t.findOptions(labels)
	switch {
	case err != nil:
		return err
	case t.seen.ScanError != "":
		return refuse("%s; nothing was typed", t.seen.ScanError)
	case t.seen.Screen.Draft != "" || t.dialog().Writing:
		return t.refuseDraft()
	case t.dialog().Kind != agentcli.Permission:
		return t.answerChoice(options, words)
	case len(options) != 1:
		return refuse("words cannot answer a permission dialog, so nothing was typed. " +
			"Tick a box; with No, your words are sent after it")
	}
	return t.answerPermission(options[0], words)
}

func (t typist) answerPermission(o agentcli.Option, words string) error {
	effect := t.agent().Effect(o)
	if effect == agentcli.Denies {
		return t.deny(o, words)
	}
	if words != "" {
		return refuse("a permission cannot come with words, so nothing was typed. " +
			"Clear the Reply, or tick No to send them")
	}
	if !t.seen.fullyShown() {
		return refuse("part of what %s wants to do is not on its screen, so it can be allowed only there", t.seen.Name)
	}
	if effect == agentcli.AllowsOnce && t.answerByHook(agentcli.Verdict{Allow: true}) {
		return t.awaitClosed()
	}
	return t.choose(o)
}

func (t typist) deny(no agentcli.Option, words string) error {
	if t.answerByHook(agentcli.Verdict{Words: words}) {
		return t.awaitClosed()
	}
	if err := t.choose(no); err != nil {
		return err
	}
	if words == "" {
		return nil
	}
	t.waitFor(atPrompt)
	t.seen.Screen = t.screen()
	t.seen.State = Idle
	if err := t.say(words); err != nil {
		return refuse("the request was denied, but your words were not sent: %v", err)
	}
	return nil
}

// answerByHook answers with no keystrokes, if a hook waits beside this very dialog.
func (t typist) answerByHook(v agentcli.Verdict) bool {
	if !t.agent().Profile().AnswersByHook || t.seen.hookSubject() == "" {
		return false
	}
	if v.Words != "" && t.record(v.Words) != nil {
		return false
	}
	return t.Signals.give(t.seen.Signal.ID, v)
}

func (t typist) sameDialog(s agentcli.Screen) bool {
	return s.Dialog.Identity() == t.dialog().Identity() && s.History == t.seen.Screen.History
}

// dialogClosed also asks the agent, since the next dialog can look the same.
func (t typist) dialogClosed(s agentcli.Screen) bool {
	if !t.sameDialog(s) {
		return true
	}
	return t.seen.Status.Since > 0 && t.agent().Status(t.Home, t.seen.PIDs[0]) != t.seen.Status
}

func (t typist) awaitClosed() error {
	if !t.waitFor(t.dialogClosed) {
		return refuseMidway("your answer was given, but the dialog in %s is still open", t.seen.Name)
	}
	return nil
}

func (t typist) cursorOn(o agentcli.Option) screenCheck {
	return func(s agentcli.Screen) bool {
		return t.sameDialog(s) && slices.ContainsFunc(s.Dialog.Options, func(now agentcli.Option) bool {
			return now.Selected && (now.Label == o.Label || now.Other && o.Other)
		})
	}
}

func (t typist) moveTo(o agentcli.Option) error {
	options := t.dialog().Options
	at := slices.IndexFunc(options, isSelected)
	to := slices.Index(options, o)
	key := t.keys().Next
	step := 1
	if to < at {
		key = t.keys().Previous
		step = -1
	}
	for ; at != to && at >= 0; at += step {
		if err := t.press(key, t.cursorOn(options[at])); err != nil {
			return err
		}
		t.waitFor(t.cursorOn(options[at+step]))
	}
	return nil
}

// choose presses an option's digit if that is enough. No Enter follows a digit, since
// after a slow redraw it could answer the next dialog.
func (t typist) choose(o agentcli.Option) error {
	if t.keys().DigitChooses && o.Number >= 1 && o.Number <= 9 {
		return t.submit(digit(o), t.sameDialog)
	}
	if err := t.moveTo(o); err != nil {
		return err
	}
	return t.submit(terminal.Enter, t.cursorOn(o))
}

func (t typist) submit(key terminal.Key, expected screenCheck) error {
	if err := t.press(key, expected); err != nil {
		return err
	}
	return t.awaitClosed()
}

func (t typist) answerChoice(options []agentcli.Option, words string) error {
	d := t.dialog()
	last := d.Options[len(d.Options)-1]
	var labels []string
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	labelsAndWords := strings.TrimSpace(strings.Join(labels, ", ") + "\n" + words)
	if t.answerByHook(agentcli.Verdict{Allow: true, Words: labelsAndWords}) {
		return t.awaitClosed()
	}
	switch {
	case words != "" && (d.Kind == agentcli.Checklist || !last.Other):
		return refuse("this dialog in %s takes only boxes, so nothing was typed. Clear the Reply", t.seen.Name)
	case d.Kind == agentcli.Checklist:
		return t.tick(options)
	case words == "":
		return t.choose(options[0])
	case t.keys().OpenNote == "":
		return t.fillField(digit(last), t.sameDialog, labelsAndWords)
	case len(options) > 0:
		return t.addNote(options[0], words)
	}
	return t.addNote(last, words)
}

func (t typist) addNote(o agentcli.Option, words string) error {
	if err := t.moveTo(o); err != nil {
		return err
	}
	return t.fillField(t.keys().OpenNote, t.cursorOn(o), words)
}

func fieldIsOpen(s agentcli.Screen) bool {
	return s.Dialog != nil && s.Dialog.Kind == agentcli.Choice && s.Dialog.Writing
}

// fillField opens a dialog's field with a key, and submits words in it.
func (t typist) fillField(open terminal.Key, expected screenCheck, words string) error {
	if err := t.press(open, expected); err != nil {
		return err
	}
	if !t.waitFor(fieldIsOpen) {
		return refuse("%s opened no field for your words, so they were not typed", t.seen.Name)
	}
	if err := t.paste(agentcli.AsText(words)); err != nil {
		return err
	}
	if err := t.press(terminal.Enter, fieldIsOpen); err != nil {
		return err
	}
	if !t.waitFor(func(s agentcli.Screen) bool { return !fieldIsOpen(s) }) {
		return t.refuseNotTaken()
	}
	return nil
}

// tick leaves exactly the wanted options of a checklist ticked, and goes on.
func (t typist) tick(wanted []agentcli.Option) error {
	for i, o := range t.dialog().Options {
		want := slices.Contains(wanted, o)
		if want == o.Checked {
			continue
		}
		if err := t.press(digit(o), t.sameDialog); err != nil {
			return err
		}
		if !t.waitFor(func(s agentcli.Screen) bool { return t.sameDialog(s) && s.Dialog.Options[i].Checked == want }) {
			return refuseMidway("%s did not tick %q", t.seen.Name, o.Label)
		}
	}
	// The next page is the next question, or with only one, a button that submits.
	onSubmit := func(s agentcli.Screen) bool {
		return t.sameDialog(s) && !slices.ContainsFunc(s.Dialog.Options, isSelected)
	}
	if err := t.press(t.keys().NextPage, t.sameDialog); err != nil {
		return err
	}
	t.waitFor(func(s agentcli.Screen) bool { return onSubmit(s) || t.dialogClosed(s) })
	if onSubmit(t.screen()) {
		return t.submit(terminal.Enter, onSubmit)
	}
	return t.awaitClosed()
}
