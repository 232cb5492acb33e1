package cli

import (
	"context"
	"os"
	"strings"

	"chief/internal/app/config"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/owntool"
	"chief/internal/connector/secret"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const secretForms = "env:NAME, file:PATH, cmd:COMMAND or keyring:NAME"

// connecting builds a command that tests an account and saves it.
func (c *cli) connecting(
	use, help string,
	args cobra.PositionalArgs,
	connect func(ctx context.Context, args []string) (string, error),
) *cobra.Command {
	return c.command(use, help, args, func(args []string) error {
		ctx, stop := untilSignal()
		defer stop()
		ctx, cancel := context.WithTimeout(ctx, source.DaemonWait)
		defer cancel()
		found, err := connect(ctx, args)
		if err != nil {
			return err
		}
		return c.showText(found + " Saved in " + c.app.Options.Dirs.Short(c.app.Options.Dirs.ConfigFile) + ".")
	})
}

// askSecret fills in a secret that no flag gave, at a terminal and unseen.
func (c *cli) askSecret(ref *secret.Ref, what, flag string) error {
	if *ref != "" {
		return nil
	}
	if !c.interactive() {
		return usagef("give --%s, as %s", flag, secretForms)
	}
	c.say("%s (kept in the machine's config, and not shown):", what)
	typed, err := term.ReadPassword(int(os.Stdin.Fd()))
	*ref = secret.Ref(strings.TrimSpace(string(typed)))
	return err
}

func secretFlag(cmd *cobra.Command, ref *secret.Ref, name, what string) {
	cmd.Flags().StringVar((*string)(ref), name, "", "`where` "+what+" is: "+secretForms)
}

func (c *cli) connectCalendarCmd() *cobra.Command {
	var account calendar.Account
	var calDAV bool
	cmd := c.connecting("calendar NAME URL|FILE", `Add a calendar: an ICS feed, a file or a CalDAV account
  chief connect calendar work https://example.com/private.ics
  chief connect calendar home https://dav.example.com/ --caldav --user ann`, cobra.ExactArgs(2),
		func(ctx context.Context, args []string) (string, error) {
			account.URL = secret.Ref(args[1])
			if calDAV {
				account.URL = ""
				account.CalDAV = args[1]
			}
			if account.User != "" {
				if err := c.askSecret(&account.Password, "App password", "password"); err != nil {
					return "", err
				}
			}
			return c.installer().ConnectCalendar(ctx, args[0], account)
		})
	cmd.Flags().BoolVar(&calDAV, "caldav", false, "the address is a CalDAV server's")
	cmd.Flags().StringVar(&account.User, "user", "", "the `name` to sign in with")
	cmd.Flags().StringSliceVar(&account.Addresses, "address", nil,
		"your mail `address`, to leave out what you declined")
	secretFlag(cmd, &account.Password, "password", "the password")
	return cmd
}

func (c *cli) connectMailCmd() *cobra.Command {
	var account mail.Account
	cmd := c.connecting("mail NAME HOST USER", `Add an IMAP mailbox, over TLS
  chief connect mail work imap.example.com ann@example.com --password keyring:work-mail`, cobra.ExactArgs(3),
		func(ctx context.Context, args []string) (string, error) {
			account.Host = args[1]
			account.User = args[2]
			if account.Token == "" {
				if err := c.askSecret(&account.Password, "App password", "password"); err != nil {
					return "", err
				}
			}
			return c.installer().ConnectMail(ctx, args[0], account)
		})
	secretFlag(cmd, &account.Password, "password", "the app password")
	secretFlag(cmd, &account.Token, "oauth-token", "an OAuth access token")
	cmd.Flags().StringSliceVar(&account.Addresses, "address", nil, "another `address` of yours")
	cmd.Flags().BoolVar(&account.StartTLS, "starttls", false,
		"the server starts in plain text, and must then switch to TLS")
	cmd.Flags().StringVar(&account.CAFile, "ca-file", "", "trust the certificate in this `file`")
	return cmd
}

func (c *cli) connectMeetingsCmd() *cobra.Command {
	var s meeting.Source
	var notion bool
	cmd := c.connecting("meetings NAME FOLDER|DATABASE", `Add a folder of transcripts, or a Notion database
For Notion, make an integration that can read content, and share the database with it.`, cobra.ExactArgs(2),
		func(ctx context.Context, args []string) (string, error) {
			s.Folder = args[1]
			if notion || s.Token != "" || strings.HasPrefix(args[1], "https://") {
				s.Folder = ""
				s.Notion = args[1]
				if err := c.askSecret(&s.Token, "The integration's token", "token"); err != nil {
					return "", err
				}
			}
			return c.installer().ConnectMeetings(ctx, args[0], s)
		})
	cmd.Flags().BoolVar(&notion, "notion", false, "it is a Notion database's id")
	secretFlag(cmd, &s.Token, "token", "Notion's token")
	cmd.Flags().StringVar(&s.APIURL, "api-url", "", "another `address` for Notion's API")
	return cmd
}

func envFlag(cmd *cobra.Command) func() map[string]secret.Ref {
	pairs := cmd.Flags().StringArray("env", nil, "`NAME=VALUE` for the program; the value can be "+secretForms)
	return func() map[string]secret.Ref {
		env := map[string]secret.Ref{}
		for _, pair := range *pairs {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = secret.Ref(value)
		}
		return env
	}
}

func (c *cli) connectServerCmd() *cobra.Command {
	var server owntool.Server
	var env func() map[string]secret.Ref
	cmd := c.connecting("server NAME URL|-- PROGRAM [ARG]...", "Add an MCP server, whose tools skills can then use",
		cobra.MinimumNArgs(2), func(ctx context.Context, args []string) (string, error) {
			server.Command = args[1:]
			server.Env = env()
			if strings.Contains(args[1], "://") {
				server.Command = nil
				server.URL = args[1]
			}
			return c.installer().ConnectServer(ctx, args[0], server)
		})
	env = envFlag(cmd)
	cmd.Flags().StringSliceVar(&server.ReadOnly, "read-only", nil, "`tools` that need no approval")
	secretFlag(cmd, &server.Token, "token", "a bearer token")
	return cmd
}

func (c *cli) connectToolCmd() *cobra.Command {
	var tool owntool.Command
	var env func() map[string]secret.Ref
	cmd := c.connecting("tool NAME -- PROGRAM [ARG]...",
		"Add a fixed command as a tool; {name} in an argument stands for a value", cobra.MinimumNArgs(2),
		func(_ context.Context, args []string) (string, error) {
			tool.Command = args[1:]
			tool.Env = env()
			return c.installer().ConnectTool(args[0], tool)
		})
	env = envFlag(cmd)
	cmd.Flags().StringVar(&tool.Description, "description", "", "what it does, for the model")
	cmd.Flags().BoolVar(&tool.ReadOnly, "read-only", false, "it changes nothing, so it needs no approval")
	return cmd
}

func (c *cli) connectSourceCmds() []*cobra.Command {
	return []*cobra.Command{
		c.connectCalendarCmd(), c.connectMailCmd(), c.connectMeetingsCmd(), c.connectServerCmd(), c.connectToolCmd(),
		c.connecting("taskwarrior", "Make Taskwarrior the place for new tasks", cobra.NoArgs,
			func(ctx context.Context, _ []string) (string, error) { return c.installer().ConnectTaskwarrior(ctx) }),
	}
}

func (c *cli) disconnectSourceCmds() (commands []*cobra.Command) {
	tables := map[string]string{
		"calendar NAME": "calendars", "mail NAME": "mail", "meetings NAME": "meetings", "server NAME": "mcp",
		"tool NAME": "tools", "model NAME": "models", "taskwarrior": "tasks",
	}
	for name := range new(config.ChatTables).Chats() {
		tables[name] = name
	}
	for use, table := range tables {
		commands = append(commands, c.bare(use, "Remove it from this machine's config",
			cobra.ExactArgs(strings.Count(use, " ")), func(args []string) error {
				dirs, err := c.dirs()
				if err != nil {
					return err
				}
				return dirs.Forget(append([]string{table}, args...)...)
			}))
	}
	return commands
}
