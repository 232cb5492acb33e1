package cli

import (
	"cmp"
	"context"
	"errors"

	"chief/internal/connector/slack"
	"chief/internal/connector/telegram"

	"github.com/spf13/cobra"
)

func (c *cli) pairing(use, help string, connect func(context.Context) error) *cobra.Command {
	return c.command(use, help, cobra.NoArgs, func([]string) error {
		if insideAgent() != "" {
			return errors.New("whoever is paired can answer approvals, so run this in a terminal of your own")
		}
		ctx, stop := untilSignal()
		defer stop()
		if err := connect(ctx); err != nil {
			return err
		}
		if c.app.Home() != c.app.Machine.Host {
			c.say("Only %s, the home machine, listens and asks. This one delivers its routines.", c.app.Home())
		} else if c.app.DaemonPID() == 0 {
			c.say("No daemon is running, so replies wait for `chief tick`. `chief service install` starts one.")
		}
		return c.showText("Paired, and a test message was sent.")
	})
}

const telegramSteps = `Get asks and briefs in Telegram, and answer there
1. Send /newbot to @BotFather, and copy the token.
2. Run this, and send your bot the code that it shows.`

func (c *cli) connectTelegramCmd() *cobra.Command {
	var config telegram.Config
	cmd := c.pairing(telegram.Name, telegramSteps, func(ctx context.Context) error {
		known := c.app.Machine.Telegram
		config.Token = cmp.Or(config.Token, known.Token)
		config.APIURL = cmp.Or(config.APIURL, known.APIURL)
		if config.Token == "" {
			c.say("%s\n", telegramSteps)
		}
		if err := c.askSecret(&config.Token, "The bot's token", "token"); err != nil {
			return err
		}
		return c.installer().ConnectChat(ctx, telegram.Name, &config, func(bot, code string) {
			c.say("Within 10 minutes, send %s this code: %s\nOr open https://t.me/%s?start=%[2]s", bot, code, bot[1:])
		})
	})
	secretFlag(cmd, &config.Token, "token", "the bot's token")
	cmd.Flags().StringVar(&config.APIURL, "api-url", "", "another `address` for the Bot API")
	return cmd
}

var slackSteps = `Get asks and briefs in Slack, and answer there
1. At https://api.slack.com/apps choose Create New App, From a manifest, and paste:

` + slack.Manifest + `
2. Under Basic Information, make an app-level token with the scope connections:write.
3. Install the app, and copy its bot token.
4. Run this, and send the app the code that it shows, in a direct message.`

func (c *cli) connectSlackCmd() *cobra.Command {
	var config slack.Config
	cmd := c.pairing(slack.Name, slackSteps, func(ctx context.Context) error {
		known := c.app.Machine.Slack
		config.AppToken = cmp.Or(config.AppToken, known.AppToken)
		config.Channel = cmp.Or(config.Channel, known.Channel)
		config.APIURL = cmp.Or(config.APIURL, known.APIURL)
		config.Token = cmp.Or(config.Token, known.Token)
		if config.Token == "" {
			c.say("%s\n", slackSteps)
		}
		err := c.askSecret(&config.Token, "The bot token, xoxb-…", "token")
		if err != nil {
			return err
		}
		if err := c.askSecret(&config.AppToken, "The app-level token, xapp-…", "app-token"); err != nil {
			return err
		}
		return c.installer().ConnectChat(ctx, slack.Name, &config, func(bot, code string) {
			c.say("Within 10 minutes, send %s this code: %s", bot, code)
		})
	})
	secretFlag(cmd, &config.Token, "token", "the bot token")
	secretFlag(cmd, &config.AppToken, "app-token", "the app-level token")
	cmd.Flags().StringVar(&config.Channel, "channel", "",
		"the `id` of a channel for routines to deliver to; invite the app there")
	cmd.Flags().StringVar(&config.APIURL, "api-url", "", "another `address` for the Web API")
	return cmd
}
