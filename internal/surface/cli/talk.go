package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/brain/desk"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/duty/meter"
	"chief/internal/duty/skill"
	"chief/internal/duty/talk"
)

func (c *cli) runCmd() *cobra.Command {
	var dryRun bool
	cmd := c.command("run SKILL [ARGS]", `Run a skill on your model
Code gathers the skill's facts first. Go on from its reply with "chief chat".`,
		cobra.MinimumNArgs(1), func(args []string) error {
			s, err := c.app.Operations.Skills.Find(args[0])
			if err != nil {
				return err
			}
			turn := talk.Turn{Conversation: talk.AtTerminal, Skill: s.Name, Text: words(args[1:])}
			if dryRun {
				return c.preview(turn)
			}
			if err := c.turn(turn); err != nil || !s.Interactive || !c.interactive() {
				return err
			}
			return c.converse()
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the exact prompt and tools, and call no model")
	return cmd
}

func (c *cli) preview(turn talk.Turn) error {
	r, err := c.app.Talker.Preview(context.Background(), turn)
	if err != nil {
		return err
	}
	r = meter.Masked(r)
	return c.show(struct {
		System string       `json:"system"`
		Prompt string       `json:"prompt"`
		Tools  []model.Tool `json:"tools"`
	}{r.System, r.Messages[len(r.Messages)-1].Text, r.Tools}, strings.TrimSpace(meter.Describe(r)))
}

func (c *cli) chatCmd() *cobra.Command {
	var anew bool
	cmd := c.command("chat [TEXT]", `Talk to the chief
It goes on from your last chat or run. With no TEXT it keeps asking at a terminal, and
otherwise reads standard input.`,
		nil, func(args []string) error {
			err := c.app.HasModel()
			if err != nil {
				return err
			}
			if anew {
				if err := c.app.Talker.Forget(talk.AtTerminal); err != nil {
					return err
				}
			}
			text := words(args)
			if text == "" && c.interactive() {
				return c.converse()
			}
			if text == "" {
				data, err := io.ReadAll(io.LimitReader(c.stdin, talk.MaxMessage+1))
				text = string(data)
				if err != nil {
					return err
				}
			}
			if strings.TrimSpace(text) == "" {
				return usagef("give a message")
			}
			return c.turn(talk.Turn{Conversation: talk.AtTerminal, Text: text})
		})
	cmd.Flags().BoolVar(&anew, "new", false, "forget the conversation so far")
	return cmd
}

func (c *cli) converse() error {
	c.say("Type a message. /new starts over, and /quit or Ctrl-D ends.")
	for p := c.prompter(); ; {
		text, err := p.ask("")
		switch {
		case errors.Is(err, errQuit) || text == "/quit" || text == "/q":
			return nil
		case err != nil:
			return err
		case text == "/new":
			err = c.app.Talker.Forget(talk.AtTerminal)
		case text != "":
			err = c.turn(talk.Turn{Conversation: talk.AtTerminal, Text: text})
		}
		if err != nil {
			c.say("chief: %v", err)
		}
	}
}

// turn streams a reply to a terminal. A script gets it whole, or nothing.
func (c *cli) turn(turn talk.Turn) error {
	ctx, stop := untilSignal()
	defer stop()
	streamed := false
	if !c.json && isTerminal(c.stdout) {
		turn.OnText = func(text string) {
			streamed = true
			_, _ = io.WriteString(c.stdout, printable(text))
		}
	}
	if c.interactive() && insideAgent() == "" {
		turn.Confirm = func(a desk.Action) bool {
			yes, _ := c.prompter().confirm(false, "%s\n%s\nApprove?", a.Label, a.Detail)
			return yes
		}
	}
	reply, err := c.app.Talker.Say(ctx, turn)
	text := reply.Text
	if streamed {
		text = "\n"
	}
	if errors.Is(err, model.ErrCap) {
		if _, queueErr := c.app.Talker.Queue(vault.Sum(turn.Skill+" "+turn.Text), turn); queueErr == nil {
			return fmt.Errorf("%w. This is queued, and its reply will come to the inbox", err)
		}
	}
	if err != nil && reply.Trace != "" {
		return fmt.Errorf("%w; see `chief trace %s`", err, reply.Trace)
	}
	if err != nil {
		return err
	}
	entries := []logEntry{}
	for _, change := range reply.Changes {
		entries = append(entries, c.entryOf(change))
	}
	err = c.show(struct {
		Reply   string      `json:"reply"`
		Changes []logEntry  `json:"changes"`
		Usage   model.Usage `json:"usage"`
		Trace   string      `json:"trace"`
	}{reply.Text, entries, reply.Usage, reply.Trace}, text)
	if !c.json {
		for _, e := range entries {
			c.say("%s  %s", e.ID, e.Summary)
		}
		c.say("%s; chief trace %s", prose.Count(reply.Usage.Tokens(), "token"), reply.Trace)
	}
	return err
}

func (c *cli) skillCmd() *cobra.Command {
	list := c.command("list", "List the skills, and name any that is broken", cobra.NoArgs, func([]string) error {
		skills, problems := c.app.Operations.Skills.List()
		warn(c, problems)
		return showList(c, skills, "No skills.", func(s skill.Skill) []string {
			return []string{s.Name, s.Description}
		})
	})
	create := c.command("new NAME", "Write a skill to fill in", cobra.ExactArgs(1), func(args []string) error {
		path, change, err := c.app.Operations.Skills.New(c.actor, args[0])
		return c.saved(struct {
			Name string `json:"name"`
			Path string `json:"path"`
		}{args[0], path}, path, change, err)
	})
	refresh := c.command("refresh", "Bring the shipped skills that you have not edited up to date", cobra.NoArgs,
		func([]string) error {
			change, err := c.app.Operations.Skills.Install(skill.Shipped(), true)
			return c.saved(change.Paths(), strings.Join(change.Paths(), "\n"), change, err)
		})
	return parent("skill", "List and write skills", list, create, refresh)
}
