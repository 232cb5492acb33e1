package agentcli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chief/internal/connector/conffile"
)

// Receipt is what connecting added, so that disconnecting takes out only that.
type Receipt struct {
	Added []Addition `json:"added"`
	// Made lists the files, folders and JSON containers that were not there before.
	Made []string `json:"made"`
}

// Step is a change to an agent's settings.
type Step struct {
	Action string `json:"action"` // add or remove
	Kind   string `json:"kind"`
	File   string `json:"file"`
	What   string `json:"what"`
}

// installer edits settings in memory, so that a fault in one file changes none.
type installer struct {
	Receipt
	read, edited map[string]string // by file
	links        []func() error
	steps        []Step
}

// Install makes the settings hold the wanted additions, and no others from the
// receipt. It returns the steps, and a function that takes them.
func Install(r Receipt, wanted []Addition) (Receipt, []Step, func() error, error) {
	in := &installer{Receipt: Receipt{Made: slices.Clone(r.Made)}, read: map[string]string{}, edited: map[string]string{}, steps: []Step{}}
	for _, old := range r.Added {
		if slices.ContainsFunc(wanted, old.samePlace) {
			in.Added = append(in.Added, old)
		} else if err := in.apply(old, false); err != nil {
			return r, nil, nil, err
		}
	}
	for _, a := range wanted {
		if err := in.apply(a, true); err != nil {
			return r, nil, nil, err
		}
	}
	return in.Receipt, in.steps, in.save, nil
}

// Recognisable keeps the additions that can be told from the user's own with no receipt.
func Recognisable(all []Addition) []Addition {
	return slices.DeleteFunc(all, func(a Addition) bool { return a.Kind != hookKind && a.Kind != serverKind })
}

func (a Addition) samePlace(b Addition) bool {
	return a.File == b.File && slices.Equal(a.Path, b.Path) && (a.Kind != ruleKind || a.Shown == b.Shown)
}

func (in *installer) apply(a Addition, add bool) (err error) {
	if _, loaded := in.read[a.File]; !loaded && a.Kind != linkKind {
		if in.read[a.File], err = conffile.Read(a.File); err != nil {
			return err
		}
		in.edited[a.File] = in.read[a.File]
	}
	before, links := in.edited[a.File], len(in.links)
	switch {
	case a.Kind == linkKind:
		in.link(a, add)
	case filepath.Ext(a.File) == ".toml":
		in.edited[a.File], err = editTOML(before, a, add)
	default:
		in.edited[a.File], err = in.editJSON(before, a, add)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was changed", a.File, err)
	}
	changed := in.edited[a.File] != before || len(in.links) > links
	if changed {
		in.steps = append(in.steps, Step{map[bool]string{true: "add", false: "remove"}[add], a.Kind, a.File, a.Shown})
	}
	if add && changed {
		in.Added = append(slices.DeleteFunc(in.Added, a.samePlace), a)
	}
	return nil
}

var errNameTaken = errors.New(`another MCP server is named "chief"; rename it`)

// settle says whether a server's entry is already as wanted, and refuses one that is not chief's.
func (s Server) settle(found *Server, add bool) (done bool, err error) {
	switch {
	case found == nil:
		return !add, nil
	case !slices.Contains(found.Args, "mcp") && add:
		return false, errNameTaken
	case !slices.Contains(found.Args, "mcp"):
		return true, nil
	}
	for name, value := range s.Env {
		if found.Env[name] != value {
			return false, nil
		}
	}
	return add && found.Command == s.Command && slices.Equal(found.Args, s.Args), nil
}

func editTOML(text string, a Addition, add bool) (string, error) {
	var want Server
	config, err := conffile.Decode[struct {
		Servers map[string]*Server `toml:"mcp_servers"`
	}](text)
	if err = errors.Join(err, json.Unmarshal(a.Value, &want)); err != nil {
		return "", err
	}
	if done, err := want.settle(config.Servers[serverName], add); done || err != nil {
		return text, err
	} else if !add {
		return conffile.RemoveTable(text, a.Path)
	}
	want.Approval = "approve"
	return conffile.SetTable(text, a.Path, want)
}

func container(file string, path []string) string { return file + "#" + strings.Join(path, "/") }

func (in *installer) editJSON(text string, a Addition, add bool) (string, error) {
	j, err := conffile.ParseJSON(text)
	if err != nil {
		return "", err
	}
	at, done, err := a.locate(j, add)
	if done || err != nil {
		return text, err
	}
	if !add {
		keep := 0
		for keep < len(a.Path) && !slices.Contains(in.Made, container(a.File, a.Path[:keep+1])) {
			keep++
		}
		if j.Remove(at, keep); string(j.Get()) == "{}" && slices.Contains(in.Made, container(a.File, nil)) {
			return "", nil
		}
		return j.String(), nil
	}
	if text == "" {
		in.Made = append(in.Made, container(a.File, nil))
	}
	for n := j.Depth(a.Path); n < len(a.Path); n++ {
		in.Made = append(in.Made, container(a.File, a.Path[:n+1]))
	}
	if at == nil {
		err = j.Append(a.Path, a.Value)
	} else {
		err = j.Set(at, a.Value)
	}
	return j.String(), err
}

// locate returns the place of an addition, perhaps from another install of chief,
// or nil if it belongs at the end of its list.
func (a Addition) locate(j *conffile.JSON, add bool) (at []string, done bool, err error) {
	if a.Kind == serverKind {
		var want Server
		var found *Server
		_ = json.Unmarshal(a.Value, &want)
		_ = json.Unmarshal(j.Get(a.Path...), &found)
		done, err = want.settle(found, add)
		return a.Path, done, err
	}
	var items []json.RawMessage
	_ = json.Unmarshal(j.Get(a.Path...), &items) // Append names what is not a list
	for i, item := range items {
		at := append(slices.Clone(a.Path), strconv.Itoa(i))
		var found, want hookGroup
		if a.Kind == ruleKind && bytes.Equal(item, compact(a.Value)) {
			return at, add, nil
		} else if json.Unmarshal(item, &found) != nil || json.Unmarshal(a.Value, &want) != nil {
			continue
		}
		switch mine := slices.IndexFunc(found.Hooks, hook.isChiefs); {
		case mine < 0:
		case add && found.Hooks[mine].Command == want.Hooks[0].Command:
			return at, true, nil
		case len(found.Hooks) == 1:
			return at, false, nil
		case !add: // the user has put a hook of their own in the same group
			return append(at, "hooks", strconv.Itoa(mine)), false, nil
		}
	}
	return nil, !add, nil
}

func compact(value json.RawMessage) []byte {
	var b bytes.Buffer
	_ = json.Compact(&b, value)
	return b.Bytes()
}

func (h hook) isChiefs() bool {
	return strings.Contains(h.Command, "chief") && (strings.HasSuffix(h.Command, " hook "+Claude) || strings.HasSuffix(h.Command, " hook "+Codex))
}

// link never replaces or removes anything but chief's own link.
func (in *installer) link(a Addition, add bool) {
	var target string
	_ = json.Unmarshal(a.Value, &target)
	dir := filepath.Dir(a.File)
	if _, err := os.Lstat(a.File); add && err != nil {
		if _, err := os.Lstat(dir); err != nil {
			in.Made = append(in.Made, dir)
		}
		in.links = append(in.links, func() error { return errors.Join(os.MkdirAll(dir, 0o755), os.Symlink(target, a.File)) })
	} else if now, _ := os.Readlink(a.File); !add && now == target {
		in.links = append(in.links, func() error {
			err := os.Remove(a.File)
			if slices.Contains(in.Made, dir) {
				_ = os.Remove(dir) // only if empty
			}
			return err
		})
	}
}

func (in *installer) save() error {
	var errs []error
	for _, file := range slices.Sorted(maps.Keys(in.edited)) {
		errs = append(errs, conffile.Update(file, func(now string) (string, error) {
			if now != in.read[file] {
				return "", errors.New("the agent has just saved it; run this again")
			}
			return in.edited[file], nil
		}))
	}
	for _, link := range in.links {
		errs = append(errs, link())
	}
	return errors.Join(errs...)
}
