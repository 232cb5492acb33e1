// Package claude is Claude Code.
package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/connector/agentcli"
)

const (
	name        = "claude"
	dirVariable = "CLAUDE_CONFIG_DIR"
	pidVariable = "CLAUDE_PID"
)

// Agent implements agentcli.Agent.
type Agent struct{ agentcli.Defaults }

// Profile implements agentcli.Agent.
func (Agent) Profile() agentcli.Profile {
	return agentcli.Profile{
		Name:              name,
		Title:             "Claude Code",
		Actor:             "claude-code",
		ClientName:        "claude-code",
		MarkerVariables:   []string{"CLAUDECODE"},
		SessionVariable:   pidVariable,
		SettingsVariables: []string{dirVariable},
		ProjectDir:        ".claude",
		HasHooks:          true,
		Command:           []string{name},
		ReportsStatus:     true,
		AnswersByHook:     true,
		PastePlaceholders: []string{"[Pasted", "[Image"},
	}
}

// IsProcess knows the npm package and the native installer's versions too.
func (Agent) IsProcess(args []string) bool {
	path, program := agentcli.Program(args)
	return program == name || strings.Contains(path, "/claude-code/cli") || strings.Contains(path, "/claude/versions/")
}

// Status reads the file that each process keeps about itself.
func (a Agent) Status(home string, pid int) agentcli.Status {
	var status agentcli.Status
	data, _ := os.ReadFile(filepath.Join(a.Dir(home), "sessions", fmt.Sprint(pid, ".json")))
	_ = json.Unmarshal(data, &status) // without it, the screen decides
	return status
}

var exitWords = []string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}

// AsMessage puts a word before a command, since Claude Code skips white space there.
func (Agent) AsMessage(words string) string {
	words = agentcli.Printable(words)
	if strings.HasPrefix(words, "/") || slices.Contains(exitWords, strings.ToLower(words)) {
		words = "Reply: " + words
	}
	return agentcli.AsText(words)
}
