// Package install sets things up: a new vault, accounts, agents, chats, sync and the service.
// It tests what it can before it saves it.
package install

import "chief/internal/app"

// Installer changes the set-up of one vault on this machine.
type Installer struct{ app *app.App }

// For returns the installer of an open vault.
func For(a *app.App) Installer { return Installer{app: a} }
