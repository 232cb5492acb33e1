// Package gemini is Gemini CLI. chief only recognises the commands that it runs, so
// that they are not taken for the user's.
package gemini

import "chief/internal/connector/agentcli"

// Agent implements agentcli.Agent.
type Agent struct{ agentcli.Defaults }

// Profile implements agentcli.Agent.
func (Agent) Profile() agentcli.Profile {
	return agentcli.Profile{
		Name:            "gemini",
		Title:           "Gemini CLI",
		Actor:           "gemini",
		MarkerVariables: []string{"GEMINI_CLI"},
	}
}
