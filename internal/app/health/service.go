package health

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/duty/supervisor"
)

// serviceChecks is where a service answers the installer's request to check itself.
func (h Checker) serviceChecks() spool.Dir[[]Check] {
	return spool.Dir[[]Check](filepath.Join(h.app.Vault.StateDir, "health"))
}

// ServiceDuty has the daemon check itself, if it was asked to.
func (h Checker) ServiceDuty() supervisor.Duty {
	pass := func(ctx context.Context) (r vault.Report) {
		if h.serviceChecks().Take("request") {
			r.Fail(h.serviceChecks().Put("checks", h.reachChecks(ctx)))
		}
		return r
	}
	return supervisor.Duty{Name: "service check", Every: time.Hour, Pass: pass, DaemonOnly: true}
}

// OfService returns what the service found when it was installed.
func (h Checker) OfService() []Check {
	checks, _, _ := h.serviceChecks().Get("checks")
	return append([]Check{}, checks...)
}

// InstallAndCheckService starts the service, and returns its own checks on itself.
func (h Checker) InstallAndCheckService(ctx context.Context) ([]Check, error) {
	store := h.serviceChecks()
	if err := store.Put("request", nil); err != nil {
		return nil, err
	}
	if err := store.Remove("checks"); err != nil {
		return nil, err
	}
	if err := h.installer.InstallService(ctx); err != nil {
		return nil, errors.Join(err, store.Remove("request"))
	}
	const startWithin, checkWithin = 30 * time.Second, 5 * time.Minute
	for began := time.Now(); len(h.OfService()) == 0; time.Sleep(100 * time.Millisecond) {
		_, notStarted, _ := store.Get("request")
		waited := time.Since(began)
		if ctx.Err() != nil || waited > checkWithin || notStarted && waited > startWithin {
			return []Check{{
				Name:   "service",
				Detail: "it did not report, so it may be unable to read the vault",
				Remedy: h.vaultRemedy() + "; its log is " + h.app.DaemonLog(),
			}}, nil
		}
	}
	return h.OfService(), nil
}
