package capture

import (
	"context"
	"errors"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// FailedAsk is the type of the ask that says capture does not work.
const FailedAsk = "capture-failed"

const (
	tryAgain = "try again"
	skip     = "skip"
)

// failing lists the jobs whose last try failed.
func (c Capturer) failing() []string {
	return slices.DeleteFunc(c.queue().Names(), func(name string) bool {
		at, _, _ := c.cursors().Get(name)
		return at.Failures == 0
	})
}

// Retry ends the wait of the sessions that failed, or with skipping set, gives them up.
func (c Capturer) Retry(skipping bool) error {
	var errs []error
	for _, name := range c.failing() {
		at, _, _ := c.cursors().Get(name)
		if j, _, _ := c.queue().Get(name); skipping {
			at.Size = vault.StampOf(j.Path).Size
			at.Offset, errs = at.Size, append(errs, c.queue().Remove(name))
		}
		at.Failures = 0
		errs = append(errs, c.cursors().Put(name, at))
	}
	return errors.Join(errs...)
}

// FailedHandler acts on the ask about failures.
func (c Capturer) FailedHandler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			return "done", c.Retry(slices.Contains(n.Chosen(answer), skip))
		},
		Moot: func(desk.Note) string {
			if len(c.failing()) == 0 {
				return "capture works again"
			}
			return ""
		},
	}
}
