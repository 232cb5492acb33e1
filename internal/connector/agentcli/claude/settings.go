package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/conffile"
)

// Dir implements agentcli.Settings.
func (Agent) Dir(home string) string {
	return cmp.Or(os.Getenv(dirVariable), filepath.Join(home, ".claude"))
}

// stateFile lists its MCP servers and the folders that it was used in.
func stateFile(home string) string {
	return filepath.Join(cmp.Or(os.Getenv(dirVariable), home), ".claude.json")
}

// Timeouts are in seconds, and longer than the hook's own deadline.
var hooks = []agentcli.Hook{
	{Event: agentcli.PreToolUse, Matcher: toolPrefix + ".*", Timeout: 10},
	{Event: agentcli.SessionStart, Timeout: 10},
	{Event: agentcli.PreCompact, Timeout: 10},
	{Event: agentcli.SessionEnd, Timeout: 3},
	{Event: agentcli.UserPromptSubmit, Timeout: 10},
	{Event: agentcli.PermissionRequest, Timeout: 12 * 60 * 60}, // it waits beside the dialog
	{Event: agentcli.Stop, Timeout: 10},
}

// Wiring also keeps its file tools out of chief's own folders.
func (a Agent) Wiring(home string, c agentcli.Chief) []agentcli.Addition {
	settings := filepath.Join(a.Dir(home), "settings.json")
	all := []agentcli.Addition{agentcli.AddServer(stateFile(home), "mcpServers", c.HookedServer())}
	all = append(all, c.AddHooks(settings, name, hooks...)...)
	// A rule is a gitignore pattern, and // starts an absolute one.
	escape := strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)
	for _, dir := range c.Private {
		rule := "Edit(/" + escape.Replace(dir) + "/**)"
		all = append(all, agentcli.AddDenyRule(settings, rule, "permissions", "deny"))
	}
	return append(all, c.AddSkillLinks(".claude")...)
}

var notInFolderName = agentcli.Pattern(`[^A-Za-z0-9]`)

// RecentFolders goes by when each folder's sessions last changed.
func (a Agent) RecentFolders(home string) []string {
	var state struct{ Projects map[string]struct{} }
	text, _ := conffile.Read(stateFile(home)) // with no list there is nothing to offer
	_ = json.Unmarshal([]byte(text), &state)
	return agentcli.LatestFirst(maps.Keys(state.Projects), func(dir string) string {
		return filepath.Join(a.Dir(home), "projects", notInFolderName().ReplaceAllString(dir, "-"))
	})
}
