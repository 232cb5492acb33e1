package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/app"
	"chief/internal/app/install"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
	"chief/internal/duty/brief"
)

func (c *cli) initCmd() *cobra.Command {
	var yes bool
	var zone string
	cmd := c.bare("init [DIR]", `Create a vault, or adopt a folder of notes

It only adds files: nothing that is there is altered, and it is safe to repeat.
An answer that belongs in a note you already have is added to that note.
DIR defaults to the working folder, or to ~/brain from your home folder.`,
		cobra.MaximumNArgs(1), func(args []string) error {
			opts, err := c.options()
			if err != nil {
				return err
			}
			var answers install.Answers
			if zone != "" {
				if err := answers.Zone.UnmarshalText([]byte(zone)); err != nil {
					return usageError{err}
				}
			}
			opts.Vault = cmp.Or(words(args), opts.Vault)
			return c.setUp(opts, answers, !yes && c.interactive())
		})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "ask nothing")
	cmd.Flags().StringVar(&zone, "timezone", "", "an IANA `zone` such as Europe/Berlin (default: this machine's)")
	return cmd
}

func (c *cli) setUp(opts app.Options, answers install.Answers, ask bool) error {
	plan, err := install.PlanInit(opts)
	if err != nil {
		return err
	}
	if plan.Protected != "" {
		c.say("warning: macOS keeps background programs out of %s. A daemon that starts at login cannot\n"+
			"read this vault until you give chief Full Disk Access in System Settings. "+
			"A folder such as ~/brain needs none.", plan.Protected)
	}
	if ask && !plan.SetUp {
		if err := c.interview(plan, &answers); err != nil {
			return fmt.Errorf("%w; nothing was written", err)
		}
	}
	var done install.Initialised
	c.app, done, err = install.Init(opts, plan, answers)
	if err != nil {
		return err
	}
	warn(c, c.app.Warnings)
	err = c.offerHome(ask)
	if err == nil {
		err = c.offerAgents(ask)
	}
	if choices := install.ModelChoices(); err == nil && c.app.HasModel() != nil && ask {
		err = c.offerModels(app.DefaultModel)
	} else if c.app.HasModel() != nil && len(choices) > 0 {
		c.say("To run skills on %s, run `chief connect model`.", choices[0].Title)
	}
	if err == nil && ask {
		err = c.offerService()
	}
	if err != nil && !errors.Is(err, errQuit) {
		return err
	}
	page, err := c.app.Operations.Briefer.Build()
	if err == nil && !c.app.Vault.Exists(page.Path) && !plan.SetUp {
		var change vault.Change
		change, err = c.app.Operations.Briefer.Write(vault.Chief, page)
		done.Created = append(done.Created, change.Paths()...)
	}
	if err != nil {
		return err
	}
	altered := "none altered"
	if len(done.AddedTo) > 0 {
		altered = "and your answers added to " + strings.Join(done.AddedTo, " and ")
	}
	c.say("The vault is at %s: %s added, %s.", done.Vault, prose.Count(len(done.Created), "file"), altered)
	for _, note := range done.Notes {
		c.say("%s", note)
	}
	c.warnUnread(page.Problems...)
	if c.app.DaemonPID() == 0 {
		c.say("Run `chief service install` to have routines run, and answers in %s acted on.\n",
			c.app.Vault.Layout.Outbox())
	}
	return c.show(struct {
		install.Initialised
		Brief brief.Brief `json:"brief"`
	}{done, page}, page.Text)
}

func (c *cli) interview(plan install.Plan, a *install.Answers) error {
	p := c.prompter()
	c.say("Setting up %s. Press Enter to skip a question.", plan.Dir)
	var err error
	ask := func(skip bool, into *string, format string, args ...any) {
		if err == nil && !skip {
			*into, err = p.ask("\n"+format, args...)
		}
	}
	ask(false, &a.Name, "What is your name?")
	for a.Zone.Location == nil && err == nil {
		var zone string
		ask(false, &zone, "Your time zone? [%s]", cmp.Or(plan.Zone, "this machine's"))
		if zone == "" {
			break
		}
		if fault := a.Zone.UnmarshalText([]byte(zone)); fault != nil {
			c.say("%v", fault)
		}
	}
	ask(plan.Known.About, &a.About, "What do you do, in a line?")
	ask(plan.Known.Goals, &a.NorthStar, "What is the one thing that you are working towards?")
	ask(plan.Known.Goals, &a.Quarter, "What must be true by the end of this quarter?")
	for question := "Name a goal for this week."; err == nil; question = "Another goal for this week?" {
		var goal string
		ask(false, &goal, "%s", question)
		if goal == "" {
			break
		}
		a.Week = append(a.Week, goal)
	}
	if errors.Is(err, errQuit) {
		c.say("")
	}
	return err
}
