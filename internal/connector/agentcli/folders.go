package agentcli

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"slices"
	"time"
)

// LatestFirst keeps the folders that still exist, and orders them by when they last
// changed. If history names an existing file for a folder, that file's time counts.
func LatestFirst(dirs iter.Seq[string], history func(dir string) string) []string {
	used := map[string]time.Time{}
	for dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		used[dir] = info.ModTime()
		if sessions, err := os.Stat(history(dir)); err == nil {
			used[dir] = sessions.ModTime()
		}
	}
	return slices.SortedFunc(maps.Keys(used), func(x, y string) int {
		return cmp.Or(used[y].Compare(used[x]), cmp.Compare(x, y))
	})
}
