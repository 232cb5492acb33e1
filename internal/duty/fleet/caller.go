package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/terminal"
)

// Caller is who gives an order. The zero Caller is the user, whom the chain does not bind.
type Caller struct {
	Terminal
	// Chief is set for the chief's own initiative.
	Chief bool
}

func (c Caller) String() string {
	if c.Chief {
		return vault.Chief
	}
	return cmp.Or(c.Name, vault.User)
}

// WhoAmI finds the terminal whose agent runs this process. The agent is the one
// that the environment names, if any.
func (f *Fleet) WhoAmI(ctx context.Context, agent string) (Caller, error) {
	all, _ := f.look(ctx, true) // a fault shows in the order itself
	processes, err := terminal.ListProcesses(ctx)
	if err != nil {
		return Caller{}, err
	}
	ancestors, pane := processes.Ancestors(os.Getpid()), cmp.Or(os.Getenv("TMUX_PANE"), os.Getenv("CMUX_SURFACE_ID"))
	for _, mine := range []func(sighting) bool{
		func(s sighting) bool {
			return slices.ContainsFunc(s.PIDs, func(pid int) bool { return slices.Contains(ancestors, pid) })
		},
		// Under Codex's shared daemon the pane is another terminal's.
		func(s sighting) bool {
			return pane != "" && agent != agentcli.Codex && strings.HasSuffix(s.Pane.ID, pane)
		},
	} {
		if i := slices.IndexFunc(live(all), mine); i >= 0 {
			return Caller{Terminal: live(all)[i].Terminal}, nil
		}
	}
	if agent != "" {
		return Caller{}, errors.New("only a Director can do that, and this agent is in no terminal of the fleet; Codex must be started with --no-daemon")
	}
	return Caller{}, nil
}

// may enforces the chain of command. A Worker can only speak to its Director.
func (c Caller) may(s sighting, speaking bool) error {
	switch {
	case c.Chief && s.Role == Worker:
		return fmt.Errorf("%s is a Worker, so go through %s", s.Name, s.Director)
	case c.Name == "", c.Role == Director && sameName(s.Director, c.Name), speaking && c.Role == Worker && sameName(c.Director, s.Pane.Name):
		return nil
	}
	return fmt.Errorf("%s is not a Worker of %s; a Director reaches only its own Workers, and a Worker only its Director. Use `chief ask` for the user", s.Name, c.Name)
}
