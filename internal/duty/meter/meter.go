// Package meter stands between chief and every model. It enforces the daily cap and
// the deadline, and records what each run used and said.
package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

// Meter is a model.Engine.
type Meter struct {
	Vault *vault.Vault
	Desk  *desk.Desk
	// Engine returns a configured model by name.
	Engine      func(name string) (model.Engine, error)
	Paused      func() bool
	DailyTokens int
	MaxTurns    int
	Deadline    time.Duration
}

// Run masks the secrets in a request, and runs it if the cap allows.
func (m Meter) Run(ctx context.Context, r model.Request) (model.Result, error) {
	engine, err := m.Engine(r.Model)
	if err != nil {
		return model.Result{}, err
	}
	if err := m.CheckCap(); err != nil {
		return model.Result{}, err
	}
	r = Masked(r)
	t, err := m.startTrace(&r)
	if err != nil {
		return model.Result{}, err
	}
	// Each call is recorded as it ends, so that a run which is killed still counts.
	var recorded model.Usage
	record := func(used model.Usage, failed bool) error {
		used, recorded = used.Plus(model.Usage{Input: -recorded.Input, Output: -recorded.Output}), used
		return m.record(Record{
			Time:    m.Vault.Now().Truncate(time.Second),
			Host:    m.Vault.Host,
			Trace:   t.id,
			Purpose: r.Purpose,
			Usage:   used,
			Failed:  failed,
		})
	}
	r.MaxTurns = m.MaxTurns
	r.Proceed = func(used model.Usage) error {
		if err := record(model.Usage{Input: used.Input, Output: used.Output}, false); err != nil {
			return err
		}
		return m.CheckCap()
	}
	ctx, stop := m.bound(ctx)
	defer stop()
	result, err := engine.Run(ctx, r)
	if err != nil && !errors.Is(err, model.ErrCap) && ctx.Err() == nil {
		err = fmt.Errorf("the model %q: %w", cmp.Or(r.Model, "default"), maskedError{err})
	}
	result.Trace = t.id
	t.finish(result, err)
	if result.Usage.Tokens() == 0 {
		result.Usage = recorded
	}
	return result, errors.Join(err, record(result.Usage, err != nil))
}

// maskedError hides the secrets that an error quotes.
type maskedError struct{ error }

func (e maskedError) Error() string { return redact.All(e.error.Error()) }
func (e maskedError) Unwrap() error { return e.error }

// Masked returns a request as a model will get it.
func Masked(r model.Request) model.Request {
	messages := make([]model.Message, len(r.Messages))
	for i, m := range r.Messages {
		messages[i] = model.Message{FromModel: m.FromModel, Text: redact.All(m.Text)}
	}
	r.System = redact.All(r.System)
	r.Messages = messages
	return r
}

// bound ends a run at its deadline, or at a pause that begins during it.
func (m Meter) bound(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	pausedBefore := m.Paused()
	go func() {
		deadline := time.After(m.Deadline)
		poll := time.Tick(250 * time.Millisecond)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-deadline:
				cancel(fmt.Errorf("the model took over %s, the run_deadline in %s", m.Deadline, vault.ConfigFile))
			case <-poll:
				if !pausedBefore && m.Paused() {
					cancel(model.ErrPaused)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// CapAsk is the type of the ask that says the cap is reached.
const CapAsk = "cap"

const allowMore = "allow more"

// Today returns the tokens used today on every machine, and how many may be.
func (m Meter) Today() (used, allowed int, err error) {
	records, err := m.Since(m.Vault.Today())
	allowed = m.DailyTokens
	raised := map[string]bool{}
	for _, r := range records {
		used += r.Tokens()
		if r.Raise != "" && !raised[r.Raise] {
			allowed += m.DailyTokens
			raised[r.Raise] = true
		}
	}
	return used, allowed, err
}

// CheckCap fails once the day's tokens are used, and tells the user once. It also fails while the
// vault cannot be written, as a reply would be paid for and lost.
func (m Meter) CheckCap() error {
	if err := m.Vault.CheckWritable(); err != nil {
		return fmt.Errorf("no model was called, as %w", err)
	}
	used, allowed, err := m.Today()
	if err != nil || used < allowed {
		return err
	}
	_, err = m.Desk.FileOnce(desk.Ask{
		Type: CapAsk, From: vault.Chief, Key: desk.Occurrence(CapAsk, string(m.Vault.Today()), fmt.Sprint(allowed)),
		Question: "Today's token cap is reached. Allow more?",
		Facts: []desk.Fact{
			{Label: "Used", Text: fmt.Sprintf("%d of %d tokens", used, allowed)},
			{Label: "Meanwhile", Text: "Work that needs a model stays queued until tomorrow. All else goes on."},
		},
		Options: []desk.Option{
			{Label: fmt.Sprintf("Allow %d more today", m.DailyTokens), Sends: allowMore},
			{Label: "Wait for tomorrow", Sends: "wait"},
		},
	}, 1)
	return errors.Join(fmt.Errorf("%w (%d); answer its ask, or raise daily_tokens in %s", model.ErrCap, allowed,
		vault.ConfigFile), err)
}

// Handler acts on the cap's ask.
func (m Meter) Handler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			chosen := n.Chosen(answer)
			if len(chosen) == 0 {
				return "", desk.Refusal("a reply cannot change the cap; tick a box")
			}
			if chosen[0] != allowMore {
				return "the work waits for tomorrow", nil
			}
			return "raised today's cap", m.record(Record{Time: m.Vault.Now(), Host: m.Vault.Host, Raise: n.ID})
		},
		WhyObsolete: func(n desk.Note) string {
			if dates.Of(n.Created) != m.Vault.Today() {
				return "a new day has begun"
			}
			return ""
		},
	}
}
