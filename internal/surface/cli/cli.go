// Package cli is the command line. Data goes to stdout and all else to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/app/health"
	"chief/internal/app/install"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/operation"
)

// The exit codes.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitPartial = 3
)

// usageError is a mistake in the command itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errPartial ends a command that has reported what it could not do.
var errPartial = errors.New("partly done")

// cli is one run of a command.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dirs           func() (config.Dirs, error)
	actor          string

	vault, now string
	json       bool

	started bool // the arguments were accepted
	// app is the open vault, in a command that has one.
	app *app.App
}

// Main runs the process's command line and returns its exit code.
func Main() int {
	debug.SetGCPercent(200) // most commands then end before the first collection
	c := &cli{
		stdin:  os.Stdin,
		stdout: os.Stdout,
		stderr: os.Stderr,
		dirs:   config.UserDirs,
		actor:  actor(),
		vault:  os.Getenv("CHIEF_VAULT"),
	}
	return c.run(os.Args[1:])
}

// actor names who is typing, for the log.
func actor() string { return cmp.Or(os.Getenv("CHIEF_ACTOR"), insideAgent(), vault.User) }

// insideAgent names the coding agent that runs this command, if one does.
func insideAgent() string {
	if agent := agents.All.ByEnvironment(); agent != nil {
		return agent.Profile().Actor
	}
	return ""
}

func (c *cli) run(args []string) int {
	root := c.root()
	root.SetArgs(dashesAsText(root, append([]string{}, args...)))
	cmd, err := root.ExecuteC()
	if c.app != nil {
		_ = c.app.Close()
	}
	_, misused := errors.AsType[usageError](err)
	_, badInput := errors.AsType[operation.BadInput](err)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errPartial):
		return exitPartial
	case misused || badInput || !c.started:
		c.say("chief: %s\nUsage: %s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.UseLine(),
			cmd.CommandPath())
		return exitUsage
	}
	c.say("chief: %v", err)
	return exitFailed
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "chief",
		Short: "A chief of staff that lives in a folder of markdown",
		Long: `A chief of staff that lives in a folder of markdown.

Start with "chief demo" or "chief init DIR".
Exit codes: 0 done, 1 failed, 2 wrong usage, 3 partly done.`,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand") || strings.HasPrefix(err.Error(), "bad flag") {
			return fmt.Errorf("%w; put -- before text that starts with a dash", err)
		}
		return err
	})
	flags := root.PersistentFlags()
	flags.StringVar(&c.vault, "vault", c.vault, "the vault's `folder` (or set CHIEF_VAULT)")
	flags.BoolVar(&c.json, "json", false, "print data as JSON")
	flags.StringVar(&c.now, "now", "", "run as of this RFC 3339 `time`")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Set up", c.initCmd(), c.demoCmd(), c.statusCmd(), c.doctorCmd())
	group("Read", c.briefCmd(), c.contextCmd(), c.searchCmd(), c.linksCmd())
	group("Sources", c.agendaCmd(), c.mailCmd(), c.meetingsCmd())
	group("Remember", c.taskCmd(), c.threadCmd(), c.decideCmd(), c.preferCmd(), c.goalCmd(), c.noteCmd(),
		c.moveCmd(), c.remindCmd(),
		c.journalCmd(), c.personCmd(), c.projectCmd())
	group("Ask and answer", c.askCmd(), c.inboxCmd(), c.answerCmd(), c.snoozeCmd(), c.webCmd())
	group("Review", c.logCmd(), c.showCmd(), c.undoCmd(), c.acceptCmd())
	group("With a model", c.runCmd(), c.chatCmd(), c.skillCmd(), c.captureCmd(), c.usageCmd(), c.traceCmd())
	group("Agents", c.fleetCmd(), c.pulseCmd(), c.connectCmd(), c.disconnectCmd(), c.mcpCmd(), c.hookCmd())
	group("Run", c.tickCmd(), c.daemonCmd(), c.serviceCmd(), c.routineCmd(), c.syncCmd(), c.homeCmd(), c.pauseCmd(),
		c.resumeCmd())
	for _, cmd := range root.Commands() {
		cmd.SuggestFor = map[string][]string{
			"decide": {"decision"},
			"prefer": {"preference"},
			"task":   {"todo"},
			"agenda": {"calendar"},
			"run":    {"wrap-up"},
		}[cmd.Name()]
	}
	return root
}

// release is set by the linker.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(release, "dev")
}

// bare builds a command that opens no vault. The first line of help is its summary.
func (c *cli) bare(use, help string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	summary, _, _ := strings.Cut(help, "\n")
	return &cobra.Command{Use: use, Short: summary, Long: help, Args: plainly(args),
		RunE: func(_ *cobra.Command, args []string) error {
			c.started = true
			return run(args)
		}}
}

// plainly words a wrong number of arguments for a person. The usage follows it.
func plainly(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err == nil || cmd.HasSubCommands() {
			return err
		}
		for n := range args {
			if check(cmd, args[:n]) == nil {
				return errors.New("there are too many arguments; put quotes around one that has spaces")
			}
		}
		return errors.New("an argument is missing")
	}
}

// command builds a command that works on the vault.
func (c *cli) command(use, help string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	return c.bare(use, help, args, func(args []string) error {
		opts, err := c.options()
		if err != nil {
			return err
		}
		c.app, err = app.Open(opts)
		if err != nil {
			return err
		}
		for _, w := range c.app.Warnings {
			c.say("warning: %v", w)
		}
		return run(args)
	})
}

// parent builds a command that only holds others. Alone, it runs the first.
func parent(use, summary string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: summary, Args: cobra.NoArgs, RunE: children[0].RunE}
	cmd.AddCommand(children...)
	return cmd
}

func (c *cli) options() (app.Options, error) {
	dirs, err := c.dirs()
	opts := app.Options{Dirs: dirs, Vault: c.vault}
	if isTerminal(c.stderr) {
		opts.Progress = c.progressBar()
	}
	if c.now != "" {
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			return opts, usagef("--now %q is not a time such as 2027-01-04T07:00:00Z", c.now)
		}
		opts.Shift = time.Until(now)
	}
	return opts, err
}

// untilSignal is the context of a command that runs for long. A second signal
// ends the process at once.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// words joins arguments, so that a sentence needs no quotes.
func words(args []string) string { return strings.Join(args, " ") }

// lists reports whether a command that takes text was asked for its list instead.
func lists(args []string) bool { return len(args) == 0 || words(args) == "list" || words(args) == "ls" }

func (c *cli) installer() install.Installer { return install.For(c.app) }

func (c *cli) checker() health.Checker { return health.For(c.app) }
