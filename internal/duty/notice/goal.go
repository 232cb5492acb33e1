package notice

import (
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Goal is one of the week's that shows no movement.
const Goal Kind = "goal-idle"

func goalRules() rules {
	return rules{
		kind: Goal, look: wholly(Noticer.goals), slow: true, needsIndex: true, act: settleGoal,
		actOnWords: func(a answering, words string) (vault.Change, error) {
			return journal(a, a.note.Subject+": "+words)
		},
	}
}

func settleGoal(a answering, chosen string) (vault.Change, error) {
	if chosen == drop {
		return a.Operations.DropGoal(a.ctx, a.user(), a.note.Subject)
	}
	return a.Operations.ReachGoal(a.ctx, a.user(), a.note.Subject)
}

func (n Noticer) goals() (causes []cause, err error) {
	today := n.Memory.Vault.Today()
	goals, err := n.Memory.Goals()
	if err != nil {
		return nil, err
	}
	goals = slices.DeleteFunc(goals, func(g memory.Goal) bool { return g.Done || g.Horizon != memory.Week })
	var marks []string
	for _, g := range goals {
		marks = append(marks, mark(g.Text+g.Path))
	}
	since, err := n.since(Goal, marks)
	moved := n.movement(today.Add(-n.GoalDays))
	for i, g := range goals {
		if today.Since(since[marks[i]]) >= n.GoalDays && !moved(g.Text, g.Path) {
			statement := "The week's goal " + quoted(g.Text) + " shows no movement"
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Goal), marks[i]), Subject: markdown.Clip(g.Text, desk.MaxLine),
				Options:  options(done, makeTask, drop, snooze, dismiss),
				Quotes:   []string{g.Path},
				Question: statement + ". What now?",
			}, statement: statement})
		}
	}
	return causes, err
}
