package memory

import (
	"errors"
	"fmt"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// editTask runs edit on the task as its note holds it now.
func (m Memory) editTask(
	actor, ref string,
	edit func(*vault.Tx, *markdown.Doc, *task.Task) error,
) (task.Task, vault.Change, error) {
	listed, err := m.FindTask(ref)
	if err != nil {
		return task.Task{}, vault.Change{}, err
	}
	if listed.Manager != "" {
		return task.Task{}, vault.Change{}, fmt.Errorf("task %s is in %s; do that there", listed.ID, listed.Manager)
	}
	var t task.Task
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, found, err := findIn(tx, listed.Path, func(t task.Task) bool {
			return t.ID == listed.ID && t.Line == listed.Line
		})
		if err == nil && found.ID == "" {
			doc, found, err = findIn(tx, listed.Path, func(t task.Task) bool { return t.ID == listed.ID })
		}
		t = found
		if err != nil {
			return err
		}
		if t.ID == "" {
			return fmt.Errorf("task %s has just been changed in %s; `chief task list` shows it now", listed.ID,
				listed.Path)
		}
		return edit(tx, doc, &t)
	})
	return t, change, err
}

// CompleteTask ticks a task where it stands.
func (m Memory) CompleteTask(actor, ref string) (task.Task, vault.Change, error) {
	return m.editEither(actor, ref, vault.TaskCompleted, "Complete task", func(t *task.Task) error {
		t.Done = true
		return m.Manager.Complete(*t)
	}, m.complete)
}

// DropTask cancels a task where it stands.
func (m Memory) DropTask(actor, ref string) (task.Task, vault.Change, error) {
	return m.editEither(actor, ref, vault.TaskDropped, "Drop task", func(t *task.Task) error {
		return m.Manager.Drop(*t)
	}, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
		if t.Done {
			return nil
		}
		if t.Repeat != "" { // only this occurrence goes
			if err := m.complete(tx, doc, t); err != nil {
				return err
			}
			doc, _ = tx.Doc(t.Path) // it has just been written
		}
		it, _ := doc.Item(t.Line - 1)
		t.Done, t.Cancelled = true, true
		return tx.Write(t.Path, doc.Splice(it.Line, it.Line+1, strings.Replace(doc.WithBox(it, '-'), "✅ ", "❌ ", 1)))
	})
}

// SetTaskDue moves a task's due date.
func (m Memory) SetTaskDue(actor, ref string, day dates.Day) (task.Task, vault.Change, error) {
	t, change, err := m.editEither(actor, ref, vault.TaskRescheduled, "Move the due date to "+string(day),
		func(t *task.Task) error { return m.Manager.SetDue(*t, day) },
		func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
			return tx.Write(t.Path, task.SetDue(doc, *t, day))
		})
	t.Due = day
	return t, change, err
}

// EditTask rewords a task, moves its due date, or both. What is "" stays as it is.
func (m Memory) EditTask(actor, ref, text string, due dates.Day) (task.Task, vault.Change, error) {
	if text == "" {
		return m.SetTaskDue(actor, ref, due)
	}
	if err := tidy("task", &text); err != nil {
		return task.Task{}, vault.Change{}, err
	}
	parsed, _ := task.Parse("", markdown.Parse("- "+task.Format(text, "")))
	if len(parsed) == 0 || markdown.Words(parsed[0].Text) != markdown.Words(text) {
		return task.Task{}, vault.Change{},
			errors.New("the text holds a date or another field; give only the words, and the date apart")
	}
	return m.editTask(actor, ref, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
		tx.Describe(vault.Edited, "Reword the task “"+t.Text+"”", text)
		out := task.SetText(doc, *t, text)
		if due != "" {
			out = task.SetDue(markdown.Parse(out), *t, due)
		}
		return rewriteTask(tx, t, out)
	})
}

// rewriteTask saves a task's note, and reads the task on that line again.
func rewriteTask(tx *vault.Tx, t *task.Task, text string) error {
	if err := tx.Write(t.Path, text); err != nil {
		return err
	}
	_, rewritten, err := findIn(tx, t.Path, func(other task.Task) bool { return other.Line == t.Line })
	*t = rewritten
	return err
}

// ReopenTask unticks a task where it stands. One in the Done bucket goes back to the Inbox.
func (m Memory) ReopenTask(actor, ref string) (task.Task, vault.Change, error) {
	if t, err := m.FindTask(ref); err == nil && t.Done && m.InBucket(t, Done) {
		return m.MoveTask(actor, ref, Inbox)
	}
	return m.editTask(actor, ref, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
		if !t.Done {
			return nil
		}
		if t.Repeat != "" {
			return errors.New("it repeats, and its next occurrence is open already; " +
				"move that one's date, or undo the change")
		}
		tx.Describe(vault.Edited, "Reopen task", t.Text)
		return rewriteTask(tx, t, task.Reopen(doc, *t))
	})
}

func (m Memory) complete(tx *vault.Tx, doc *markdown.Doc, t *task.Task) error {
	if t.Done {
		return nil
	}
	out, err := task.Complete(doc, *t, m.Vault.Today())
	if err != nil {
		return &vault.Problem{Path: t.Path, Line: t.Line, What: err.Error(), Fix: "the task was left open"}
	}
	t.Done = true
	if t.Repeat != "" {
		t.Line++ // below its next occurrence
	}
	return tx.Write(t.Path, out)
}

// MoveTask moves a task, with what is nested under it, to a bucket of the todo
// list. Moving it to Done ticks it, and moving it out again reopens it.
func (m Memory) MoveTask(actor, ref, bucket string) (task.Task, vault.Change, error) {
	return m.editTask(actor, ref, func(tx *vault.Tx, doc *markdown.Doc, t *task.Task) (err error) {
		tx.Describe(vault.TaskMoved, "Move task to "+bucket, t.Text)
		if bucket == Done && !t.Done {
			tx.Kind = vault.TaskCompleted
		}
		if bucket == Done {
			err = m.complete(tx, doc, t)
		} else if t.Done {
			t.Done, t.Cancelled = false, false
			err = tx.Write(t.Path, task.Reopen(doc, *t))
		}
		if err != nil || m.InBucket(*t, bucket) {
			return err
		}
		doc, err = tx.Doc(t.Path)
		if err != nil {
			return err
		}
		it, _ := doc.Item(t.Line - 1)
		if err := tx.Write(t.Path, doc.Splice(it.Line, doc.ItemEnd(it))); err != nil {
			return err
		}
		to := m.Quoting(t.Path).bucket(bucket)
		if err := to.add(tx, task.Unmark(doc, *t)[it.BoxAt-1:], doc.Children(it)...); err != nil {
			return err
		}
		_, *t, err = findIn(tx, to.path, func(moved task.Task) bool {
			return moved.Under(bucket) && moved.Text == t.Text && moved.Done == t.Done && moved.Due == t.Due
		})
		return err
	})
}
