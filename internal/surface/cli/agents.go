package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/app/config"
	"chief/internal/app/install"
	"chief/internal/brain/memory"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/agents"
)

func (c *cli) connectCmd() *cobra.Command {
	var dryRun, everywhere bool
	var cmd *cobra.Command
	cmd = c.command("connect "+strings.Join(agents.All.Connectable().Names(), "|")+"|other",
		`Connect an agent, a model, a source or a chat
An agent gets the vault's context, tools and skills.
It lists what it changes, keeps your other settings and is safe to repeat. For any
other agent it prints the MCP settings to paste.`,
		cobra.ExactArgs(1), func(args []string) error {
			agent := agents.All.Connectable().Named(args[0])
			if agent == nil {
				return c.showSnippet(args[0])
			}
			if cmd.Flags().Changed("everywhere") && dryRun {
				c.say("It would set agents.everywhere = %v in %s.", everywhere,
					c.app.Options.Dirs.Short(c.app.Options.Dirs.ConfigFile))
			} else if cmd.Flags().Changed("everywhere") {
				if err := c.installer().SetEverywhere(everywhere); err != nil {
					return err
				}
			}
			return c.connect(agent, dryRun)
		})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list what would change")
	cmd.Flags().BoolVar(&everywhere, "everywhere", false,
		"take part in sessions in every folder; --everywhere=false ends that")
	cmd.AddCommand(append(c.connectSourceCmds(), c.connectModelCmd(), c.connectTelegramCmd(), c.connectSlackCmd())...)
	return cmd
}

func (c *cli) connect(agent agentcli.Agent, dryRun bool) error {
	steps, err := c.installer().Connect(agent, dryRun)
	if err != nil {
		return err
	}
	if err := c.showSteps(c.app.Options.Dirs, steps, dryRun); err != nil || dryRun {
		return err
	}
	profile := agent.Profile()
	switch {
	case !profile.HasHooks: // it gets the context only by asking
	case c.app.Machine.Agents.Everywhere:
		c.say("New %s sessions start with your context in every folder.", profile.Title)
	default:
		c.say("New %s sessions start with your context in the vault, and in folders that you add with `chief "+
			"project NAME --dir PATH`.", profile.Title)
	}
	if profile.AfterConnect != "" && (len(steps) > 0 || !profile.HasHooks) {
		c.say("%s", profile.AfterConnect)
	}
	return nil
}

func (c *cli) showSteps(dirs config.Dirs, steps []agentcli.Step, dryRun bool) error {
	if dryRun {
		c.say("A dry run: nothing is changed.")
	}
	return showList(c, steps, "That is set up already, so nothing was changed.", func(s agentcli.Step) []string {
		return []string{s.Action, dirs.Short(s.File), s.Kind + ": " + s.What}
	})
}

func (c *cli) showSnippet(name string) error {
	reach, err := c.installer().Reach()
	if err != nil {
		return err
	}
	var snippet struct {
		Servers struct {
			Chief agentcli.Server `json:"chief"`
		} `json:"mcpServers"`
	}
	snippet.Servers.Chief = reach.Server()
	text, _ := json.MarshalIndent(snippet, "", "  ")
	c.say("Nothing was changed: chief sets up only %s. For %q, add this to its MCP settings\n"+
		"and have it read %s.", agents.All.Connectable().Choices(), name, c.app.Vault.Abs("AGENTS.md"))
	return c.show(snippet, string(text))
}

func (c *cli) disconnectCmd() *cobra.Command {
	var dryRun bool
	connectable := agents.All.Connectable()
	use := "disconnect " + strings.Join(connectable.Names(), "|")
	cmd := c.bare(use, "Remove what connect added, and nothing else", cobra.ExactArgs(1), func(args []string) error {
		dirs, err := c.dirs()
		if err != nil {
			return err
		}
		agent := connectable.Named(args[0])
		if agent == nil {
			return usagef("%q is not %s", args[0], connectable.Choices())
		}
		steps, err := install.Disconnect(dirs, agent, dryRun)
		if err != nil {
			return err
		}
		return c.showSteps(dirs, steps, dryRun)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list what would change")
	cmd.AddCommand(c.disconnectSourceCmds()...)
	return cmd
}

// offerAgents is the part of set-up that reaches outside the vault, so it does
// nothing without a yes.
func (c *cli) offerAgents(ask bool) error {
	var connected []agentcli.Agent
	p := c.prompter()
	for _, agent := range agents.All.Connectable() {
		profile := agent.Profile()
		if !agentcli.Installed(agent, c.app.Options.Dirs.Home) || c.app.Options.Dirs.Connected(agent) {
			continue
		}
		if !ask {
			c.say("Found %s. To give it this vault, run `chief connect %s`.", profile.Title, profile.Name)
			continue
		}
		yes, err := p.confirm(true, "Connect %s, so that it starts with your context and can write here?",
			profile.Title)
		if err != nil {
			return err
		}
		if !yes {
			continue
		}
		if err := c.connect(agent, false); err != nil {
			c.say("warning: %v", err)
		} else {
			connected = append(connected, agent)
		}
	}
	for _, dir := range c.installer().Unregistered(connected) {
		name := filepath.Base(dir)
		yes, err := p.confirm(false, "Should sessions in %s get your context too, as the project %q?",
			c.app.Options.Dirs.Short(dir), name)
		if err != nil {
			return err
		}
		if yes {
			if _, _, err := c.installer().Register(c.actor, name, dir, memory.SubjectEdit{New: true}); err != nil {
				c.say("warning: %v", err)
			}
		}
	}
	return nil
}
