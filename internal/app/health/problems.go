package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/job"
	"chief/internal/brain/vault"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/routine"
	"chief/internal/duty/supervisor"
	"chief/internal/operation"
)

// Health means that the work got done lately, not that the parts exist.

// Duties reports when each duty that should run last did its work.
func (h Checker) Duties() []supervisor.Health {
	all := supervisor.New(h.app.Vault).Health(append(h.app.Duties(), h.ServiceDuty()), h.app.DaemonPID() != 0)
	for i := range all {
		all[i].Succeeded = all[i].Succeeded.In(h.app.Vault.Now().Location())
	}
	return all
}

// Queues reports on every queue of jobs.
func (h Checker) Queues() []job.Health {
	all := append(h.app.Operations.Clerk.QueueHealth(),
		h.app.Talker.QueueHealth(),
		h.app.Operations.Fleet.QueueHealth(),
		h.app.Routines.QueueHealth(),
		h.app.Operations.Meetings.QueueHealth(),
		h.app.Capturer.QueueHealth(),
	)
	for _, name := range slices.Sorted(maps.Keys(h.app.Chats)) {
		all = append(all, h.app.Chats[name].QueueHealth()...)
	}
	return all
}

// stuckJobs lists the tries that have not ended at their deadline.
func (h Checker) stuckJobs(queues []job.Health) (problems []*vault.Problem) {
	for _, q := range queues {
		for _, try := range q.Running {
			if !try.Stuck {
				continue
			}
			began := try.Since.In(h.app.Vault.Now().Location()).Format(shownTime)
			problems = append(problems, &vault.Problem{
				Path: "queue " + q.Name,
				What: fmt.Sprintf("the job %q is stuck in a try that began on %s", try.ID, began),
				Fix:  "stop the command that runs it, or restart the daemon; its log is " + h.app.DaemonLog(),
			})
		}
	}
	return problems
}

const startRemedy = "run `chief service install`, or have cron run `chief tick`"

// overdueWork lists the duties and routines that should have done their work by now.
func (h Checker) overdueWork(duties []supervisor.Health) []*vault.Problem {
	var problems []*vault.Problem
	var idle []string
	var lastRun time.Time
	daemonRuns := h.app.DaemonPID() != 0
	for _, one := range duties {
		problem := &vault.Problem{Path: "duty " + one.Name, What: "is overdue: it " + one.String()}
		switch {
		case !one.Overdue:
			continue
		case one.Error != "" && !one.Stuck:
			problem.Fix = "mend that, then run `chief tick`"
		case daemonRuns:
			problem.Fix = "restart the daemon, with `chief service install` if it is the service; its log is " +
				h.app.DaemonLog()
		default:
			idle = append(idle, one.Name)
			lastRun = slices.MaxFunc([]time.Time{lastRun, one.Updated}, time.Time.Compare)
			continue
		}
		problems = append(problems, problem)
	}
	if len(idle) > 0 {
		problems = append(problems, &vault.Problem{
			Path: "duties", Fix: startRemedy,
			What: fmt.Sprintf("nothing has run since %s, so these are overdue: %s",
				lastRun.In(h.app.Vault.Now().Location()).Format(shownTime), strings.Join(idle, ", ")),
		})
	}
	return append(problems, h.overdueRoutines()...)
}

const shownTime = "Mon 2 Jan 15:04"

func (h Checker) overdueRoutines() []*vault.Problem {
	if h.app.Operations.Clerk.Paused() {
		return nil
	}
	late, err := h.app.Routines.Overdue()
	var problems []*vault.Problem
	if err != nil {
		problems = append(problems, vault.AsProblem(".chief/runs", err))
	}
	for _, l := range late {
		problem := &vault.Problem{
			Path: "routine " + l.Routine.Name, Fix: startRemedy,
			What: "is overdue: it was due on " + l.Slot.Format(shownTime) + ", and has not run",
		}
		if host := l.Routine.Host; host != h.app.Machine.Host {
			if host == h.app.Home() && !h.app.Machines.HasRecordsOf(host) {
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
func (h Checker) failedWork(ctx context.Context) []*vault.Problem {
	problems := h.app.Machines.Problems()
	if id, found := h.app.Options.Dirs.StrandedState(h.app.Vault.Dir); found {
		return append(problems, &vault.Problem{
			Path: "vault",
			What: "was at " + id.Dir +
				", which is gone; its sync, approvals and queued work are still tied to that folder",
			Fix: "if you moved it here, run `chief init " + h.app.Vault.Dir + "`",
		})
	}
	for _, name := range h.failedRoutines() {
		problems = append(problems, &vault.Problem{
			Path: "routine " + name, What: "its last run failed", Fix: "see `chief routine runs " + name + "`",
		})
	}
	if !h.app.Syncer.On() {
		return append(problems, h.strandedSync()...)
	}
	state := h.app.Syncer.State()
	if state.Error != "" {
		problems = append(problems, &vault.Problem{Path: "sync", What: state.Error, Fix: "run `chief sync`"})
	}
	return slices.Concat(problems, state.Gaps, h.app.Syncer.Undecided(), h.app.Syncer.IgnoreFaults(ctx))
}

func (h Checker) failedRoutines() []string {
	routines, _ := h.app.Routines.List() // the status has the broken ones
	failed := []string{}
	for _, one := range routines {
		latest, _, _ := h.app.Routines.Latest(one.Name)
		if !one.Off && latest.Status == routine.Failed {
			failed = append(failed, one.Name)
		}
	}
	return failed
}

// strandedSync finds sync that is set up for a folder that is gone, while it is off for this repository.
func (h Checker) strandedSync() []*vault.Problem {
	if h.app.SyncStopped() || h.app.Vault.Stamp(".git") == (vault.Stamp{}) {
		return nil
	}
	for _, named := range slices.Sorted(maps.Keys(h.app.Machine.Sync)) {
		dir, _ := h.app.Options.Dirs.Expand(named)
		if h.app.Machine.Sync[named].Remote != "" && !config.IsVault(dir) {
			return []*vault.Problem{{
				Path: "sync", What: "is off for this vault, and on for " + named + ", which is gone",
				Fix: "run `chief sync --setup URL` to turn it on here, or `chief sync --off` to leave it off",
			}}
		}
	}
	return nil
}

// leakChecks looks, once, for private text that is on the remote already.
func (h Checker) leakChecks(ctx context.Context) []Check {
	if !h.app.Syncer.On() {
		return nil
	}
	leaks, err := h.app.Syncer.Leaks(ctx)
	if len(leaks) == 0 {
		return []Check{
			checked("privacy", "no private text is known to be on the remote", err, "run `chief sync`, then try again"),
		}
	}
	const shown = 20
	var places []string
	for _, leak := range leaks[:min(shown, len(leaks))] {
		places = append(places, leak.String())
	}
	if len(leaks) > shown {
		places = append(places, fmt.Sprintf("and %d more", len(leaks)-shown))
	}
	_, _ = h.app.Syncer.AskAboutLeaks(leaks) // the check of the vault says if it cannot be written
	detail := "the remote's history holds private text:\n        " + strings.Join(places, "\n        ")
	return []Check{
		{Name: "privacy", Detail: detail, Remedy: gitsync.LeakRemedy + ". To leave it, tick its ask in the inbox"},
	}
}

// outdatedSetUp lists what was written for the system or for GitHub, and must be written again.
func (h Checker) outdatedSetUp() []*vault.Problem {
	var problems []*vault.Problem
	if err := h.installer.Service().CheckDefinition(); err != nil {
		problems = append(problems, &vault.Problem{
			Path: "service",
			What: err.Error(),
			Fix:  "run `chief service install`",
		})
	}
	if outdated, _ := h.installer.WorkflowOutdated(); outdated { // GitHub reports one that cannot be read
		problems = append(problems, &vault.Problem{
			Path: "workflow", What: "is from an earlier chief: it never upgrades, and can use up the month's minutes",
			Fix: "run `chief service install --github`, then `chief sync`",
		})
	}
	return problems
}

// hiddenTools lists the user's commands that have the name of one of chief's own tools.
func (h Checker) hiddenTools() (problems []*vault.Problem) {
	for _, name := range operation.ToolNames() {
		if _, isTaken := h.app.Machine.Tools[name]; isTaken {
			problems = append(problems, &vault.Problem{
				Path: "tool " + name,
				What: "is not offered, since chief has a tool of that name",
				Fix:  "rename [tools." + name + "] in the machine's config, and in the skills that use it",
			})
		}
	}
	return problems
}
