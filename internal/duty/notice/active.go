package notice

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// TooActive is more Active tasks than the user's limit.
const TooActive Kind = "too-many-active"

const toSoon = "move to Soon: "

func tooActiveRules() rules {
	return rules{kind: TooActive, look: wholly(Noticer.tooActive), slow: true, needsIndex: true, act: moveToSoon}
}

func moveToSoon(a answering, chosen string) (vault.Change, error) {
	return a.Operations.MoveTask(a.ctx, a.user(), strings.TrimPrefix(chosen, toSoon), memory.Soon)
}

func (n Noticer) tooActive() ([]cause, error) {
	tasks, err := n.Memory.OpenTasksAsIndexed()
	if err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return !n.Memory.InBucket(t, memory.Active) })
	if len(tasks) <= n.MaxActive {
		_, err := n.since(TooActive, nil)
		return nil, err
	}
	since, err := n.since(TooActive, []string{"over"})
	a := desk.Ask{
		Key: desk.Occurrence(string(TooActive), string(since["over"])), Many: true,
		Question: fmt.Sprintf("%d tasks are Active, and your limit is %d. Which can wait?", len(tasks), n.MaxActive),
	}
	for _, t := range tasks[max(0, len(tasks)-10):] { // those due last
		a.Options = append(a.Options, desk.Option{Label: markdown.Clip(t.Text, 80), Sends: toSoon + t.ID})
		a.Quotes = append(a.Quotes, t.Path)
	}
	a.Options = append(a.Options, options(snooze, dismiss)...)
	return []cause{{Ask: a}}, err
}
