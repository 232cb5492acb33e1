package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/app"
	"chief/internal/app/install"
	"chief/internal/brain/prose"
	"chief/internal/connector/model"
	"chief/internal/duty/meter"
)

const modelHelp = `Choose the model that does the thinking
It is saved once it has answered a test message.

  chief connect model claude-code                 your Claude Code login
  chief connect model codex                       your Codex login
  chief connect model anthropic                   the key in ANTHROPIC_API_KEY
  chief connect model openai --model qwen3 --base-url http://127.0.0.1:11434/v1`

func (c *cli) connectModelCmd() *cobra.Command {
	var config model.Config
	var name string
	cmd := c.command("model [ENGINE]", modelHelp, cobra.MaximumNArgs(1), func(args []string) error {
		if len(args) == 0 && c.interactive() && len(install.ModelChoices()) > 0 {
			return c.offerModels(name)
		}
		if len(args) == 0 {
			return usagef("name an engine. %s", modelHelp)
		}
		config.Engine = args[0]
		for _, found := range install.ModelChoices() {
			if found.Config.Engine == config.Engine {
				config.Command = cmp.Or(config.Command, found.Config.Command)
			}
		}
		return c.connectModel(name, config)
	})
	f := cmd.Flags()
	f.StringVar(&name, "name", app.DefaultModel, "the `name` that skills know it by")
	f.StringVar(&config.Model, "model", "", "the engine's own `name` for the model")
	f.StringVar(&config.BaseURL, "base-url", "", "the API's `address`")
	f.StringVar((*string)(&config.APIKey), "api-key", "",
		"`where` the key is: env:NAME, file:PATH, cmd:COMMAND or keyring:NAME")
	return cmd
}

func (c *cli) connectModel(name string, config model.Config) error {
	ctx, stop := untilSignal()
	defer stop()
	if err := c.installer().ConnectModel(ctx, name, config); err != nil {
		return err
	}
	if old, replaced := c.app.Machine.Models[name]; replaced {
		c.say("It replaces %s. Use --name to keep several.",
			strings.Join(strings.Fields(old.Engine+" "+old.Model+" "+old.BaseURL), " "))
	}
	c.say("The model answered, and is saved as [models.%s] in %s.\nIt may use %d tokens a day. "+
		"Sessions of connected agents now go to it for capture.",
		name, c.app.Options.Dirs.Short(c.app.Options.Dirs.ConfigFile), c.app.Meter.DailyTokens)
	return nil
}

func (c *cli) offerModels(name string) error {
	p := c.prompter()
	for _, choice := range install.ModelChoices() {
		yes, err := p.confirm(true, "Use %s, to run skills and to save what matters from your sessions?", choice.Title)
		if yes && choice.Config.Engine == model.OpenAI {
			choice.Config.Model, err = p.ask("Which model?")
		}
		if err != nil {
			return err
		}
		if !yes {
			continue
		}
		err = c.connectModel(name, choice.Config)
		if err == nil {
			return nil
		}
		c.say("warning: %v", err)
	}
	return nil
}

func (c *cli) usageCmd() *cobra.Command {
	var days int
	cmd := c.command("usage", "Show tokens and cost, by day and by skill", cobra.NoArgs, func([]string) error {
		if days < 1 {
			return usagef("--days must be 1 or more")
		}
		totals, err := c.app.Meter.Totals(c.app.Vault.Today().Add(1 - days))
		if err != nil {
			return err
		}
		used, allowed, err := c.app.Meter.Today()
		if err != nil {
			return err
		}
		if !c.json {
			defer c.say("Today: %d of %d tokens.", used, allowed)
		}
		return showList(c, totals, "No model was used.", func(t meter.Total) []string {
			row := []string{string(t.Date), t.Skill, prose.Count(t.Runs, "run"), strconv.Itoa(t.Tokens) + " tokens"}
			if t.Estimated {
				row[3] = "about " + row[3]
			}
			if t.Cost > 0 {
				row = append(row, fmt.Sprintf("$%.4f", t.Cost))
			}
			return row
		})
	})
	cmd.Flags().IntVar(&days, "days", 30, "go back this many days")
	return cmd
}

func (c *cli) traceCmd() *cobra.Command {
	return c.command("trace [ID]", "Show a run's prompt, tool calls, changes and tokens; with no ID, the latest",
		cobra.MaximumNArgs(1), func(args []string) error {
			text, err := c.app.Meter.Trace(words(args))
			if err != nil {
				return err
			}
			return c.showText(text)
		})
}
