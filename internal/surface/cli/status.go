package cli

import (
	"chief/internal/app"
	"chief/internal/brain/prose"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func (c *cli) statusCmd() *cobra.Command {
	return c.command("status", "Show the daemon, the desk and every file that cannot be read", cobra.NoArgs, func([]string) error {
		s, err := c.Status()
		if err != nil {
			return err
		}
		daemon, machine := "not running; start it with `chief service install` or `chief daemon`", s.Host+", in charge"
		if s.Daemon {
			daemon = fmt.Sprintf("running as process %d, logging to %s", s.DaemonPID, s.DaemonLog)
		}
		if s.Home != s.Host {
			machine = fmt.Sprintf("%s; messages are left to %s, the `home` in chief.toml", s.Host, s.Home)
		}
		text := fmt.Sprintf("Vault:    %s (%s, %s)\nMachine:  %s\nZone:     %s\nDaemon:   %s\nDesk:     %s, %s in the outbox\n",
			s.Vault, prose.Count(s.Notes, "note"), prose.Count(s.OpenTasks, "open task"), machine, s.Timezone, daemon, prose.Count(s.OpenAsks, "open ask"), prose.Count(s.Outbox, "file"))
		if s.Outbox > 0 && !s.Daemon {
			text += "          Nothing reads the outbox until you run `chief tick` or start the daemon.\n"
		}
		text += agentsText(s)
		if len(s.Models) == 0 {
			text += "Models:   none; see `chief connect model --help`\n"
		} else {
			text += fmt.Sprintf("Models:   %s; %s queued\n", strings.Join(s.Models, ", "), prose.Count(s.Queued, "job"))
		}
		if s.Sync != nil && s.Sync.Error != "" {
			text += fmt.Sprintf("Sync:     failing since %s: %s\n", s.Sync.Failing.Format(logTime), s.Sync.Error)
		} else if s.Sync != nil {
			text += fmt.Sprintf("Sync:     in step on %s; %s held back\n", s.Sync.Pushed.Format(logTime), prose.Count(len(s.Sync.Held), "file"))
		}
		for _, h := range s.Sources {
			if err := h.Fault(c.Vault.Now()); err != nil {
				text += fmt.Sprintf("Source:   %v\n", err)
			} else {
				text += fmt.Sprintf("Source:   %s, read on %s\n", h.Name, h.Fetched.Format(logTime))
			}
		}
		for _, h := range s.Chats {
			last := "never"
			if !h.LastPoll.IsZero() {
				last = h.LastPoll.Format(logTime)
			}
			text += strings.TrimSpace(fmt.Sprintf("Chat:     %s; last good poll: %s; %d to send. %s", h.Name, last, h.Queued, h.Error)) + "\n"
		}
		for _, name := range s.FailedRoutines {
			text += fmt.Sprintf("Routine:  %s has failed; `chief routine runs` says why\n", name)
		}
		if s.Paused {
			text += "Paused:   yes; `chief resume` ends it\n"
		}
		text += fmt.Sprintf("Problems: %d\n", len(s.Problems))
		for _, p := range s.Problems {
			text += "  " + p.Error() + "\n"
		}
		return c.show(s, text)
	})
}

func agentsText(s app.Status) string {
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
