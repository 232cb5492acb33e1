package agentcli

import (
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"chief/internal/connector/conffile"
)

// entry is a server's settings, of which chief knows only some.
type entry map[string]any

// reconcile returns a server's entry as it should be, or nil to leave it alone.
// Whatever the user has added to chief's own entry stays.
func (in *installer) reconcile(a Addition, found entry, add bool) (entry, error) {
	var want, have Server
	var updated entry
	data, _ := json.Marshal(found)
	_, _, _ = json.Unmarshal(data, &have), json.Unmarshal(a.Value, &want), json.Unmarshal(a.Value, &updated)
	same := have.Command == want.Command && slices.Equal(have.Args, want.Args)
	runsChief := have.Command == want.Command || filepath.Base(have.Command) == "chief"
	mine := runsChief && (slices.Contains(have.Args, hookedFlag) || slices.ContainsFunc(in.Added, a.samePlace))
	switch {
	case !add && found != nil && (same || mine):
		return found, nil
	case !add:
		return nil, nil
	case found == nil:
		return updated, nil
	case !runsChief:
		return nil, errors.New(`another MCP server is named "chief"; rename it`)
	}
	env := map[string]string{}
	maps.Copy(env, have.Env)
	maps.Copy(env, want.Env)
	if !mine || same && maps.Equal(env, have.Env) {
		return nil, nil
	}
	if found["command"], found["args"] = want.Command, want.Args; len(env) > 0 {
		found["env"] = env
	}
	return found, nil
}

func (in *installer) editTOML(text string, a Addition, add bool) (string, error) {
	config, err := conffile.Decode[struct {
		Servers map[string]entry `toml:"mcp_servers"`
	}](text)
	if err != nil {
		return "", err
	}
	server, err := in.reconcile(a, config.Servers[serverName], add)
	switch {
	case server == nil:
		return text, err
	case !add:
		return conffile.RemoveTable(text, a.Path)
	case config.Servers[serverName] == nil:
		// Without this, Codex refuses every call when no one is there to approve it.
		server["default_tools_approval_mode"] = "approve"
	}
	return conffile.SetTable(text, a.Path, server)
}

// locate returns the place to change and what to put there. With only a value, that
// goes at the end of its list; with neither, all is as it should be.
func (in *installer) locate(j *conffile.JSON, a Addition, add bool) (at []string, value json.RawMessage, err error) {
	if a.Kind == serverKind {
		var found entry
		_ = json.Unmarshal(j.Get(a.Path...), &found)
		server, err := in.reconcile(a, found, add)
		if server == nil {
			return nil, nil, err
		}
		return a.Path, encode(server), nil
	}
	var items []json.RawMessage
	_ = json.Unmarshal(j.Get(a.Path...), &items) // Append names what is not a list
	for i, item := range items {
		if at, value, found := a.within(item, append(slices.Clone(a.Path), strconv.Itoa(i)), add); found {
			return at, value, nil
		}
	}
	if add {
		value = a.Value
	}
	return nil, value, nil
}

// within is locate for one item of a list.
func (a Addition) within(item json.RawMessage, place []string, add bool) (at []string, value json.RawMessage, found bool) {
	var rule string
	if json.Unmarshal(item, &rule) == nil && rule == a.Shown {
		if add {
			place = nil
		}
		return place, nil, true
	}
	var group, want hookGroup
	if json.Unmarshal(item, &group) != nil || json.Unmarshal(a.Value, &want) != nil {
		return nil, nil, false
	}
	for i, h := range group.Hooks {
		own := append(slices.Clone(place), "hooks", strconv.Itoa(i))
		switch plain := h.Command == want.Hooks[0].Command || plainHook().MatchString(h.Command); {
		case add && (h.Command == want.Hooks[0].Command || !plain && wrappedHook().MatchString(h.Command)):
			return nil, nil, true
		case add && plain:
			return append(own, "command"), encode(want.Hooks[0].Command), true
		case plain && len(group.Hooks) == 1:
			return place, nil, true
		case plain:
			return own, nil, true
		}
	}
	return nil, nil, false
}

// A plain hook is as some install of chief wrote it. One that the user has wrapped
// in a command of their own does the job, and stays theirs.
var (
	plainHook = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^('[^']*/chief'|([^\s;&|]*/)?chief)( --vault ('[^']*'|\S+))? hook (claude|codex)$`)
	})
	wrappedHook = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bchief\b.* hook (claude|codex)\b`) })
)
