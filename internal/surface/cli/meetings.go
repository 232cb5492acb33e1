package cli

import (
	"cmp"
	"errors"
	"slices"

	"chief/internal/brain/vault"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"

	"github.com/spf13/cobra"
)

func (c *cli) meetingsCmd() *cobra.Command {
	show := func(problems ...error) error {
		all, err := c.app.Operations.Meetings.List()
		if err != nil {
			return err
		}
		if c.app.Operations.Meetings.Model == nil && slices.ContainsFunc(all, func(m meeting.Meeting) bool {
			return m.Status == meeting.Waiting
		}) {
			defer c.say("A summary needs a model; see `chief connect model --help`.")
		}
		err = showList(c, all, "No transcript yet. Put one in "+c.app.Vault.Layout.Drop()+
			", and run `chief meetings process`.", func(m meeting.Meeting) []string {
			return []string{m.ID, m.Status, cmp.Or(m.Path, m.Transcript), m.Error}
		})
		if err != nil {
			return err
		}
		return c.partly(problems...)
	}
	list := c.command("list", "List the transcripts that have been filed", cobra.NoArgs,
		func([]string) error { return show() })
	process := c.command("process [FILE]...", "File and summarise the new transcripts, or the ones named", nil,
		func(files []string) error {
			ctx, stop := untilSignal()
			defer stop()
			var r vault.Report
			for _, file := range files {
				r.Merge(c.app.Operations.Meetings.Add(ctx, file))
			}
			if len(files) == 0 {
				r = c.app.Operations.Meetings.Collect(ctx, true, 0)
			} else if len(r.Problems) == len(files) {
				return errors.Join(r.Problems...)
			}
			c.app.Operations.Sources.Refresh(ctx, source.Tasks, 0, source.UsualWait)
			r.Merge(c.app.Operations.Meetings.Summarise(ctx, true))
			return show(r.Problems...)
		})
	return parent("meetings", "List and summarise meeting transcripts", list, process)
}
