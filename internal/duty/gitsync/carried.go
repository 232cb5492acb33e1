package gitsync

import (
	"maps"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// Where a file sync service and git share a folder, an edit can reach this machine as a file before
// it comes as a commit. What is done here on top of it must not be merged as a rival to it.

// baseText returns the version of a file that both sides built on. That is a later one than git
// knows of, if a change on this machine started from a version in their commits.
func (m *merger) baseText(p string) string {
	startedFrom := map[string]bool{}
	for _, change := range m.ownChanges() {
		for _, f := range change.Files {
			if f.Path == p && !f.Created {
				startedFrom[f.Before] = true
			}
		}
	}
	base := m.read(m.base[p])
	delete(startedFrom, vault.Sum(base))
	if len(startedFrom) == 0 {
		return base
	}
	const mostVersions = "--max-count=20"
	versions, _ := m.repo().Revisions(m.ctx, mostVersions, m.theirCommits, "--", p) // git's own base will do
	for _, version := range versions {
		if version.After == "" {
			continue
		}
		text := m.read(git.File{ID: version.After})
		if startedFrom[vault.Sum(text)] {
			return text
		}
	}
	return base
}

// ownChanges returns this machine's changes since the two sides parted.
func (m *merger) ownChanges() []vault.Change {
	if m.own != nil {
		return m.own
	}
	m.own = []vault.Change{}
	for p, file := range m.ours {
		if file == m.base[p] || !vault.IsRecordFile(p) || !strings.HasSuffix(p, "--"+m.Vault.Host+".jsonl") {
			continue
		}
		for _, line := range newLines(m.read(m.base[p]), m.read(file)) {
			if change, isChange := (vault.RecordLine{File: p, Line: line}).Change(); isChange {
				m.own = append(m.own, m.Vault.WithWords(change))
			}
		}
	}
	return m.own
}

// withoutTwinTasks covers a task that was ticked or moved by hand. Where both sides added the same
// task, it leaves one: the finished one, or else ours. Only in the todos does a task move between
// sections. In another note, the same words under two headings are two tasks.
func withoutTwinTasks(base, ours, theirs string, isTodos bool) (newOurs, newTheirs string) {
	known := map[taskIdentity]bool{}
	baseTasks, _ := task.Parse("", markdown.Parse(base))
	for _, t := range baseTasks {
		known[identityOf(t)] = true
	}
	ourDoc := markdown.Parse(ours)
	theirDoc := markdown.Parse(theirs)
	ourTasks := onlyOnce(ourDoc)
	theirTasks := onlyOnce(theirDoc)
	var dropOurs, dropTheirs []int
	for identity, our := range ourTasks {
		their, both := theirTasks[identity]
		// If the lines under them differ, both are worth keeping.
		if !both || known[identity] || !sameChildren(ourDoc, our, theirDoc, their) {
			continue
		}
		if our.Section != their.Section && !isTodos {
			continue
		}
		if our.Section == their.Section && ourDoc.Lines[our.Line-1].Text == theirDoc.Lines[their.Line-1].Text {
			continue // the merge of lines keeps one
		}
		if their.Done && !our.Done {
			dropOurs = append(dropOurs, linesOf(ourDoc, our)...)
		} else {
			dropTheirs = append(dropTheirs, linesOf(theirDoc, their)...)
		}
	}
	return withoutLines(ours, dropOurs), withoutLines(theirs, dropTheirs)
}

// taskIdentity tells the occurrences of a recurring task apart by their dates.
type taskIdentity struct {
	text           string
	due, scheduled dates.Day
}

func identityOf(t task.Task) taskIdentity {
	return taskIdentity{markdown.Key(t.Text), t.Due, t.Scheduled}
}

// onlyOnce returns the tasks that stand once in a note.
func onlyOnce(doc *markdown.Doc) map[taskIdentity]task.Task {
	tasks, _ := task.Parse("", doc)
	single := map[taskIdentity]task.Task{}
	count := map[taskIdentity]int{}
	for _, t := range tasks {
		single[identityOf(t)] = t
		count[identityOf(t)]++
	}
	maps.DeleteFunc(single, func(identity taskIdentity, _ task.Task) bool { return count[identity] > 1 })
	return single
}

func withoutLines(text string, numbers []int) string {
	var kept strings.Builder
	for i, line := range slices.Collect(strings.Lines(text)) {
		if !slices.Contains(numbers, i) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func linesOf(doc *markdown.Doc, t task.Task) []int {
	item, _ := doc.Item(t.Line - 1)
	var numbers []int
	for i := item.Line; i < doc.ItemEnd(item); i++ {
		numbers = append(numbers, i)
	}
	return numbers
}

func sameChildren(ourDoc *markdown.Doc, our task.Task, theirDoc *markdown.Doc, their task.Task) bool {
	ourItem, _ := ourDoc.Item(our.Line - 1)
	theirItem, _ := theirDoc.Item(their.Line - 1)
	return slices.Equal(ourDoc.Children(ourItem), theirDoc.Children(theirItem))
}
