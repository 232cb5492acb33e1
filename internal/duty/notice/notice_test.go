package notice

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAThirdOfTheDaysLimitIsKeptForMeetings(t *testing.T) {
	w := newWatch(t)
	w.Off = []Kind{Clash}
	w.addOldMail(5)
	w.wantOpen(4)
	for _, title := range []string{"One", "Two", "Three"} {
		w.addEvent(title, time.Hour, danaNote)
	}
	w.wantOpen(6)
}

func TestWhatIsOverTheLimitIsAskedTheNextDay(t *testing.T) {
	w := newWatch(t)
	w.addOldMail(5)
	for _, n := range w.wantOpen(4) {
		w.tick(n, "Make it a task")
	}
	w.waitUntilTheEveOf(1)
	w.wantOpen(0)
	w.v.Pass(time.Minute)
	if n := w.wantOpen(1)[0]; n.Data.Mail != "m5" {
		t.Errorf("it asks about %s", n.Data.Mail)
	}
}

func TestNoPileGrowsWhileTheUserIsAway(t *testing.T) {
	w := newWatch(t)
	w.addOldMail(10)
	for _, open := range []int{4, 6, 6} {
		w.wantOpen(open)
		w.v.Pass(oneDay)
	}
}

func TestQuietHoursLeaveACauseToTheBriefUntilTheyEnd(t *testing.T) {
	w := newWatch(t)
	w.isQuiet = true
	scenes[Transcript].ripen(w)
	w.wantOpen(0)
	if got := w.Waiting(); !slices.Equal(got, []string{"“Kickoff” is summarised"}) {
		t.Errorf("the brief gets %q", got)
	}
	w.isQuiet = false
	w.wantOpen(1)
	if got := w.Waiting(); got != nil {
		t.Errorf("once it is asked, the brief gets %q", got)
	}
}

func TestTheBriefGetsNoWordsOfAPrivateCause(t *testing.T) {
	w := newWatch(t)
	w.isQuiet = true
	w.meetings = []Meeting{{ID: "t1", Title: "Biopsy", Path: "meetings/Biopsy (not synced).md"}}
	w.wantOpen(0)
	if got := w.Waiting(); len(got) != 1 || strings.Contains(got[0], "Biopsy") {
		t.Errorf("the brief gets %q", got)
	}
}

func TestAnAskOutlastsAMissingSourceOnlyWhileItCouldMatter(t *testing.T) {
	for k, lifetime := range map[Kind]time.Duration{MeetingSoon: time.Hour, Clash: 2 * oneDay, Unanswered: 7 * oneDay} {
		t.Run(string(k), func(t *testing.T) {
			w, _ := asked(t, k)
			w.events, w.mail, w.sourcesDown = nil, nil, true
			w.v.Pass(lifetime)
			w.wantOpen(1)
			w.v.Pass(time.Minute)
			w.wantOpen(0)
		})
	}
}

func TestAnAskThatTheUserHasTickedIsNotWithdrawn(t *testing.T) {
	w, n := asked(t, Unanswered)
	w.v.Put(n.Path, strings.Replace(n.Src, "- [ ]", "- [x]", 1))
	w.mail = nil
	w.wantOpen(1)
}

func TestANewDueDateIsANewOccurrence(t *testing.T) {
	w, n := asked(t, Deadline)
	w.tick(n, "Dismiss")
	w.v.Put("notes/Work.md", "- [ ] Send the deck 📅 2027-01-06\n")
	w.wantOpen(1)
}
