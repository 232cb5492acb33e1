package cli

import (
	"cmp"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"chief/internal/surface/hook"
	"chief/internal/surface/mcp"
)

func workingDir() string {
	dir, _ := os.Getwd()
	return cmp.Or(dir, "/")
}

func (c *cli) hookCmd() *cobra.Command {
	cmd := c.bare("hook claude|codex", `Handle an agent's hook event, given on standard input
"chief connect" installs it. It always exits 0; "chief status" shows any failure.`,
		nil, func(args []string) error {
			if opts, err := c.options(); err == nil {
				hook.Run(opts, words(args), c.stdin, c.stdout)
			}
			return nil
		})
	// Exit code 2 would block the agent.
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, fault error) error {
		if dirs, err := c.dirs(); err == nil {
			dirs.NoteHook("flags", fault)
		}
		return nil
	})
	return cmd
}

func (c *cli) mcpCmd() *cobra.Command {
	var hooked bool
	cmd := c.bare("mcp", "Serve the tools to an agent, on standard input and output", cobra.NoArgs,
		func([]string) error {
			opts, err := c.options()
			if err != nil {
				return err
			}
			opts.Session = workingDir()
			opts.Progress = nil
			ctx, stop := untilSignal()
			defer stop()
			err = mcp.Serve(ctx, mcp.Options{
				App: opts, Version: version(), Actor: os.Getenv("CHIEF_ACTOR"), Hooked: hooked,
				Terminal: cmp.Or(terminalID(), strconv.Itoa(os.Getppid())),
			})
			if ctx.Err() != nil {
				return nil
			}
			return err
		})
	cmd.Flags().BoolVar(&hooked, "hooked", false, "do not tell the agent to call context first, as a hook gives it")
	return cmd
}
