package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// sendNothing is what a box shows that sends nothing to the terminal.
const sendNothing = "(nothing)"

// askText is a terminal's text as an ask holds it.
func askText(text string) string { return markdown.Clip(markdown.OneLine(redact.All(text)), 600) }

// tail keeps the end of a message, where its question is.
func tail(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return "…" + string(runes[len(runes)-limit:])
	}
	return text
}

func addFact(a *desk.Ask, label, text string) {
	text = askText(text)
	if text != "" {
		a.Facts = append(a.Facts, desk.Fact{Label: label, Text: text})
	}
}

func newAsk(s observation, question string) desk.Ask {
	a := desk.Ask{
		Type:     desk.Pulse,
		Name:     s.Name,
		From:     s.Name,
		To:       s.Name,
		Subject:  s.Target,
		Key:      s.key(),
		Question: markdown.Clip(askText(question), 300),
	}
	if s.Project != "" {
		a.Project = "[[" + vault.FileName(s.Project) + "]]"
	}
	return a
}

// asksDue lists the asks that the chain of command lets through, about terminals that
// have needed someone since a time. Without inFull, an ask may hold only its key.
func (f *Fleet) asksDue(all []observation, since time.Time, inFull bool) (asks []desk.Ask) {
	waitedEnough := func(s observation) bool { return !s.Since.After(since) }
	for _, s := range filter(all, waitedEnough) {
		workers := waitingWorkers(s, all)
		if slices.ContainsFunc(workers, waitedEnough) {
			asks = append(asks, askAboutIdleDirector(s, workers))
			continue
		}
		// A Worker's plain questions are for its Director.
		if !s.needsUser() || s.Role == Worker && !s.atDialog() {
			continue
		}
		if inFull {
			asks = append(asks, f.askAbout(s))
		} else {
			asks = append(asks, desk.Ask{Key: s.key()})
		}
	}
	return asks
}

// askAbout puts to the user whatever a terminal has stopped at.
func (f *Fleet) askAbout(s observation) desk.Ask {
	question, _ := lastQuestion(s.lastMessage())
	a := newAsk(s, cmp.Or(question, s.Name+" has answered. Anything more?"))
	switch {
	case s.Screen.Dialog != nil:
		f.describeDialog(&a, s)
	case s.Screen.Agent == "":
		a.Question = s.Name + " needs you, at a screen that chief cannot answer. Can you look at it?"
		addFact(&a, "It says", s.Pane.Notice)
		a.Options = []desk.Option{{Label: "I will", Sends: sendNothing}}
	case s.State == Stalled:
		a.Question = s.Name + " has stopped short. Should it go on?"
		addFact(&a, "Error", s.Screen.Error)
		addFact(&a, "It last said", tail(s.lastMessage(), 400))
		a.Options = []desk.Option{{Label: "Go on", Sends: "Continue"}, {Label: "Leave it", Sends: sendNothing}}
	case s.State == Waiting:
		a.Quote = tail(strings.TrimSpace(strings.TrimSuffix(s.lastMessage(), question)), 1500)
		if takesYesOrNo(question) {
			a.Options = []desk.Option{{Label: "Yes"}, {Label: "No"}}
		}
	default:
		a.Quote = tail(s.lastMessage(), 20_000)
		a.Options = []desk.Option{{Label: "Done", Sends: sendNothing}}
	}
	a.Quote = redact.All(a.Quote)
	dir := strings.Replace(s.Dir, f.Home, "~", 1)
	since := s.Since.Format("15:04")
	addFact(&a, "Terminal", fmt.Sprintf("%s (%s, in %s), %s since %s", s.Name, s.Agent, dir, s.State, since))
	if s.State == Waiting {
		f.addPastDecisions(&a, s.Project)
	}
	return a
}

var yesOrNoOpeners = strings.Fields(
	"should shall want do does can could may is are would will ok ready proceed continue")

func takesYesOrNo(question string) bool {
	first, _, _ := strings.Cut(markdown.Words(question), " ")
	return slices.Contains(yesOrNoOpeners, first) && !markdown.HasWords(question, "or")
}

func (f *Fleet) addPastDecisions(a *desk.Ask, project string) {
	decisions, _ := f.Memory.DecisionsOn(a.Question+" "+a.Quote, project) // the ask stands without them
	file := f.Memory.Vault.Layout.Files.Decisions
	link := markdown.Link(file, "")
	if len(decisions) > 0 && f.Memory.Vault.AnyPrivate(file) {
		addFact(a, "Decided before", "see "+link+", which is not synced")
		return
	}
	for _, d := range decisions[:min(2, len(decisions))] {
		toHeading := fmt.Sprintf("%s#%s|%[2]s]]", strings.TrimSuffix(link, "]]"), vault.FileName(d.Title))
		addFact(a, "Decided before", fmt.Sprintf("%s, %s. %s", toHeading, d.Date, strings.Join(d.Why, "; ")))
	}
}

func (f *Fleet) describeDialog(a *desk.Ask, s observation) {
	d := s.Screen.Dialog
	a.Question = askText(d.Question)
	a.Many = d.Kind == agentcli.Checklist
	if d.Kind == agentcli.Permission {
		describePermission(a, s)
	} else {
		a.Quote = tail(s.Screen.LastMessage, 600)
	}
	denyOnly := d.Kind == agentcli.Permission && !s.fullyShown()
	for _, o := range d.Options[:min(len(d.Options), desk.MaxOptions)] {
		if o.Other || askText(o.Label) == "" || denyOnly && f.Agents.Named(s.Agent).Effect(o) != agentcli.Denies {
			continue
		}
		label := strings.TrimSuffix(askText(o.Label+" — "+o.Detail), " —")
		a.Options = append(a.Options, desk.Option{Label: label, Sends: askText(o.Label)})
	}
}

const maxCommand = 20_000

func describePermission(a *desk.Ask, s observation) {
	d := s.Screen.Dialog
	if d.Command != "" { // a list of asks shows only their questions
		a.Question += " " + s.Name + ": " + markdown.Clip(askText(d.Command), 80)
	}
	if command := cmp.Or(s.hookSubject(), d.Command); command != "" {
		a.Quote = strings.Join(markdown.Fence("text", markdown.Clip(command, maxCommand)), "\n")
	}
	about := strings.TrimSpace(strings.TrimSuffix(d.Detail, d.Command))
	addFact(a, "About", strings.ReplaceAll(about, "\n", " · "))
	if s.hookSubject() == "" && strings.Contains(d.Command, "\n") {
		addFact(a, "Read from the screen", "Some line breaks may be the terminal's own.")
	}
	if !s.fullyShown() {
		addFact(a, "Not all shown", "Part of this is off the screen, so it can be allowed only at the terminal.")
	}
}

// hookSubject returns a dialog's command or question as its hook gave it, if the screen
// shows that same one.
func (s observation) hookSubject() string {
	d := s.Screen.Dialog
	fromHook := agentcli.Squash(redact.Keys(s.Signal.Subject))
	if d == nil || s.Signal.Event != agentcli.PermissionRequest || fromHook == "" {
		return ""
	}
	visible := d.Command
	if d.Kind != agentcli.Permission {
		visible = d.Question
	}
	if fromHook == agentcli.Squash(visible) {
		return s.Signal.Subject
	}
	const enoughToMatch = 40
	start, _, _ := strings.Cut(d.Command, "…")
	startMatches := strings.Contains(fromHook, agentcli.Squash(strings.TrimSuffix(start, "[")))
	if d.Clipped && len(start) > enoughToMatch && startMatches {
		return s.Signal.Subject
	}
	return ""
}

// fullyShown reports whether an ask can show all that a dialog would allow.
func (s observation) fullyShown() bool {
	fromHook := s.hookSubject()
	if s.HasPrivateKey || strings.Contains(cmp.Or(fromHook, s.Screen.Dialog.Command), "PRIVATE KEY") {
		return false // the mask would hide whole lines
	}
	if fromHook != "" {
		return len(fromHook) < maxCommand
	}
	return !s.Screen.Dialog.Clipped
}
