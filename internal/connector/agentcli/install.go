package agentcli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	Action string `json:"action"` // set or remove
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
	in := &installer{
		Receipt: Receipt{Made: slices.Clone(r.Made)},
		read:    map[string]string{},
		edited:  map[string]string{},
		steps:   []Step{},
	}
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
	return slices.DeleteFunc(all, func(a Addition) bool {
		return a.Kind != hookKind && !strings.Contains(a.Shown, hookedFlag)
	})
}

func (a Addition) samePlace(b Addition) bool {
	return a.File == b.File && slices.Equal(a.Path, b.Path) && (a.Kind != ruleKind || a.Shown == b.Shown)
}

func (in *installer) apply(a Addition, add bool) (err error) {
	if _, loaded := in.read[a.File]; !loaded && a.Kind != linkKind {
		in.read[a.File], err = conffile.Read(a.File)
		if err != nil {
			return err
		}
		in.edited[a.File] = in.read[a.File]
	}
	before := in.edited[a.File]
	links := len(in.links)
	switch {
	case a.Kind == linkKind:
		in.link(a, add)
	case filepath.Ext(a.File) == ".toml":
		in.edited[a.File], err = in.editTOML(before, a, add)
	default:
		in.edited[a.File], err = in.editJSON(before, a, add)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was changed", a.File, err)
	}
	changed := in.edited[a.File] != before || len(in.links) > links
	if changed {
		step := Step{"set", a.Kind, a.File, a.Shown}
		if !add {
			step.Action = "remove"
		}
		in.steps = append(in.steps, step)
	}
	if add && changed {
		in.Added = append(slices.DeleteFunc(in.Added, a.samePlace), a)
	}
	return nil
}

func container(file string, path []string) string { return file + "#" + strings.Join(path, "/") }

func (in *installer) editJSON(text string, a Addition, add bool) (string, error) {
	j, err := conffile.ParseJSON(text)
	if err != nil {
		return "", err
	}
	at, value, err := in.locate(j, a, add)
	if at == nil && value == nil || err != nil {
		return text, err
	}
	if !add {
		keep := 0
		for keep < len(a.Path) && !slices.Contains(in.Made, container(a.File, a.Path[:keep+1])) {
			keep++
		}
		j.Remove(at, keep)
		if string(j.Get()) == "{}" && slices.Contains(in.Made, container(a.File, nil)) {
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
		err = j.Append(a.Path, value)
	} else {
		err = j.Set(at, value)
	}
	return j.String(), err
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
		in.links = append(in.links, func() error {
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return err
			}
			return os.Symlink(target, a.File)
		})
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
