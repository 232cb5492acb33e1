package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"chief/internal/connector/model"
	"chief/internal/duty/clerk"
	"chief/internal/duty/meter"
)

// DefaultModel is the name of the model that does whatever names no other.
const DefaultModel = "default"

// Engine returns the model of a name in the machine's config.
func (a *App) Engine(name string) (model.Engine, error) {
	name = cmp.Or(name, DefaultModel)
	chosen, found := a.Machine.Models[name]
	file := a.Options.Dirs.Short(a.Options.Dirs.ConfigFile)
	if names := slices.Sorted(maps.Keys(a.Machine.Models)); !found && name == DefaultModel && len(names) > 0 {
		name = names[0]
		chosen = a.Machine.Models[names[0]]
	} else if !found && name == DefaultModel {
		return nil, model.ErrNoModel
	} else if !found {
		return nil, fmt.Errorf("%s has no [models.%s]; add it with `chief connect model --name %[2]s`", file, name)
	}
	if len(chosen.Command) > 1 && chosen.Command[0] == '~' {
		chosen.Command, _ = a.Options.Dirs.Expand(chosen.Command)
	}
	engine, err := model.New(chosen)
	if err != nil {
		return nil, fmt.Errorf("[models.%s] in %s: %w", name, file, err)
	}
	return engine, nil
}

// modelFor names a duty's own model if it has one, and else the default.
func (a *App) modelFor(duty string) string {
	if _, own := a.Machine.Models[duty]; own {
		return duty
	}
	return DefaultModel
}

// HasModel says why there is no model, if there is none.
func (a *App) HasModel() error {
	if len(a.Machine.Models) == 0 {
		return model.ErrNoModel
	}
	return nil
}

// TryModel sends a test message, whatever the cap.
func (a *App) TryModel(ctx context.Context, engine model.Engine) error {
	trial := a.Meter
	trial.Engine = func(string) (model.Engine, error) { return engine, nil }
	trial.DailyTokens = 1 << 40
	trial.Deadline = 2 * time.Minute
	_, err := trial.Run(ctx, model.Request{
		Purpose:  "test",
		System:   "This is a test of the connection.",
		Messages: []model.Message{{Text: "Reply with OK."}},
	})
	return err
}

func (a *App) newMeter(c *clerk.Clerk) meter.Meter {
	t := a.Settings.Thresholds
	return meter.Meter{
		Vault:       a.Vault,
		Desk:        a.Desk,
		Engine:      a.Engine,
		Paused:      c.Paused,
		DailyTokens: t.DailyTokens.N,
		MaxTurns:    t.RunTurns.N,
		Deadline:    t.RunDeadline.Duration,
	}
}
