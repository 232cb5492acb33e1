package meeting

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

var policy = job.Policy{
	Deadline: 2 * time.Hour,
	Waits:    []time.Duration{10 * time.Minute},
	MaxTries: 3,
	Overtake: true,
}

// perPass keeps a new source's backlog from using up the day's tokens at once.
const perPass = 3

func (p Processor) queue(withFailed bool) job.Queue[*Meeting] {
	v := p.Memory.Vault
	return job.Queue[*Meeting]{
		Name:        "meetings",
		StateDir:    v.StateDir,
		Now:         v.Now,
		Policy:      policy,
		Store:       recordStore{p, withFailed},
		GiveUp:      p.askAboutSummary,
		IgnoreWaits: withFailed,
	}
}

// QueueHealth says how the meetings that wait for a summary stand.
func (p Processor) QueueHealth() job.Health { return p.queue(false).Health() }

// Summarise works through the meetings that wait. With again set it also retries the failed.
func (p Processor) Summarise(ctx context.Context, again bool) vault.Report {
	if p.Model == nil {
		return vault.Report{}
	}
	begun, mustWait := 0, false
	queue := p.queue(again)
	queue.Ready = func(job.Job[*Meeting]) bool { return !mustWait && (again || begun < perPass) }
	queue.Do = func(ctx context.Context, try *job.Try[*Meeting]) error {
		begun++
		err := p.summarise(ctx, try.Report, *try.Data)
		mustWait = errors.Is(err, job.ErrNotNow)
		return err
	}
	return queue.RunAndWait(ctx)
}

func (p Processor) summarise(ctx context.Context, r *vault.Report, m Meeting) error {
	d, err := p.digest(ctx, m)
	if errors.Is(err, model.ErrCap) || errors.Is(err, model.ErrPaused) || ctx.Err() != nil {
		return job.ErrNotNow
	}
	if err == nil {
		_, err = p.Write(ctx, r, m, d)
	}
	if err != nil {
		return fmt.Errorf("summarise %s: %w", m.Transcript, err)
	}
	return nil
}

func (p Processor) askAboutSummary(try *job.Try[*Meeting], _ error) error {
	const onceInDays = 365
	m := try.Data
	change, err := p.Desk.FileOnce(desk.Ask{
		Type:     UnreadAsk,
		From:     vault.Chief,
		Source:   Actor,
		Quotes:   m.Quotes(),
		Key:      desk.Occurrence(UnreadAsk, m.ID),
		Question: "A meeting could not be summarised. Leave it?",
		Facts: []desk.Fact{
			{Label: "Transcript", Text: markdown.Link(m.Transcript, "")},
			{Label: "Why", Text: try.Error},
			{Label: "To do", Text: "`chief meetings process` tries again."},
		},
		Options: []desk.Option{{Label: "Leave it", Sends: "leave it"}},
	}, onceInDays)
	try.Report.Add(change, nil)
	return err
}

// recordStore keeps the jobs in the meetings' records, so that a fresh clone has them.
// Only a failure adds a record: a summary adds its own, and a wait for the cap would add one at each pass.
type recordStore struct {
	processor  Processor
	withFailed bool
}

func (s recordStore) List() (jobs []job.Job[*Meeting], err error) {
	meetings, err := s.processor.List()
	for _, m := range meetings {
		if m.Status == Done || m.Status == Failed && !s.withFailed {
			continue
		}
		state := policy.AfterFailures(m.Tries, m.Time, m.Error)
		if m.Status == Failed {
			state = job.State{} // the user has asked for another try
		}
		jobs = append(jobs, job.Job[*Meeting]{ID: m.ID, Data: &m, Queued: m.Time, State: state})
	}
	return jobs, err
}

func (recordStore) Begin(*job.Job[*Meeting]) error { return nil }

func (s recordStore) Save(j job.Job[*Meeting]) error { return s.saveFailure(j, j.Data.Status) }

func (s recordStore) Finish(j job.Job[*Meeting]) error { return s.saveFailure(j, Failed) }

func (s recordStore) saveFailure(j job.Job[*Meeting], status string) error {
	if j.Error == "" {
		return nil
	}
	m := *j.Data
	m.Status = status
	m.Tries = max(m.Tries, j.Tries)
	m.Error = j.Error
	return s.processor.save(m)
}
