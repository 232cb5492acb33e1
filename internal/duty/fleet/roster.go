package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// rosters tells the other machines which terminals are here.
const rosters vault.Records = "rosters"

type roster struct {
	Time  time.Time `json:"time"`
	Host  string    `json:"host"`
	Names []string  `json:"names"`
}

// latestRosters returns each machine's, the newest first.
func (f *Fleet) latestRosters() ([]roster, error) {
	all, err := vault.ReadSince[roster](f.Memory.Vault, rosters, f.Memory.Vault.Today().Add(-31))
	var latest []roster
	for _, r := range slices.Backward(all) {
		hasNewer := slices.ContainsFunc(latest, func(l roster) bool { return l.Host == r.Host })
		if !hasNewer && !f.Memory.Vault.InFuture(r.Time) {
			latest = append(latest, r)
		}
	}
	slices.SortFunc(latest, func(a, b roster) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.Host, b.Host))
	})
	return latest, err
}

func (f *Fleet) publish(all []observation) error {
	v := f.Memory.Vault
	var names []string
	for _, s := range live(all) {
		area, _ := directorArea(s.Name)
		names = append(names, markdown.Key(s.Name), markdown.Key(s.Pane.Name), markdown.Key(s.Project), area)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	f.mu.Lock()
	defer f.mu.Unlock()
	state := fmt.Sprint(v.Today(), names)
	if state == f.published {
		return nil
	}
	f.published = state
	latest, err := f.latestRosters()
	var mine roster
	if i := slices.IndexFunc(latest, func(r roster) bool { return r.Host == v.Host }); i >= 0 {
		mine = latest[i]
	}
	if err != nil || slices.Equal(mine.Names, names) {
		return err
	}
	return vault.Append(v, rosters, roster{v.Now(), v.Host, names})
}

// HostOf names the machine that has a terminal, or with no name, any terminals. It
// prefers the given machine, and is "" if none has.
func (f *Fleet) HostOf(name, preferred string) (host string) {
	latest, _ := f.latestRosters() // the machine in charge then takes it
	for _, r := range latest {
		has := slices.Contains(r.Names, markdown.Key(strings.Trim(name, "[] @")))
		if name == "" {
			has = len(r.Names) > 0
		}
		if has && (host == "" || r.Host == preferred) {
			host = r.Host
		}
	}
	return host
}
