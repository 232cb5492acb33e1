package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (c *cli) homeCmd() *cobra.Command {
	var here bool
	cmd := c.command("home", `Show which machine is in charge, or make it this one

The home machine runs the routines, takes your messages, reads your sources and files notices.
It exits 1 if that is another machine, and there is no sign of life from it.`,
		cobra.NoArgs, func([]string) error {
			shown := struct {
				Home string `json:"home"`
				Host string `json:"host"`
			}{c.app.Home(), c.app.Machine.Host}
			if here {
				change, err := c.installer().MakeHome(c.actor)
				shown.Home = shown.Host
				return c.saved(shown, "This machine, "+shown.Host+", is in charge.", change, err)
			}
			text := "This machine, " + shown.Host + ", is in charge."
			if shown.Home != shown.Host {
				text = shown.Home + " is in charge, and this machine is " + shown.Host + "."
			}
			if err := c.show(shown, text); err != nil {
				return err
			}
			if silence := c.app.Machines.Silence(); silence != "" {
				return errors.New(silence + "; run `chief home --here` to put this machine in charge")
			}
			return nil
		})
	cmd.Flags().BoolVar(&here, "here", false, "put this machine in charge")
	return cmd
}

// offerHome is for a machine that joins a vault, or replaces the one that had it.
func (c *cli) offerHome(ask bool) error {
	if c.app.Home() == c.app.Machine.Host {
		return nil
	}
	if !ask {
		c.say("%s is the home machine, which runs the routines. To put this one in charge, run `chief home --here`.",
			c.app.Home())
		return nil
	}
	silent := c.app.Machines.Silence() != ""
	yes, err := c.prompter().confirm(silent, "%s runs this vault's routines. Put this machine, %s, in charge instead?",
		c.app.Home(), c.app.Machine.Host)
	if !yes || err != nil {
		return err
	}
	_, err = c.installer().MakeHome(c.actor)
	return err
}
