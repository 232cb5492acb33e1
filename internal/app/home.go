package app

import "chief/internal/brain/vault"

// Home returns the machine in charge.
func (a *App) Home() string { return a.home }

// MakeHome puts this machine in charge of routines, messages, sources and notices.
func (a *App) MakeHome(actor string) (vault.Change, error) {
	if a.Home() == a.Machine.Host {
		return vault.Change{}, nil
	}
	if !a.Machines.HasRecordsOf(a.Home()) && a.Machines.Silence() == "" {
		if err := a.Routines.SkipPast(); err != nil {
			return vault.Change{}, err
		}
	}
	return a.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Configured
		tx.Summary = "Make " + a.Machine.Host + " the home machine, in place of " + a.Home()
		text, _, err := tx.Read(vault.ConfigFile)
		if err != nil {
			return err
		}
		if err := tx.Write(vault.ConfigFile, withTopKey(text, "home", a.Machine.Host)); err != nil {
			return err
		}
		return a.Machines.Claim(tx)
	})
}
