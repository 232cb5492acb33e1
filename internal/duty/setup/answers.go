package setup

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// AddAnswers saves the answers whose notes were there already, and so are not among those that
// Create made. It returns the notes that it added to, and a sentence for each answer that it
// could not save.
func AddAnswers(m memory.Memory, a Answers, created []string) (addedTo, unsaved []string) {
	save := func(path, text string, add func(text string) (vault.Change, error)) {
		if strings.TrimSpace(text) == "" || slices.Contains(created, path) {
			return
		}
		change, err := add(text)
		if err != nil {
			unsaved = append(unsaved, fmt.Sprintf("%q was not saved: %v", text, err))
		}
		if change.Made() && !slices.Contains(addedTo, path) {
			addedTo = append(addedTo, path)
		}
	}
	goal := func(h memory.Horizon) func(string) (vault.Change, error) {
		return func(text string) (vault.Change, error) {
			_, change, err := m.AddGoal(vault.User, text, h)
			return change, err
		}
	}
	files := m.Vault.Layout.Files
	save(files.Self, a.About, func(text string) (vault.Change, error) { return m.AddAbout(vault.User, text) })
	save(files.Goals, a.NorthStar, goal(memory.NorthStar))
	save(files.Goals, a.Quarter, goal(memory.Quarter))
	for _, text := range a.Week {
		save(m.WeekGoalsPath(), text, goal(memory.Week))
	}
	return addedTo, unsaved
}
