package notice

import (
	"fmt"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Thread is one that has been blocked, or without news, for too long.
const Thread Kind = "thread-stuck"

func threadRules() rules {
	return rules{kind: Thread, look: wholly(Noticer.threads), slow: true, act: closeThread, actOnWords: setStatus}
}

func closeThread(a answering, _ string) (vault.Change, error) {
	return a.Operations.CloseThread(a.ctx, a.user(), a.note.Thread)
}

func setStatus(a answering, words string) (vault.Change, error) {
	if a.answer.Option > 0 {
		return journal(a, words)
	}
	t, err := a.Memory.FindThread(a.note.Thread)
	if err != nil {
		return vault.Change{}, err
	}
	t.Status = words
	return a.Operations.SetThread(a.ctx, a.user(), t)
}

func (n Noticer) threads() (causes []cause, err error) {
	threads, err := n.Memory.Threads()
	if err != nil {
		return nil, err
	}
	var marks []string
	for _, t := range threads {
		marks = append(marks, mark(t.String()+string(t.State)))
	}
	since, err := n.since(Thread, marks)
	for i, t := range threads {
		how := "had no news"
		limit := n.StaleDays + 1
		if t.State == memory.Blocked {
			how = "been blocked"
			limit = n.BlockedDays
		}
		if day := since[marks[i]]; n.Memory.Vault.Today().Since(day) >= limit {
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Thread), marks[i], string(day)), Thread: t.Name,
				Subject: "Chase: " + markdown.Clip(t.Name, 200),
				Quotes:  []string{n.Memory.Vault.Layout.Files.Context},
				Question: fmt.Sprintf("%s has %s since %s. Where does it stand?", quoted(t.Name), how,
					day.Time().Format("Mon 2 Jan")),
				Facts: []desk.Fact{
					{Label: "Last news", Text: markdown.Clip(t.String(), 300)},
					{Label: "New status", Text: "type it as your Reply"},
				},
				Options: options(done, makeTask, snooze, dismiss),
			}})
		}
	}
	return causes, err
}
