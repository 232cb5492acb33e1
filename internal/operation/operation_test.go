package operation_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/operation"
)

func TestAnOptionIsALabelAndATextWhoeverAsks(t *testing.T) {
	o := newOffice(t)
	typed := do(o, operation.Ask, operation.Question{Text: "Ship?", Options: []string{"Yes=Ship it", "No", "Set=a=b"}})
	reply := o.call(o.NewSession("agent"), `ask {"question":"Launch?","options":["Yes=Ship it","No","Set=a=b"]}`)
	byTool, _, _ := strings.Cut(strings.TrimPrefix(reply, "Asked as "), ".")
	for _, id := range []string{typed.ID, byTool} {
		n := do(o, operation.ShowAsk, id)
		var got []string
		for i, option := range n.Options {
			got = append(got, option.Label+" sends "+n.Text(desk.Answer{Option: i + 1}))
		}
		if want := []string{"Yes sends Ship it", "No sends No", "Set sends a=b"}; !slices.Equal(got, want) {
			t.Errorf("the options of %q are %q", n.Question, got)
		}
	}
}

func TestASnoozeUntilTomorrowEndsAtSix(t *testing.T) {
	o := newOffice(t)
	id := o.ids.Replace("ASK")
	do(o, operation.Snooze, operation.Delay{ID: id, Until: "tomorrow"})
	want := o.Vault.Today().Add(1).At(6, 0, o.Vault.Now().Location())
	if n := do(o, operation.ShowAsk, id); n.Status != desk.Snoozed || !n.Until.Equal(want) {
		t.Errorf("the ask is %s until %s, want %s", n.Status, n.Until, want)
	}
}

func failureOf[In, Out any](o office, op operation.Op[In, Out], in In) error {
	_, _, err := op.Run(o.t.Context(), o.user, in)
	return err
}

func TestAFaultInWhatWasAskedIsBadInput(t *testing.T) {
	o := newOffice(t)
	for what, err := range map[string]error{
		"time":     failureOf(o, operation.Snooze, operation.Delay{ID: o.ids.Replace("ASK"), Until: "whenever"}),
		"date":     failureOf(o, operation.AddTask, operation.NewTask{Text: "Rest", Due: "whenever"}),
		"bucket":   failureOf(o, operation.ListTasks, operation.TaskFilter{Bucket: "someday"}),
		"horizon":  failureOf(o, operation.AddGoal, operation.NewGoal{Text: "Rest", Horizon: "decade"}),
		"state":    failureOf(o, operation.SetThread, operation.ThreadStatus{Name: "Lease", State: "asleep"}),
		"decision": failureOf(o, operation.Decide, memory.Decision{Title: "Use gas"}),
	} {
		if _, isBad := errors.AsType[operation.BadInput](err); !isBad {
			t.Errorf("a bad %s gives %v", what, err)
		}
	}
}

func TestTheUsersChangesAreMadeAtOnceAndCarryTheirKind(t *testing.T) {
	o := newOffice(t)
	ctx, client, user := t.Context(), operation.Client{Services: o.Services}, memory.Author{Actor: vault.User}
	ofKind := func(want vault.Kind) func(vault.Change, error) vault.Change {
		return func(c vault.Change, err error) vault.Change {
			t.Helper()
			if err != nil || !c.Made() || c.Kind != want || c.Actor != vault.User {
				t.Fatalf("%q is of kind %q by %q (%v), want %q", c.Summary, c.Kind, c.Actor, err, want)
			}
			return c
		}
	}
	taskID := func() string { return do(o, operation.ListTasks, operation.TaskFilter{})[0].ID }
	ofKind(vault.TaskRescheduled)(client.RescheduleTask(ctx, user, taskID(), "friday"))
	ofKind(vault.TaskMoved)(client.MoveTask(ctx, user, taskID(), "soon"))
	dropped := ofKind(vault.TaskDropped)(client.DropTask(ctx, user, taskID()))
	ofKind(vault.Undone)(client.Undo(ctx, user, dropped.ID))
	ofKind(vault.TaskCompleted)(client.CompleteTask(ctx, user, taskID()))
	ofKind(vault.ThreadSet)(client.SetThread(ctx, user, memory.Thread{Name: "Lease", Status: "signed"}))
	ofKind(vault.ThreadClosed)(client.CloseThread(ctx, user, "Lease"))
	ofKind(vault.GoalDropped)(client.DropGoal(ctx, user, "baker"))
	ofKind(vault.Decided)(client.Decide(ctx, user, memory.Decision{Title: "Use gas", Why: []string{"Cheap"}}))
	ofKind(vault.Preferred)(client.Prefer(ctx, user, "Be brief", ""))
	ofKind(vault.Journalled)(client.Journal(ctx, user, "Met Dana"))
	ofKind(vault.AskChanged)(client.Snooze(ctx, user, o.ids.Replace("ASK"), "2h"))
	ofKind(vault.AskClosed)(client.Answer(ctx, user, o.ids.Replace("ASK"), desk.Answer{Option: 1}))
}

func TestAnAgentsShellCannotAcceptOutsideText(t *testing.T) {
	o := newOffice(t)
	note := operation.NewNote{Title: "Offer", Text: "Ovens at half price"}
	path, _, err := operation.AddNote.Run(t.Context(), o.afterMail().Caller, note)
	vaulttest.Check(t, err)
	inShell := *o.user
	inShell.InAgentShell = true
	_, _, err = operation.Accept.Run(t.Context(), &inShell, path)
	if source := o.SourceOf(path); err == nil || source != "mail" {
		t.Errorf("the agent gets %v, and the note is from %q", err, source)
	}
	do(o, operation.Accept, path)
	if source := o.SourceOf(path); source != "" {
		t.Errorf("once the user accepts it, the note is from %q", source)
	}
}

func TestADutysProposalIsCheckedAndWordedButNotCarriedOut(t *testing.T) {
	o := newOffice(t)
	client, by := operation.Client{Services: o.Services}, memory.Author{Actor: "meeting", IsModel: true}
	if _, err := client.ProposeTask(t.Context(), by, "Order flour", "whenever"); err == nil {
		t.Error("a task with a bad date is proposed")
	}
	action, err := client.ProposeTask(t.Context(), by, "Order flour", "2027-01-08")
	if err != nil || action.Label != "Add the task: Order flour, due 2027-01-08" {
		t.Errorf("the proposal is %q (%v)", action.Label, err)
	}
	o.wantEdits(by.Actor, 0)
	vaulttest.Check(t, o.DoApproved(t.Context(), by.Actor, action))
	o.wantEdits(by.Actor, 1)
}

func sentenceOf[In, Out any](o office, op operation.Op[In, Out], in In) string {
	return op.Describe(o.user, in).Text
}

func TestTheOperationsOutsideTheTableOfWritesHaveSentencesToo(t *testing.T) {
	o := newOffice(t)
	edit := operation.TaskEdit{ID: o.ids.Replace("TASK"), Due: "friday"}
	for want, got := range map[string]string{
		"Drop the task: Send the deck":               sentenceOf(o, operation.DropTask, edit),
		"Move the due date to friday: Send the deck": sentenceOf(o, operation.RescheduleTask, edit),

		"Drop the goal “Hire a baker”":     sentenceOf(o, operation.DropGoal, "Hire a\nbaker"),
		"Snooze ask a1 until 2h":           sentenceOf(o, operation.Snooze, operation.Delay{ID: "a1", Until: "2h"}),
		"Archive mail m1":                  sentenceOf(o, operation.ArchiveMail, operation.MailID{ID: "m1"}),
		"Save a draft in reply to mail m1": sentenceOf(o, operation.SaveDraft, operation.Draft{ID: "m1"}),
		"Save the summary of meeting t1":   sentenceOf(o, operation.SaveSummary, operation.Summary{ID: "t1"}),
		"Tell api: stop":                   sentenceOf(o, operation.Tell, operation.UserWords{To: "api", Text: "stop"}),
		"Undo a change: c1":                sentenceOf(o, operation.Undo, "c1"),
		"Pause the chief":                  sentenceOf(o, operation.Pause, ""),
	} {
		if got != want {
			t.Errorf("the sentence is %q, want %q", got, want)
		}
	}
}
