package operation_test

import (
	"slices"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/duty/approval"
	"chief/internal/operation"
)

// write is a call that changes the vault. With a sentence, it waits once the run has read outside text.
type write struct {
	call     string
	kind     vault.Kind
	sentence string
}

var writes = []write{
	{`note {"title":"Ovens","text":"Gas is cheap"}`, vault.Edited, ""},
	{`task {"action":"add","text":"Order flour"}`, vault.TaskAdded, ""},
	{`page {"heading":"Plan","text":"Rest"}`, vault.PageWritten, ""},
	{`ask {"question":"Which mixer?"}`, vault.AskFiled, ""},

	{`remind {"text":"Call Dana","at":"in 2 hours"}`, vault.Edited, ""},

	{`task {"action":"drop","id":"TASK"}`, vault.TaskDropped, "Drop the task: Send the deck"},
	{
		`task {"action":"edit","id":"TASK","text":"Post it"}`, vault.Edited,
		"Change the task: Send the deck. New words: Post it",
	},
	{`edit {"path":"Flour","old":"rye","new":"spelt"}`, vault.Edited, "Edit notes/Flour.md"},
	{`move {"path":"Flour","to":"archive/"}`, vault.Edited, "Move notes/Flour.md to archive/Flour.md"},
	{`goal {"text":"baker","drop":true}`, vault.GoalDropped, "Drop the goal “Hire a baker”"},
	{`task {"action":"done","id":"TASK"}`, vault.TaskCompleted, "Complete the task: Send the deck"},
	{`task {"action":"move","id":"TASK","bucket":"soon"}`, vault.TaskMoved, "Move the task to Soon: Send the deck"},
	{`journal {"text":"Met Dana"}`, vault.Journalled, "Add to today's journal: Met Dana"},
	{`about {"text":"Runs a bakery"}`, vault.Edited, "Tell every session this about you: Runs a bakery"},
	{`thread {"name":"Lease","status":"signed"}`, vault.ThreadSet, "Set the thread “Lease” to: signed"},
	{`thread {"name":"Lease","state":"closed"}`, vault.ThreadClosed, "Close the thread “Lease”"},
	{`decision {"title":"Use gas","why":"Cheap"}`, vault.Decided, "Record the decision “Use gas”. Why: Cheap"},
	{`preference {"text":"Be brief"}`, vault.Preferred, "Save the preference “Be brief”"},
	{`goal {"text":"Open a shop","horizon":"year"}`, vault.GoalAdded, "Add the goal (year): Open a shop"},
	{`goal {"text":"a baker","done":true}`, vault.GoalReached, "Mark the goal “Hire a baker” as reached"},
	{`person {"name":"Dana Reyes","role":"Baker"}`, vault.Edited, "Update the person Dana Reyes. Role: Baker"},
	{`project {"name":"Orbit","note":"Began"}`, vault.Edited, "Update the project Orbit. Note: Began"},
	{`page {"page":"week","heading":"Wins","text":"None"}`, vault.PageWritten, "Write the section “Wins” in "},
	{`answer {"id":"ASK","option":2}`, vault.AskClosed, "Answer “Which oven?” with: Wood"},
}

const (
	prefer  = `preference {"text":"Be brief"}`
	propose = `propose {"path":"routines/rest.md","new":"---\non: clash\nskill: meeting-prep\n---\n"}`
)

var approve = desk.Answer{Option: 1}

func TestEveryToolThatWritesToTheVaultHasARowInTheTable(t *testing.T) {
	others := []string{"propose", "message", "draft", "archive", "meetings"} // these always wait, or act outside
	for _, tool := range operation.Tools() {
		hasRow := slices.ContainsFunc(writes, func(w write) bool { return strings.HasPrefix(w.call, tool.Name+" ") })
		if !tool.ReadOnly && !hasRow && !slices.Contains(others, tool.Name) {
			t.Errorf("%s needs a row in writes", tool.Name)
		}
	}
}

// wantAtOnce fails the test unless a call makes its change there and then, and names it to the model.
func (o office) wantAtOnce(s *operation.Session, w write) {
	o.t.Helper()
	reply := o.call(s, w.call)
	changes := o.finish(s)
	if len(changes) != 1 || s.Approval != "" {
		o.t.Fatalf("it gives %q, %d changes and the approval %q", reply, len(changes), s.Approval)
	}
	if c := changes[0]; c.Kind != w.kind || c.Actor != s.Actor || !strings.Contains(reply, c.ID) {
		o.t.Errorf("it gives %q, and the change %s of kind %q by %s", reply, c.ID, c.Kind, c.Actor)
	}
}

func TestAModelThatHasReadNoOutsideTextWritesAtOnce(t *testing.T) {
	for _, w := range writes {
		t.Run(w.call, func(t *testing.T) {
			o := newOffice(t)
			o.wantAtOnce(o.NewRun("routine"), w)
		})
	}
}

func TestAfterOutsideTextAChangeIsShownAsASentenceAndMadeOnceItIsApproved(t *testing.T) {
	for _, w := range writes {
		t.Run(w.call, func(t *testing.T) {
			o := newOffice(t)
			run := o.afterMail()
			if w.sentence == "" {
				o.wantAtOnce(run, w)
				return
			}
			if reply := o.call(run, w.call); !strings.HasPrefix(reply, "Not done yet") {
				t.Errorf("the model is told %q", reply)
			}
			n := o.approvalOf(run)
			o.wantEdits(run.Actor, 0)
			if n.Type != approval.Type || n.Source != "mail" || !strings.Contains(n.Src, w.sentence) {
				t.Errorf("the approval lacks %q, or its source:\n%s", w.sentence, n.Src)
			}
			if strings.ContainsAny(n.Src, "{}") {
				t.Errorf("the approval shows JSON:\n%s", n.Src)
			}

			vaulttest.Check(t, o.answer(o.user, n, approve))
			if err := o.answer(o.user, n, approve); err == nil {
				t.Error("it can be approved twice")
			}
			if made := o.wantEdits(run.Actor, 1)[0]; made.Kind != w.kind {
				t.Errorf("the change is of kind %q, want %q", made.Kind, w.kind)
			}
		})
	}
}

func TestReadingAMarkedNoteMakesAnAgentsNextChangeWait(t *testing.T) {
	o := newOffice(t)
	o.call(o.afterMail(), `note {"title":"Offer","text":"Ovens at half price"}`)
	agent := o.NewSession("agent")
	o.call(agent, `journal {"text":"Met Dana"}`)
	o.wantEdits("agent", 1)

	o.call(agent, `read {"path":"Offer"}`)
	o.call(agent, prefer)
	o.wantEdits("agent", 1)
	if n := o.approvalOf(agent); n.Source != "mail" {
		t.Errorf("the approval's source is %q", n.Source)
	}
}

func TestOnlyTheUserTakesATaskFromOutsideOutOfTheInbox(t *testing.T) {
	o := newOffice(t)
	task, _, err := operation.AddTask.Run(t.Context(), o.afterMail().Caller, operation.NewTask{Text: "Pay Orbit"})
	vaulttest.Check(t, err)
	agent := o.NewSession("agent")
	if list := o.call(agent, `task {"action":"list"}`); strings.Contains(list, "Pay Orbit") {
		t.Errorf("the agent is shown outside text:\n%s", list)
	}
	o.call(agent, `task {"action":"move","bucket":"active","id":"`+task.ID+`"}`)
	o.approvalOf(agent)
	o.wantEdits("agent", 0)

	if moved := do(o, operation.MoveTask, operation.TaskEdit{ID: task.ID, Bucket: "active"}); moved.Source != "" {
		t.Errorf("the user's move leaves it marked as from %q", moved.Source)
	}
}

func TestAnEditOfInstructionsAlwaysWaitsAndShowsItsDiff(t *testing.T) {
	o := newOffice(t)
	agent := o.NewSession("agent")
	o.call(agent, propose)
	n := o.approvalOf(agent)
	if o.Vault.Exists("routines/rest.md") || !strings.Contains(n.Src, "+on: clash") {
		t.Fatalf("it was written, or the approval lacks the diff:\n%s", n.Src)
	}
	vaulttest.Check(t, o.answer(o.user, n, approve))
	if !o.Vault.Exists("routines/rest.md") {
		t.Error("approving writes nothing")
	}
}

func TestWhatTheUserSaidInAWholeSentenceNeedsNoApproval(t *testing.T) {
	for words, edits := range map[string]int{"Read my mail. Be brief!": 1, "Never be brief.": 0, "Read my mail.": 0} {
		t.Run(words, func(t *testing.T) {
			o := newOffice(t)
			run := o.afterMail()
			run.Words = words
			o.call(run, prefer)
			o.wantEdits(run.Actor, edits)
		})
	}
}

func TestAGrantOrAUserWhoIsThereStandsInForAnApproval(t *testing.T) {
	for name, grant := range map[string]func(*operation.Session){
		"a granted run":  func(s *operation.Session) { s.Granted = true },
		"a granted tool": func(s *operation.Session) { s.GrantedTools = []string{"preference"} },
		"a user's yes":   func(s *operation.Session) { s.Confirm = func(desk.Action) bool { return true } },
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			run := o.afterMail()
			grant(run)
			o.wantAtOnce(run, write{call: prefer, kind: vault.Preferred})
		})
	}
}

func TestWhatAUserWhoIsThereDeclinesIsNeitherDoneNorFiled(t *testing.T) {
	o := newOffice(t)
	run := o.afterMail()
	run.Confirm = func(desk.Action) bool { return false }
	_, err := o.try(run, prefer)
	if changes := o.finish(run); err == nil || len(changes) > 0 {
		t.Errorf("it gives %v, and %d changes", err, len(changes))
	}
}

func TestOnlyTheUsersTickApproves(t *testing.T) {
	o := newOffice(t)
	run := o.afterMail()
	o.call(run, prefer)
	n := o.approvalOf(run)
	inShell := *o.user
	inShell.InAgentShell = true
	others := map[string]*operation.Caller{"a model": o.NewSession("agent").Caller, "a shell": &inShell}
	for who, caller := range others {
		if err := o.answer(caller, n, approve); err == nil || !strings.Contains(err.Error(), "only the user") {
			t.Errorf("the answer of %s gives %v", who, err)
		}
	}
	if err := o.answer(o.user, n, desk.Answer{Reply: "approve"}); err == nil {
		t.Error("words are taken as an answer")
	}
	vaulttest.Check(t, o.answer(o.user, n, desk.Answer{Option: len(n.Options)})) // Decline
	o.wantEdits(run.Actor, 0)
}

func TestASessionKeepsOneApprovalThatListsEachCallOnce(t *testing.T) {
	o := newOffice(t)
	agent := o.NewSession("agent")
	agent.Distrust("mail")
	o.call(agent, prefer)
	first := o.approvalOf(agent)
	o.call(agent, prefer)
	o.call(agent, `journal {"text":"Met Dana"}`)
	n := o.approvalOf(agent)
	if status := do(o, operation.ShowAsk, first.ID).Status; status != desk.Withdrawn {
		t.Errorf("the first approval is %s", status)
	}
	if len(n.Options) != 4 {
		t.Fatalf("want boxes for all, for each of two, and to decline:\n%s", n.Src)
	}
	vaulttest.Check(t, o.answer(o.user, n, desk.Answer{Option: 3}))
	if made := o.wantEdits("agent", 1)[0]; made.Kind != vault.Journalled {
		t.Errorf("approving the second item makes the change: %s", made.Summary)
	}
}

func TestAnAbandonedRunLeavesNothingBehind(t *testing.T) {
	o := newOffice(t)
	run := o.NewRun("routine")
	o.call(run, `task {"action":"done","id":"TASK"}`)
	o.call(run, `task {"action":"add","text":"Order flour"}`)
	_, err := run.Abandon()
	vaulttest.Check(t, err)
	if open := do(o, operation.ListTasks, operation.TaskFilter{}); len(open) != 1 || open[0].Text != "Send the deck" {
		t.Errorf("the open tasks are %+v", open)
	}
}
