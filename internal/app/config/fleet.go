package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/connector/conffile"
	"chief/internal/connector/secret"
)

// Fleet is the [fleet] table of the machine's config.
type Fleet struct {
	Off          bool                `toml:"off"`
	TmuxSocket   string              `toml:"tmux_socket"`
	Cmux         string              `toml:"cmux"`
	CmuxPassword secret.Ref          `toml:"cmux_password"`
	Directors    map[string][]string `toml:"directors"`
	// Commands has a key fleet.NAME for each agent, with what starts it.
	Commands map[string][]string `toml:"-"`
}

// agentCommandKeys lists the keys that readCommands reads.
func agentCommandKeys() (keys []string) {
	for _, name := range agents.All.InTerminals().Names() {
		keys = append(keys, "fleet."+name)
	}
	return keys
}

// readCommands reads the keys that are named after agents, and so cannot be fields.
func (c *Fleet) readCommands(path, text string) (problems []*vault.Problem) {
	config, _ := conffile.Decode[struct{ Fleet map[string]any }](text) // decode reports broken syntax
	c.Commands = map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(config.Fleet)) {
		name := strings.ToLower(key)
		if !slices.Contains(agents.All.InTerminals().Names(), name) {
			continue
		}
		command, valid := asStrings(config.Fleet[key])
		if !valid {
			problems = append(problems, &vault.Problem{
				Path: path,
				Line: lineOf(text, "fleet."+key),
				What: fmt.Sprintf("fleet.%s is the wrong kind of value, and was ignored", key),
				Fix:  fmt.Sprintf("give a list of words, such as [%q]", name),
			})
			continue
		}
		c.Commands[name] = command
	}
	return problems
}

func asStrings(value any) (words []string, valid bool) {
	list, isList := value.([]any)
	for _, item := range list {
		word, isString := item.(string)
		if !isString {
			return nil, false
		}
		words = append(words, word)
	}
	return words, isList
}
