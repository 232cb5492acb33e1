package notice

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

func TestEachAnswerCallsItsOperation(t *testing.T) {
	// ID stands for the id of the ask's task.
	for _, c := range []struct {
		kind             Kind
		box, reply, want string
	}{
		{MeetingSoon, "Ready", "", ""},
		{MeetingSoon, "", "Bring the\nfigures", "Journal Bring the figures"},
		{Clash, "Make it a task", "", "AddTask Sort out the clash on Wed 6 Jan at 09:59"},
		{Deadline, "Done", "", "CompleteTask ID"},
		{Deadline, "Drop it", "", "DropTask ID"},
		{Deadline, "A week later", "", "RescheduleTask ID 2027-01-14"},
		{Deadline, "", "Done!", "CompleteTask ID"},
		{Deadline, "", "friday", "RescheduleTask ID friday"},
		{Deadline, "", "Dana has it", "Journal Send the deck: Dana has it"},
		{Deadline, "Done", "friday", "CompleteTask ID; Journal Send the deck: friday"},
		{Unanswered, "Archive it", "", "ArchiveMail m1"},
		{Unanswered, "Make it a task", "", "AddTask Reply to Dana Reyes (mail m1)"},
		{Transcript, "Accept it", "", "Accept meetings/Kickoff.md"},
		{Thread, "Done", "", "CloseThread Lease"},
		{Thread, "Make it a task", "", "AddTask Chase: Lease"},
		{Thread, "", "signing soon", "SetThread Lease signing soon"},
		{Thread, "Done", "signed", "CloseThread Lease; Journal signed"},
		{Goal, "Done", "", "ReachGoal Hire a baker"},
		{Goal, "Drop it", "", "DropGoal Hire a baker"},
		{Goal, "", "nobody applied", "Journal Hire a baker: nobody applied"},
	} {
		t.Run(string(c.kind)+" "+c.box+" "+c.reply, func(t *testing.T) {
			w, n := asked(t, c.kind)
			answer := desk.Answer{Reply: c.reply}
			if c.box != "" {
				answer.Option = w.box(n, c.box)
			}
			vaulttest.Check(t, w.answer(n, answer))
			want := strings.ReplaceAll(c.want, "ID", n.Task)
			if got := strings.Join(w.operations.calls, "; "); got != want {
				t.Errorf("it calls %q, want %q", got, want)
			}
		})
	}
}

func TestEveryTickedTaskMovesToSoon(t *testing.T) {
	w, n := asked(t, TooActive)
	answer := desk.Answer{Option: w.box(n, "Order flour"), More: []int{w.box(n, "Fix the oven")}}
	vaulttest.Check(t, w.answer(n, answer))
	var moved []string
	for _, call := range w.operations.calls {
		words := strings.Fields(call)
		found, err := w.Memory.FindTask(words[1])
		vaulttest.Check(t, err)
		moved = append(moved, words[0]+" "+found.Text+" "+strings.ToLower(words[2]))
	}
	slices.Sort(moved)
	if !slices.Equal(moved, []string{"MoveTask Fix the oven soon", "MoveTask Order flour soon"}) {
		t.Errorf("it calls %q", moved)
	}
}

func TestADateThatWillNotDoIsRefused(t *testing.T) {
	w, n := asked(t, Deadline)
	for _, reply := range []string{"2027-01-04", "31 February"} {
		err := w.answer(n, desk.Answer{Reply: reply})
		if _, isRefusal := errors.AsType[desk.Refusal](err); !isRefusal || len(w.operations.calls) > 0 {
			t.Errorf("%q gives %v, and calls %q", reply, err, w.operations.calls)
		}
	}
}

func TestAnOperationThatFailsRefusesTheAnswer(t *testing.T) {
	w, n := asked(t, Unanswered)
	w.operations.failure = errors.New("the mailbox is away")
	err := w.answer(n, desk.Answer{Option: w.box(n, "Archive it")})
	if !errors.Is(err, desk.Refusal("the mailbox is away")) {
		t.Errorf("the error is %#v", err)
	}
}

func TestASnoozedNoticeComesBackOnTime(t *testing.T) {
	for _, c := range []struct {
		kind  Kind
		box   string
		after time.Duration
	}{
		{MeetingSoon, "Ask in 20 minutes", 20 * time.Minute},
		{Unanswered, "Ask tomorrow", 21 * time.Hour}, // from 09:00 to 06:00
	} {
		t.Run(c.box, func(t *testing.T) {
			w, n := asked(t, c.kind)
			w.tick(n, c.box)
			w.v.Pass(c.after - time.Minute)
			w.wantOpen(0)
			w.v.Pass(time.Minute)
			w.wantOpen(1)
		})
	}
}

func TestThreeDismissalsInARowOfferToTurnTheKindOff(t *testing.T) {
	for box, want := range map[string][]Kind{"Turn it off": {Unanswered}, "Keep it on": nil} {
		t.Run(box, func(t *testing.T) {
			w := newWatch(t)
			for _, earlier := range []string{"Dismiss", "Make it a task", "Dismiss", "Dismiss", "Dismiss"} {
				w.v.Pass(oneDay)
				w.addOldMail(1)
				w.tick(w.wantOpen(1)[0], earlier)
			}
			w.tick(w.wantOpen(1)[0], box)
			if !slices.Equal(w.Off, want) {
				t.Errorf("%q are off, want %q", w.Off, want)
			}
		})
	}
}
