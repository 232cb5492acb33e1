package e2e

import (
	"fmt"
	"strings"
	"testing"

	"chief/internal/testkit/scripted"
)

func TestAFailedRunLeavesATaskThatTheUserAddedToo(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.withModel(func(r sent) reply {
		call := scripted.Use("task", fmt.Sprintf(`{"action":"add","text":"Step %d"}`, len(r.Results)))
		if len(r.Results) == 2 {
			u.chief("task", "add", "Step 0")
			call.CutOff = true
		}
		return call
	})
	wantIn(t, u.fails("chat", "plan it"), "stays", "Add task: Step 0")
	if todos := u.read("todos.md"); !strings.Contains(todos, "Step 0") || strings.Contains(todos, "Step 1") {
		t.Errorf("the list is\n%s", todos)
	}
}
