package supervisor

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func succeed(context.Context) vault.Report { return vault.Report{} }

// healthOf reads a duty's record as `chief status` does, from another process.
func healthOf(t *testing.T, v *vaulttest.Vault, d Duty, daemonRuns bool) Health {
	t.Helper()
	all := New(v.Vault).Health([]Duty{d}, daemonRuns)
	if len(all) != 1 {
		t.Fatalf("the duties are %+v", all)
	}
	return all[0]
}

func TestAPanicStopsNoOtherDutyAndIsRecorded(t *testing.T) {
	v := vaulttest.New(t)
	buggy := Duty{Name: "buggy", Pass: func(context.Context) vault.Report { panic("oops") }}
	sound := Duty{Name: "sound", Pass: succeed}
	s := New(v.Vault)
	for range 2 {
		if r := s.Tick(t.Context(), []Duty{buggy, sound}); len(r.Problems) != 1 {
			t.Fatalf("the problems are %v", r.Problems)
		}
	}
	if h := healthOf(t, v, buggy, false); !strings.Contains(h.Error, "oops") || !h.Succeeded.IsZero() {
		t.Errorf("the buggy one is %+v", h)
	}
	if h := healthOf(t, v, sound, false); !h.Succeeded.Equal(v.Now()) {
		t.Errorf("the sound one is %+v", h)
	}
}

func TestADutyIsOverdueOnlyOnceItHasNotWorkedForTooLong(t *testing.T) {
	v := vaulttest.New(t)
	var failure error
	applies := true
	d := Duty{Name: "sync", Applies: func() bool { return applies }, Pass: func(context.Context) (r vault.Report) {
		r.Fail(failure)
		return r
	}}
	tick := func() { New(v.Vault).Tick(t.Context(), []Duty{d}) }
	tick()
	failure = errors.New("no remote")
	v.Pass(time.Hour)
	tick()
	if healthOf(t, v, d, false).Overdue {
		t.Error("it is overdue after an hour under cron")
	}
	if h := healthOf(t, v, d, true); !h.Overdue || h.Stuck || !strings.Contains(h.String(), "now fails: no remote") {
		t.Errorf("under the daemon it is %+v", h)
	}
	applies = false
	v.Pass(24 * time.Hour)
	tick()
	applies = true
	if h := healthOf(t, v, d, true); h.Overdue {
		t.Errorf("a pause counted against it: %+v", h)
	}
}

func TestAPassThatHangsSoonAfterAGoodOneIsStuck(t *testing.T) {
	v := vaulttest.New(t)
	s := New(v.Vault)
	d := Duty{Name: "outbox", Every: time.Millisecond, Pass: succeed}
	s.Tick(t.Context(), []Duty{d})
	v.Pass(time.Second)
	s.Tick(t.Context(), []Duty{d})

	began, release := make(chan struct{}), make(chan struct{})
	d.Pass = func(context.Context) (r vault.Report) {
		close(began)
		<-release
		return r
	}
	shift := s.Start(t.Context(), []Duty{d}, func(vault.Report) {})
	<-began
	v.Pass(2 * time.Second)
	vaulttest.Check(t, s.Save())
	v.Pass(time.Hour)
	if h := healthOf(t, v, d, true); !h.Stuck || !strings.Contains(h.String(), "stuck in a pass") {
		t.Errorf("it is %+v", h)
	}
	shift.End()
	close(release)
	shift.Wait()
}

func TestAJobOutlastsItsPassAndItsShift(t *testing.T) {
	v := vaulttest.New(t)
	began, release := make(chan struct{}), make(chan struct{})
	queue := job.Queue[string]{Name: "slow", StateDir: v.StateDir, Now: v.Now}
	queue.Do = func(ctx context.Context, _ *job.Try[string]) error {
		close(began)
		<-release
		return ctx.Err()
	}
	vaulttest.Check(t, queue.Add(job.Job[string]{ID: "a"}))
	passed := make(chan struct{}, 1)
	d := Duty{Name: "slow", Every: time.Hour, Pass: func(ctx context.Context) vault.Report {
		defer func() { passed <- struct{}{} }()
		return queue.Run(ctx)
	}}
	shift := New(v.Vault).Start(t.Context(), []Duty{d}, func(vault.Report) {})
	<-began
	<-passed
	shift.End()
	close(release)
	shift.Wait()
	if queue.Len() != 0 {
		t.Errorf("the job did not finish: %+v", queue.Health())
	}
}
