package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/dates"
	"chief/internal/brain/vault"
	"chief/internal/duty/chat"
	"chief/internal/duty/clerk"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/meter"
	"chief/internal/duty/rhythm"
	"chief/internal/duty/routine"
	"chief/internal/duty/talk"
)

func workOf(p rhythm.Page) (routine.Work, error) {
	w := routine.Work{Text: p.Text, Changes: p.Changes, Quiet: p.Quiet}
	if p.Path != "" {
		w.Wrote = []string{p.Path}
		w.Quotes = []string{p.Path} // the text is the page, which may be private
	}
	return w, errors.Join(p.Problems...)
}

func (a *App) briefStep(actor string, _ time.Time) (routine.Work, error) {
	page, err := a.Operations.Briefer.Build()
	if err != nil {
		return routine.Work{}, err
	}
	change, err := a.Operations.Briefer.Write(actor, page)
	return routine.Work{
		Source:  a.Operations.SourceOf(page.Path),
		Text:    page.Synced,
		Changes: []vault.Change{change},
		Wrote:   []string{page.Path},
		Quiet:   len(page.Moved)+len(page.Today) == 0,
	}, err
}

func (a *App) skillText(name string) string {
	s, err := a.Operations.Skills.Find(name)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("\n# The skill %s\nfacts: %s\ntools: %s\n\n%s\n", s.Name, strings.Join(s.Facts, " "),
		strings.Join(s.Tools, " "), s.Body)
}

// TurnFor is a routine's prompt as the model gets it.
func TurnFor(one routine.Routine, prompt string) talk.Turn {
	return talk.Turn{Skill: one.Skill, Text: prompt, Actor: one.Actor(), Model: one.Model}
}

func (a *App) thinkFor(ctx context.Context, one routine.Routine, prompt, source string) (routine.Work, error) {
	turn := TurnFor(one, prompt)
	turn.Source = source
	reply, err := a.Talker.Say(ctx, turn)
	return routine.Work{
		Text:    reply.Text,
		Changes: reply.Changes,
		Tokens:  reply.Usage.Tokens(),
		Trace:   reply.Trace,
		Source:  reply.Source,
		Quotes:  reply.Quotes,
	}, err
}

func (a *App) newRhythm(c *clerk.Clerk, models meter.Meter) rhythm.Keeper {
	keeper := rhythm.Keeper{Memory: a.Memory, Desk: a.Desk, Searcher: a.searcher(), Answer: c.Answer}
	if a.HasModel() == nil {
		keeper.Model = models
	}
	return keeper
}

func (a *App) newRoutines(syncer gitsync.Syncer, chats map[string]*chat.Chat) *routine.Runner {
	runner := &routine.Runner{
		Vault:       a.Vault,
		Desk:        a.Desk,
		Home:        a.Home(),
		Stateless:   config.Stateless(),
		Early:       a.Options.Shift > 0,
		Think:       a.thinkFor,
		SkillText:   a.skillText,
		CanThink:    a.canThink,
		Events:      a.events,
		Chat:        a.chat,
		Chats:       slices.Sorted(maps.Keys(chats)),
		KindsOfChat: slices.Sorted(maps.Keys(a.Machine.Chats())),
		Steps: map[string]func(actor string, slot time.Time) (routine.Work, error){
			"brief": a.briefStep,
			"goals": a.goalsStep,
			"recap": a.recapStep,
			"month": a.monthStep,
		},
	}
	if syncer.On() {
		runner.Remote = remote{syncer}
	}
	return runner
}

func (a *App) canThink() error {
	if err := a.HasModel(); err != nil {
		return err
	}
	return a.Meter.CheckCap()
}

func (a *App) goalsStep(actor string, _ time.Time) (routine.Work, error) {
	return workOf(a.rhythm.AskGoals(actor))
}

func (a *App) recapStep(actor string, slot time.Time) (routine.Work, error) {
	return workOf(a.rhythm.Recap(actor, dates.Of(slot)))
}

func (a *App) monthStep(actor string, slot time.Time) (routine.Work, error) {
	return workOf(a.rhythm.Month(actor, dates.Of(slot)))
}
