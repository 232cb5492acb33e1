package clerk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// tie binds an ask to an open task or thread, and shows it among the facts.
func (c *Clerk) tie(ask *desk.Ask, taskRef, threadName string) error {
	if taskRef != "" {
		t, err := c.Memory.FindTask(taskRef)
		if err != nil {
			return err
		}
		if t.Done {
			return fmt.Errorf("task %s is already done, so there is nothing to ask about it", t.ID)
		}
		ask.Task = t.ID
		ask.TaskText = markdown.Clip(t.Text, desk.MaxLine)
		ask.Subject = t.Path
		ask.Source = cmp.Or(ask.Source, t.Source)
		all, err := c.Memory.Index.Tasks()
		if err != nil {
			return err
		}
		for _, other := range all {
			if other.ID != t.ID && sameTask(*ask, other) && len(ask.TaskTwins) < desk.MaxLine {
				ask.TaskTwins += twinMark(other)
			}
		}
		ask.Quotes = append(ask.Quotes, t.Path)
		fact := markdown.Clip(t.Text, 200)
		if t.Due != "" {
			fact += ", due " + string(t.Due)
		}
		ask.Facts = append(ask.Facts, desk.Fact{Label: "Task", Text: fact})
	}
	if threadName != "" {
		t, err := c.Memory.FindThread(threadName)
		if err != nil {
			return err
		}
		ask.Thread = t.Name
		ask.Quotes = append(ask.Quotes, c.Vault.Layout.Files.Context)
		ask.Facts = append(ask.Facts, desk.Fact{Label: "Thread", Text: markdown.Clip(t.String(), 200)})
	}
	return nil
}

const taskDone = "its task is done"

// whyObsolete says why an ask no longer applies, or "" if it does. What cannot be read
// is never taken as closed.
func (c *Clerk) whyObsolete(n desk.Note) string {
	switch {
	case n.Type == resumeAsk && !c.Paused():
		return "the chief is running again"
	case n.Type == stuckAsk && !c.Vault.Exists(n.Subject):
		return "the file has left the outbox"
	}
	if whyObsolete := c.Handlers[n.Type].WhyObsolete; whyObsolete != nil && c.owns(n) {
		if reason := whyObsolete(n); reason != "" {
			return reason
		}
	}
	if n.Thread != "" {
		threads, err := c.Memory.Threads()
		if err == nil && !slices.ContainsFunc(threads, func(t memory.Thread) bool { return t.Is(n.Thread) }) {
			return "its thread is closed"
		}
	}
	if n.Task != "" {
		return c.taskClosed(n)
	}
	return ""
}

// taskPlace is where an ask's task was last seen open.
type taskPlace struct {
	path  string
	stamp vault.Stamp
}

func (c *Clerk) taskClosed(n desk.Note) string {
	c.tieMu.Lock()
	defer c.tieMu.Unlock()
	// While that note is unchanged the task is open, and the vault needs no scan.
	if place, ok := c.openTasks[n.ID]; ok && c.Vault.Stamp(place.path) == place.stamp {
		return ""
	}
	delete(c.openTasks, n.ID)
	tasks, err := c.Memory.Tasks(true)
	if err != nil {
		return ""
	}
	// Open tasks are listed first.
	i := slices.IndexFunc(tasks, func(t task.Task) bool { return strings.EqualFold(t.ID, n.Task) })
	if i < 0 {
		i = slices.IndexFunc(tasks, func(t task.Task) bool {
			return sameTask(n.Ask, t) && !strings.Contains(n.TaskTwins, twinMark(t))
		})
	}
	place := taskPlace{path: n.Subject}
	switch {
	case i >= 0 && tasks[i].Done:
		return taskDone
	case i >= 0:
		place.path = tasks[i].Path
	case n.Subject == "":
		return "its task is gone"
	default:
		if _, err := c.Vault.Read(n.Subject); err == nil || errors.Is(err, fs.ErrNotExist) {
			return "its task is gone"
		}
	}
	place.stamp = c.Vault.Stamp(place.path)
	if !place.stamp.Fresh() && c.Memory.Index.Current(place.path, place.stamp) {
		if c.openTasks == nil {
			c.openTasks = map[string]taskPlace{}
		}
		c.openTasks[n.ID] = place
	}
	return ""
}

func twinMark(t task.Task) string {
	return "t" + vault.Sum(fmt.Sprint(t.Path, t.Section, markdown.Key(t.Text), t.Done))[:6]
}

// sameTask recognises a task that was moved to another note, or in its own gained,
// lost or changed a word or two.
func sameTask(n desk.Ask, t task.Task) bool {
	if markdown.Key(t.Text) == markdown.Key(n.TaskText) {
		return true
	}
	if t.Path != n.Subject {
		return false
	}
	short := strings.Fields(markdown.Words(n.TaskText))
	long := strings.Fields(markdown.Words(t.Text))
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := len(slices.DeleteFunc(slices.Clone(short), func(word string) bool {
		return !slices.Contains(long, word)
	}))
	return shared > 0 && 2*shared >= len(long) && (shared == len(short) || shared >= max(2, len(long)-1))
}
