package app

import (
	"context"
	"slices"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/duty/clerk"
	"chief/internal/duty/notice"
	"chief/internal/duty/skill"
)

// duty is one kind of unattended work.
type duty struct {
	every       time.Duration // the daemon's pace
	whilePaused bool
	atHome      bool // only the machine in charge does it
	syncs       bool
	pass        func(context.Context) vault.Report
	// once is the pass of a tick, which has no next pass to leave things to. It
	// defaults to pass.
	once func(context.Context) vault.Report
	// stay, if set, runs beside the passes for as long as the daemon does.
	stay func(ctx context.Context, onFault func(error))
}

func (a *App) duties() []duty {
	c := a.Clerk
	receive, send := a.chatDuties()
	return slices.Concat([]duty{
		{every: time.Minute, whilePaused: true, pass: func(context.Context) (r vault.Report) {
			r.Fail(a.Vault.Recover())
			return r
		}},
		{every: time.Second, whilePaused: true, syncs: true, once: a.sync, pass: func(ctx context.Context) (r vault.Report) {
			if a.Syncer.Due() {
				r = a.sync(ctx)
			}
			return r
		}},
	}, receive, []duty{
		{every: time.Hour, whilePaused: true, pass: a.checkIfAsked, once: nothing},
		{every: clerk.PollEvery, whilePaused: true, once: c.Drain, pass: func(context.Context) vault.Report {
			r, _ := c.Poll()
			return r
		}},
		{every: clerk.TidyEvery, whilePaused: true, pass: func(context.Context) vault.Report { return c.Restock() }},
		{every: 2 * time.Second, pass: a.Fleet.Watch},
		{every: 2 * time.Second, pass: func(ctx context.Context) vault.Report { return a.Fleet.Think(ctx, a.Fleet.Patience/2) }},
		{every: clerk.TidyEvery, once: c.TidyOnce, pass: func(context.Context) vault.Report { return c.Tidy(c.Patience()) }},
		{every: time.Second, pass: a.Talker.Answer},
		{every: time.Minute, atHome: true, pass: a.pollSources},
		{every: time.Minute, atHome: true, pass: a.processMeetings(false), once: nothing},
		{every: 10 * time.Minute, atHome: true, pass: a.processMeetings(true)},
		// What needs the index is looked for less often, so that an idle daemon stays small.
		{every: time.Minute, atHome: true, pass: a.notice(notice.MeetingSoon, notice.Clash, notice.Transcript), once: a.notice(notice.Kinds()...)},
		{every: 10 * time.Minute, atHome: true, pass: a.notice(notice.Deadline, notice.Unanswered, notice.Thread, notice.Goal, notice.TooActive), once: nothing},
		{every: 20 * time.Second, pass: a.Routines.Tick},
		{every: 10 * time.Minute, pass: a.Rhythm.Remind},
		{every: 5 * time.Minute, pass: a.Capture},
		{every: 6 * time.Hour, pass: c.Fold},
		{every: time.Hour, atHome: true, pass: func(context.Context) (r vault.Report) {
			r.Add(a.Skills.Install(skill.Shipped(), true))
			return r
		}},
	}, send)
}

func nothing(context.Context) (r vault.Report) { return r }

func (a *App) may(d duty) bool {
	return (d.whilePaused || !a.Clerk.Paused()) && (!d.atHome || a.Home() == a.Machine.Host)
}

// Tick does every duty once.
func (a *App) Tick(ctx context.Context) vault.Report {
	var r vault.Report
	for _, d := range a.duties() {
		if d.once == nil {
			d.once = d.pass
		}
		if ctx.Err() == nil && a.may(d) {
			r.Merge(d.once(ctx))
		}
		// What such a host does without being able to push, it would do again next time.
		if d.syncs && Stateless() && a.Syncer.State().Error != "" {
			return r
		}
	}
	r.Merge(a.sync(ctx))
	return r
}
