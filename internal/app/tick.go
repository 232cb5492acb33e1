package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/duty/clerk"
	"chief/internal/duty/notice"
	"chief/internal/duty/skill"
	"chief/internal/duty/supervisor"
)

// Duties lists all unattended work, in the order of a tick.
func (a *App) Duties() []supervisor.Duty {
	c := a.Operations.Clerk
	running := func() bool { return !c.Paused() }
	runningAtHome := func() bool { return running() && a.isHome() }
	receive, send := a.chatDuties()
	return slices.Concat([]supervisor.Duty{
		{Name: "recovery", Every: time.Minute, Pass: a.recover},
		{Name: "sync", Every: time.Second, Pass: a.syncIfDue, Once: a.sync, Applies: a.Syncer.On},
		{Name: "sign of life", Every: time.Minute, Pass: a.Machines.ShowLife},
	}, receive, []supervisor.Duty{
		{Name: "outbox", Every: clerk.PollEvery, Once: c.Drain, Pass: func(ctx context.Context) vault.Report {
			r, _ := c.Poll(ctx)
			return r
		}},
		{Name: "templates", Every: clerk.TidyEvery, Pass: func(context.Context) vault.Report {
			return c.RestoreTemplates()
		}},
		{Name: "terminals", Every: 2 * time.Second, Pass: a.Operations.Fleet.Watch, Applies: running},
		{Name: "advice", Every: 2 * time.Second, Applies: running, Pass: func(ctx context.Context) vault.Report {
			return a.Operations.Fleet.Think(ctx, a.Operations.Fleet.WaitBeforeAsking/2)
		}},
		{Name: "inbox", Every: clerk.TidyEvery, Once: c.TidyOnce, Applies: running,
			Pass: func(context.Context) vault.Report {
				return c.Tidy(c.WithdrawAfter())
			}},
		{Name: "messages", Every: time.Second, Pass: a.Talker.Answer, Applies: running},
		{Name: "sources", Every: time.Minute, Pass: a.pollSources, Applies: runningAtHome},
		{
			Name:       "dropped transcripts",
			Every:      time.Minute,
			Pass:       a.processMeetings(false),
			DaemonOnly: true,
			Applies:    runningAtHome,
		},
		{Name: "meetings", Every: 10 * time.Minute, Pass: a.processMeetings(true), Applies: runningAtHome},
		{
			Name: "notices", Every: time.Minute, Applies: runningAtHome,
			Pass: a.notice(notice.QuickKinds()...), Once: a.notice(notice.Kinds()...),
		},
		// What needs the index is looked for less often, so that an idle daemon stays small.
		{
			Name: "notices from notes", Every: 10 * time.Minute, DaemonOnly: true, Applies: runningAtHome,
			Pass: a.notice(notice.SlowKinds()...),
		},
		{Name: "routines", Every: time.Second, Pass: a.Routines.TickIfDue, Once: a.Routines.Tick, Applies: running},
		{Name: "returning questions", Every: 10 * time.Minute, Pass: a.rhythm.Remind, Applies: running},
		{Name: "capture", Every: 5 * time.Minute, Pass: a.Capture, Applies: running},
		{Name: "old months", Every: 6 * time.Hour, Pass: c.MergeOldMonths, Applies: running},
		{Name: "skills", Every: time.Hour, Applies: runningAtHome, Pass: func(context.Context) (r vault.Report) {
			r.Add(a.Operations.Skills.Install(skill.Shipped(), true))
			return r
		}},
	}, send)
}

func (a *App) isHome() bool { return a.Home() == a.Machine.Host }

func (a *App) recover(context.Context) (r vault.Report) {
	r.Fail(a.Vault.Recover())
	return r
}

// syncIfDue goes on reporting a failure between tries, so that waiting does not count as success.
func (a *App) syncIfDue(ctx context.Context) (r vault.Report) {
	if a.Syncer.Due() {
		return a.sync(ctx)
	}
	if failure := a.Syncer.State().Error; failure != "" {
		r.Fail(errors.New("sync: " + failure))
	}
	return r
}

// Tick does every duty once.
func (a *App) Tick(ctx context.Context) vault.Report {
	// What a stateless host does without being able to push, it would do again next time.
	canGoOn := func() bool { return !config.Stateless() || a.Syncer.State().Error == "" }
	duties := a.Duties()
	const throughSync = 2
	overseer := supervisor.New(a.Vault)
	r := overseer.Tick(ctx, duties[:throughSync])
	if !canGoOn() {
		return r
	}
	r.Merge(overseer.Tick(ctx, duties[throughSync:]))
	r.Merge(a.sync(ctx))
	return r
}
