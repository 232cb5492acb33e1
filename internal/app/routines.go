package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/vault"
	"chief/internal/duty/doctor"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/rhythm"
	"chief/internal/duty/routine"
	"chief/internal/duty/talk"
)

// Stateless reports whether this host starts from a fresh clone each time.
func Stateless() bool { return os.Getenv("CHIEF_STATELESS") != "" }

// wireRoutines sets up what runs by the clock, and the sync that it relies on.
func (a *App) wireRoutines() {
	v := a.Vault
	a.Syncer = gitsync.Syncer{Vault: v, Desk: a.Desk, Link: a.Machine.Sync[a.Options.Dirs.Short(v.Dir)], Overdue: a.Settings.Thresholds.SyncOverdue.Duration}
	if Stateless() && !a.Syncer.On() {
		a.Syncer.Link.Remote = "origin"
	}
	a.Rhythm = rhythm.Keeper{Memory: a.Memory, Desk: a.Desk, Searcher: a.Searcher, Answer: a.Clerk.Answer}
	if a.HasModel() == nil {
		a.Rhythm.Model = a.Meter
	}
	a.Auditor = doctor.Auditor{Vault: v, Desk: a.Desk, Home: a.Options.Dirs.Home}
	a.Routines = &routine.Runner{
		Vault: v, Desk: a.Desk, Home: a.Home(), Stateless: Stateless(), Early: a.Options.Shift > 0, Think: a.thinkFor, SkillText: a.skillText,
		CanThink: func() error { return cmp.Or(a.HasModel(), a.Meter.CheckCap()) },
		Events:   a.events,
		Chat:     a.chat, Chats: slices.Sorted(maps.Keys(a.Chats)),
		Steps: map[string]func(string, time.Time) (routine.Work, error){
			"brief": a.briefStep,
			"goals": func(actor string, _ time.Time) (routine.Work, error) { return workOf(a.Rhythm.AskGoals(actor)) },
			"recap": func(actor string, slot time.Time) (routine.Work, error) {
				return workOf(a.Rhythm.Recap(actor, dates.Of(slot)))
			},
			"month": func(actor string, slot time.Time) (routine.Work, error) {
				return workOf(a.Rhythm.Month(actor, dates.Of(slot)))
			},
		},
	}
	if a.Syncer.On() {
		a.Routines.Remote = remote{a.Syncer}
	}
	h := a.Clerk.Handlers
	h[gitsync.LeakAsk] = a.Syncer.LeakHandler()
	h[routine.FailedAsk], h[routine.SilentAsk], h[routine.BrokenAsk] = a.Routines.FailedHandler(), a.Routines.SilentHandler(), a.Routines.BrokenHandler()
	h[rhythm.GoalsAsk], h[rhythm.RecapAsk], h[doctor.CloudAsk] = a.Rhythm.GoalsHandler(), a.Rhythm.RecapHandler(), a.Auditor.CloudHandler()
	h[gitsync.HoldAsk], h[gitsync.ConflictAsk], h[gitsync.OverdueAsk] = a.Syncer.HoldHandler(), a.Syncer.ConflictHandler(), a.Syncer.OverdueHandler()
}

func workOf(p rhythm.Page) (routine.Work, error) {
	w := routine.Work{Text: p.Text, Changes: p.Changes, Quiet: p.Quiet}
	if p.Path != "" {
		w.Wrote = []string{p.Path}
		w.Quotes = []string{p.Path} // the text is the page, which may be private
	}
	return w, errors.Join(p.Problems...)
}

func (a *App) briefStep(actor string, _ time.Time) (routine.Work, error) {
	page, err := a.Briefer.Build()
	if err != nil {
		return routine.Work{}, err
	}
	change, err := a.Briefer.Write(actor, page)
	return routine.Work{Source: a.Operations.SourceOf(page.Path), Text: page.Synced, Changes: []vault.Change{change}, Wrote: []string{page.Path}, Quiet: len(page.Moved)+len(page.Today) == 0}, err
}

func (a *App) skillText(name string) string {
	s, err := a.Skills.Find(name)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("\n# The skill %s\nfacts: %s\ntools: %s\n\n%s\n", s.Name, strings.Join(s.Facts, " "), strings.Join(s.Tools, " "), s.Body)
}

// TurnFor is a routine's prompt as the model gets it.
func TurnFor(one routine.Routine, prompt string) talk.Turn {
	return talk.Turn{Skill: one.Skill, Text: prompt, Actor: one.Actor(), Model: one.Model}
}

func (a *App) thinkFor(ctx context.Context, one routine.Routine, prompt, source string) (routine.Work, error) {
	turn := TurnFor(one, prompt)
	turn.Source = source
	reply, err := a.Talker.Say(ctx, turn)
	return routine.Work{Text: reply.Text, Changes: reply.Changes, Tokens: reply.Usage.Tokens(), Trace: reply.Trace, Source: reply.Source, Quotes: reply.Quotes}, err
}
