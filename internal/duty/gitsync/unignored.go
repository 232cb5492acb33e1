package gitsync

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// An ignore rule stops matching when its folder is renamed, or when a restore or another machine changes
// .gitignore. What it kept off the remote then waits for the user's word.

// ignoredPlace is a file or folder that an ignore rule matched at the last sync.
type ignoredPlace struct {
	Path  string `json:"path"`
	Inode uint64 `json:"inode"`
	// A new file can get the inode of a deleted one. So a file is also known by its time, and a
	// folder by something in it.
	Modified int64  `json:"modified,omitempty"`
	Child    string `json:"child,omitempty"`
}

func (s Syncer) ignoredPlaces() spool.Dir[[]ignoredPlace] {
	return spool.Dir[[]ignoredPlace](filepath.Join(s.Vault.StateDir, "sync"))
}

const ignoredFile = "ignored"

func (s Syncer) placeAt(p string) ignoredPlace {
	stamp := s.Vault.Stamp(p)
	place := ignoredPlace{Path: p, Inode: stamp.Inode}
	children, _ := os.ReadDir(s.Vault.Abs(p)) // a file has none
	if len(children) == 0 {
		place.Modified = stamp.Modified
		return place
	}
	place.Child = children[len(children)-1].Name()
	return place
}

// placeFinder finds the ignored place that a file is in, or was in before a rename.
type placeFinder struct {
	vault   *vault.Vault
	byPath  map[string]ignoredPlace
	byInode map[uint64]ignoredPlace
}

func newPlaceFinder(v *vault.Vault, places []ignoredPlace) placeFinder {
	f := placeFinder{v, map[string]ignoredPlace{}, map[uint64]ignoredPlace{}}
	for _, place := range places {
		f.byPath[place.Path] = place
		f.byInode[place.Inode] = place
	}
	return f
}

// around returns the place's present path, or "".
func (f placeFinder) around(p string) string {
	for ; p != "." && len(f.byPath) > 0; p = path.Dir(p) {
		if _, found := f.byPath[p]; found {
			return p
		}
		stamp := f.vault.Stamp(p)
		place, found := f.byInode[stamp.Inode]
		if !found {
			continue
		}
		if place.Modified == stamp.Modified || place.Child != "" && f.vault.Exists(path.Join(p, place.Child)) {
			return p
		}
	}
	return ""
}

// holdFormerlyIgnored asks once about each place that git no longer ignores.
func (c *screening) holdFormerlyIgnored() error {
	before, _, _ := c.ignoredPlaces().Get(ignoredFile) // a damaged list is written anew
	now, err := c.ignoredNow()
	if err != nil {
		return err
	}
	exposed := c.exposedEdits(before)
	for _, place := range slices.Sorted(maps.Keys(exposed)) {
		ask := c.keepOrSyncAsk(markdown.Clip(place, 200) + " is no longer ignored by git. Sync it?")
		ask.Key = c.holdKey(string(forLostRule), place)
		ask.Facts = append(ask.Facts, desk.Fact{Label: "If that is a mistake", Text: "Name it in .gitignore."})
		if err := c.holdBack(ask, "", hold{Paths: exposed[place], Reason: forLostRule}); err != nil {
			return err
		}
		if !c.earlier[ask.Key].Allowed {
			now = append(now, c.placeAt(place))
		}
	}
	if err := c.endHolds(func(h hold) bool { return h.Reason == forLostRule }); err != nil {
		return err
	}
	if slices.Equal(before, now) {
		return nil
	}
	return c.ignoredPlaces().Put(ignoredFile, now)
}

// ignoredNow lists what the user's own rules match.
func (c *screening) ignoredNow() ([]ignoredPlace, error) {
	matches, err := c.repo().Matches(c.ctx)
	var places []ignoredPlace
	for _, m := range matches {
		if !slices.Contains(excluded, m.Rule) && !vault.HasPrivateName(m.Path) && !vault.Within(m.Path, ".obsidian") {
			places = append(places, c.placeAt(m.Path))
		}
	}
	for _, p := range c.ignoredEdits {
		places = append(places, c.placeAt(p))
	}
	return places, err
}

// exposedEdits returns the edits that would go out, by the place that was ignored.
func (c *screening) exposedEdits(before []ignoredPlace) map[string][]string {
	finder := newPlaceFinder(c.Vault, before)
	exposed := map[string][]string{}
	for _, e := range c.edits {
		if e.Deleted || c.held[e.Path] || c.isBookkeeping(e.Path) {
			continue
		}
		if place := finder.around(e.Path); place != "" {
			exposed[place] = append(exposed[place], e.Path)
		} else if e.New && c.held[".gitignore"] {
			c.held[e.Path] = true // until it is settled which rules count
		}
	}
	return exposed
}

// isBookkeeping reports whether other machines need a file, whatever was ignored.
func (s Syncer) isBookkeeping(p string) bool {
	l := s.Vault.Layout
	return p == vault.ConfigFile || vault.Within(p, ".chief") || vault.Within(p, l.Folders.Log) || s.isOpenDeskFile(p)
}
