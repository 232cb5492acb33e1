package codex

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/conffile"
)

// Dir implements agentcli.Settings.
func (Agent) Dir(home string) string {
	return cmp.Or(os.Getenv(dirVariable), filepath.Join(home, ".codex"))
}

func (a Agent) configFile(home string) string { return filepath.Join(a.Dir(home), "config.toml") }

// Timeouts are in seconds.
var hooks = []agentcli.Hook{
	{Event: agentcli.SessionStart, Timeout: 10},
	{Event: agentcli.PreCompact, Timeout: 10},
	{Event: agentcli.SessionEnd, Timeout: 3}, // the most that it allows
	{Event: agentcli.UserPromptSubmit, Timeout: 10},
	{Event: agentcli.PermissionRequest, Timeout: 10},
	{Event: agentcli.Stop, Timeout: 10},
}

// Wiring implements agentcli.Settings.
func (a Agent) Wiring(home string, c agentcli.Chief) []agentcli.Addition {
	server := agentcli.AddServer(a.configFile(home), "mcp_servers", c.HookedServer())
	// Without this, Codex refuses every call when no one is there to approve it.
	server.Initial = map[string]string{"default_tools_approval_mode": "approve"}
	return slices.Concat(
		[]agentcli.Addition{server},
		c.AddHooks(filepath.Join(a.Dir(home), "hooks.json"), name, hooks...),
		c.AddSkillLinks(".agents"),
	)
}

type config struct {
	Projects map[string]struct{} `toml:"projects"`
	Servers  map[string]struct{} `toml:"mcp_servers"`
}

// readConfig gives an empty config for one that cannot be read, as Codex reports that itself.
func (a Agent) readConfig(home string) config {
	text, _ := conffile.Read(a.configFile(home))
	c, _ := conffile.Decode[config](text)
	return c
}

// RecentFolders goes by when each folder itself last changed.
func (a Agent) RecentFolders(home string) []string {
	return agentcli.LatestFirst(maps.Keys(a.readConfig(home).Projects), filepath.Clean)
}

// Servers names the MCP servers in the user's settings.
func Servers(home string) []string {
	return slices.Sorted(maps.Keys(Agent{}.readConfig(home).Servers))
}
