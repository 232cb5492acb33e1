package vault

import "strings"

// Kind says what a Change does. Code goes by it, and never by the summary, which is for people.
type Kind string

// The kinds of change.
const (
	TaskAdded       Kind = "task-added"
	TaskCompleted   Kind = "task-completed"
	TaskDropped     Kind = "task-dropped"
	TaskMoved       Kind = "task-moved"
	TaskRescheduled Kind = "task-rescheduled"
	ThreadSet       Kind = "thread-set"
	ThreadClosed    Kind = "thread-closed"
	GoalAdded       Kind = "goal-added"
	GoalReached     Kind = "goal-reached"
	GoalDropped     Kind = "goal-dropped"
	Decided         Kind = "decided"
	Preferred       Kind = "preferred"
	Journalled      Kind = "journalled"
	Accepted        Kind = "accepted"
	PageWritten     Kind = "page-written" // a brief, a recap or another page that chief compiles
	AskFiled        Kind = "ask-filed"
	AskChanged      Kind = "ask-changed"
	AskClosed       Kind = "ask-closed"
	Configured      Kind = "configured"
	Tidied          Kind = "tidied" // chief's own bookkeeping
	Undone          Kind = "undone"
	DoneOutside     Kind = "done-outside"
	Edited          Kind = "edited" // any other edit of a note
)

// Finishes reports whether the kind ends a piece of the user's work.
func (k Kind) Finishes() bool { return k == TaskCompleted || k == ThreadClosed || k == GoalReached }

// Describe gives a change its kind and its item, and the summary "LEAD: ITEM".
func (tx *Tx) Describe(kind Kind, lead, item string) {
	tx.Kind = kind
	tx.Item = item
	tx.Summary = lead + ": " + item
}

// withKind reads a record of format 1, which has only a summary, as one of today.
func (c Change) withKind() Change {
	if c.Kind != "" {
		return c
	}
	lead, item, _ := strings.Cut(c.Summary, ": ")
	kinds := map[string]Kind{
		"Add task": TaskAdded, "Complete task": TaskCompleted, "Drop task": TaskDropped, "Close thread": ThreadClosed,
		"Reach goal": GoalReached, "Drop goal": GoalDropped, "Decide": Decided, "Prefer": Preferred,
		"Journal": Journalled, "Ask": AskFiled, "Undo": Undone,
	}
	c.Kind = Edited
	if kind, known := kinds[lead]; known {
		c.Kind, c.Item = kind, item
	}
	return c
}
