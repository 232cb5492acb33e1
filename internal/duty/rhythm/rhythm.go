// Package rhythm keeps the week and the month with no model: it asks for Monday's goals,
// writes Friday's recap, and brings back the questions that go unanswered.
package rhythm

import (
	"context"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

// Keeper keeps the rhythm.
type Keeper struct {
	Memory   memory.Memory
	Desk     *desk.Desk
	Searcher search.Searcher
	Model    model.Engine // nil if there is none
	// Answer records an answer as the user's.
	Answer func(ctx context.Context, actor, id string, answer desk.Answer) (desk.Note, vault.Change, error)
}

// Page is what a step leaves.
type Page struct {
	Path, Text string
	// Quiet means that nothing happened in its time.
	Quiet bool
	vault.Report
}

// The types of its asks, which an agent may record answers to.
const (
	GoalsAsk = desk.Question + "-goals"
	RecapAsk = desk.Question + "-recap"
)

func (k Keeper) weekOf(day dates.Day) memory.Memory {
	m := k.Memory
	m.Week = day
	return m
}

func (k Keeper) goalsOf(day dates.Day) ([]memory.Goal, error) {
	m := k.weekOf(day)
	goals, err := m.Goals()
	return slices.DeleteFunc(goals, func(g memory.Goal) bool {
		return g.Horizon != memory.Week || day.Week() != m.Vault.Today().Week() && g.Path != m.WeekGoalsPath()
	}), err
}

// syncedOnly leaves out the goals whose notes are kept off the remote.
func (k Keeper) syncedOnly(goals []memory.Goal) []memory.Goal {
	private := k.Memory.Vault.Private(notesOf(goals)...)
	return slices.DeleteFunc(slices.Clone(goals), func(g memory.Goal) bool { return private[g.Path] })
}

func notesOf(goals []memory.Goal) []string {
	var paths []string
	for _, g := range goals {
		paths = append(paths, g.Path)
	}
	return paths
}

func texts(goals []memory.Goal, keep func(memory.Goal) bool) (found []string) {
	for _, g := range goals {
		if keep(g) {
			found = append(found, g.Text)
		}
	}
	return found
}
