package agentcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"chief/internal/connector/conffile"
)

// entry is a server's settings, of which chief knows only some.
type entry map[string]any

// reconcile returns a server's entry as it should be, or nil to leave it alone.
// Whatever the user has added to chief's own entry stays.
func (in *installer) reconcile(a Addition, found entry, add bool) (entry, error) {
	if found == nil && add {
		return newEntry(a), nil
	}
	if found == nil {
		return nil, nil
	}
	var want, have Server
	_ = json.Unmarshal(Encode(found), &have) // an entry of another shape is not chief's
	_ = json.Unmarshal(a.Value, &want)
	same := have.Command == want.Command && slices.Equal(have.Args, want.Args)
	runsChief := have.Command == want.Command || filepath.Base(have.Command) == "chief"
	mine := runsChief && (slices.Contains(have.Args, hookedFlag) || slices.ContainsFunc(in.Added, a.samePlace))
	switch {
	case !add && (same || mine):
		return found, nil
	case !add:
		return nil, nil
	case !runsChief:
		return nil, errors.New(`another MCP server is named "chief"; rename it`)
	}
	env := map[string]string{}
	maps.Copy(env, have.Env)
	maps.Copy(env, want.Env)
	if !mine || same && maps.Equal(env, have.Env) {
		return nil, nil
	}
	found["command"] = want.Command
	found["args"] = want.Args
	if len(env) > 0 {
		found["env"] = env
	}
	return found, nil
}

func newEntry(a Addition) entry {
	e := entry{}
	_ = json.Unmarshal(a.Value, &e) // it was encoded from a Server
	for key, value := range a.Initial {
		e[key] = value
	}
	return e
}

func (in *installer) editTOML(text string, a Addition, add bool) (string, error) {
	found, err := conffile.Decode[map[string]any](text)
	if err != nil {
		return "", err
	}
	for _, key := range a.Path {
		table, isTable := found[key].(map[string]any)
		if !isTable && found[key] != nil {
			return "", fmt.Errorf("%s is not a table", key)
		}
		found = table
	}
	server, err := in.reconcile(a, found, add)
	if server == nil {
		return text, err
	}
	if !add {
		return conffile.RemoveTable(text, a.Path)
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
		return a.Path, Encode(server), nil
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
func (a Addition) within(item []byte, place []string, add bool) (at []string, value json.RawMessage, found bool) {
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
		plain := h.Command == want.Hooks[0].Command || plainHook().MatchString(h.Command)
		switch {
		case add && (h.Command == want.Hooks[0].Command || !plain && wrappedHook().MatchString(h.Command)):
			return nil, nil, true
		case add && plain:
			return append(own, "command"), Encode(want.Hooks[0].Command), true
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
	plainHook   = Pattern(`^('[^']*/chief'|([^\s;&|]*/)?chief)( --vault ('[^']*'|\S+))? hook [a-z][a-z-]*$`)
	wrappedHook = Pattern(`\bchief\b.* hook [a-z]`)
)
