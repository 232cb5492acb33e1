package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	tasks, err := c.Memory.Tasks(in.All || bucket == memory.Done)
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
		if bucket == memory.Done {
			return !t.Done
		}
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
		return says("Add the task: %s", in.Text).with(", due ", string(due)).with(", in ", in.Bucket)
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

// TaskEdit names a task by its id, or as PATH:LINE, with what is to change.
type TaskEdit struct{ ID, Bucket, Due, Text string }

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
			return sentence(markdown.Clip(t.Text, 200), in).on(t.Text).editing(t.Path)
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

// ReopenTask unticks a task that is done or dropped.
var ReopenTask = taskOp("task reopen",
	func(text string, _ TaskEdit) Sentence { return says("Reopen the task: %s", text) },
	func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
		return c.Memory.ReopenTask(c.Actor, in.ID)
	})

// EditTask rewords a task, moves its due date, or both.
var EditTask = accepting(taskOp("task edit",
	func(text string, in TaskEdit) Sentence {
		return says("Change the task: %s", text).with(". New words: ", in.Text).with(". Due: ", in.Due)
	},
	func(c *Caller, in TaskEdit) (task.Task, vault.Change, error) {
		if in.Text == "" && in.Due == "" {
			return task.Task{}, vault.Change{}, BadInput{errors.New("give a new text, a new due date, or both")}
		}
		due, err := c.day(in.Due)
		if err != nil {
			return task.Task{}, vault.Change{}, err
		}
		return c.Memory.EditTask(c.Actor, in.ID, in.Text, due)
	}))

// accepting is for an edit that lifts the mark from a task from outside, which only the user may do.
func accepting(op Op[TaskEdit, task.Task]) Op[TaskEdit, task.Task] {
	op.ApprovalFor = func(c *Caller, in TaskEdit) Approval {
		if t, _ := c.Memory.FindTask(in.ID); t.Source != "" {
			return Always
		}
		return AfterOutsideText
	}
	return op
}

// MoveTask moves a task to a bucket.
var MoveTask = accepting(taskOp("task move",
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
	}))

type taskArgs struct {
	Action string `json:"action" jsonschema:"list, add, done, edit, move, drop or reopen"`
	Text   string `json:"text,omitempty"`
	Due    string `json:"due,omitempty" jsonschema:"2027-01-08, tomorrow, friday or 3d"`
	ID     string `json:"id,omitempty"`
	Bucket string `json:"bucket,omitempty" jsonschema:"inbox, active, soon, parked or done"`
}

// only refuses an argument that the action would otherwise ignore.
func (args taskArgs) only(names ...string) error {
	given := []struct{ name, value string }{
		{"text", args.Text}, {"due", args.Due}, {"id", args.ID}, {"bucket", args.Bucket},
	}
	for _, arg := range given {
		if arg.value != "" && !slices.Contains(names, arg.name) {
			return fmt.Errorf("%s takes only %s, so nothing was done; "+
				"edit changes a task's text or due date, and move its bucket",
				args.Action, strings.Join(names, ", "))
		}
	}
	if args.ID == "" && slices.Contains(names, "id") {
		return fmt.Errorf("%s needs the task's id, which list gives", args.Action)
	}
	return nil
}

func taskTool() Tool {
	return defineTool("task", "List, add or change tasks.", func(args taskArgs) (call, error) {
		edit := TaskEdit{ID: args.ID, Bucket: args.Bucket, Due: args.Due, Text: args.Text}
		closed := func(how string) func(task.Task) string {
			return func(t task.Task) string { return how + memory.Guarded(t) }
		}
		switch args.Action {
		case "list":
			return bind(ListTasks, TaskFilter{Bucket: args.Bucket, DueBy: args.Due}, taskList), args.only("bucket",
				"due")
		case "add":
			return bind(AddTask, NewTask{args.Text, args.Due, args.Bucket}, taskLine), args.only("text", "due",
				"bucket")
		case "done":
			return bind(CompleteTask, edit, closed("Done: ")), args.only("id")
		case "drop":
			return bind(DropTask, edit, closed("Dropped: ")), args.only("id")
		case "reopen":
			return bind(ReopenTask, edit, taskLine), args.only("id")
		case "edit":
			return bind(EditTask, edit, taskLine), args.only("id", "text", "due")
		case "move":
			if args.Bucket == "" && args.Due == "" {
				return nil, errors.New("move needs a bucket")
			}
			return bind(MoveTask, edit, taskLine), args.only("id", "bucket")
		}
		return nil, fmt.Errorf("%q is not an action; use list, add, done, edit, move, drop or reopen", args.Action)
	})
}

func taskList(tasks []task.Task) string { return listOf("No open tasks.", taskLine)(tasks) }

func taskLine(t task.Task) string {
	line := fmt.Sprintf("[%s] %s", t.ID, memory.Guarded(t))
	if t.Cancelled {
		line += ", dropped"
	}
	if t.Due != "" {
		line += ", due " + string(t.Due)
	}
	return line + " (" + cmp.Or(t.Path, t.Manager) + ")"
}
