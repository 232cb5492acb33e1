package source

import (
	"context"
	"fmt"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/connector/owntool"
)

// HasManager reports whether the config names a task manager.
func (s Sources) HasManager() bool { return len(s.Manager.List) > 0 }

func (s Sources) tasks() feed[[]owntool.Task] {
	return feed[[]owntool.Task]{s, s.Manager.Name, fmt.Sprint(s.Manager.List),
		func(ctx context.Context) ([]owntool.Task, error) {
			return s.Manager.Tasks(ctx)
		}}
}

// Managed is the task manager, as memory needs it.
type Managed struct{ Sources }

// shortID keeps an id that is easy to type, and shortens one that is not.
func shortID(id string) string {
	if len(id) > 12 {
		return "x" + vault.Sum(id)[:7]
	}
	return id
}

// Tasks lists the open tasks.
func (m Managed) Tasks(fresh bool) (tasks []task.Task, err error) {
	if fresh {
		m.Refresh(context.Background(), Tasks, 0, UsualWait)
	}
	c := m.tasks().last()
	for _, t := range c.Data {
		tasks = append(tasks, task.Task{
			ID:      shortID(t.ID),
			Text:    markdown.OneLine(t.Text),
			Due:     dates.Day(t.Due),
			Manager: c.Name,
			Started: t.Started,
		})
	}
	if c.Error != "" {
		err = fmt.Errorf("%s cannot be read: %s", c.Name, c.Error)
	}
	return tasks, err
}

func (m Managed) do(operation []string, id string, t owntool.Task) error {
	for _, known := range m.tasks().last().Data {
		if shortID(known.ID) == id {
			t.ID = known.ID
		}
	}
	if id != "" && t.ID == "" { // an empty id could select every task
		return fmt.Errorf("%s no longer has the task %s", m.Manager.Name, id)
	}
	_, err := m.Manager.Do(context.Background(), operation, t)
	return err
}

// Add adds a task.
func (m Managed) Add(text string, due dates.Day) error {
	return m.do(m.Manager.Add, "", owntool.Task{Text: text, Due: string(due)})
}

// Complete marks a task done.
func (m Managed) Complete(t task.Task) error { return m.do(m.Manager.Done, t.ID, owntool.Task{}) }

// Drop removes a task.
func (m Managed) Drop(t task.Task) error { return m.do(m.Manager.Drop, t.ID, owntool.Task{}) }

// SetDue moves a task's date.
func (m Managed) SetDue(t task.Task, due dates.Day) error {
	return m.do(m.Manager.Move, t.ID, owntool.Task{Due: string(due)})
}
