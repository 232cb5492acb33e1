package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// accident is one of the things that happen to a machine now and then.
func (m *month) accident(machine int) {
	switch m.accidents.IntN(50) {
	case 0:
		m.tickAYearAhead(machine)
	case 1:
		m.renameVault(machine)
	case 2:
		m.loseDotFolder(machine)
	}
}

func (m *month) tickAYearAhead(machine int) {
	_, _ = m.run(machine, "tick")
	now := m.now
	m.set(func() { m.now = now.AddDate(1, 0, 0) })
	defer m.set(func() { m.now = now })
	_, _ = m.run(machine, "tick")
}

func (m *month) renameVault(machine int) {
	u := m.machines[machine]
	renamed := filepath.Join(u.home, "brain "+m.token())
	check(m.t, os.Rename(u.vault, renamed))
	u.vault = renamed // its config and its variables still name the old folder
}

// loseDotFolder deletes the records, as a copy without dot folders does, once git has them all.
func (m *month) loseDotFolder(machine int) {
	u := m.machines[machine]
	if u.git("status", "--short", ".chief") != "" {
		return
	}
	check(m.t, os.RemoveAll(u.path(".chief")))
	_, _ = m.run(machine, "tick")
}

// withMergedNotes adds, under their own paths, the archived notes that a tick a year ahead has merged.
func withMergedNotes(notes map[string]string) map[string]string {
	all := maps.Clone(notes)
	for p, text := range notes {
		if !strings.HasPrefix(p, "desk/archive/20") || strings.Count(p, "/") < 3 {
			continue
		}
		delete(all, p)
		for _, part := range strings.Split(text, "<!-- chief:note ")[1:] {
			name, note, _ := strings.Cut(part, " -->")
			all["desk/archive/"+name] = note
		}
	}
	return all
}
