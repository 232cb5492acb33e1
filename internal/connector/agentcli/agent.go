// Package agentcli knows the coding agents: where they keep their settings, and
// what their hooks say.
package agentcli

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"chief/internal/connector/conffile"
)

// The agents that chief can connect to.
const (
	Claude  = "claude"
	Codex   = "codex"
	Desktop = "claude-desktop"
)

// Agent is one of them, as installed for a user.
type Agent struct {
	Name, Title string
	// Dir holds its settings, and Servers is the file that lists its MCP servers.
	Dir, Servers string
}

// Known lists the agents, placed by their own environment variables.
func Known(home string) []Agent {
	claude, codex := os.Getenv("CLAUDE_CONFIG_DIR"), cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	desktop := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "Claude")
	if runtime.GOOS == "darwin" {
		desktop = filepath.Join(home, "Library/Application Support/Claude")
	}
	return []Agent{
		{Claude, "Claude Code", cmp.Or(claude, filepath.Join(home, ".claude")), filepath.Join(cmp.Or(claude, home), ".claude.json")},
		{Codex, "Codex", codex, filepath.Join(codex, "config.toml")},
		{Desktop, "Claude Desktop", desktop, filepath.Join(desktop, "claude_desktop_config.json")},
	}
}

// Installed reports whether the user has the agent. It does not run it.
func (a Agent) Installed() bool {
	_, noProgram := exec.LookPath(a.Name)
	_, noDir := os.Stat(a.Dir)
	return noProgram == nil || noDir == nil
}

// RecentFolders lists the folders that the agent has been used in and that still
// exist, the latest first.
func (a Agent) RecentFolders() []string {
	type settings struct {
		Projects map[string]struct{} `json:"projects" toml:"projects"`
	}
	var s settings
	text, _ := conffile.Read(a.Servers) // with no list there is nothing to offer
	if a.Name == Codex {
		s, _ = conffile.Decode[settings](text)
	} else {
		_ = json.Unmarshal([]byte(text), &s)
	}
	used, notInSlug := map[string]time.Time{}, regexp.MustCompile(`[^A-Za-z0-9]`)
	for dir := range s.Projects {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			used[dir] = info.ModTime()
			if sessions, err := os.Stat(filepath.Join(a.Dir, "projects", notInSlug.ReplaceAllString(dir, "-"))); err == nil {
				used[dir] = sessions.ModTime()
			}
		}
	}
	return slices.SortedFunc(maps.Keys(used), func(x, y string) int { return cmp.Or(used[y].Compare(used[x]), cmp.Compare(x, y)) })
}

// CodexServers names the MCP servers in the user's Codex settings.
func CodexServers(home string) []string {
	text, _ := conffile.Read(Known(home)[1].Servers)
	config, _ := conffile.Decode[struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}](text)
	return slices.Sorted(maps.Keys(config.Servers))
}
