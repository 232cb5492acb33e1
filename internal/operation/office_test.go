package operation_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/app/install"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/operation"
)

// office is a whole vault with a task, a thread, a goal and a question in it. Its clock runs from vaulttest.Start.
type office struct {
	*operation.Services
	t    *testing.T
	user *operation.Caller
	// ids fills in TASK and ASK in a call's arguments.
	ids *strings.Replacer
}

func newOffice(t *testing.T) office {
	t.Parallel()
	opts := app.Options{Dirs: config.ScratchDirs(t.TempDir()), Vault: t.TempDir(), Shift: time.Until(vaulttest.Start)}
	a, _, err := install.Init(opts, install.Plan{Dir: opts.Vault}, install.Answers{})
	vaulttest.Check(t, err)
	t.Cleanup(func() { _ = a.Close() })
	o := office{Services: a.Operations, t: t, user: a.Operations.For(memory.Author{Actor: vault.User})}
	task := do(o, operation.AddTask, operation.NewTask{Text: "Send the deck"})
	ask := do(o, operation.Ask, operation.Question{Text: "Which oven?", Options: []string{"Gas", "Wood"}})
	do(o, operation.SetThread, operation.ThreadStatus{Name: "Lease", Status: "reading it"})
	do(o, operation.AddGoal, operation.NewGoal{Text: "Hire a baker"})
	do(o, operation.AddNote, operation.NewNote{Title: "Flour", Text: "We use rye"})
	o.ids = strings.NewReplacer("TASK", task.ID, "ASK", ask.ID)
	return o
}

// do runs an operation as the user.
func do[In, Out any](o office, op operation.Op[In, Out], in In) Out {
	o.t.Helper()
	out, _, err := op.Run(o.t.Context(), o.user, in)
	vaulttest.Check(o.t, err)
	return out
}

// afterMail returns a run that has read outside text.
func (o office) afterMail() *operation.Session {
	run := o.NewRun("triage")
	run.Distrust("mail")
	return run
}

// try makes a call that is written as the tool's name, a space and its arguments.
func (o office) try(s *operation.Session, call string) (string, error) {
	tool, args, _ := strings.Cut(o.ids.Replace(call), " ")
	return s.Call(o.t.Context(), tool, json.RawMessage(args))
}

func (o office) call(s *operation.Session, call string) string {
	o.t.Helper()
	reply, err := o.try(s, call)
	vaulttest.Check(o.t, err)
	return reply
}

func (o office) finish(s *operation.Session) []vault.Change {
	o.t.Helper()
	changes, err := s.Finish()
	vaulttest.Check(o.t, err)
	return changes
}

// approvalOf ends a session, and returns the approval that it files.
func (o office) approvalOf(s *operation.Session) desk.Note {
	o.t.Helper()
	o.finish(s)
	if s.Approval == "" {
		o.t.Fatal("no approval was filed")
	}
	return do(o, operation.ShowAsk, s.Approval)
}

func (o office) answer(by *operation.Caller, n desk.Note, answer desk.Answer) error {
	_, _, err := operation.Answer.Run(o.t.Context(), by, operation.GivenAnswer{ID: n.ID, Answer: answer})
	return err
}

// wantEdits returns an actor's changes, of which there must be so many. Filing an ask does not count.
func (o office) wantEdits(actor string, count int) (edits []vault.Change) {
	o.t.Helper()
	changes, err := o.Vault.LogSince("2027-01-01")
	vaulttest.Check(o.t, err)
	for _, c := range changes {
		if c.Actor == actor && c.Kind != vault.AskFiled {
			edits = append(edits, c)
		}
	}
	if len(edits) != count {
		o.t.Fatalf("%s made %d changes, want %d: %+v", actor, len(edits), count, edits)
	}
	return edits
}
