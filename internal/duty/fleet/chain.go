package fleet

import (
	"cmp"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
)

func sameName(a, b string) bool { return markdown.Key(a) == markdown.Key(b) }

// directorArea returns the X of a terminal named "X DIRECTOR".
func directorArea(name string) (string, bool) {
	area, found := strings.CutSuffix(" "+markdown.Words(name), " "+Director)
	return strings.TrimSpace(area), found
}

// workersOf returns the names that the config gives a Director, if it names that one.
func (f *Fleet) workersOf(name string) ([]string, bool) {
	for director, workers := range f.Directors {
		if sameName(director, name) {
			return workers, true
		}
	}
	return nil, false
}

func (f *Fleet) isDirector(name string) bool {
	_, named := directorArea(name)
	_, configured := f.workersOf(name)
	return named || configured
}

// assignRoles names the terminals, works out who reports to whom, and sorts them so.
func (f *Fleet) assignRoles(all []observation) {
	var agents []*observation
	for i := range all {
		s := &all[i]
		if s.Agent == "" {
			continue
		}
		s.Name = markdown.Clip(markdown.OneLine(s.Pane.Name), 60)
		s.Role = Standalone
		s.Director = ""
		if f.isDirector(s.Name) {
			s.Role = Director
		}
		agents = append(agents, s)
	}
	for _, s := range agents {
		area, _ := directorArea(s.Name)
		s.Project = f.Project(s.Dir)
		if s.Role == Director {
			s.Project = cmp.Or(s.Project, area)
		} else if d := f.directorOf(s.Name, agents); d != nil {
			area, _ = directorArea(d.Name)
			s.Role = Worker
			s.Director = d.Name
			s.Project = cmp.Or(s.Project, area)
		}
	}
	numberDuplicates(agents)
	team := func(s observation) string { return markdown.Key(cmp.Or(s.Director, s.Name)) }
	slices.SortStableFunc(all, func(a, b observation) int {
		return cmp.Or(cmp.Compare(team(a), team(b)), cmp.Compare(a.Director, b.Director), cmp.Compare(a.Name, b.Name))
	})
}

// numberDuplicates adds the end of its pane's ID to a name that several terminals share.
func numberDuplicates(agents []*observation) {
	count := map[string]int{}
	for _, s := range agents {
		count[markdown.Key(s.Name)]++
	}
	for _, s := range agents {
		if count[markdown.Key(s.Name)] > 1 {
			end := s.Pane.ID[max(0, len(s.Pane.ID)-4):]
			s.Name += " (" + strings.TrimPrefix(end, "%") + ")"
		}
	}
}

// directorOf prefers the config, then who spawned it, then the closest name.
func (f *Fleet) directorOf(name string, agents []*observation) (best *observation) {
	const byConfig, bySpawn = 2000, 1000 // above the length of any name
	spawner, _, _ := f.spawned().Get(spawnKey(name))
	closest := 0
	for _, d := range agents {
		if d.Role != Director || d.State == Gone {
			continue
		}
		workers, configured := f.workersOf(d.Name)
		area, _ := directorArea(d.Name)
		closeness := 0
		switch {
		case slices.ContainsFunc(workers, func(w string) bool { return sameName(w, name) }):
			closeness = byConfig
		case sameName(spawner, d.Name):
			closeness = bySpawn
		case !configured && area != "" && strings.HasPrefix(markdown.Words(name)+" ", area+" "):
			closeness = len(area)
		}
		if closeness > closest {
			best, closest = d, closeness
		}
	}
	return best
}
