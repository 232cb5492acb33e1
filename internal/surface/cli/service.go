package cli

import (
	"fmt"
	"runtime"
	"strings"

	"chief/internal/app/health"

	"github.com/spf13/cobra"
)

func (c *cli) serviceCmd() *cobra.Command {
	status := c.command("status", "Show whether the service is installed and running", cobra.NoArgs,
		func([]string) error {
			s := struct {
				File      string         `json:"file"`
				Installed bool           `json:"installed"`
				Running   bool           `json:"running"`
				Checks    []health.Check `json:"checks"`
			}{
				c.installer().Service().File(), c.installer().Service().Installed(), c.app.DaemonPID() != 0,
				c.checker().OfService(),
			}
			if !s.Installed {
				return c.show(s, "No service is installed; `chief service install` does that.")
			}
			text, _ := checksText(s.Checks)
			return c.show(s, fmt.Sprintf("%s\nRunning: %v\nWhen it was installed:\n%s", s.File, s.Running, text))
		})
	var github bool
	install := c.command("install", "Keep the daemon running with launchd or systemd, and check it from inside",
		cobra.NoArgs, func([]string) error {
			if github {
				return c.installWorkflow()
			}
			checks, err := c.installService()
			if err != nil {
				return err
			}
			text, failure := checksText(checks)
			if err := c.show(checks, text); err != nil {
				return err
			}
			return failure
		})
	install.Flags().BoolVar(&github, "github", false,
		"instead write a GitHub Actions workflow that ticks the vault's repository")
	uninstall := c.command("uninstall", "Stop the service and remove it", cobra.NoArgs, func([]string) error {
		ctx, stop := untilSignal()
		defer stop()
		return c.installer().Service().Uninstall(ctx)
	})
	return parent("service", "Keep chief running", status, install, uninstall)
}

func (c *cli) installService() ([]health.Check, error) {
	ctx, stop := untilSignal()
	defer stop()
	checks, err := c.checker().InstallAndCheckService(ctx)
	if err == nil {
		c.say("Wrote and started %s.", c.app.Options.Dirs.Short(c.installer().Service().File()))
	}
	if err == nil && runtime.GOOS == "linux" {
		c.say("To keep it running while you are logged out, run `loginctl enable-linger`.")
	}
	return checks, err
}

func (c *cli) offerService() error {
	if c.installer().Service().Installed() || c.app.DaemonPID() != 0 {
		return nil
	}
	if yes, err := c.prompter().confirm(true,
		"Keep chief running in the background, for routines and for answers from your phone?"); !yes {
		return err
	}
	checks, err := c.installService()
	text, _ := checksText(checks)
	if err != nil {
		text = "warning: " + err.Error()
	}
	c.say("%s", text)
	return nil
}

func (c *cli) installWorkflow() error {
	w, change, err := c.installer().WriteWorkflow(c.actor)
	text := w.Path + `

In the repository's settings for Actions, set:
  the variable CHIEF_SOURCE: the git address of chief's source, and CHIEF_REF: a tag or branch of it
`
	for _, name := range w.Secrets {
		text += "  the secret " + name + "\n"
	}
	if len(w.Left) > 0 {
		text += "Left out, as a runner cannot use it: " + strings.Join(w.Left, ", ") + ".\n"
	}
	return c.saved(w,
		text+"Then give a routine `host: github`, or set home = \"github\" in chief.toml, and run `chief sync`.",
		change, err)
}
