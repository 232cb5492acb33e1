package agentcli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// ServerName is chief's name in a list of MCP servers.
const ServerName = "chief"

const hookedFlag = "--hooked"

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
	// Initial holds further keys for a new server entry. The user may change them later.
	Initial map[string]string `json:"-"`
}

func addition[T any](kind, file string, value T, shown string, path ...string) Addition {
	return Addition{Kind: kind, File: file, Path: path, Value: Encode(value), Shown: shown}
}

// Encode gives a plain value as JSON, with no HTML escapes.
func Encode[T any](value T) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and lists of them
	return json.RawMessage(strings.TrimSpace(text.String()))
}

// HookedServer is the entry for an agent whose hooks give it the context.
func (c Chief) HookedServer() Server { return c.Server(hookedFlag) }

// AddServer lists chief among the MCP servers in a table of a JSON or TOML file.
func AddServer(file, table string, s Server) Addition {
	shown := shellquote.Join(append([]string{s.Command}, s.Args...)...)
	return addition(serverKind, file, s, shown, table, ServerName)
}

// Hook is an event that is to run `chief hook`. Timeout is in the agent's own unit.
type Hook struct {
	Event, Matcher string
	Timeout        int
}

// AddHooks puts hooks in a JSON file, in the layout that most agents share.
func (c Chief) AddHooks(file, agent string, hooks ...Hook) []Addition {
	command := shellquote.Join(slices.Concat([]string{c.Program}, c.Flags, []string{"hook", agent})...)
	var all []Addition
	for _, h := range hooks {
		group := hookGroup{Matcher: h.Matcher, Hooks: []hook{{"command", command, h.Timeout}}}
		all = append(all, addition(hookKind, file, group, h.Event+" runs "+command, "hooks", h.Event))
	}
	return all
}

// AddDenyRule puts a rule in the list at a path of a JSON file.
func AddDenyRule(file, rule string, path ...string) Addition {
	return addition(ruleKind, file, rule, rule, path...)
}

// AddSkillLinks links the skills folder inside a hidden folder of the vault,
// or each skill if the user has a folder there.
func (c Chief) AddSkillLinks(hidden string) []Addition {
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
