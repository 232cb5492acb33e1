package install

import (
	"context"

	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/duty/gitsync"
)

// SetUpSync turns sync on for this vault on this machine.
func (in Installer) SetUpSync(ctx context.Context, url string) (err error) {
	if dir, _ := in.app.Options.Dirs.Expand(url); vault.StampOf(dir) != (vault.Stamp{}) {
		url = dir // git would read a relative path from the vault
	}
	in.app.Syncer.Link, err = in.app.Syncer.SetUp(ctx, url)
	if err != nil {
		return err
	}
	return config.SetTable(in.app.Options.Dirs, in.app.Syncer.Link, "sync", in.app.Options.Dirs.Short(in.app.Vault.Dir))
}

// StopSync turns it off, and leaves the repository.
func (in Installer) StopSync() error {
	// An empty link, since with none `chief sync` would take the vault for a fresh clone.
	return config.SetTable(in.app.Options.Dirs, gitsync.Link{}, "sync", in.app.Options.Dirs.Short(in.app.Vault.Dir))
}

// MakeHome puts this machine in charge of routines, messages, sources and notices.
func (in Installer) MakeHome(actor string) (vault.Change, error) {
	if in.app.Home() == in.app.Machine.Host {
		return vault.Change{}, nil
	}
	if !in.app.Machines.HasRecordsOf(in.app.Home()) && in.app.Machines.Silence() == "" {
		if err := in.app.Routines.SkipPast(); err != nil {
			return vault.Change{}, err
		}
	}
	return in.app.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Configured
		tx.Summary = "Make " + in.app.Machine.Host + " the home machine, in place of " + in.app.Home()
		text, _, err := tx.Read(vault.ConfigFile)
		if err != nil {
			return err
		}
		if err := tx.Write(vault.ConfigFile, config.WithTopKey(text, "home", in.app.Machine.Host)); err != nil {
			return err
		}
		return in.app.Machines.Claim(tx)
	})
}
