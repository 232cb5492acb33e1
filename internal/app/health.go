package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/vault"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/routine"
	"chief/internal/duty/supervisor"
)

// Health means that the work got done lately, not that the parts exist.

// Duties reports when each duty that should run last did its work.
func (a *App) Duties() []supervisor.Health {
	all := supervisor.New(a.Vault).Health(a.duties(), a.DaemonPID() != 0)
	for i := range all {
		all[i].Succeeded = all[i].Succeeded.In(a.Vault.Now().Location())
	}
	return all
}

// Queues reports on every queue of jobs.
func (a *App) Queues() []job.Health {
	all := append(a.Clerk.QueueHealth(),
		a.Talker.QueueHealth(),
		a.Fleet.QueueHealth(),
		a.Routines.QueueHealth(),
		a.Meetings.QueueHealth(),
		a.Capturer.QueueHealth(),
	)
	for _, name := range slices.Sorted(maps.Keys(a.Chats)) {
		all = append(all, a.Chats[name].QueueHealth()...)
	}
	return all
}

// stuckJobs lists the tries that have not ended at their deadline.
func (a *App) stuckJobs(queues []job.Health) (problems []*vault.Problem) {
	for _, q := range queues {
		for _, try := range q.Running {
			if !try.Stuck {
				continue
			}
			began := try.Since.In(a.Vault.Now().Location()).Format(shownTime)
			problems = append(problems, &vault.Problem{
				Path: "queue " + q.Name,
				What: fmt.Sprintf("the job %q is stuck in a try that began on %s", try.ID, began),
				Fix:  "stop the command that runs it, or restart the daemon; its log is " + a.DaemonLog(),
			})
		}
	}
	return problems
}

const startRemedy = "run `chief service install`, or have cron run `chief tick`"

// overdueWork lists the duties and routines that should have done their work by now.
func (a *App) overdueWork(duties []supervisor.Health) []*vault.Problem {
	var problems []*vault.Problem
	var idle []string
	var lastRun time.Time
	daemonRuns := a.DaemonPID() != 0
	for _, h := range duties {
		problem := &vault.Problem{Path: "duty " + h.Name, What: "is overdue: it " + h.String()}
		switch {
		case !h.Overdue:
			continue
		case h.Error != "" && !h.Stuck:
			problem.Fix = "mend that, then run `chief tick`"
		case daemonRuns:
			problem.Fix = "restart the daemon, with `chief service install` if it is the service; its log is " + a.DaemonLog()
		default:
			idle = append(idle, h.Name)
			lastRun = slices.MaxFunc([]time.Time{lastRun, h.Updated}, time.Time.Compare)
			continue
		}
		problems = append(problems, problem)
	}
	if len(idle) > 0 {
		problems = append(problems, &vault.Problem{
			Path: "duties", Fix: startRemedy,
			What: fmt.Sprintf("nothing has run since %s, so these are overdue: %s",
				lastRun.In(a.Vault.Now().Location()).Format(shownTime), strings.Join(idle, ", ")),
		})
	}
	return append(problems, a.overdueRoutines()...)
}

const shownTime = "Mon 2 Jan 15:04"

func (a *App) overdueRoutines() []*vault.Problem {
	if a.Clerk.Paused() {
		return nil
	}
	late, err := a.Routines.Overdue()
	var problems []*vault.Problem
	if err != nil {
		problems = append(problems, vault.AsProblem(".chief/runs", err))
	}
	for _, l := range late {
		problem := &vault.Problem{
			Path: "routine " + l.Routine.Name, Fix: startRemedy,
			What: "is overdue: it was due on " + l.Slot.Format(shownTime) + ", and has not run",
		}
		if host := l.Routine.Host; host != a.Machine.Host {
			if host == a.Home() && !a.Machines.HasRecordsOf(host) {
				continue // its receipts do not come here, so its sign of life must do
			}
			problem.What += " on " + host
			problem.Fix = "run `chief doctor` there and let the vault sync; if that machine is gone, " +
				"run `chief home --here`, and take any `host` out of the routine"
		}
		problems = append(problems, problem)
	}
	return problems
}

// failedWork lists what was tried and did not land. It calls no service.
func (a *App) failedWork(ctx context.Context) []*vault.Problem {
	problems := a.Machines.Problems()
	if id, found := a.Options.Dirs.strandedState(a.Vault.Dir); found {
		return append(problems, &vault.Problem{
			Path: "vault",
			What: "was at " + id.Dir + ", which is gone; its sync, approvals and queued work are still tied to that folder",
			Fix:  "if you moved it here, run `chief init " + a.Vault.Dir + "`",
		})
	}
	for _, name := range a.failedRoutines() {
		problems = append(problems, &vault.Problem{
			Path: "routine " + name, What: "its last run failed", Fix: "see `chief routine runs " + name + "`",
		})
	}
	if !a.Syncer.On() {
		return append(problems, a.strandedSync()...)
	}
	state := a.Syncer.State()
	if state.Error != "" {
		problems = append(problems, &vault.Problem{Path: "sync", What: state.Error, Fix: "run `chief sync`"})
	}
	return slices.Concat(problems, state.Gaps, a.Syncer.Undecided(), a.Syncer.IgnoreFaults(ctx))
}

func (a *App) failedRoutines() []string {
	routines, _ := a.Routines.List() // the status has the broken ones
	failed := []string{}
	for _, one := range routines {
		latest, _, _ := a.Routines.Latest(one.Name)
		if !one.Off && latest.Status == routine.Failed {
			failed = append(failed, one.Name)
		}
	}
	return failed
}

// strandedSync finds sync that is set up for a folder that is gone, while it is off for this repository.
func (a *App) strandedSync() []*vault.Problem {
	if a.SyncStopped() || !exists(a.Vault.Abs(".git")) {
		return nil
	}
	for _, named := range slices.Sorted(maps.Keys(a.Machine.Sync)) {
		dir, _ := a.Options.Dirs.Expand(named)
		if a.Machine.Sync[named].Remote != "" && !isVaultDir(dir) {
			return []*vault.Problem{{
				Path: "sync", What: "is off for this vault, and on for " + named + ", which is gone",
				Fix: "run `chief sync --setup URL` to turn it on here, or `chief sync --off` to leave it off",
			}}
		}
	}
	return nil
}

// leakChecks looks, once, for private text that is on the remote already.
func (a *App) leakChecks(ctx context.Context) []Check {
	if !a.Syncer.On() {
		return nil
	}
	leaks, err := a.Syncer.Leaks(ctx)
	if len(leaks) == 0 {
		return []Check{checked("privacy", "no private text is known to be on the remote", err, "run `chief sync`, then try again")}
	}
	const shown = 20
	var places []string
	for _, leak := range leaks[:min(shown, len(leaks))] {
		places = append(places, leak.String())
	}
	if len(leaks) > shown {
		places = append(places, fmt.Sprintf("and %d more", len(leaks)-shown))
	}
	_, _ = a.Syncer.AskAboutLeaks(leaks) // the check of the vault says if it cannot be written
	detail := "the remote's history holds private text:\n        " + strings.Join(places, "\n        ")
	return []Check{{Name: "privacy", Detail: detail, Remedy: gitsync.LeakRemedy + ". To leave it, tick its ask in the inbox"}}
}

// outdatedSetUp lists what was written for the system or for GitHub, and must be written again.
func (a *App) outdatedSetUp() []*vault.Problem {
	var problems []*vault.Problem
	if err := a.Service().CheckDefinition(); err != nil {
		problems = append(problems, &vault.Problem{Path: "service", What: err.Error(), Fix: "run `chief service install`"})
	}
	if outdated, _ := a.WorkflowOutdated(); outdated { // GitHub reports one that cannot be read
		problems = append(problems, &vault.Problem{
			Path: "workflow", What: "is from an earlier chief: it never upgrades, and can use up the month's minutes",
			Fix: "run `chief service install --github`, then `chief sync`",
		})
	}
	return problems
}
