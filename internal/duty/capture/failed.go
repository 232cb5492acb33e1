package capture

import (
	"context"
	"errors"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// FailedAsk is the type of the ask that says capture does not work.
const FailedAsk = "capture-failed"

const (
	tryAgain = "try again"
	skip     = "skip"
)

func (c Capturer) askAboutFailure(try *job.Try[session], why error) error {
	_, change, err := c.Desk.File(vault.Chief, desk.Ask{
		Type:     FailedAsk,
		From:     Actor,
		Key:      desk.Occurrence(FailedAsk, c.Vault.Host),
		Question: "Your agent sessions are not being captured. Try again?",
		Facts: []desk.Fact{
			{Label: "Why", Text: markdown.Clip(why.Error(), 500)},
			{Label: "Meanwhile", Text: "The sessions stay queued, and are tried once a day."},
		},
		Options: []desk.Option{{Label: "Try again now", Sends: tryAgain}, {Label: "Skip those sessions", Sends: skip}},
	})
	try.Report.Add(change, nil)
	return err
}

// failing lists the sessions that have been tried without success.
func (c Capturer) failing() []job.Job[session] {
	jobs, _ := c.queue().List() // Work reports a damaged one
	return slices.DeleteFunc(jobs, func(j job.Job[session]) bool { return j.Error == "" && !j.Asked })
}

// Retry ends the wait of the sessions that failed, or with skipping set, gives them up.
func (c Capturer) Retry(skipping bool) error {
	var errs []error
	for _, j := range c.failing() {
		if skipping {
			errs = append(errs, c.skip(j))
		} else {
			errs = append(errs, c.queue().Restart(j))
		}
	}
	return errors.Join(errs...)
}

// skip moves a session's cursor to its end, so that no sweep queues it again.
func (c Capturer) skip(j job.Job[session]) error {
	at, _, _ := c.cursors().Get(j.ID)
	at.Size = vault.StampOf(j.Data.Path).Size
	at.Offset = at.Size
	if err := c.cursors().Put(j.ID, at); err != nil {
		return err
	}
	return c.queue().Remove(j.ID)
}

// FailedHandler acts on the ask about failures.
func (c Capturer) FailedHandler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			return "done", c.Retry(slices.Contains(n.Chosen(answer), skip))
		},
		WhyObsolete: func(desk.Note) string {
			if len(c.failing()) == 0 {
				return "capture works again"
			}
			return ""
		},
	}
}
