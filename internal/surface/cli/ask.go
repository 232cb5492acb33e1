package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"chief/internal/brain/desk"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/operation"
)

func (c *cli) askCmd() *cobra.Command {
	var r operation.Question
	var facts []string
	var wait bool
	var timeout time.Duration
	cmd := c.command("ask QUESTION", `Put a question in the inbox

The same open question from the same source is filed once. With --wait it blocks
until the answer comes and prints it; a withdrawn ask exits 1.`,
		cobra.MinimumNArgs(1), func(args []string) error {
			r.Text = words(args)
			for _, fact := range facts {
				label, text, ok := strings.Cut(fact, "=")
				if !ok {
					return usagef("--fact %q is not written as 'Label=text'", fact)
				}
				r.Facts = append(r.Facts, desk.Fact{Label: label, Text: text})
			}
			asker := c.caller()
			asker.Terminal = terminalID()
			ask, change, err := operation.Ask.Run(context.Background(), asker, r)
			if err != nil || !wait && timeout == 0 {
				return c.saved(ask, ask.ID+"  "+ask.Path, change, err)
			}
			return c.waitFor(ask, timeout)
		})
	f := cmd.Flags()
	f.StringArrayVar(&r.Options, "option", nil, "a box, as `'Label=text to send'`; repeat for more")
	f.StringArrayVar(&facts, "fact", nil, "a line that helps to decide, as `'Label=text'`; repeat for more")
	f.StringVar(&r.From, "from", "", "the `name` of who asks")
	f.StringVar(&r.Key, "key", "", "an `id` for this occurrence, in place of its wording")
	f.StringVar(&r.Task, "task", "", "withdraw the ask when the task with this `id` closes")
	f.StringVar(&r.Thread, "thread", "", "withdraw the ask when the thread with this `name` closes")
	f.StringVar(&r.Project, "project", "", "link the ask to the project with this `name`")
	f.BoolVar(&wait, "wait", false, "block until it is answered, and print the answer")
	f.DurationVar(&timeout, "timeout", 0, "wait, but give up after this long, such as 30m")
	return cmd
}

// terminalID tells apart two terminals that ask the same thing.
func terminalID() string {
	if pane := os.Getenv("TMUX_PANE"); pane != "" {
		return os.Getenv("TMUX") + pane
	}
	var session string
	if tty, err := os.Open("/dev/tty"); err == nil {
		defer tty.Close()
		id, _ := unix.Getsid(0)
		session = strconv.Itoa(id)
	}
	// An agent runs its commands with no terminal, but names its session.
	return cmp.Or(os.Getenv("CMUX_SURFACE_ID"), agents.All.Session(), session, os.Getenv("TERM_SESSION_ID"))
}

func (c *cli) waitFor(ask desk.Ask, timeout time.Duration) error {
	ctx, stop := untilSignal()
	defer stop()
	if timeout > 0 {
		ctx, stop = context.WithTimeoutCause(ctx, timeout, errors.New("no answer within "+timeout.String()))
		defer stop()
	}
	c.say("Waiting for an answer to %s (%s).", ask.ID, ask.Path)
	n, err := c.app.Operations.Clerk.Wait(ctx, ask.ID)
	switch {
	case err != nil:
		return err
	case n.Status != desk.Delivered:
		return fmt.Errorf("ask %s got no answer: %s", n.ID, cmp.Or(n.Receipt, string(n.Status)))
	case !c.json && !isTerminal(c.stdout):
		_, err := fmt.Fprintln(c.stdout, n.Answer) // a script gets it word for word
		return err
	}
	return c.show(n.Ask, n.Answer)
}
