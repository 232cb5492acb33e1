package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/operation"
)

// logEntry is a change without its undo data.
type logEntry struct {
	ID       string     `json:"id"`
	Time     time.Time  `json:"time"`
	Host     string     `json:"host"`
	Actor    string     `json:"actor"`
	Kind     vault.Kind `json:"kind"`
	Summary  string     `json:"summary"`
	Paths    []string   `json:"paths"`
	Undoes   string     `json:"undoes,omitempty"`
	UndoneBy string     `json:"undone_by,omitempty"`
	Diff     string     `json:"diff,omitempty"`
}

func (c *cli) entryOf(change vault.Change) logEntry {
	return logEntry{
		ID: change.ID, Time: change.Time.In(c.app.Settings.Timezone.Location), Host: change.Host,
		Actor: change.Actor, Kind: change.Kind, Summary: change.Summary, Paths: change.Paths(), Undoes: change.Undoes,
	}
}

const logTime = "2006-01-02 15:04"

func (c *cli) logCmd() *cobra.Command {
	const screenful = 20
	var limit int
	var cmd *cobra.Command
	cmd = c.command("log", "List the changes to the vault, newest first", cobra.NoArgs, func([]string) error {
		if limit < 0 {
			return usagef("-n cannot be negative")
		}
		if !cmd.Flags().Changed("limit") && !c.json && isTerminal(c.stdout) {
			limit = screenful
		}
		if err := c.app.Vault.Recover(); err != nil {
			return err
		}
		changes, err := c.app.Vault.Log(limit)
		if err != nil {
			return err
		}
		entries := make([]logEntry, len(changes))
		for i, change := range changes {
			entries[i] = c.entryOf(change)
		}
		return showList(c, entries, "No changes yet.", func(e logEntry) []string {
			return []string{e.ID, e.Time.Format(logTime), e.Actor, e.Summary}
		})
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "show this many; 0 for all (default: 20 at a terminal, else all)")
	return cmd
}

func (c *cli) showCmd() *cobra.Command {
	return c.command("show ID", "Show an ask, or a change with its diff", cobra.ExactArgs(1),
		func(args []string) error {
			n, err := get(c, operation.ShowAsk, args[0])
			if err == nil {
				return c.show(n.Ask, n.Describe())
			}
			if !errors.Is(err, desk.ErrNoAsk) {
				return err
			}
			change, undoneBy, err := c.app.Vault.FindChange(args[0])
			if errors.Is(err, vault.ErrNoChange) {
				return fmt.Errorf("no ask or change has the id %q; `chief inbox` and `chief log` list them", args[0])
			}
			if err != nil {
				return err
			}
			e := c.entryOf(change)
			e.Diff = change.Diff()
			e.UndoneBy = undoneBy.ID
			text := fmt.Sprintf("%s  %s  %s on %s\n%s\n", e.ID, e.Time.Format(logTime), e.Actor, e.Host, e.Summary)
			if e.UndoneBy != "" {
				text += "Undone by " + e.UndoneBy + "\n"
			}
			return c.show(e, text+"\n"+e.Diff)
		})
}

func (c *cli) undoCmd() *cobra.Command {
	return c.command("undo CHANGE", `Reverse one change, and keep every later edit

CHANGE is an id from "chief log".
If that cannot be done with certainty, nothing is changed and it says why.`,
		cobra.ExactArgs(1), func(args []string) error {
			_, change, err := call(c, operation.Undo, args[0])
			if desk.Reopens(change) {
				c.say("%s", desk.AnswerStands)
			}
			return c.saved(c.entryOf(change), change.Summary, change, err)
		})
}

func (c *cli) acceptCmd() *cobra.Command {
	return c.command("accept TASK|NOTE", "Lift the mark from a task or note that came from outside", cobra.ExactArgs(1),
		func(args []string) error {
			return showChange(c, operation.Accept, args[0])
		})
}
