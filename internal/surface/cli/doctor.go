package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"chief/internal/app/health"
	"chief/internal/brain/prose"
	"chief/internal/duty/doctor"
)

func checksText(checks []health.Check) (text string, failure error) {
	for _, check := range checks {
		if check.OK {
			text += fmt.Sprintf("ok    %s: %s\n", check.Name, check.Detail)
		} else {
			text += fmt.Sprintf("FAIL  %s: %s\n      → %s\n", check.Name, check.Detail, check.Remedy)
			failure = errors.New("not every check passed")
		}
	}
	return text, failure
}

func (c *cli) doctorCmd() *cobra.Command {
	return c.command("doctor", `Check every part, and list what else runs by itself for you
Each model gets one short test message. It exits 1 if a check fails.`,
		cobra.NoArgs, func([]string) error {
			ctx, stop := untilSignal()
			defer stop()
			checks := c.checker().Doctor(ctx)
			audit, _, err := c.installer().Audit(ctx, c.actor)
			if err == nil {
				_, err = c.app.Auditor().AskAboutCloud()
			}
			text, failure := checksText(checks)
			text += fmt.Sprintf("\n%s, listed in %s; %d new since last time.\n",
				prose.Count(len(audit.Found), "automation"), audit.Path, len(audit.New))
			for _, line := range audit.New {
				text += "  new: " + line + "\n"
			}
			report := struct {
				Checks []health.Check `json:"checks"`
				Audit  doctor.Audit   `json:"automations"`
			}{checks, audit}
			if err := c.show(report, text); err != nil {
				return err
			}
			if err != nil {
				return err
			}
			return failure
		})
}
