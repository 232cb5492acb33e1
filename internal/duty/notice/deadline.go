package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Deadline is a task that is nearly due and shows no progress.
const Deadline Kind = "deadline"

const moveTo = "move it to "

func deadlineRules() rules {
	return rules{
		kind: Deadline, look: wholly(Noticer.deadlines), slow: true, needsIndex: true,
		act: settleTask, actOnWords: rescheduleOrJournal,
	}
}

func settleTask(a answering, chosen string) (vault.Change, error) {
	id := cmp.Or(a.note.Task, a.note.Subject)
	switch chosen {
	case done:
		return a.Operations.CompleteTask(a.ctx, a.user(), id)
	case drop:
		return a.Operations.DropTask(a.ctx, a.user(), id)
	}
	return a.Operations.RescheduleTask(a.ctx, a.user(), id, strings.TrimPrefix(chosen, moveTo))
}

// rescheduleOrJournal takes a date as the task's new one.
func rescheduleOrJournal(a answering, words string) (vault.Change, error) {
	today := a.Memory.Vault.Today()
	day, notDate := dates.ParseDay(words, today)
	switch {
	case a.answer.Option > 0:
	case notDate == nil && day < today:
		return vault.Change{}, fmt.Errorf("%s has passed; give a later date", day)
	case notDate == nil:
		return settleTask(a, moveTo+words)
	case looksLikeDate(words):
		return vault.Change{}, notDate
	}
	if a.note.Source != "" { // its text is not the user's own
		return journal(a, words)
	}
	return journal(a, cmp.Or(a.note.TaskText, a.note.Subject)+": "+words)
}

// mostDeadlines bounds the searches of one pass. The brief lists every task.
const mostDeadlines = 50

func (n Noticer) deadlines() (causes []cause, err error) {
	today := n.Memory.Vault.Today()
	tasks, err := n.Memory.OpenTasksAsIndexed()
	moved := n.movement(today.Add(-progressDays))
	for _, t := range tasks {
		if t.Due < today || t.Due.Since(today) > n.DeadlineDays || len(causes) == mostDeadlines || n.begun(t) ||
			moved(t.Text, t.Path) {
			continue
		}
		a := desk.Ask{
			Key: desk.Occurrence(string(Deadline), markdown.Key(t.Text), string(t.Due)), Source: t.Source,
			Subject: t.ID,
			Quotes:  []string{t.Path},
			Question: fmt.Sprintf("%s is due on %s and shows no progress. What now?", quoted(t.Text),
				t.Due.Time().Format("Mon 2 Jan")),
			Options: slices.Concat(options(done),
				[]desk.Option{{Label: "A week later", Sends: moveTo + string(t.Due.Add(7))}},
				options(drop, snooze, dismiss)),
			Facts: []desk.Fact{
				{Label: "Another date", Text: "type it as your Reply, such as friday, 3d or " + string(t.Due.Add(14))},
			},
		}
		if t.Manager == "" { // so that it goes the moment the task is ticked
			a.Task = t.ID
			a.TaskText = markdown.Clip(t.Text, desk.MaxLine)
			a.Subject = t.Path
		}
		causes = append(causes, cause{Ask: a})
	}
	return causes, err
}

// begun reports whether a task is marked as under way, or has a step ticked.
func (n Noticer) begun(t task.Task) bool {
	doc, err := n.Memory.Vault.Doc(t.Path)
	if t.Manager != "" || err != nil || t.Line > len(doc.Lines) {
		return t.Started
	}
	it, isItem := doc.Item(t.Line - 1)
	for i := t.Line; isItem && i < doc.ItemEnd(it); i++ {
		if step, _ := doc.Item(i); step.Ticked() {
			return true
		}
	}
	return it.Box == '/'
}

func looksLikeDate(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	return len(words) <= 3 && slices.ContainsFunc(words, func(word string) bool {
		_, isMonth := dates.Month(word)
		_, isWeekday := dates.Weekday(word)
		return isMonth || isWeekday || word == "next" || strings.ContainsAny(word, "0123456789")
	})
}
