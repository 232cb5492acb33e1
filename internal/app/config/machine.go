// Package config reads and edits the machine's config and the vault's settings, and knows where chief keeps its state.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/mail"
	"chief/internal/connector/model"
	"chief/internal/connector/owntool"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/meeting"
)

// Machine is this machine's config.toml: whatever runs a program, holds a
// credential or grants access.
type Machine struct {
	Vault string `toml:"vault,omitempty"`
	Host  string `toml:"host"`
	// Projects are the folders whose agent sessions belong to the vault.
	Projects map[string]ProjectFolder `toml:"projects,omitempty"`
	Agents   Agents                   `toml:"agents,omitempty"`
	Models   map[string]model.Config  `toml:"models,omitempty"`
	Grants   Grants                   `toml:"grants,omitempty"`
	Fleet    Fleet                    `toml:"fleet,omitempty"`

	Calendars map[string]calendar.Account `toml:"calendars,omitempty"`
	Mail      map[string]mail.Account     `toml:"mail,omitempty"`
	Meetings  map[string]meeting.Source   `toml:"meetings,omitempty"`
	Tools     map[string]owntool.Command  `toml:"tools,omitempty"`
	MCP       map[string]owntool.Server   `toml:"mcp,omitempty"`
	Tasks     owntool.Manager             `toml:"tasks,omitempty"`

	ChatTables

	Web Web `toml:"web,omitempty"`

	// Sync has the link of each vault that syncs, by its folder.
	Sync map[string]gitsync.Link `toml:"sync,omitempty"`
}

// ProjectFolder is a registered folder.
type ProjectFolder struct {
	Name  string `toml:"name"`
	Vault string `toml:"vault,omitempty"` // if not the machine's usual one
}

// Agents says which coding sessions chief takes part in.
type Agents struct {
	Everywhere bool `toml:"everywhere"`
	NoCapture  bool `toml:"no_capture,omitempty"`
}

// Grants are standing approvals.
type Grants struct {
	Tools  []string `toml:"tools"`
	Skills []string `toml:"skills"`
}

// LoadMachine reads the machine's config, and lists the keys that it ignored.
func LoadMachine(d Dirs) (Machine, []*vault.Problem, error) {
	var m Machine
	data, err := os.ReadFile(d.ConfigFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, nil, vault.AsProblem(d.ConfigFile, err)
	}
	text := cmp.Or(os.Getenv("CHIEF_CONFIG_TOML"), string(data))
	problems, err := decode(d.ConfigFile, text, &m, agentCommandKeys()...)
	problems = append(problems, m.Fleet.readCommands(d.ConfigFile, text)...)
	m.Host = cmp.Or(os.Getenv("CHIEF_HOST"), m.Host)
	if m.Host == "" {
		name, _ := os.Hostname()
		m.Host, _, _ = strings.Cut(name, ".")
	}
	m.Host = cmp.Or(HostName(m.Host), "machine")
	return m, problems, err
}

// HostName spells a machine's name one way, and so that a file name can hold it.
func HostName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

// Web is the [web] table of the machine's config.
type Web struct {
	Listen string `toml:"listen,omitempty"`
	// URL is the address that a phone uses, through a private network or a tunnel.
	URL string `toml:"url,omitempty"`
	Off bool   `toml:"off,omitempty"`
}
