package fleet

import (
	"cmp"
	"fmt"
	"strings"

	"chief/internal/brain/markdown"
)

// nameError is a name that fits no terminal, or several.
type nameError struct {
	name    string
	choices []observation
	several bool
}

func (e nameError) Error() string {
	text := fmt.Sprintf("no terminal is named %q", e.name)
	if e.several {
		text = fmt.Sprintf("%q could be several terminals", e.name)
	}
	var names []string
	for _, s := range e.choices {
		names = append(names, s.Name)
	}
	return text + "; there are: " + cmp.Or(strings.Join(names, ", "), "none")
}

// resolve finds a terminal by its name or target. With byProject set, a project's
// name means its Director, unless a terminal has that very name as typed.
func resolve(all []observation, name string, byProject bool) (observation, error) {
	all = live(all)
	name = strings.Trim(name, "[] @")
	ofProject := func(s observation) bool {
		if !byProject || name == "" {
			return false
		}
		area, _ := directorArea(s.Name)
		return sameName(s.Project, name) || s.Role == Director && area == markdown.Words(name)
	}
	for _, fits := range []func(observation) bool{
		func(s observation) bool { return s.Name == name || s.Target == name },
		func(s observation) bool { return s.Role == Director && ofProject(s) },
		func(s observation) bool { return sameName(s.Name, name) || sameName(s.Pane.Name, name) },
		ofProject,
	} {
		found := filter(all, fits)
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return observation{}, nameError{name: name, choices: found, several: true}
		}
	}
	return observation{}, nameError{name: name, choices: all}
}
