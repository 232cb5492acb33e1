package notice

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// progressDays is how recent a sign of work on a task must be.
const progressDays = 3

// movement returns a test of whether something was logged or written about lately.
func (n Noticer) movement(since dates.Day) func(text, home string) bool {
	const completed = "Complete task: "
	v := n.Memory.Vault
	log := sync.OnceValues(func() ([]vault.Change, error) { return v.LogSince(since, completed) })
	return func(text, home string) bool {
		changes, _ := log() // the notes still tell
		if slices.ContainsFunc(changes, func(c vault.Change) bool { return search.Bears(strings.TrimPrefix(c.Summary, completed), text) }) {
			return true
		}
		hits, _ := n.Searcher.AsIndexed(search.Query{Text: strings.ReplaceAll(text, `"`, ""), Within: dates.Span{From: since, To: v.Today()}, Limit: 20})
		return slices.ContainsFunc(hits, func(h search.Hit) bool {
			return h.Path != home && search.Bears(h.Snippet, text) && !strings.HasPrefix(vault.Stem(h.Path), "Briefing on ") &&
				(!v.Layout.HasRole(h.Path) || vault.Within(h.Path, v.Layout.Folders.Journal) || h.Path == v.Layout.Files.Decisions)
		})
	}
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

// mostDeadlines bounds the searches of one pass. The brief lists every task.
const mostDeadlines = 50

func (n Noticer) deadlines() (causes []cause, err error) {
	today := n.Memory.Vault.Today()
	tasks, err := n.Memory.OpenTasksAsIndexed()
	moved := n.movement(today.Add(-progressDays))
	for _, t := range tasks {
		if t.Due < today || t.Due.Since(today) > n.DeadlineDays || len(causes) == mostDeadlines || n.begun(t) || moved(t.Text, t.Path) {
			continue
		}
		a := desk.Ask{
			Key: desk.Occurrence(string(Deadline), markdown.Key(t.Text), string(t.Due)), Source: t.Source, Subject: t.ID,
			Quotes:   []string{t.Path},
			Question: fmt.Sprintf("%s is due on %s and shows no progress. What now?", quoted(t.Text), t.Due.Time().Format("Mon 2 Jan")),
			Options:  slices.Concat(options(done), []desk.Option{{Label: "A week later", Sends: moveTo + string(t.Due.Add(7))}}, options(drop, snooze, dismiss)),
			Facts:    []desk.Fact{{Label: "Another date", Text: "type it as your Reply, such as friday, 3d or " + string(t.Due.Add(14))}},
		}
		if t.Manager == "" { // so that it goes the moment the task is ticked
			a.Task, a.TaskText, a.Subject = t.ID, markdown.Clip(t.Text, desk.MaxLine), t.Path
		}
		causes = append(causes, cause{Ask: a})
	}
	return causes, err
}

const sightings vault.Records = "sightings"

// sighting records since when each thing of a kind has been as it is.
type sighting struct {
	Kind  Kind                 `json:"kind"`
	Since map[string]dates.Day `json:"since"`
}

// since returns the day from which each mark has been there without a break.
func (n Noticer) since(k Kind, marks []string) (map[string]dates.Day, error) {
	v := n.Memory.Vault
	months, err := sightings.Months(v)
	months = slices.DeleteFunc(months, func(files []string) bool { return path.Base(files[0]) > v.Now().Format("2006-01~") })
	var last sighting
	current := false
	// What still stands is recorded again in each month that is looked at, so a few will do.
	for i := 0; i < min(3, len(months)) && last.Kind == "" && err == nil; i++ {
		for _, file := range months[i] {
			var found []sighting
			if found, err = vault.ReadRecords[sighting](v, file, `"`+string(k)+`"`); len(found) > 0 {
				last, current = found[len(found)-1], file == sightings.File(v, v.Now())
			}
		}
	}
	now := map[string]dates.Day{}
	for _, mark := range marks {
		now[mark] = min(cmp.Or(last.Since[mark], v.Today()), v.Today())
	}
	if err == nil && (!maps.Equal(now, last.Since) || !current && len(now) > 0) {
		err = vault.Append(v, sightings, sighting{k, now})
	}
	return now, err
}

func mark(text string) string { return vault.Sum(markdown.Key(text))[:8] }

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
		how, limit := "had no news", n.StaleDays+1
		if t.State == memory.Blocked {
			how, limit = "been blocked", n.BlockedDays
		}
		if day := since[marks[i]]; n.Memory.Vault.Today().Since(day) >= limit {
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Thread), marks[i], string(day)), Thread: t.Name, Subject: "Chase: " + markdown.Clip(t.Name, 200),
				Quotes:   []string{n.Memory.Vault.Layout.Files.Context},
				Question: fmt.Sprintf("%s has %s since %s. Where does it stand?", quoted(t.Name), how, day.Time().Format("Mon 2 Jan")),
				Facts:    []desk.Fact{{Label: "Last news", Text: markdown.Clip(t.String(), 300)}, {Label: "New status", Text: "type it as your Reply"}},
				Options:  options(done, makeTask, snooze, dismiss),
			}})
		}
	}
	return causes, err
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
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Goal), marks[i]), Subject: markdown.Clip(g.Text, desk.MaxLine), Options: options(done, makeTask, drop, snooze, dismiss),
				Quotes:   []string{g.Path},
				Question: fmt.Sprintf("The week's goal %s shows no movement. What now?", quoted(g.Text)),
			}})
		}
	}
	return causes, err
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
