// Package codex is OpenAI's Codex CLI.
package codex

import "chief/internal/connector/agentcli"

const (
	name        = "codex"
	dirVariable = "CODEX_HOME"
)

// Agent implements agentcli.Agent.
type Agent struct{ agentcli.Defaults }

// Profile implements agentcli.Agent.
func (Agent) Profile() agentcli.Profile {
	return agentcli.Profile{
		Name:              name,
		Title:             "Codex",
		Actor:             name,
		ClientName:        "codex-mcp-client",
		MarkerVariables:   []string{"CODEX_THREAD_ID", "CODEX_SANDBOX"},
		SessionVariable:   "CODEX_THREAD_ID",
		SettingsVariables: []string{dirVariable},
		ProjectDir:        ".codex",
		AfterConnect: "Codex runs hooks only once you trust them: " +
			"start `codex` and accept its question about them.",
		HasHooks:          true,
		CallsToolsUnasked: true,
		// Under its shared daemon, every session gets the first terminal's pane.
		Command:           []string{name, "--no-daemon"},
		WrongPaneAdvice:   "Codex must be started with --no-daemon",
		PastePlaceholders: []string{"[Pasted", "[Image"},
	}
}

// IsProcess implements agentcli.Terminal.
func (Agent) IsProcess(args []string) bool {
	_, program := agentcli.Program(args)
	return program == name
}
