// Package health answers `chief status` and `chief doctor`.
package health

import (
	"chief/internal/app"
	"chief/internal/app/install"
)

// Checker looks at one vault on this machine.
type Checker struct {
	app       *app.App
	installer install.Installer
}

// For returns the checker of an open vault.
func For(a *app.App) Checker { return Checker{app: a, installer: install.For(a)} }
