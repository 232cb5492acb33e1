package memory

import (
	"strings"
	"testing"

	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

// modelRun is a model's run that is going to fail.
type modelRun struct {
	Memory
	t       *testing.T
	changes []vault.Change
}

func startRun(t *testing.T, m Memory) *modelRun {
	m.Vault = m.Vault.Confined().ForRun()
	return &modelRun{Memory: m, t: t}
}

func (r *modelRun) did(change vault.Change, err error) {
	r.t.Helper()
	vaulttest.Check(r.t, err)
	r.changes = append(r.changes, change)
}

func (r *modelRun) fail() error {
	_, err := r.Vault.RollBack(r.changes)
	return err
}

func TestARollbackKeepsOnlyWhatSomeoneElseRepeated(t *testing.T) {
	for name := range operations(Memory{}, "") {
		t.Run(name, func(t *testing.T) {
			_, m := open(t)
			run := startRun(t, m)
			for _, text := range []string{"Before", "Shared", "After"} {
				run.did(operations(run.Memory, text)[name]())
			}
			for _, text := range []string{"Shared", "Unrelated"} {
				_, err := operations(m, text)[name]()
				vaulttest.Check(t, err)
			}
			err := run.fail()
			if err == nil || strings.Count(err.Error(), "stays") != 1 || !strings.Contains(err.Error(), "Shared") {
				t.Errorf("the rollback reports: %v", err)
			}
			kept := map[string]bool{"Before": false, "Shared": true, "After": false, "Unrelated": true}
			for text, wantKept := range kept {
				again, err := operations(m, text)[name]()
				vaulttest.Check(t, err)
				if again.Made() == wantKept {
					t.Errorf("%q was kept: %v", text, !again.Made())
				}
			}
		})
	}
}

func TestARollbackKeepsATaskThatTheRunMovedAndTheUserAdded(t *testing.T) {
	v, m := open(t)
	run := startRun(t, m)
	added, change, err := run.AddTask("chat", "Call the bank", "", Inbox)
	run.did(change, err)
	run.did(changeOf(run.MoveTask("chat", added.ID, Soon)))
	_, _, err = m.AddTask(vault.User, "Call the bank", "", Inbox)
	vaulttest.Check(t, err)
	_ = run.fail()
	if todos := v.Get("todos.md"); !strings.Contains(todos, "## Inbox\n\n- [ ] Call the bank\n") {
		t.Errorf("the list is\n%s", todos)
	}
}

func TestARollbackKeepsADecisionThatWasAddedTo(t *testing.T) {
	const path = "compass/decisions.md"
	for _, byHand := range []bool{false, true} {
		v, m := open(t)
		v.Put(path, "# Decisions\n\n## Stay in town\n\n- **Date:** 2026-12-01\n")
		run := startRun(t, m)
		run.did(changeOf(run.Decide("chat", Decision{Title: "Buy an oven"})))
		if byHand {
			v.Put(path, v.Get(path)+"- **Why:** Ours leaks\n")
		} else {
			_, _, err := m.Decide(vault.User, Decision{Title: "Buy an oven", Why: []string{"Ours leaks"}})
			vaulttest.Check(t, err)
		}
		_ = run.fail()
		all, _ := m.Decisions()
		if len(all) != 2 || all[0].String() != "2027-01-04 Buy an oven. Why: Ours leaks" {
			t.Errorf("by hand: %v; the decisions are %v", byHand, all)
		}
	}
}

func TestARollbackDoesNotReopenAThreadThatTheUserClosedToo(t *testing.T) {
	v, m := open(t)
	v.Put("compass/context.md", "## In Flight\n- Lease — signed\n")
	run := startRun(t, m)
	run.did(changeOf(run.CloseThread("chat", "Lease")))
	_, _, _ = m.CloseThread(vault.User, "Lease") // it is closed already
	_ = run.fail()
	v.Want("compass/context.md", "## In Flight\n")
}

func TestARunThatRepeatsItselfIsRolledBackWhole(t *testing.T) {
	v, m := open(t)
	run := startRun(t, m)
	run.did(changeOf(run.AddTask("chat", "Call the bank", "", Inbox)))
	_, _, err := run.AddTask("chat", "Call the bank", "", Inbox)
	vaulttest.Check(t, err)
	vaulttest.Check(t, run.fail())
	if v.Exists("todos.md") {
		t.Errorf("the list is\n%s", v.Get("todos.md"))
	}
}
