package routine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

func runnerIn(v *vaulttest.Vault, zone *time.Location, ran *[]string) *Runner {
	utc := v.Now
	v.Now = func() time.Time { return utc().In(zone) }
	return &Runner{Vault: v.Vault, Desk: desk.New(v.Vault), Home: "laptop",
		SkillText: func(string) string { return "" }, Steps: map[string]func(string, time.Time) (Work, error){
			"note": func(actor string, slot time.Time) (Work, error) {
				*ran = append(*ran, actor+slot.Format(" 2006-01-02 15:04"))
				return Work{}, nil
			},
		}}
}

func TestAYearOfTicksGivesExactlyTheExpectedSlots(t *testing.T) {
	for _, name := range []string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			zone, err := time.LoadLocation(name)
			vaulttest.Check(t, err)
			var ran, want []string
			v := vaulttest.New(t)
			r := runnerIn(v, zone, &ran)
			// Each of these zones changes its clock on a Sunday, over one of the first two times.
			due := map[string]func(time.Time) bool{
				"30 1 * * 0": func(d time.Time) bool {
					return d.Weekday() == time.Sunday
				}, "15 2 * * SUN": func(d time.Time) bool { return d.Weekday() == time.Sunday },
				"0 7 13 * 5": func(d time.Time) bool {
					return d.Day() == 13 || d.Weekday() == time.Friday
				}, "59 23 31 * *": func(d time.Time) bool { return d.Day() == 31 },
			}
			for schedule, on := range due {
				var minute, hour int
				_, _ = fmt.Sscan(schedule, &minute, &hour)
				v.Put(fmt.Sprintf("routines/%d.md", minute), "---\nschedule: "+schedule+"\nstep: note\n---\n")
				for day := time.Date(2027, 1, 5, hour, minute, 0, 0,
					time.UTC); day.Before(time.Date(2028, 1, 4, 0, 0, 0, 0, time.UTC)); day = day.AddDate(0, 0, 1) {
					if on(day) {
						want = append(want, fmt.Sprintf("routine %d %s", minute, day.Format("2006-01-02 15:04")))
					}
				}
			}
			for end := v.Now().AddDate(1, 0, 0); v.Now().Before(end); {
				if report := r.Tick(t.Context()); len(report.Problems) > 0 {
					t.Fatal(report.Problems)
				}
				v.Pass(20 * time.Minute)
				if v.Now().Weekday() != time.Sunday && v.Now().Weekday() != time.Saturday || v.Now().Hour() > 3 &&
					v.Now().Hour() < 18 {
					v.Pass(5 * time.Hour)
				}
			}
			runs, err := r.Runs("", 0)
			slices.Sort(ran)
			if !slices.Equal(ran, slices.Sorted(slices.Values(want))) || len(runs) != len(want) || err != nil {
				t.Errorf("%d ran and %d receipts, of %d: %v\n%v", len(ran), len(runs), len(want), err, ran)
			}
		})
	}
}

func TestAfterSleepOnlyTheNewestSlotRuns(t *testing.T) {
	var ran []string
	v := vaulttest.New(t)
	r := runnerIn(v, time.UTC, &ran)
	tick := func(after time.Duration) {
		v.Pass(after)
		r.Tick(t.Context())
	}
	v.Put("routines/a.md", "---\nschedule: @daily\nstep: note\n---\n")
	tick(0)
	tick(72 * time.Hour)
	tick(-30 * time.Hour) // the clock is set back
	tick(31 * time.Hour)
	v.Put("routines/a.md", "---\nschedule: */30 * * * *\nstep: note\n---\n") // and a new schedule has no past
	tick(10 * time.Minute)
	runs, _ := r.Runs("a", 0)
	var got []string
	for _, run := range runs {
		got = append(got, run.Slot.Format("2 ")+run.Status)
	}
	if fmt.Sprint(got) != "[7 ok 6 missed 5 missed]" || len(ran) != 1 {
		t.Errorf("the runs are %v, and %v ran", got, ran)
	}
}

func TestATickWithAWrongClockStopsNoRoutine(t *testing.T) {
	const day = 24 * time.Hour
	for _, ahead := range []time.Duration{3 * day, 20 * day, 45 * day} {
		var ran []string
		v := vaulttest.New(t)
		r := runnerIn(v, time.UTC, &ran)
		v.Put("routines/a.md", "---\nschedule: @daily\nstep: note\n---\n")
		r.Tick(t.Context())
		v.Pass(ahead)
		r.Tick(t.Context())
		v.Pass(-ahead)
		// Up to that date and past it, each day's slot runs once. One of them ran early.
		days := int(ahead/day) + 3
		for range days {
			v.Pass(day)
			r.Tick(t.Context())
		}
		slices.Sort(ran)
		if len(ran) != days || len(slices.Compact(ran)) != days {
			t.Errorf("after a jump of %v, %d days had these runs: %v", ahead, days, ran)
		}
	}
}

func TestATickTriedWithNowUsesUpNoSlot(t *testing.T) {
	var ran []string
	v := vaulttest.New(t)
	r := runnerIn(v, time.UTC, &ran)
	v.Put("routines/a.md", "---\nschedule: 0 7 * * *\nstep: note\n---\n")
	r.Tick(t.Context())
	r.Early = true
	v.Pass(24 * time.Hour)
	r.Tick(t.Context())
	r.Early = false
	v.Pass(-2 * time.Hour)
	r.Tick(t.Context())
	r.Tick(t.Context())
	if len(ran) != 2 {
		t.Errorf("these ran: %v", ran)
	}
}
