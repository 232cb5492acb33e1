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

// WhoAmI finds the terminal whose agent runs this process. agentName is the agent that
// the environment names, if any.
func (f *Fleet) WhoAmI(ctx context.Context, agentName string) (Caller, error) {
	all, _ := f.scan(ctx, true) // a fault shows in the order itself
	processes, err := f.ListProcesses(ctx)
	if err != nil {
		return Caller{}, err
	}
	ancestors := processes.Ancestors(os.Getpid())
	for _, s := range live(all) {
		if slices.ContainsFunc(s.PIDs, func(pid int) bool { return slices.Contains(ancestors, pid) }) {
			return Caller{Terminal: s.Terminal}, nil
		}
	}
	const outsideFleet = "only a Director can do that, and this agent is in no terminal of the fleet"
	if agent := f.Agents.Named(agentName); agent != nil && agent.Profile().WrongPaneAdvice != "" {
		return Caller{}, errors.New(outsideFleet + "; " + agent.Profile().WrongPaneAdvice)
	}
	pane := terminal.OwnPane()
	for _, s := range live(all) {
		if pane != "" && strings.HasSuffix(s.Pane.ID, pane) {
			return Caller{Terminal: s.Terminal}, nil
		}
	}
	if agentName != "" {
		return Caller{}, errors.New(outsideFleet)
	}
	return Caller{}, nil
}

// may enforces the chain of command. A Worker can only speak to its Director.
func (c Caller) may(s observation, speaking bool) error {
	if c.Chief && s.Role == Worker {
		return fmt.Errorf("%s is a Worker, so go through %s", s.Name, s.Director)
	}
	isOwnWorker := c.Role == Director && sameName(s.Director, c.Name)
	isOwnDirector := c.Role == Worker && sameName(c.Director, s.Pane.Name)
	if c.Name == "" || isOwnWorker || isOwnDirector && speaking {
		return nil
	}
	return fmt.Errorf("%s is not a Worker of %s; a Director reaches only its own Workers, "+
		"and a Worker only its Director. Use `chief ask` for the user", s.Name, c.Name)
}
