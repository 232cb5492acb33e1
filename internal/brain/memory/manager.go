package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Manager is a task manager that the user has in place of the todo list.
type Manager interface {
	// Tasks are the open ones, as last seen. With fresh set, it looks again first.
	Tasks(fresh bool) ([]task.Task, error)
	Add(text string, due dates.Day) error
	Complete(task.Task) error
	Drop(task.Task) error
	SetDue(task.Task, dates.Day) error
}

// withManaged adds the manager's tasks to those of the notes, keeping their order.
func (m Memory) withManaged(tasks []task.Task, err error) ([]task.Task, error) {
	if m.Manager == nil || err != nil {
		return tasks, err
	}
	managed, _ := m.Manager.Tasks(false) // the sources report how old the copy is
	tasks = append(tasks, managed...)
	order := func(t task.Task) string { return fmt.Sprint(t.Done, cmp.Or(t.Due, t.Scheduled, "never")) }
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return cmp.Compare(order(a), order(b)) })
	return tasks, nil
}

// OpenTasksAsIndexed is Tasks for a caller that has just refreshed the index.
func (m Memory) OpenTasksAsIndexed() ([]task.Task, error) { return m.withManaged(m.Index.OpenTasks()) }

// TasksDueBy lists the open tasks that are due or scheduled by a day, as indexed.
func (m Memory) TasksDueBy(day dates.Day) ([]task.Task, error) {
	tasks, err := m.withManaged(m.Index.TasksDueBy(day))
	return slices.DeleteFunc(tasks, func(t task.Task) bool {
		return t.Manager != "" && (t.Due == "" || t.Due > day)
	}), err
}

func (m Memory) managed(fresh bool, match func(task.Task) bool) (task.Task, error) {
	tasks, err := m.Manager.Tasks(fresh)
	if i := slices.IndexFunc(tasks, match); i >= 0 {
		return tasks[i], err
	}
	return task.Task{}, err
}

// addManaged adds a task unless it is there, and checks by looking.
func (m Memory) addManaged(actor string, want task.Task) (task.Task, vault.Change, error) {
	same := func(t task.Task) bool { return markdown.Key(t.Text) == markdown.Key(want.Text) }
	t, err := m.managed(true, same)
	switch {
	case err != nil:
		return t, vault.Change{}, fmt.Errorf("%w; the task was not added", err)
	case t.ID != "" && want.Due != "" && want.Due != t.Due:
		return m.SetTaskDue(actor, t.ID, want.Due)
	case t.ID != "":
		return t, vault.Change{}, nil
	}
	if err := m.Manager.Add(want.Text, want.Due); err != nil {
		return t, vault.Change{}, err
	}
	t, err = m.managed(true, same)
	if t.ID == "" && err != nil {
		return t, vault.Change{}, err
	}
	if t.ID == "" {
		return t, vault.Change{},
			errors.New("the task manager took the task, but does not list it in those words; " +
				"look there before adding it again")
	}
	change, err := m.Vault.LogOutsideAction(actor, "Add task in "+t.Manager+": "+t.Text)
	return t, change, err
}

// editEither edits a task in its note, or acts on it in its manager.
func (m Memory) editEither(
	actor, ref string,
	kind vault.Kind,
	what string,
	outside func(*task.Task) error,
	edit func(*vault.Tx, *markdown.Doc, *task.Task) error,
) (task.Task, vault.Change, error) {
	t, err := m.FindTask(ref)
	if err == nil && t.Manager == "" {
		return m.editTask(actor, ref, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
			tx.Describe(kind, what, t.Text)
			return edit(tx, doc, t)
		})
	}
	if err == nil {
		err = outside(&t)
	}
	if err != nil {
		return t, vault.Change{}, err
	}
	_, _ = m.Manager.Tasks(true) // so that it shows at once; the next poll does otherwise
	change, err := m.Vault.LogOutsideAction(actor, what+" in "+t.Manager+": "+t.Text)
	return t, change, err
}
