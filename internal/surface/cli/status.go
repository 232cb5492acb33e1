package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/app/health"
	"chief/internal/brain/job"
	"chief/internal/brain/prose"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/supervisor"
)

func (c *cli) statusCmd() *cobra.Command {
	return c.command("status", `Show the daemon, the desk, when each duty last did its work, and every problem

It exits 1 if unattended work is overdue. With --json it says that in "overdue", and exits 0.`, cobra.NoArgs,
		func([]string) error {
			s, err := c.checker().Status()
			if err != nil {
				return err
			}
			text := statusText(s, c.app.Vault.Now())
			if err := c.show(s, text); err != nil || !s.Overdue || c.json {
				return err
			}
			return errors.New("some work is overdue")
		})
}

func agentsText(s health.Status) string {
	if len(s.Agents) == 0 && len(s.Folders) == 0 {
		return "Agents:   none connected; see `chief connect --help`\n"
	}
	where := "in the vault"
	if s.Everywhere {
		where = "in every folder"
	}
	text := fmt.Sprintf("Agents:   %s, %s\n", cmp.Or(strings.Join(s.Agents, ", "), "none connected"), where)
	for _, f := range s.Folders {
		text += fmt.Sprintf("          and in %s, for %s\n", f.Dir, f.Project)
	}
	return text
}

// dutiesText gives one line to all the duties that stand alike.
func dutiesText(duties []supervisor.Health) string {
	if len(duties) == 0 {
		return "Duties:   none has run on this machine yet\n"
	}
	var states []string
	names := map[string][]string{}
	for _, h := range duties {
		state := h.String()
		if h.Overdue {
			state = "OVERDUE, " + state
		}
		if names[state] == nil {
			states = append(states, state)
		}
		names[state] = append(names[state], h.Name)
	}
	var text strings.Builder
	for _, state := range states {
		fmt.Fprintf(&text, "Duties:   %s: %s\n", state, strings.Join(names[state], ", "))
	}
	return text.String()
}

// queuesText gives a line to each queue that has work, and one to all the empty ones.
func queuesText(queues []job.Health) string {
	var text strings.Builder
	var empty []string
	for _, q := range queues {
		if q.Jobs+len(q.Running) == 0 && q.Error == "" {
			empty = append(empty, q.Name)
			continue
		}
		fmt.Fprintf(&text, "Queue:    %s: %s", q.Name, prose.Count(q.Jobs, "job"))
		if len(q.Running) > 0 {
			fmt.Fprintf(&text, ", %d running", len(q.Running))
		}
		if q.Error != "" {
			fmt.Fprintf(&text, ", %d failing: %s", q.Failing, q.Error)
		}
		text.WriteString("\n")
	}
	if len(empty) > 0 {
		fmt.Fprintf(&text, "Queues:   empty: %s\n", strings.Join(empty, ", "))
	}
	return text.String()
}

func statusText(s health.Status, now time.Time) string {
	text := overviewText(s) + agentsText(s) + modelsText(s) + syncText(s.Sync) + accountsText(s, now)
	for _, name := range s.FailedRoutines {
		text += fmt.Sprintf("Routine:  %s has failed; `chief routine runs` says why\n", name)
	}
	text += queuesText(s.Queues) + dutiesText(s.Duties)
	if s.Paused {
		text += "Paused:   yes; `chief resume` ends it\n"
	}
	text += fmt.Sprintf("Problems: %d\n", len(s.Problems))
	for _, p := range s.Problems {
		text += "  " + p.Error() + "\n"
	}
	return text
}

func overviewText(s health.Status) string {
	daemon := "not running; start it with `chief service install` or `chief daemon`"
	if s.Daemon {
		daemon = fmt.Sprintf("running as process %d, logging to %s", s.DaemonPID, s.DaemonLog)
	}
	machine := s.Host + ", in charge"
	if s.Home != s.Host {
		machine = fmt.Sprintf("%s; messages are left to %s, the `home` in chief.toml", s.Host, s.Home)
	}
	notes, tasks := prose.Count(s.Notes, "note"), prose.Count(s.OpenTasks, "open task")
	asks, files := prose.Count(s.OpenAsks, "open ask"), prose.Count(s.Outbox, "file")
	text := fmt.Sprintf("Vault:    %s (%s, %s)\n", s.Vault, notes, tasks) +
		"Machine:  " + machine + "\n" +
		"Zone:     " + s.Timezone + "\n" +
		"Daemon:   " + daemon + "\n" +
		"Desk:     " + asks + ", " + files + " in the outbox\n"
	if s.Outbox > 0 && !s.Daemon {
		text += "          Nothing reads the outbox until you run `chief tick` or start the daemon.\n"
	}
	return text
}

func modelsText(s health.Status) string {
	if len(s.Models) == 0 {
		return "Models:   none; see `chief connect model --help`\n"
	}
	return fmt.Sprintf("Models:   %s; %s queued\n", strings.Join(s.Models, ", "), prose.Count(s.Queued, "job"))
}

func syncText(state *gitsync.State) string {
	if state == nil {
		return ""
	}
	if state.Error != "" {
		return fmt.Sprintf("Sync:     failing since %s: %s\n", state.Failing.Format(logTime), state.Error)
	}
	pushed := state.Pushed.Format(logTime)
	if len(state.Gaps) > 0 {
		return fmt.Sprintf("Sync:     last on %s, but not all of the vault is on the remote\n", pushed)
	}
	return fmt.Sprintf("Sync:     in step on %s; %s held back\n", pushed, prose.Count(len(state.Held), "file"))
}

func accountsText(s health.Status, now time.Time) string {
	var text string
	for _, h := range s.Sources {
		if err := h.Fault(now); err != nil {
			text += fmt.Sprintf("Source:   %v\n", err)
			continue
		}
		text += fmt.Sprintf("Source:   %s, read on %s\n", h.Name, h.Fetched.Format(logTime))
	}
	for _, h := range s.Chats {
		last := "never"
		if !h.LastPoll.IsZero() {
			last = h.LastPoll.Format(logTime)
		}
		line := fmt.Sprintf("Chat:     %s; last good poll: %s; %d to send. %s", h.Name, last, h.Queued, h.Error)
		text += strings.TrimSpace(line) + "\n"
	}
	return text
}
