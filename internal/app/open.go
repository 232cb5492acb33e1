package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/duty/gitsync"
)

// ErrNoVault means that no vault was named or found.
var ErrNoVault = errors.New("no vault")

// ConfigStamps change when either config file is saved.
type ConfigStamps struct{ Settings, Machine vault.Stamp }

// ConfigStamps returns those of the files as they are now.
func (o Options) ConfigStamps() ConfigStamps {
	return ConfigStamps{
		Settings: vault.StampOf(filepath.Join(o.Vault, vault.ConfigFile)),
		Machine:  vault.StampOf(o.Dirs.ConfigFile),
	}
}

// ConfigAsRead returns the stamps of the files as Open read them.
func (a *App) ConfigAsRead() ConfigStamps { return a.stamps }

// Open finds the vault: the one named, else the one around the working folder,
// else the one in the machine's config.
func Open(opts Options) (*App, error) {
	// Taken before the files are read, so that a daemon misses no edit made meanwhile.
	stamps := ConfigStamps{Machine: vault.StampOf(opts.Dirs.ConfigFile)}
	machine, warnings, err := config.LoadMachine(opts.Dirs)
	if err != nil {
		return nil, err
	}
	dir, err := opts.findVault(machine)
	if err != nil {
		return nil, err
	}
	stamps.Settings = vault.StampOf(filepath.Join(dir, vault.ConfigFile))
	text, err := config.ReadSettings(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w at %s, as it has no %s; if you moved it, run `chief status` in its new folder, "+
			"or else run `chief init %[2]s`", ErrNoVault, dir, vault.ConfigFile)
	}
	if err != nil {
		return nil, err
	}
	a, err := Wire(opts, dir, machine, text, warnings)
	if err != nil {
		return nil, err
	}
	a.stamps = stamps
	return a, nil
}

func (o Options) findVault(machine config.Machine) (string, error) {
	named := o.Vault
	if named == "" {
		named = cmp.Or(o.nearbyVault(), machine.Vault)
	}
	if named == "" {
		return "", fmt.Errorf("%w here or in %s; run `chief init DIR`, or name one with --vault",
			ErrNoVault, o.Dirs.Short(o.Dirs.ConfigFile))
	}
	dir, err := o.Dirs.Expand(named)
	if err != nil || config.IsVault(dir) {
		return dir, err
	}
	return cmp.Or(o.Dirs.MovedTo(dir), dir), nil
}

// nearbyVault is the vault around the working folder. An agent starts in any
// repository, so one with a chief.toml counts only if it was used here before.
func (o Options) nearbyVault() string {
	if o.Session == "" {
		cwd, _ := os.Getwd()
		return config.VaultAround(cwd)
	}
	dir := config.VaultAround(vault.RealPath(o.Session))
	if dir == "" || !o.Dirs.WasUsedHere(dir) {
		return ""
	}
	return dir
}

// Wire opens the vault in a folder, with settings that need not be saved yet.
func Wire(
	opts Options,
	dir string,
	machine config.Machine,
	settingsText string,
	warnings []*vault.Problem,
) (*App, error) {
	settings, more, err := config.ParseSettings(settingsText)
	if err != nil {
		return nil, err
	}
	warnings = slices.Concat(warnings, more)
	opts.Vault, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	id := opts.Dirs.Identify(opts.Vault, machine)
	if id.Dir != opts.Vault {
		if err := opts.Dirs.FollowMove(&id, opts.Vault, &machine); err != nil {
			warnings = append(warnings, &vault.Problem{
				Path: opts.Vault,
				What: err.Error(),
				Fix:  "make that file writable",
			})
		}
	}
	v, err := vault.Open(vault.Options{
		Dir:       opts.Vault,
		StateDir:  opts.Dirs.StateOf(id),
		Stateless: config.Stateless(),
		Host:      machine.Host,
		Layout:    settings.Layout,
		Now:       func() time.Time { return time.Now().Add(opts.Shift).In(settings.Timezone.Location) },
	})
	if err != nil {
		return nil, err
	}
	v.KeptOffRemote = gitsync.Syncer{Vault: v}.KeptOffRemote
	a := &App{Options: opts, Machine: machine, Settings: settings, Warnings: warnings, Vault: v, identity: id}
	a.recordIdentity()
	a.wireBrain()
	a.wireDuties()
	return a, nil
}
