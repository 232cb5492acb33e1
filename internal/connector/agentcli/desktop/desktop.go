// Package desktop is Claude Desktop, which reaches chief only over MCP.
package desktop

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"chief/internal/connector/agentcli"
)

// Agent implements agentcli.Agent.
type Agent struct{ agentcli.Defaults }

// Profile implements agentcli.Agent.
func (Agent) Profile() agentcli.Profile {
	return agentcli.Profile{
		Name:       "claude-desktop",
		Title:      "Claude Desktop",
		Actor:      "claude-desktop",
		ClientName: "claude-ai",
		AfterConnect: "Restart Claude Desktop. Add this to your profile's instructions: " +
			`"Call chief's context tool first in every conversation."`,
	}
}

// Dir implements agentcli.Settings.
func (Agent) Dir(home string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library/Application Support/Claude")
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "Claude")
}

// Wiring implements agentcli.Settings.
func (a Agent) Wiring(home string, c agentcli.Chief) []agentcli.Addition {
	file := filepath.Join(a.Dir(home), "claude_desktop_config.json")
	return []agentcli.Addition{agentcli.AddServer(file, "mcpServers", c.Server())}
}
