// Package primer builds `chief context`: what an agent needs to start warm, within
// a hard limit.
package primer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
)

// Asks is the part of the clerk that the primer needs.
type Asks interface {
	Pending() ([]desk.Note, error)
	Paused() bool
}

// Primer builds the context.
type Primer struct {
	Memory memory.Memory
	Asks   Asks
	Name   string // the user's
}

// Context is the text for an agent, and what did not fit in it.
type Context struct {
	Text    string    `json:"text"`
	Omitted []Omitted `json:"omitted"`
	// Problems are the sources that could not be read. Text names them too.
	Problems []error `json:"-"`
}

// Omitted counts what was left out of a section, and says where it is.
type Omitted struct {
	Section string `json:"section"`
	Count   int    `json:"count"`
	Where   string `json:"where"`
}

const (
	recentDecisions = 10
	journalLines    = 10
	dueWithinDays   = 7
)

// Occasion is what a context is for. Its zero value is any session.
type Occasion struct {
	// Project names the project that the session works on, and Brief reads up on it.
	Project string
	Brief   func() ([]string, error)
	// Refresh, if set, stands in for the index's own, which can take long.
	Refresh func() error
}

// Build reads the vault. It writes nothing to it.
func (p Primer) Build(o Occasion) Context {
	m := p.Memory
	files := p.Memory.Vault.Layout.Files
	if o.Refresh == nil {
		o.Refresh = m.Index.Refresh
	}
	indexErr := o.Refresh()
	indexed := func(read reader) reader {
		if indexErr != nil {
			return func() ([]item, error) { return nil, indexErr }
		}
		return read
	}
	// In the order shown. Rank decides who gets the room that is left over.
	sections := []*section{
		{title: "The user", where: files.Self, rank: 5, share: 700, read: p.statements(files.Self)},
		{title: "How to behave", where: files.Soul, rank: 8, share: 400, read: p.statements(files.Soul)},
		{title: "Preferences, newest first", where: files.Preferences, rank: 0, share: 2200, read: p.preferences},
		{title: "Goals", where: "`chief goal list`", rank: 2, share: 800, read: p.goals},
		{title: "Open threads", where: files.Context, rank: 3, share: 1000, read: p.threads},
		{
			title: "Recent decisions",
			where: files.Decisions,
			rank:  6,
			share: 900,
			most:  recentDecisions,
			read:  p.decisions,
		},
		{title: "Long-term memory", where: files.Memory, rank: 9, share: 400, read: p.statements(files.Memory)},
		{
			title: "Journal, newest first", where: m.Vault.Layout.Folders.Journal + "/", rank: 7, share: 500,
			most: journalLines, open: true, read: indexed(asListed(p.journal)),
		},
		{title: "Open asks", where: "`chief inbox`", rank: 1, share: 700, read: asListed(p.asks)},
		{title: "Tasks due", where: "`chief task list`", rank: 4, share: 700, read: indexed(asListed(p.tasks))},
	}
	if indexErr == nil {
		sections = append(sections, &section{
			title: "From outside, not yet accepted", where: files.Todos,
			rank: 10, share: 200, read: asListed(p.unreviewed),
		})
	}
	if o.Project != "" {
		name := markdown.Clip(markdown.OneLine(o.Project), 60)
		sections = append(sections, &section{
			title: "This folder's project: " + name, where: "`chief project " + name + "`",
			rank: 1, share: 1400, read: indexed(asListed(o.Brief)),
		})
	}
	c := Context{Omitted: []Omitted{}}
	for _, s := range sections {
		s.items, s.err = s.read()
		if s.err != nil {
			c.Problems = append(c.Problems, s.err)
		}
	}
	c.Text, c.Omitted = fit(p.head(), sections)
	return c
}

func (p Primer) head() string {
	v := p.Memory.Vault
	now := v.Now()
	head := fmt.Sprintf("# Context from chief\nToday is %s (%s, %s), %s in %s.\n", v.Today().Long(), v.Today(),
		v.Today().Week(), now.Format("15:04"), now.Location())
	if p.Name != "" {
		head += "You are working with " + markdown.Clip(markdown.OneLine(p.Name), 100) + ".\n"
	}
	head += "Paths are in the vault at " + markdown.Clip(markdown.OneLine(v.Dir), 200) + ".\n"
	if p.Asks.Paused() {
		head += "The chief is paused.\n"
	}
	return head
}

func describe[T any](items []T, line func(T) string) []string {
	var lines []string
	for _, item := range items {
		if text := line(item); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

// asListed is for a section that is cut from its end.
func asListed(read func() ([]string, error)) reader {
	return func() ([]item, error) {
		texts, err := read()
		items := make([]item, len(texts))
		for i, text := range texts {
			items[i] = item{text, i}
		}
		return items, err
	}
}

// keptIn returns values as items that are kept in the given order, and shown in their own.
func keptIn[T any](order []int, values []T, text func(T) string) []item {
	items := make([]item, len(order))
	for i, at := range order {
		items[i] = item{text(values[at]), at}
	}
	return items
}

func linesOf[T any](values []T, line func(T) memory.Line) []memory.Line {
	lines := make([]memory.Line, len(values))
	for i, value := range values {
		lines[i] = line(value)
	}
	return lines
}

func (p Primer) statements(path string) reader {
	return func() ([]item, error) {
		lines, err := p.Memory.Statements(path)
		return keptIn(memory.KeepOrder(lines), lines, memory.Line.String), err
	}
}

func (p Primer) preferences() ([]item, error) {
	prefs, err := p.Memory.Preferences()
	lines := linesOf(prefs, func(p memory.Preference) memory.Line {
		return memory.Line{Under: p.Under, Text: p.Text, Date: p.Date}
	})
	return keptIn(memory.KeepOrderOfNewest(lines), prefs, memory.Preference.String), err
}

// group returns some of the undated values of a note as items. They are shown in the values' order.
func group[T any](values []T, belongs func(T) bool, text func(T) string) []item {
	var items []item
	for i, value := range values {
		if belongs(value) {
			items = append(items, item{text(value), i})
		}
	}
	lines := linesOf(items, func(it item) memory.Line { return memory.Line{Text: it.text} })
	var kept []item
	for _, at := range memory.KeepOrder(lines) {
		kept = append(kept, items[at])
	}
	return kept
}

func (p Primer) goals() ([]item, error) {
	goals, err := p.Memory.Goals()
	// Three from each horizon in turn, so that a long list crowds out no other.
	var rounds [][]item
	for _, h := range []memory.Horizon{memory.NorthStar, memory.Year, memory.Quarter, memory.Week, memory.Other} {
		isOpen := func(g memory.Goal) bool { return g.Horizon == h && !g.Done }
		for i, it := range group(goals, isOpen, memory.Goal.Meaning) {
			if i/3 == len(rounds) {
				rounds = append(rounds, nil)
			}
			it.text = fmt.Sprintf("(%s) %s", h, it.text)
			rounds[i/3] = append(rounds[i/3], it)
		}
	}
	return slices.Concat(rounds...), err
}

func (p Primer) threads() ([]item, error) {
	threads, err := p.Memory.Threads()
	var items []item
	for urgency, state := range []memory.State{memory.Attention, memory.Blocked, memory.InFlight} {
		hasState := func(t memory.Thread) bool { return t.State == state }
		for _, it := range group(threads, hasState, memory.Thread.String) {
			items = append(items, item{fmt.Sprintf("(%s) %s", state, it.text), urgency*len(threads) + it.place})
		}
	}
	return items, err
}

func (p Primer) decisions() ([]item, error) {
	decisions, err := p.Memory.Decisions()
	decisions = slices.DeleteFunc(decisions, func(d memory.Decision) bool { return !d.IsCurrent() })
	lines := linesOf(decisions, func(d memory.Decision) memory.Line {
		return memory.Line{Under: d.Under, Text: d.Title, Date: d.Date}
	})
	return keptIn(memory.KeepOrderOfNewest(lines), decisions, memory.Decision.String), err
}

func (p Primer) journal() ([]string, error) {
	entries, err := p.Memory.JournalAsIndexed(journalLines + 1)
	return describe(entries, memory.Entry.String), err
}

func (p Primer) asks() ([]string, error) {
	asks, err := p.Asks.Pending()
	return describe(asks, func(n desk.Note) string {
		line := "[" + n.ID + "] " + n.Question
		if !n.Plain() {
			// Its words may come from anywhere, and no agent can answer it.
			return fmt.Sprintf("[%s] An ask of type %s waits for the user in the inbox.", n.ID,
				markdown.Clip(n.Type, 20))
		}
		for i, o := range n.Options {
			line += fmt.Sprintf(" (%d) %s", i+1, o.Label)
		}
		return line
	}), err
}

func (p Primer) tasks() ([]string, error) {
	today := p.Memory.Vault.Today()
	tasks, err := p.Memory.TasksDueBy(today.Add(dueWithinDays))
	// Nearest to today first, so that years of overdue tasks do not bury this week.
	distance := func(t task.Task) int {
		days := cmp.Or(t.Due, t.Scheduled).Since(today)
		return max(days, -days)
	}
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return distance(a) - distance(b) })
	return describe(tasks, func(t task.Task) string {
		when := "due " + string(t.Due)
		if t.Due == "" {
			when = "scheduled " + string(t.Scheduled)
		} else if t.Due < today {
			when = "overdue since " + string(t.Due)
		}
		return fmt.Sprintf("[%s] %s: %s", t.ID, when, memory.Guarded(t))
	}), err
}

// unreviewed gives no word of them, as anyone can send a mail.
func (p Primer) unreviewed() ([]string, error) {
	tasks, _ := p.Memory.Index.TasksIn(p.Memory.Vault.Layout.Files.Todos) // the section of tasks due says so
	ids := describe(tasks, func(t task.Task) string {
		if t.Source == "" || t.Done {
			return ""
		}
		return t.ID
	})
	if len(ids) == 0 {
		return nil, nil
	}
	return []string{fmt.Sprintf("%d in the task Inbox: %s", len(ids), strings.Join(ids[:min(10, len(ids))], ", "))}, nil
}
