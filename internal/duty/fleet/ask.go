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

// shown is a terminal's text as an ask holds it.
func shown(text string) string { return markdown.Clip(markdown.OneLine(redact.All(text)), 600) }

// exact returns a dialog's command or question as its hook gave it, if the screen
// shows that same one.
func (s sighting) exact() string {
	d, whole := s.Screen.Dialog, agentcli.Squash(redact.Keys(s.Signal.Subject))
	if d == nil || s.Signal.Event != agentcli.PermissionRequest || whole == "" {
		return ""
	}
	visible := agentcli.Squash(d.Command)
	if d.Kind != agentcli.Permission {
		visible = agentcli.Squash(d.Question)
	}
	if start, _, _ := strings.Cut(d.Command, "…"); whole == visible || d.Clipped && len(start) > 40 && strings.Contains(whole, agentcli.Squash(strings.TrimSuffix(start, "["))) {
		return s.Signal.Subject
	}
	return ""
}

const maxCommand = 20_000

// whole reports whether an ask can show all that a dialog would allow.
func (s sighting) whole() bool {
	if command := cmp.Or(s.exact(), s.Screen.Dialog.Command); strings.Contains(command, "PRIVATE KEY") || s.Keyed {
		return false // the mask would hide whole lines
	}
	return s.exact() != "" && len(s.exact()) < maxCommand || !s.Screen.Dialog.Clipped && s.exact() == ""
}

func (s sighting) key() string { return desk.Occurrence(desk.Pulse, s.Occurrence) }

func (f *Fleet) newAsk(s sighting, question string) desk.Ask {
	a := desk.Ask{Type: desk.Pulse, Name: s.Name, From: s.Name, To: s.Name, Subject: s.Target, Key: s.key(), Question: markdown.Clip(shown(question), 300)}
	if s.Project != "" {
		a.Project = "[[" + vault.FileName(s.Project) + "]]"
	}
	return a
}

func fact(a *desk.Ask, label, text string) {
	if text = shown(text); text != "" {
		a.Facts = append(a.Facts, desk.Fact{Label: label, Text: text})
	}
}

// askAbout puts to the user whatever a terminal has stopped at.
func (f *Fleet) askAbout(s sighting) desk.Ask {
	asked, _ := question(s.said())
	a := f.newAsk(s, cmp.Or(asked, s.Name+" has answered. Anything more?"))
	switch d := s.Screen.Dialog; {
	case d != nil:
		a.Question, a.Many = shown(d.Question), d.Kind == agentcli.Checklist
		if d.Kind == agentcli.Permission && d.Command != "" { // a list of them shows only their questions
			a.Question += " " + s.Name + ": " + markdown.Clip(shown(d.Command), 80)
		}
		s.describeDialog(&a)
	case s.Screen.Agent == "":
		a.Question = s.Name + " needs you, at a screen that chief cannot answer. Can you look at it?"
		fact(&a, "It says", s.Pane.Notice)
		a.Options = []desk.Option{{Label: "I will", Sends: leaveIt}}
	case s.State == Stalled:
		a.Question = s.Name + " has stopped short. Should it go on?"
		fact(&a, "Error", s.Screen.Error)
		fact(&a, "It last said", tail(s.said(), 400))
		a.Options = []desk.Option{{Label: "Go on", Sends: "Continue"}, {Label: "Leave it", Sends: leaveIt}}
	case s.State == Waiting:
		a.Quote = tail(strings.TrimSpace(strings.TrimSuffix(s.said(), asked)), 1500)
		if first, _, _ := strings.Cut(markdown.Words(asked), " "); slices.Contains(yesOrNo, first) && !markdown.HasWords(asked, "or") {
			a.Options = []desk.Option{{Label: "Yes"}, {Label: "No"}}
		}
	default:
		a.Quote, a.Options = tail(s.said(), 20_000), []desk.Option{{Label: "Done", Sends: leaveIt}}
	}
	a.Quote = redact.All(a.Quote)
	fact(&a, "Terminal", fmt.Sprintf("%s (%s, in %s), %s since %s", s.Name, s.Agent, strings.Replace(s.Dir, f.Home, "~", 1), s.State, s.Since.Format("15:04")))
	if s.State == Waiting {
		decisions, _ := f.Memory.DecisionsOn(a.Question+" "+a.Quote, s.Project) // the ask stands without them
		if file := f.Memory.Vault.Layout.Files.Decisions; len(decisions) > 0 && f.Memory.Vault.AnyPrivate(file) {
			fact(&a, "Decided before", "see "+markdown.Link(file, "")+", which is not synced")
			return a
		}
		for _, d := range decisions[:min(2, len(decisions))] {
			link := markdown.Link(f.Memory.Vault.Layout.Files.Decisions, "")
			fact(&a, "Decided before", fmt.Sprintf("%s#%s|%[2]s]], %s. %s", strings.TrimSuffix(link, "]]"), vault.FileName(d.Title), d.Date, strings.Join(d.Why, "; ")))
		}
	}
	return a
}

// leaveIt is what a box shows that sends nothing to the terminal.
const leaveIt = "(nothing)"

var yesOrNo = strings.Fields("should shall want do does can could may is are would will ok ready proceed continue")

// tail keeps the end of a message, where its question is.
func tail(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return "…" + string(runes[len(runes)-limit:])
	}
	return text
}

func (s sighting) describeDialog(a *desk.Ask) {
	d := s.Screen.Dialog
	if d.Kind == agentcli.Permission {
		if command := cmp.Or(s.exact(), d.Command); command != "" {
			a.Quote = strings.Join(markdown.Fence("text", markdown.Clip(command, maxCommand)), "\n")
		}
		fact(a, "About", strings.ReplaceAll(strings.TrimSpace(strings.TrimSuffix(d.Detail, d.Command)), "\n", " · "))
		if s.exact() == "" && strings.Contains(d.Command, "\n") {
			fact(a, "Read from the screen", "Some line breaks may be the terminal's own.")
		}
		if !s.whole() {
			fact(a, "Not all shown", "Part of this is off the screen, so it can be allowed only at the terminal.")
		}
	} else {
		a.Quote = tail(s.Screen.Said, 600)
	}
	for _, o := range d.Options[:min(len(d.Options), desk.MaxOptions)] {
		if !o.Other && (d.Kind != agentcli.Permission || s.whole() || denies(o)) && shown(o.Label) != "" {
			a.Options = append(a.Options, desk.Option{Label: strings.TrimSuffix(shown(o.Label+" — "+o.Detail), " —"), Sends: shown(o.Label)})
		}
	}
}

const (
	reach = "reach "
	// ballAsk marks the subject of an ask about a dropped ball.
	ballAsk = " for its Workers"
)

// dropped lists a Director's Workers that wait on it while it does nothing.
func dropped(director sighting, all []sighting) []sighting {
	return slices.DeleteFunc(slices.Clone(all), func(w sighting) bool {
		return director.State != Idle || !sameName(w.Director, director.Name) || !w.needsUser() || w.atDialog()
	})
}

func (f *Fleet) askAboutBall(director sighting, workers []sighting) desk.Ask {
	a := f.newAsk(director, fmt.Sprintf("%s is idle, but a Worker of its needs it. Nudge it?", director.Name))
	var names, stops []string
	for _, w := range workers[:min(len(workers), desk.MaxOptions-1)] {
		names, stops = append(names, w.Name), append(stops, w.Occurrence)
		asked, _ := question(w.said())
		if d := w.Screen.Dialog; d != nil {
			asked = d.Question
		}
		fact(&a, w.Name+" is "+string(w.State), cmp.Or(w.Screen.Error, asked, tail(w.said(), 300), "Look at its terminal."))
		a.Options = append(a.Options, desk.Option{Label: "Reach " + w.Name + " directly", Sends: reach + w.Name})
	}
	nudge := desk.Option{Label: "Nudge " + director.Name, Sends: "Check on " + strings.Join(names, " and ") + " with `chief fleet read`, and unblock the work."}
	a.Options, a.Subject = slices.Insert(a.Options, 0, nudge), director.Target+ballAsk
	a.Key = desk.Occurrence(append(stops, director.Occurrence)...)
	return a
}

// wanted lists the asks that the chain of command lets through, about terminals that
// have needed someone since a time.
func (f *Fleet) wanted(all []sighting, since time.Time, build bool) (asks []desk.Ask) {
	for _, s := range all {
		workers := dropped(s, all)
		switch {
		case slices.ContainsFunc(workers, func(w sighting) bool { return !w.Since.After(since) }) && !s.Since.After(since):
			asks = append(asks, f.askAboutBall(s, workers))
		case !s.needsUser() || s.Since.After(since) || s.Role == Worker && !s.atDialog():
		case build:
			asks = append(asks, f.askAbout(s))
		default:
			asks = append(asks, desk.Ask{Key: s.key()})
		}
	}
	return asks
}
