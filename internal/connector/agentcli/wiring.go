package agentcli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

const (
	serverName = "chief"
	hookedFlag = "--hooked"
)

// Chief is how an agent is to reach chief.
type Chief struct {
	Program string
	Flags   []string // that every command needs
	Env     map[string]string
	Vault   string
	Skills  string   // the vault's skills folder
	Private []string // folders that the agent's file tools must not change
}

// Server is an entry in a list of MCP servers.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// Server returns the entry that starts `chief mcp`.
func (c Chief) Server(flags ...string) Server {
	return Server{Command: c.Program, Args: slices.Concat(c.Flags, []string{"mcp"}, flags), Env: c.Env}
}

type hookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// The kinds of Addition.
const (
	hookKind   = "hook"
	serverKind = "MCP server"
	ruleKind   = "deny rule"
	linkKind   = "link"
)

// Addition is one thing that connecting puts in an agent's settings.
type Addition struct {
	Kind  string          `json:"kind"`
	File  string          `json:"file"`
	Path  []string        `json:"path,omitempty"`
	Value json.RawMessage `json:"value"`
	// Shown is the value for a person to read.
	Shown string `json:"shown"`
}

func addition[T any](kind, file string, value T, shown string, path ...string) Addition {
	return Addition{kind, file, path, encode(value), shown}
}

func encode[T any](value T) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and lists of them
	return json.RawMessage(strings.TrimSpace(text.String()))
}

// Wiring lists what connects an agent to chief.
func (a Agent) Wiring(c Chief) []Addition {
	serverAt := func(table string, s Server) Addition {
		return addition(serverKind, a.Servers, s, shellquote.Join(append([]string{s.Command}, s.Args...)...), table, serverName)
	}
	command := shellquote.Join(slices.Concat([]string{c.Program}, c.Flags, []string{"hook", a.Name})...)
	hookAt := func(file, event, matcher string) Addition {
		seconds := 10 // the hook's own deadline is shorter
		if event == SessionEnd {
			seconds = 3 // the most that Codex allows
		} else if event == PermissionRequest && a.Name == Claude {
			seconds = 12 * 60 * 60 // it waits beside the dialog, which stays usable
		}
		return addition(hookKind, file, hookGroup{matcher, []hook{{"command", command, seconds}}}, event+" runs "+command, "hooks", event)
	}
	hooksAt := func(file string) (all []Addition) {
		for _, event := range []string{SessionStart, PreCompact, SessionEnd, UserPromptSubmit, PermissionRequest, Stop} {
			all = append(all, hookAt(file, event, ""))
		}
		return all
	}
	switch a.Name {
	case Claude:
		settings := filepath.Join(a.Dir, "settings.json")
		all := []Addition{serverAt("mcpServers", c.Server(hookedFlag)), hookAt(settings, PreToolUse, ToolPrefix+".*")}
		all = append(all, hooksAt(settings)...)
		for _, dir := range c.Private {
			// A rule is a gitignore pattern, and // starts an absolute one.
			rule := "Edit(/" + strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace(dir) + "/**)"
			all = append(all, addition(ruleKind, settings, rule, rule, "permissions", "deny"))
		}
		return append(all, c.skillLinks(".claude")...)
	case Codex:
		return slices.Concat([]Addition{serverAt("mcp_servers", c.Server(hookedFlag))}, hooksAt(filepath.Join(a.Dir, "hooks.json")), c.skillLinks(".agents"))
	}
	return []Addition{serverAt("mcpServers", c.Server())}
}

// skillLinks links the whole folder, or each skill if the user has a folder there.
func (c Chief) skillLinks(hidden string) []Addition {
	link := func(at, target string) Addition {
		relative, _ := filepath.Rel(filepath.Dir(at), target) // so that it holds on other machines
		return addition(linkKind, at, relative, "to "+relative)
	}
	dir := filepath.Join(c.Vault, hidden, "skills")
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return []Addition{link(dir, c.Skills)}
	}
	var links []Addition
	skills, _ := os.ReadDir(c.Skills)
	for _, skill := range skills {
		if skill.IsDir() {
			links = append(links, link(filepath.Join(dir, skill.Name()), filepath.Join(c.Skills, skill.Name())))
		}
	}
	return links
}
