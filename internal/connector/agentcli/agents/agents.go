// Package agents lists the coding agents that chief knows. Its tests are the contract
// that each must keep.
package agents

import (
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/claude"
	"chief/internal/connector/agentcli/codex"
	"chief/internal/connector/agentcli/desktop"
	"chief/internal/connector/agentcli/gemini"
)

// All has a line for each agent. The first is the one that the fleet starts by default.
var All = agentcli.List{
	claude.Agent{},
	codex.Agent{},
	desktop.Agent{},
	gemini.Agent{},
}
