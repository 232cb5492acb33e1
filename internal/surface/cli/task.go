package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"chief/internal/brain/task"
	"chief/internal/duty/source"
	"chief/internal/operation"
)

func taskRow(t task.Task) []string {
	box := "[ ]"
	if t.Cancelled {
		box = "[-]"
	} else if t.Done {
		box = "[x]"
	}
	text := t.Text
	if t.Due != "" {
		text += " (due " + string(t.Due) + ")"
	}
	if t.Source != "" {
		text += " (from " + t.Source + ", not yet accepted)"
	}
	return []string{t.ID, fmt.Sprintf("%s %s · %s", box, text, cmp.Or(t.Manager, fmt.Sprint(t.Path, ":", t.Line)))}
}

func taskLine(t task.Task) string { return strings.Join(taskRow(t), "  ") }

func (c *cli) taskCmd() *cobra.Command {
	return parent("task", "List, add and change tasks",
		c.taskList(), c.taskAdd(), c.taskDone(), c.taskEdit(), c.taskMove(), c.taskDrop(), c.taskReopen())
}

func (c *cli) taskList() *cobra.Command {
	var all bool
	cmd := c.command("list", "List the open checkboxes of the whole vault, soonest due first", cobra.NoArgs,
		func([]string) error {
			tasks, err := get(c, operation.ListTasks, operation.TaskFilter{All: all})
			if err != nil {
				return err
			}
			c.warnUnread(c.app.Operations.Sources.Faults(source.Tasks)...)
			return showList(c, tasks, "No tasks.", taskRow)
		})
	cmd.Flags().BoolVar(&all, "all", false, "include done and cancelled tasks")
	return cmd
}

func (c *cli) taskAdd() *cobra.Command {
	var due, bucketName string
	cmd := c.command("add TEXT", "Add a task to the todo list", cobra.MinimumNArgs(1), func(args []string) error {
		t, change, err := call(c, operation.AddTask, operation.NewTask{Text: words(args), Due: due, Bucket: bucketName})
		return c.saved(t, taskLine(t), change, err)
	})
	cmd.Flags().StringVar(&due, "due", "", "a `date`: 2027-01-08, today, tomorrow, friday, 3d")
	cmd.Flags().StringVar(&bucketName, "bucket", "inbox", "inbox, active, soon or parked")
	return cmd
}

// changeTask runs an operation on one task, and shows the task.
func (c *cli) changeTask(op operation.Op[operation.TaskEdit, task.Task], in operation.TaskEdit) error {
	t, change, err := call(c, op, in)
	return c.thenWithdraw(c.saved(t, taskLine(t), change, err))
}

func (c *cli) taskDone() *cobra.Command {
	const help = `Tick a task where it stands

ID is from "chief task list", or PATH:LINE. A recurring task gets its next occurrence.`
	return c.command("done ID", help, cobra.ExactArgs(1), func(args []string) error {
		return c.changeTask(operation.CompleteTask, operation.TaskEdit{ID: args[0]})
	})
}

func (c *cli) taskEdit() *cobra.Command {
	var edit operation.TaskEdit
	cmd := c.command("edit ID", "Reword a task, or move its due date", cobra.ExactArgs(1), func(args []string) error {
		edit.ID = args[0]
		return c.changeTask(operation.EditTask, edit)
	})
	cmd.Flags().StringVar(&edit.Text, "text", "", "its new `words`; its dates and tags stay")
	cmd.Flags().StringVar(&edit.Due, "due", "", "a `date`: 2027-01-08, today, tomorrow, friday, 3d")
	return cmd
}

func (c *cli) taskMove() *cobra.Command {
	const help = "Move a task to inbox, active, soon, parked or done"
	return c.command("move ID BUCKET", help, cobra.ExactArgs(2), func(args []string) error {
		return c.changeTask(operation.MoveTask, operation.TaskEdit{ID: args[0], Bucket: args[1]})
	})
}

func (c *cli) taskDrop() *cobra.Command {
	return c.command("drop ID", "Cancel a task where it stands", cobra.ExactArgs(1), func(args []string) error {
		return c.changeTask(operation.DropTask, operation.TaskEdit{ID: args[0]})
	})
}

func (c *cli) taskReopen() *cobra.Command {
	const help = `Untick a task that is done or dropped

"chief task list --all" has its ID.`
	return c.command("reopen ID", help, cobra.ExactArgs(1), func(args []string) error {
		return c.changeTask(operation.ReopenTask, operation.TaskEdit{ID: args[0]})
	})
}

// thenWithdraw closes the asks about a task or thread that has just closed,
// without waiting for a tick.
func (c *cli) thenWithdraw(err error) error {
	if err != nil {
		return err
	}
	r := c.app.Operations.Clerk.Tidy(0)
	for _, change := range r.Changes {
		c.say("%s", change.Summary)
	}
	warn(c, r.Problems)
	return nil
}
