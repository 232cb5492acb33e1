package setup

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"

	"chief/internal/brain/vault"
)

// Detect works out the layout of an existing folder. It reuses what is there in
// any letter case, because Daily and daily cannot both be synced to a phone. Only
// what differs from the defaults is set.
func Detect(dir string) vault.Layout {
	var full, differs vault.Layout
	full.Folders.Templates = obsidianTemplates(dir)
	// The other common layout keeps these at the top.
	top := map[*string]string{
		&full.Files.Self: "USER.md", &full.Files.Soul: "SOUL.md", &full.Files.Memory: "MEMORY.md",
		&full.Files.NorthStar: "north-star.md", &full.Files.Priorities: "priorities.md",
		&full.Folders.People: "people", &full.Folders.Projects: "projects",
	}
	set := differs.Places()
	for i, p := range full.Places() {
		found, ok := existing(dir, p.Default())
		if other, there := existing(dir, top[p.Path]); !ok && there {
			found = other
		}
		if *p.Path == "" {
			*p.Path = found
		}
		if *p.Path != p.Default() {
			*set[i].Path = *p.Path
		}
	}
	return differs
}

// existing returns p as it is spelled on disk. An exact match wins.
func existing(dir, p string) (string, bool) {
	if p == "" {
		return "", false
	}
	entries, _ := os.ReadDir(filepath.Join(dir, path.Dir(p)))
	found, ok := p, false
	for _, e := range entries {
		name := e.Name()
		if evicted, stub := strings.CutSuffix(name, ".icloud"); stub {
			name = strings.TrimPrefix(evicted, ".")
		}
		if name == path.Base(p) {
			return p, true
		}
		if strings.EqualFold(name, path.Base(p)) {
			found = path.Join(path.Dir(p), name)
			ok = true
		}
	}
	return found, ok
}

// obsidianTemplates returns the template folder set in Obsidian or Templater.
func obsidianTemplates(dir string) string {
	for _, file := range []string{"templates.json", "plugins/templater-obsidian/data.json"} {
		var settings struct {
			Core      string `json:"folder"`
			Templater string `json:"templates_folder"`
		}
		data, err := os.ReadFile(filepath.Join(dir, ".obsidian", file))
		if err != nil || json.Unmarshal(data, &settings) != nil {
			continue
		}
		if folder := path.Clean(strings.Trim(settings.Core+settings.Templater, "/")); folder != "." &&
			filepath.IsLocal(folder) {
			return folder
		}
	}
	return ""
}

// ProtectedFolder names the folder around dir that macOS keeps background
// programs out of, or "" if there is none.
func ProtectedFolder(goos, home, dir string) string {
	if goos != "darwin" {
		return ""
	}
	for _, folder := range []string{
		"Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage",
	} {
		if vault.Within(strings.ToLower(dir), strings.ToLower(filepath.Join(home, folder))) {
			return "~/" + folder
		}
	}
	if strings.HasPrefix(dir, "/Volumes/") {
		return "/Volumes"
	}
	return ""
}
