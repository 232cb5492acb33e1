package operation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/duty/source"
)

// TaskFilter chooses tasks. Its zero value is every open one.
type TaskFilter struct {
	All    bool // done and cancelled ones too
	Bucket string
	DueBy  string
}

// ListTasks lists the vault's tasks and the task manager's, soonest due first.
var ListTasks = query("task list", func(ctx context.Context, c *Caller, in TaskFilter) ([]task.Task, error) {
	bucket, err := bucketNamed(in.Bucket)
	if err != nil {
		return nil, err
	}
	due, err := c.day(in.DueBy)
	if err != nil {
		return nil, err
	}
	c.Sources.Refresh(ctx, source.Tasks, c.oldestCopy(), source.BriefWait)
	tasks, err := c.Memory.Tasks(in.All)
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
		return in.Bucket != "" && !c.Memory.InBucket(t, bucket) || due != "" && (t.Due == "" || t.Due > due)
	})
	for i, t := range tasks {
		if c.isModel && in.Bucket != "" && t.Source != "" { // who asks for the Inbox means to read it
			c.Distrust(t.Source)
			tasks[i].Text = t.Text + " (from " + t.Source + ")"
			tasks[i].Source = ""
		}
	}
	return tasks, err
})

// oldestCopy is how old a source's copy may be. A model calls several times in a row.
func (c *Caller) oldestCopy() time.Duration {
	if c.isModel {
		return time.Minute
	}
	return 0
}

func bucketNamed(name string) (string, error) {
	bucket, err := memory.ParseBucket(cmp.Or(name, memory.Inbox))
	if err != nil {
		return "", BadInput{err}
	}
	return bucket, nil
}

// NewTask is a task to add. With no bucket it goes to the Inbox.
type NewTask struct{ Text, Due, Bucket string }

// AddTask adds a task, or returns the open one that is the same.
var AddTask = Op[NewTask, task.Task]{
	Name: "task add", Effect: ChangesVault,
	ApprovalFor: func(c *Caller, _ NewTask) Approval {
		if c.Memory.Manager != nil { // a task manager cannot mark outside text
			return AfterOutsideText
		}
		return Never
	},
	Check: func(_ context.Context, c *Caller, in NewTask) error {
		trial := c.Memory
		trial.Vault = trial.Vault.DryRun()
		trial.Manager = nil
		_, _, err := addTask(c, trial, in)
		return err
	},
	Describe: func(c *Caller, in NewTask) Sentence {
		due, _ := c.day(in.Due) // it has been checked
		return says("Add the task: %s", in.Text).with(", due ", string(due))
	},
	Do: func(_ context.Context, c *Caller, in NewTask) (task.Task, vault.Change, error) {
		return addTask(c, c.Memory, in)
	},
}

func addTask(c *Caller, to memory.Memory, in NewTask) (task.Task, vault.Change, error) {
	bucket, err := bucketNamed(in.Bucket)
	if err != nil {
		return task.Task{}, vault.Change{}, err
	}
	due, err := c.day(in.Due)
	if err != nil {
		return task.Task{}, vault.Change{}, err
	}
	return to.AddTask(c.Actor, in.Text, due, bucket)
}

// TaskEdit names a task by its id, or as PATH:LINE, with where it goes or when it is due.
type TaskEdit struct{ ID, Bucket, Due string }

// taskOp declares an edit of one task. The sentence has a place for the task's text.
func taskOp(name string, sentence func(text string, in TaskEdit) Sentence,
	edit func(c *Caller, in TaskEdit) (task.Task, vault.Change, error),
) Op[TaskEdit, task.Task] {
	return Op[TaskEdit, task.Task]{
		Name: name, Effect: ChangesVault,
		Check: func(_ context.Context, c *Caller, in TaskEdit) error {
			t, err := c.Memory.FindTask(in.ID)
			if err != nil || t.Manager != "" {
				return err
			}
			_, _, err = edit(c.dryRun(), in)
			return err
		},
		Describe: func(c *Caller, in TaskEdit) Sentence {
			t, _ := c.Memory.FindTask(in.ID) // it has been checked
			return sentence(markdown.Clip(t.Text, 200), in).editing(t.Path)
		},
		Do: func(_ context.Context, c *Caller, in TaskEdit) (task.Task, vault.Change, error) { return edit(c, in) },
	}
}

// CompleteTask ticks a task where it stands.
var CompleteTask = taskOp("task done",
	func(text string, _ TaskEdit) Sentence { return says("Complete the task: %s", text) },
	func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
		return c.Memory.CompleteTask(c.Actor, in.ID)
	})

// DropTask cancels a task where it stands.
var DropTask = taskOp("task drop",
	func(text string, _ TaskEdit) Sentence { return says("Drop the task: %s", text) },
	func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
		return c.Memory.DropTask(c.Actor, in.ID)
	})

// RescheduleTask moves a task's due date.
var RescheduleTask = taskOp("task reschedule",
	func(text string, in TaskEdit) Sentence { return says("Move the due date to %s: %s", in.Due, text) },
	func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
		due, err := c.day(in.Due)
		if err != nil {
			return task.Task{}, vault.Change{}, err
		}
		return c.Memory.SetTaskDue(c.Actor, in.ID, due)
	})

// MoveTask moves a task to a bucket. That accepts one from outside, which only the user may do.
var MoveTask = func() Op[TaskEdit, task.Task] {
	op := taskOp("task move",
		func(text string, in TaskEdit) Sentence {
			bucket, _ := bucketNamed(in.Bucket) // it has been checked
			return says("Move the task to %s: %s", bucket, text)
		},
		func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
			bucket, err := bucketNamed(in.Bucket)
			if err != nil {
				return task.Task{}, vault.Change{}, err
			}
			return c.Memory.MoveTask(c.Actor, in.ID, bucket)
		})
	op.ApprovalFor = func(c *Caller, in TaskEdit) Approval {
		if t, _ := c.Memory.FindTask(in.ID); t.Source != "" {
			return Always
		}
		return AfterOutsideText
	}
	return op
}()

type taskArgs struct {
	Action string `json:"action" jsonschema:"list, add, done or move"`
	Text   string `json:"text,omitempty" jsonschema:"for add"`
	Due    string `json:"due,omitempty" jsonschema:"2027-01-08, tomorrow, friday or 3d"`
	ID     string `json:"id,omitempty" jsonschema:"for done and move"`
	Bucket string `json:"bucket,omitempty" jsonschema:"inbox, active, soon or parked"`
}

func taskTool() Tool {
	return defineTool("task", "List, add, complete or move tasks.", func(args taskArgs) (call, error) {
		switch args.Action {
		case "list":
			return bind(ListTasks, TaskFilter{Bucket: args.Bucket, DueBy: args.Due}, taskList), nil
		case "add":
			return bind(AddTask, NewTask{args.Text, args.Due, args.Bucket}, taskLine), nil
		case "done":
			done := func(t task.Task) string { return "Done: " + memory.Guarded(t) }
			return bind(CompleteTask, TaskEdit{ID: args.ID}, done), nil
		case "move":
			return bind(MoveTask, TaskEdit{ID: args.ID, Bucket: args.Bucket}, taskLine), nil
		}
		return nil, fmt.Errorf("%q is not an action; use list, add, done or move", args.Action)
	})
}

func taskList(tasks []task.Task) string { return listOf("No open tasks.", taskLine)(tasks) }

func taskLine(t task.Task) string {
	line := fmt.Sprintf("[%s] %s", t.ID, memory.Guarded(t))
	if t.Due != "" {
		line += ", due " + string(t.Due)
	}
	return line + " (" + cmp.Or(t.Path, t.Manager) + ")"
}
