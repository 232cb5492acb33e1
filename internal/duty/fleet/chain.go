package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

func sameName(a, b string) bool { return markdown.Key(a) == markdown.Key(b) }

// area returns the X of a terminal named "X DIRECTOR".
func area(name string) (string, bool) {
	x, found := strings.CutSuffix(" "+markdown.Words(name), " "+Director)
	return strings.TrimSpace(x), found
}

// spawned holds the Director that started each Worker, by the Worker's name.
func (f *Fleet) spawned() spool.Dir[string] { return spool.Dir[string](f.dir("spawned")) }

// workersOf returns the names that the config gives a Director, if it names that one.
func (f *Fleet) workersOf(name string) ([]string, bool) {
	for director, workers := range f.Directors {
		if sameName(director, name) {
			return workers, true
		}
	}
	return nil, false
}

// organise names the terminals and works out who reports to whom.
func (f *Fleet) organise(all []sighting) {
	var agents []*sighting
	for i := range all {
		if s := &all[i]; s.Agent != "" {
			s.Name, s.Role, s.Director = markdown.Clip(markdown.OneLine(s.Pane.Name), 60), Standalone, ""
			_, named := area(s.Name)
			if _, configured := f.workersOf(s.Name); named || configured {
				s.Role = Director
			}
			agents = append(agents, s)
		}
	}
	for _, s := range agents {
		own, _ := area(s.Name)
		s.Project = f.Project(s.Dir)
		if s.Role == Director {
			s.Project = cmp.Or(s.Project, own)
		} else if d := f.directorOf(s.Name, agents); d != nil {
			x, _ := area(d.Name)
			s.Role, s.Director, s.Project = Worker, d.Name, cmp.Or(s.Project, x)
		}
	}
	// A name that several share fits none of them alone.
	var shared []*sighting
	for _, s := range agents {
		if slices.ContainsFunc(agents, func(other *sighting) bool { return other != s && sameName(other.Name, s.Name) }) {
			shared = append(shared, s)
		}
	}
	for _, s := range shared {
		s.Name += " (" + strings.TrimPrefix(s.Pane.ID[max(0, len(s.Pane.ID)-4):], "%") + ")"
	}
	slices.SortStableFunc(all, func(a, b sighting) int {
		return cmp.Or(cmp.Compare(markdown.Key(cmp.Or(a.Director, a.Name)), markdown.Key(cmp.Or(b.Director, b.Name))), cmp.Compare(a.Director, b.Director), cmp.Compare(a.Name, b.Name))
	})
}

// directorOf prefers the config, then who spawned it, then the closest name.
func (f *Fleet) directorOf(name string, agents []*sighting) (best *sighting) {
	spawner, _, _ := f.spawned().Get(vault.Sum(markdown.Key(name)))
	closest := 0
	for _, d := range agents {
		workers, configured := f.workersOf(d.Name)
		x, _ := area(d.Name)
		closeness := 0
		switch {
		case d.Role != Director || d.State == Gone:
		case slices.ContainsFunc(workers, func(w string) bool { return sameName(w, name) }):
			closeness = 2000
		case sameName(spawner, d.Name):
			closeness = 1000
		case !configured && x != "" && strings.HasPrefix(markdown.Words(name)+" ", x+" "):
			closeness = len(x)
		}
		if closeness > closest {
			best, closest = d, closeness
		}
	}
	return best
}

func live(all []sighting) []sighting {
	return slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return s.State == Gone || s.Agent == "" })
}

// unclear is a name that fits no terminal, or several.
type unclear struct {
	name    string
	choices []sighting
	several bool
}

func (u unclear) Error() string {
	text := fmt.Sprintf("no terminal is named %q", u.name)
	if u.several {
		text = fmt.Sprintf("%q could be several terminals", u.name)
	}
	var names []string
	for _, s := range u.choices {
		names = append(names, s.Name)
	}
	return text + "; there are: " + cmp.Or(strings.Join(names, ", "), "none")
}

// resolve finds a terminal by its name or target. With byProject set, a project's
// name means its Director, unless a terminal has that very name as typed.
func resolve(all []sighting, name string, byProject bool) (sighting, error) {
	all, name = live(all), strings.Trim(name, "[] @")
	ofProject := func(s sighting) bool {
		x, _ := area(s.Name)
		return byProject && name != "" && (sameName(s.Project, name) || s.Role == Director && x == markdown.Words(name))
	}
	for _, fits := range []func(sighting) bool{
		func(s sighting) bool { return s.Name == name || s.Target == name },
		func(s sighting) bool { return s.Role == Director && ofProject(s) },
		func(s sighting) bool { return sameName(s.Name, name) || sameName(s.Pane.Name, name) },
		ofProject,
	} {
		switch found := slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return !fits(s) }); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return sighting{}, unclear{name, found, true}
		}
	}
	return sighting{}, unclear{name: name, choices: all}
}
