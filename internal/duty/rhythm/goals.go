package rhythm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

const carryOver = "carry over"

func unreached(g memory.Goal) bool { return !g.Done }

// AskGoals asks for this week's goals, unless there are some.
func (k Keeper) AskGoals(actor string) (p Page) {
	today := k.Memory.Vault.Today()
	goals, err := k.goalsOf(today)
	p.Fail(err)
	if len(goals) > 0 || err != nil {
		p.Text = "This week's goals: " + strings.Join(texts(k.syncedOnly(goals), unreached), "; ")
		return p
	}
	all, _ := k.Memory.Goals()
	last, _ := k.goalsOf(today.Add(-7))
	ask := desk.Ask{
		Type:     GoalsAsk,
		From:     actor,
		Subject:  string(today),
		Key:      desk.Occurrence(GoalsAsk, today.Week()),
		Question: "What are your goals for this week? Reply with one on each line.",
	}
	for label, list := range map[string][]string{"This quarter": texts(k.syncedOnly(all), func(g memory.Goal) bool {
		return g.Horizon == memory.Quarter && !g.Done
	}), "Not reached last week": texts(k.syncedOnly(last), unreached)} {
		if len(list) > 0 {
			ask.Facts = append(ask.Facts, desk.Fact{
				Label: label,
				Text:  markdown.Clip(strings.Join(list, "; "), desk.MaxLine),
			})
		}
	}
	slices.SortFunc(ask.Facts, func(a, b desk.Fact) int { return cmp.Compare(a.Label, b.Label) })
	if len(texts(last, unreached)) > 0 {
		ask.Options = []desk.Option{{Label: "Carry over last week's", Sends: carryOver}}
	}
	p.Add(k.Desk.FileOnce(ask, 7))
	return p
}

// GoalsHandler turns the answer into the week's goals.
func (k Keeper) GoalsHandler() desk.Handler {
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			var goals []string
			m := k.Memory
			if slices.Contains(n.Chosen(answer), carryOver) {
				last, _ := k.goalsOf(k.Memory.Vault.Today().Add(-7))
				goals = texts(last, unreached)
				m = m.Quoting(notesOf(last)...)
			}
			doc := markdown.Parse(answer.Reply)
			for i, line := range doc.Lines {
				item, _ := doc.Item(i)
				goals = append(goals, cmp.Or(item.Text, line.Text))
			}
			for _, goal := range slices.DeleteFunc(goals, func(g string) bool { return markdown.Words(g) == "" }) {
				if _, _, err := m.AddGoal(vault.User, goal, memory.Week); err != nil {
					return "", desk.Refusal(err.Error())
				}
			}
			return "saved in " + k.Memory.WeekGoalsPath(), nil
		},
		WhyObsolete: func(n desk.Note) string {
			today := k.Memory.Vault.Today()
			if goals, _ := k.goalsOf(today); len(goals) > 0 {
				return "the week has goals"
			}
			if dates.Of(n.Created).Week() != today.Week() {
				return "its week is over"
			}
			return ""
		},
	}
}
