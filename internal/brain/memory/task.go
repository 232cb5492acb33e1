package memory

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// The buckets of the todo list.
const (
	Inbox  = "Inbox"
	Active = "Active"
	Soon   = "Soon"
	Parked = "Parked"
	Done   = "Done"
)

// ParseBucket reads a bucket's name in any letter case.
func ParseBucket(name string) (string, error) {
	for _, bucket := range []string{Inbox, Active, Soon, Parked, Done} {
		if strings.EqualFold(name, bucket) {
			return bucket, nil
		}
	}
	return "", fmt.Errorf("%q is not a bucket; use inbox, active, soon, parked or done", name)
}

func (m Memory) bucket(name string) list {
	return list{path: m.Vault.PlaceFor(m.Vault.Layout.Files.Todos), seed: SeedTodos, heading: name}
}

// InBucket reports whether a task is in the given bucket of the todo list.
func (m Memory) InBucket(t task.Task, bucket string) bool {
	return m.Vault.Layout.IsTodos(t.Path) && t.Under(bucket)
}

// Tasks lists the open tasks, or all of them.
func (m Memory) Tasks(all bool) ([]task.Task, error) {
	if err := m.Index.Refresh(); err != nil {
		return nil, err
	}
	if all {
		return m.withManaged(m.Index.Tasks())
	}
	return m.OpenTasksAsIndexed()
}

// FindTask finds a task by its id, or as path:line.
func (m Memory) FindTask(ref string) (task.Task, error) {
	if err := m.Index.Refresh(); err != nil {
		return task.Task{}, err
	}
	found, err := m.Index.TasksWithID(ref)
	if at := strings.LastIndexByte(ref, ':'); at > 0 && err == nil {
		found, err = m.Index.TasksIn(ref[:at])
		found = slices.DeleteFunc(found, func(t task.Task) bool { return strconv.Itoa(t.Line) != ref[at+1:] })
	}
	if len(found) == 0 && m.Manager != nil {
		if t, _ := m.managed(false, func(t task.Task) bool { return t.ID == ref }); t.ID != "" {
			return t, nil
		}
	}
	switch {
	case err != nil:
		return task.Task{}, err
	case len(found) == 0:
		return task.Task{}, fmt.Errorf("no task has the id %q; `chief task list` lists them", ref)
	case len(found) > 1 && !found[1].Done:
		return task.Task{}, fmt.Errorf("several tasks have the id %q; name one by its place, such as %s:%d or %s:%d",
			ref, found[0].Path, found[0].Line, found[1].Path, found[1].Line)
	}
	return found[0], nil
}

// AddTask adds a task to a bucket. If the same task is already open there or
// anywhere in the todo list, it is returned instead, with the new due date.
func (m Memory) AddTask(actor, text string, due dates.Day, bucket string) (task.Task, vault.Change, error) {
	if err := tidy("task", &text); err != nil {
		return task.Task{}, vault.Change{}, err
	}
	line := task.Format(text, due)
	parsed, faults := task.Parse("", markdown.Parse("- "+line))
	if len(faults) > 0 && due == "" {
		return task.Task{}, vault.Change{}, fmt.Errorf("%s; give the date with --due", faults[0].What)
	}
	if len(parsed) == 0 {
		return task.Task{}, vault.Change{}, fmt.Errorf("the task %q has no text apart from its dates", text)
	}
	want := parsed[0]
	todos := m.bucket(bucket)
	if m.Manager != nil {
		return m.addManaged(actor, want)
	}
	if m.Source != "" {
		// Fields in outside text could pose as another task's id, or as a mark of their own.
		line = task.Mark(task.Format(want.Text, want.Due), want, m.Source)
		todos = m.bucket(Inbox)
		if marked, _ := task.Parse("", markdown.Parse("# Inbox\n- "+line)); len(marked) == 0 ||
			marked[0].Source != m.Source {
			return task.Task{}, vault.Change{}, errors.New("the task's text holds fields of its own; give plain words")
		}
	}
	same := func(t task.Task) bool { return !t.Done && markdown.Key(t.Text) == markdown.Key(want.Text) }
	var added task.Task
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, existing, err := findIn(tx, todos.path, same)
		switch {
		case err != nil:
		case existing.ID == "":
			tx.Describe(vault.TaskAdded, "Add task", want.Text)
			tx.Source = m.Source
			err = todos.add(tx, line)
		case want.Due != "" && want.Due != existing.Due && m.Source == "":
			tx.Describe(vault.TaskRescheduled, "Move the due date to "+string(want.Due), want.Text)
			err = tx.Write(todos.path, task.SetDue(doc, existing, want.Due))
		}
		if err == nil {
			_, added, err = findIn(tx, todos.path, same)
		}
		return err
	})
	return added, change, err
}

// findIn returns the first matching task of a note, or the zero Task.
func findIn(tx *vault.Tx, path string, match func(task.Task) bool) (*markdown.Doc, task.Task, error) {
	doc, err := tx.Doc(path)
	if err != nil {
		return nil, task.Task{}, err
	}
	tasks, _ := task.Parse(path, doc)
	if i := slices.IndexFunc(tasks, match); i >= 0 {
		return doc, tasks[i], nil
	}
	return doc, task.Task{}, nil
}
