// Package app opens a vault and wires the duties to it. Its subpackages read and edit the config.
package app

import (
	"errors"
	"slices"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/capture"
	"chief/internal/duty/chat"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/machines"
	"chief/internal/duty/meter"
	"chief/internal/duty/notice"
	"chief/internal/duty/rhythm"
	"chief/internal/duty/routine"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// Options say which vault to open, and when it is.
type Options struct {
	Dirs  config.Dirs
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
	Machine  config.Machine
	Settings config.Settings
	// Warnings are the config keys that were ignored.
	Warnings []*vault.Problem

	Vault  *vault.Vault
	Memory memory.Memory
	Desk   *desk.Desk
	// Operations holds the duties that an operation can reach.
	Operations *operation.Services

	// These duties have no operations: only the user runs them, or the clock.
	Meter    meter.Meter
	Talker   talk.Talker
	Capturer capture.Capturer
	Routines *routine.Runner
	Syncer   gitsync.Syncer
	Machines machines.Keeper
	// Chats are those that are paired, by name.
	Chats map[string]*chat.Chat

	rhythm   rhythm.Keeper
	noticer  notice.Noticer
	identity config.Identity
	stamps   ConfigStamps
	home     string
}

// Home returns the machine in charge.
func (a *App) Home() string { return a.home }

// FormerDirs lists where the vault was before it was moved, the first place first.
func (a *App) FormerDirs() []string { return slices.Clone(a.identity.Former) }

func (a *App) cacheDir() string { return a.Options.Dirs.CacheOf(a.identity) }

func (a *App) recordIdentity() { a.identity = a.Options.Dirs.Record(a.identity, a.Vault) }

// Close releases the vault and its index.
func (a *App) Close() error {
	a.recordIdentity()
	return errors.Join(a.Memory.Index.Close(), a.Vault.Close())
}
