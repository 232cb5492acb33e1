package job

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

var errDown = errors.New("it is down")

// crash ends a try as a killed process does: its locks are freed, and nothing more is recorded.
func crash() { runtime.Goexit() }

func newQueue(t *testing.T, p Policy) (Queue[string], *vaulttest.Vault) {
	v := vaulttest.New(t)
	return Queue[string]{Name: "test", StateDir: v.StateDir, Now: v.Now, Policy: p}, v
}

func add(t *testing.T, q Queue[string], lane string, ids ...string) {
	t.Helper()
	for _, id := range ids {
		vaulttest.Check(t, q.Add(Job[string]{ID: id, Lane: lane}))
	}
}

func TestACrashInEachState(t *testing.T) {
	// The job prepares, which it saves; acts, which cannot be taken back; and then tidies up.
	type outcome struct {
		prepared, acted, asked int
		why                    error
	}
	// A script says what happens at a point, each time that it is reached.
	type script map[string][]string
	twice := Policy{MaxTries: 2, Waits: []time.Duration{time.Minute}}
	once := twice
	once.AtMostOnce = true
	for name, c := range map[string]struct {
		policy Policy
		script script
		want   outcome
	}{
		"queued":                   {once, nil, outcome{1, 1, 0, nil}},
		"begun":                    {once, script{"begun": {"crash"}}, outcome{1, 1, 0, nil}},
		"before saving progress":   {once, script{"prepared": {"crash"}}, outcome{2, 1, 0, nil}},
		"after saving progress":    {once, script{"saved": {"crash"}}, outcome{1, 1, 0, nil}},
		"about to act":             {once, script{"acting": {"crash"}}, outcome{1, 0, 1, ErrMayHaveBeenDone}},
		"having acted":             {once, script{"acted": {"crash"}}, outcome{1, 1, 1, ErrMayHaveBeenDone}},
		"having acted, repeatably": {twice, script{"acted": {"crash"}}, outcome{1, 2, 0, nil}},
		"having recorded the act":  {once, script{"recorded": {"crash"}}, outcome{1, 1, 0, nil}},
		"on every try":             {once, script{"begun": {"crash", "crash"}}, outcome{0, 0, 1, ErrCutShort}},
		"on the retry":             {once, script{"begun": {"fail", "crash"}}, outcome{0, 0, 1, ErrCutShort}},
		"after being put back": {
			once, script{"begun": {"not now", "not now", "crash"}}, outcome{1, 1, 0, nil},
		},
		"after an act with no effect": {
			Policy{AtMostOnce: true}, script{"acting": {"refuse"}, "begun": {"", "crash"}},
			outcome{1, 1, 0, nil},
		},
		"while giving up": {
			once, script{"begun": {"fail", "fail"}, "giving up": {"crash"}}, outcome{0, 0, 1, ErrCutShort},
		},
	} {
		t.Run(name, func(t *testing.T) {
			q, clock := newQueue(t, c.policy)
			var got outcome
			at := func(point string) error {
				if len(c.script[point]) == 0 {
					return nil
				}
				event := c.script[point][0]
				c.script[point] = c.script[point][1:]
				if event == "crash" {
					crash()
				}
				return map[string]error{"fail": errDown, "not now": ErrNotNow, "refuse": NotDone(errDown)}[event]
			}
			q.Do = func(_ context.Context, try *Try[string]) error {
				if err := at("begun"); err != nil {
					return err
				}
				if try.Data == "" {
					got.prepared++
					try.Data = "prepared"
					if err := errors.Join(at("prepared"), try.Save(), at("saved")); err != nil {
						return err
					}
				}
				if try.Data == "done" {
					return nil
				}
				err := try.Act(func() error {
					if err := at("acting"); err != nil {
						return err
					}
					got.acted++
					try.Data = "done"
					return at("acted")
				})
				return errors.Join(err, at("recorded"))
			}
			q.GiveUp = func(_ *Try[string], why error) error {
				err := at("giving up")
				got.asked++
				got.why = why
				return err
			}
			add(t, q, "", "a")
			for range 6 {
				q.Run(t.Context())
				clock.Pass(time.Minute)
			}
			if got != c.want || q.Len() != 0 {
				t.Errorf("got %+v with %d left; want %+v", got, q.Len(), c.want)
			}
			for point, left := range c.script {
				if len(left) > 0 {
					t.Errorf("%q never happened at %q", left, point)
				}
			}
		})
	}
}

func TestFailuresWaitAndAskOnce(t *testing.T) {
	waits := []time.Duration{2 * time.Minute, 5 * time.Minute, 20 * time.Minute}
	fail := func() error { return errDown }
	limited := func() error { return RetryAfter(9*time.Minute, errDown) }
	for name, c := range map[string]struct {
		policy  Policy
		fail    func() error
		minutes []int
	}{
		"an error":     {Policy{Waits: waits, MaxTries: 3}, fail, []int{0, 2, 7}},
		"a panic":      {Policy{Waits: waits, MaxTries: 2}, func() error { panic("a bug") }, []int{0, 2}},
		"a final one":  {Policy{Waits: waits, MaxTries: 3}, func() error { return Final(errDown) }, []int{0}},
		"by age":       {Policy{Waits: waits, MaxAge: 5 * time.Minute}, fail, []int{0, 2, 7}},
		"kept":         {Policy{Waits: waits, MaxTries: 2, KeepTrying: true}, fail, []int{0, 2, 7, 27}},
		"a rate limit": {Policy{Waits: waits, MaxTries: 2}, limited, []int{0, 9}},
	} {
		t.Run(name, func(t *testing.T) {
			q, clock := newQueue(t, c.policy)
			var minutes []int
			asked, problems := 0, 0
			q.Do = func(context.Context, *Try[string]) error {
				minutes = append(minutes, clock.Now().Minute())
				return c.fail()
			}
			q.GiveUp = func(*Try[string], error) error {
				asked++
				return nil
			}
			add(t, q, "", "a")
			for range 30 {
				problems += len(q.Run(t.Context()).Problems)
				clock.Pass(time.Minute)
			}
			if !slices.Equal(minutes, c.minutes) || asked != 1 || problems != len(minutes) {
				t.Errorf("tried at %v, with %d asks and %d problems", minutes, asked, problems)
			}
			if isKept := q.Health().Failing == 1; isKept != c.policy.KeepTrying {
				t.Errorf("the queue is %+v", q.Health())
			}
		})
	}
}

func TestAWaitFromAWrongClockEnds(t *testing.T) {
	q, clock := newQueue(t, Policy{Waits: []time.Duration{time.Hour}})
	q.Do = func(context.Context, *Try[string]) error { return errDown }
	add(t, q, "", "a")
	clock.Pass(1000 * time.Hour)
	q.Run(t.Context())
	clock.Pass(-1000 * time.Hour)
	if r := q.Run(t.Context()); len(r.Problems) != 1 {
		t.Errorf("it was not tried again: %+v", q.Health())
	}
}

func TestALaneKeepsItsOrderUnlessItsPolicyAllowsOvertaking(t *testing.T) {
	for overtake, want := range map[bool]string{false: "c a a b", true: "c a b a"} {
		q, clock := newQueue(t, Policy{Waits: []time.Duration{time.Minute}, Overtake: overtake})
		var tried []string
		q.Do = func(_ context.Context, try *Try[string]) error {
			tried = append(tried, try.ID)
			if try.ID == "a" && try.Tries == 1 {
				return errDown
			}
			return nil
		}
		add(t, q, "", "c")
		clock.Pass(-time.Hour)
		add(t, q, "", "a", "b", "a", "c")
		q.Run(t.Context())
		q.Run(t.Context())
		clock.Pass(time.Minute)
		q.Run(t.Context())
		if got := strings.Join(tried, " "); got != want {
			t.Errorf("with Overtake %v, the tries were %s", overtake, got)
		}
	}
}

func TestASlowJobHoldsOnlyItsOwnLaneAndIsReportedStuck(t *testing.T) {
	q, clock := newQueue(t, Policy{Deadline: time.Hour})
	began, release := make(chan string, 3), make(chan struct{})
	q.Do = func(_ context.Context, try *Try[string]) error {
		began <- try.ID
		if try.ID == "slow" {
			<-release
		}
		return nil
	}
	var running sync.WaitGroup
	daemon := WithBackground(t.Context(), func(work func() vault.Report) { running.Go(func() { work() }) })
	add(t, q, "one", "slow")
	q.Run(daemon)
	<-began
	add(t, q, "one", "behind")
	add(t, q, "two", "beside")
	q.Run(t.Context())
	if id := <-began; id != "beside" || len(began) > 0 {
		t.Errorf("%s ran, and %d more", id, len(began))
	}
	for _, isStuck := range []bool{false, true} {
		h := q.Health()
		if h.Jobs != 2 || len(h.Running) != 1 || h.Running[0].ID != "slow" || h.Running[0].Stuck != isStuck {
			t.Errorf("the queue is %+v", h)
		}
		clock.Pass(2 * time.Hour)
	}
	close(release)
	running.Wait()
	if h := q.Health(); h.Jobs+len(h.Running) != 0 {
		t.Errorf("the queue is %+v", h)
	}
}

func TestRacingWorkersRunEachJobOnceAndLeaveNone(t *testing.T) {
	q, _ := newQueue(t, Policy{})
	var inLane, done atomic.Int32
	q.Do = func(context.Context, *Try[string]) error {
		defer inLane.Add(-1)
		if inLane.Add(1) > 1 {
			t.Error("two jobs of one lane ran at once")
		}
		done.Add(1)
		return nil
	}
	var workers sync.WaitGroup
	for range 20 {
		workers.Go(func() {
			if err := q.Add(Job[string]{ID: vault.NewID(10)}); err != nil {
				t.Error(err)
			}
			q.Run(t.Context())
		})
	}
	workers.Wait()
	if done.Load() != 20 || q.Len() != 0 {
		t.Errorf("%d ran, and %d are left", done.Load(), q.Len())
	}
}

func TestTheDeadlineEndsATry(t *testing.T) {
	q, _ := newQueue(t, Policy{Deadline: time.Millisecond})
	q.Do = func(ctx context.Context, _ *Try[string]) error {
		<-ctx.Done()
		return context.Cause(ctx)
	}
	add(t, q, "", "a")
	q.Run(t.Context())
	if h := q.Health(); h.Error != "it took over 1ms" {
		t.Errorf("the queue is %+v", h)
	}
}

func TestAJobThatIsRenewedDuringItsTryRunsAgain(t *testing.T) {
	q, _ := newQueue(t, Policy{})
	var seen []string
	q.Do = func(_ context.Context, try *Try[string]) error {
		seen = append(seen, try.Data)
		if try.Data == "" {
			return q.Renew(Job[string]{ID: "a", Data: "more"})
		}
		return nil
	}
	add(t, q, "", "a")
	q.Run(t.Context())
	if !slices.Equal(seen, []string{"", "more"}) || q.Len() != 0 {
		t.Errorf("it saw %q, and %d are left", seen, q.Len())
	}
}

func TestAFinalFailureIsNotFinalForTheJobThatCalledIt(t *testing.T) {
	q, _ := newQueue(t, Policy{})
	q.Do = func(context.Context, *Try[string]) error { return Final(errDown) }
	if err := q.RunNow(t.Context(), Job[string]{ID: "a"}); !errors.Is(err, errDown) || IsFinal(err) {
		t.Errorf("got %#v", err)
	}
}

func TestADamagedRecordIsReportedAndStopsNoOther(t *testing.T) {
	q, _ := newQueue(t, Policy{})
	old := t.TempDir()
	vaulttest.Check(t, os.WriteFile(filepath.Join(old, "bad.json"), []byte("{"), 0o600))
	vaulttest.Check(t, os.WriteFile(filepath.Join(old, "good.json"), []byte(`"text"`), 0o600))
	q.Migrate = FromFolder(old, func(name, text string) Job[string] { return Job[string]{ID: name, Data: text} })
	var got string
	q.Do = func(_ context.Context, try *Try[string]) error {
		got += try.Data
		return nil
	}
	r := q.Run(t.Context())
	if got != "text" || len(r.Problems) != 1 || !strings.Contains(r.Problems[0].Error(), "bad.json") {
		t.Errorf("it ran %q, with %v", got, r.Problems)
	}
}

func TestBackoffSkipsWorkUntilItsWaitIsOver(t *testing.T) {
	clock := vaulttest.New(t)
	policy := Policy{Waits: []time.Duration{time.Second, 4 * time.Second}}
	var b Backoff
	var seconds []int
	for range 12 {
		err := b.Try(policy, clock.Now, func() error {
			seconds = append(seconds, clock.Now().Second())
			return errDown
		})
		if !errors.Is(err, errDown) {
			t.Fatalf("waiting counted as %v", err)
		}
		clock.Pass(time.Second)
	}
	if !slices.Equal(seconds, []int{0, 1, 5, 9}) {
		t.Errorf("tried at %v", seconds)
	}
}
