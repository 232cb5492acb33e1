package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/duty/fleet"
)

// Dirs are chief's places outside the vault.
type Dirs struct {
	Home       string
	ConfigFile string
	State      string
	Cache      string
	// Scratch keeps chief away from the rest of the machine too.
	Scratch bool
}

// UserDirs follows CHIEF_CONFIG and the XDG variables, on macOS too.
func UserDirs() (Dirs, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set it to a writable folder", err)
	}
	xdg := func(name, fallback string) string {
		if dir := os.Getenv(name); filepath.IsAbs(dir) {
			return filepath.Join(dir, "chief")
		}
		return filepath.Join(home, fallback, "chief")
	}
	d := Dirs{Home: home, State: xdg("XDG_STATE_HOME", ".local/state"), Cache: xdg("XDG_CACHE_HOME", ".cache")}
	d.ConfigFile, err = d.Expand(cmp.Or(os.Getenv("CHIEF_CONFIG"),
		filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "config.toml")))
	return d, err
}

// ScratchDirs keeps everything under one folder.
func ScratchDirs(dir string) Dirs {
	return Dirs{
		Scratch:    true,
		Home:       dir,
		ConfigFile: filepath.Join(dir, "config.toml"),
		State:      filepath.Join(dir, "state"),
		Cache:      filepath.Join(dir, "cache"),
	}
}

// Expand makes a path absolute, reading a leading ~ as the home folder.
func (d Dirs) Expand(path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = d.Home + path[1:]
	}
	return filepath.Abs(path)
}

// Short is the reverse of Expand.
func (d Dirs) Short(path string) string {
	if rest, ok := strings.CutPrefix(path, d.Home+"/"); ok {
		return "~/" + rest
	}
	return path
}

// folderFor names the folder under the state and the cache of a vault that is first seen in a place.
func folderFor(vaultDir string) string {
	return vault.FileName(filepath.Base(vaultDir)) + "-" + vault.Sum(vaultDir)[:8]
}

// Signals is shared by every vault, so that a hook need open none.
func (d Dirs) Signals() fleet.Signals { return fleet.Signals(filepath.Join(d.State, "signals")) }

// Stateless reports whether this host starts from a fresh clone each time.
func Stateless() bool { return os.Getenv("CHIEF_STATELESS") != "" }
