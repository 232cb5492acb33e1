package web

import (
	"chief/internal/app/config"
	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/meter"
	"chief/internal/duty/routine"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// Site is what the page needs of a vault.
type Site struct {
	Config     config.Web
	Vault      *vault.Vault
	Memory     memory.Memory
	Desk       *desk.Desk
	Operations *operation.Services
	Routines   Routines
	Meter      Meter
	Talker     Talker
	Host       Host
}

// Routines lists the routines and their runs.
type Routines interface {
	List() ([]routine.Routine, []*vault.Problem)
	Since(first dates.Day) ([]routine.Run, error)
}

// Meter adds up what the models have used.
type Meter interface {
	Totals(first dates.Day) ([]meter.Total, error)
}

// Talker takes a message for the model.
type Talker interface {
	Queue(id string, turn talk.Turn) (receipt string, err error)
}

// Host is the process that serves the page.
type Host interface {
	DaemonPID() int
	HasModel() error
	CachedSearcher() search.Searcher
	BriefWithoutAgenda() (string, error)
}
