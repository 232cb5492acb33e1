// Package app reads the config, wires the duties to a vault, and runs the tick.
package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/approval"
	"chief/internal/duty/brief"
	"chief/internal/duty/capture"
	"chief/internal/duty/chat"
	"chief/internal/duty/clerk"
	"chief/internal/duty/doctor"
	"chief/internal/duty/dossier"
	"chief/internal/duty/fleet"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/machines"
	"chief/internal/duty/meeting"
	"chief/internal/duty/meter"
	"chief/internal/duty/notice"
	"chief/internal/duty/primer"
	"chief/internal/duty/rhythm"
	"chief/internal/duty/routine"
	"chief/internal/duty/skill"
	"chief/internal/duty/source"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// Options say which vault to open, and when it is.
type Options struct {
	Dirs  Dirs
	Vault string        // "" to look for one
	Shift time.Duration // added to the clock
	// Session is the folder of the agent session that runs this command, if one does.
	Session string
	// Progress, if set, follows an update of the index.
	Progress func(done, total int)
}

// App is a vault with everything that works on it.
type App struct {
	Options  Options
	Machine  Machine
	Settings Settings
	// Warnings are the config keys that were ignored.
	Warnings []*vault.Problem

	Vault    *vault.Vault
	Memory   memory.Memory
	Desk     *desk.Desk
	Clerk    *clerk.Clerk
	Briefer  brief.Briefer
	Primer   primer.Primer
	Searcher search.Searcher
	Dossiers dossier.Compiler

	Meter     meter.Meter
	Skills    skill.Library
	Approvals approval.Keeper
	Talker    talk.Talker
	Capturer  capture.Capturer
	Fleet     *fleet.Fleet

	Routines *routine.Runner
	Rhythm   rhythm.Keeper
	Syncer   gitsync.Syncer
	Auditor  doctor.Auditor

	Sources  source.Sources
	Own      source.Own
	Meetings meeting.Processor
	// Chats are those that are paired, by name.
	Chats    map[string]*chat.Chat
	Noticer  notice.Noticer
	Machines machines.Keeper

	Operations *operation.Services

	identity identity
	stamps   [2]vault.Stamp // of the config files, as they were read
	home     string
}

// ErrNoVault means that no vault was named or found.
var ErrNoVault = errors.New("no vault")

// Open finds the vault: the one named, else the one around the working folder,
// else the one in the machine's config.
func Open(opts Options) (*App, error) {
	// Taken before the files are read, so that a daemon misses no edit made meanwhile.
	var stamps [2]vault.Stamp
	stamps[1] = vault.StampOf(opts.Dirs.ConfigFile)
	machine, warnings, err := loadMachine(opts.Dirs)
	if err != nil {
		return nil, err
	}
	named := opts.Vault
	if named == "" {
		named = cmp.Or(opts.nearbyVault(), machine.Vault)
	}
	if named == "" {
		return nil, fmt.Errorf("%w here or in %s; run `chief init DIR`, or name one with --vault", ErrNoVault, opts.Dirs.Short(opts.Dirs.ConfigFile))
	}
	dir, err := opts.Dirs.Expand(named)
	if err != nil {
		return nil, err
	}
	if !isVaultDir(dir) {
		dir = cmp.Or(opts.Dirs.movedTo(dir), dir)
	}
	stamps[0] = vault.StampOf(filepath.Join(dir, vault.ConfigFile))
	text, err := readSettings(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w at %s, as it has no %s; if you moved it, run `chief status` in its new folder, "+
			"or else run `chief init %[2]s`", ErrNoVault, dir, vault.ConfigFile)
	} else if err != nil {
		return nil, err
	}
	a, err := wire(opts, dir, machine, text, warnings)
	if err != nil {
		return nil, err
	}
	a.stamps = stamps
	return a, nil
}

func readSettings(dir string) (string, error) {
	v, err := vault.Open(vault.Options{Dir: dir})
	if err != nil {
		return "", err
	}
	defer v.Close()
	return v.Read(vault.ConfigFile)
}

// nearbyVault is the vault around the working folder. An agent starts in any
// repository, so one with a chief.toml counts only if it was used here before.
func (o Options) nearbyVault() string {
	if o.Session == "" {
		cwd, _ := os.Getwd()
		return vaultAround(cwd)
	}
	dir := vaultAround(vault.RealPath(o.Session))
	if dir == "" || !exists(filepath.Join(o.Dirs.State, o.Dirs.identify(dir, Machine{}).folder)) {
		return ""
	}
	return dir
}

func vaultAround(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, vault.ConfigFile)); err == nil {
			return dir
		}
	}
	return ""
}

func wire(opts Options, dir string, machine Machine, settingsText string, warnings []*vault.Problem) (*App, error) {
	settings, more, err := parseSettings(settingsText)
	if err != nil {
		return nil, err
	}
	if opts.Vault, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	id := opts.Dirs.identify(opts.Vault, machine)
	if id.Dir != opts.Vault {
		if err := opts.Dirs.followMove(&id, opts.Vault, &machine); err != nil {
			warnings = append(warnings, &vault.Problem{Path: opts.Vault, What: err.Error(), Fix: "make that file writable"})
		}
	}
	v, err := vault.Open(vault.Options{
		Dir: opts.Vault, StateDir: filepath.Join(opts.Dirs.State, id.folder), Stateless: Stateless(),
		Host: machine.Host, Layout: settings.Layout,
		Now: func() time.Time { return time.Now().Add(opts.Shift).In(settings.Timezone.Location) },
	})
	if err != nil {
		return nil, err
	}
	v.KeptOffRemote = gitsync.Syncer{Vault: v}.KeptOffRemote
	a := &App{Options: opts, Machine: machine, Settings: settings, Warnings: slices.Concat(warnings, more), Vault: v, Desk: desk.New(v), identity: id, Operations: &operation.Services{}}
	a.recordIdentity()
	a.Machines = machines.Keeper{Vault: v, Configured: cmp.Or(settings.Home, machine.Host)}
	a.home = a.Machines.Home()
	a.Memory = memory.Memory{Vault: v, Index: index.New(v, a.cacheDir())}
	a.Memory.Index.Progress = opts.Progress
	a.wireSources()
	t := settings.Thresholds
	a.Clerk = &clerk.Clerk{
		Vault: v, Desk: a.Desk, Memory: a.Memory, Home: a.home,
		Timing: clerk.Timing{Settle: t.OutboxSettle.Duration, Quiet: t.OutboxQuiet.Duration, Grace: t.OutboxGrace.Duration},
	}
	a.Briefer = brief.Briefer{Memory: a.Memory, Desk: a.Desk, Asks: a.Clerk, StaleDays: t.ThreadStaleDays.N, MaxActive: t.MaxActive.N, Outside: a.outsideLines}
	a.Primer = primer.Primer{Memory: a.Memory, Asks: a.Clerk, Name: settings.Name}
	a.Searcher = search.Searcher{Vault: v, Index: a.Memory.Index}
	a.Dossiers = dossier.Compiler{Memory: a.Memory, Searcher: a.Searcher, Desk: a.Desk, Asks: a.Clerk}
	a.wireModels()
	a.wireFleet()
	a.wireNoticing()
	a.wireChats()
	a.wireRoutines()
	a.wireOperations()
	return a, nil
}

// Close releases the vault and its index.
func (a *App) Close() error {
	a.recordIdentity()
	return errors.Join(a.Memory.Index.Close(), a.Vault.Close())
}
