package brief

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/prose"
	"chief/internal/brain/redact"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// short makes a user's text safe and brief enough for one line of the page.
func short(text string) string {
	return markdown.Escape(markdown.Clip(markdown.OneLine(redact.Keys(text)), 140))
}

func noteLink(p string) string { return markdown.Link(p, vault.Stem(p)) }

func openGoals(f facts, h memory.Horizon) []string {
	var texts []string
	for _, g := range f.goals {
		if g.Horizon != h || g.Done {
			continue
		}
		if f.hidden[g.Path] {
			texts = append(texts, f.words(g.Path, g.Text))
		} else {
			texts = append(texts, g.Meaning())
		}
	}
	return slices.Compact(texts)
}

func wayfinding(f facts) string {
	part := func(label string, most int, horizons ...memory.Horizon) string {
		for _, h := range horizons {
			goals := openGoals(f, h)
			if len(goals) == 0 {
				continue
			}
			text := short(strings.Join(goals[:min(most, len(goals))], "; "))
			if len(goals) > most {
				text += fmt.Sprintf(" (+%d)", len(goals)-most)
			}
			return "**" + label + ":** " + text
		}
		switch {
		case f.goalsUnread:
			return "**" + label + ":** unknown"
		case slices.ContainsFunc(f.goals, func(g memory.Goal) bool { return slices.Contains(horizons, g.Horizon) }):
			return "**" + label + ":** all reached"
		}
		return "**" + label + ":** not set"
	}
	return strings.Join([]string{
		part("Goal", 1, memory.NorthStar, memory.Year, memory.Other), part("Quarter", 2, memory.Quarter),
		part("Week", 3, memory.Week),
	}, " · ")
}

// taskLine is not a checkbox: a second box would be a second task.
func (f facts) taskLine(label string, t task.Task) string {
	line := label + ": " + f.words(t.Path, t.Text)
	if t.Manager != "" {
		line += " · " + short(t.Manager)
	} else if !f.layout.IsTodos(t.Path) && !f.hidden[t.Path] {
		line += " · " + noteLink(t.Path)
	}
	return line
}

func (b Briefer) onToday(f facts) []string {
	var due, planned, active, attention, soon []string
	for _, t := range f.tasks {
		switch {
		case t.Done || t.Due != "" && t.Due < f.today:
		case t.Due == f.today:
			due = append(due, f.taskLine("Due today", t))
		case t.Scheduled == f.today:
			planned = append(planned, f.taskLine("Scheduled", t))
		case t.Start == f.today:
			planned = append(planned, f.taskLine("Starts today", t))
		case b.Memory.InBucket(t, memory.Active) && t.Start <= f.today && t.Scheduled == "":
			active = append(active, f.taskLine("Active", t))
		case t.Due == f.today.Add(1):
			soon = append(soon, f.taskLine("Due tomorrow", t))
		}
	}
	for _, t := range f.threads {
		if t.State == memory.Attention {
			attention = append(attention, "Needs attention: "+f.threadWords(t.String()))
		}
	}
	return append([]string{}, slices.Concat(due, planned, attention, active, soon)...)
}

func (b Briefer) drifting(f facts, now snapshot) []string {
	lines := []string{}
	if line := unreadable(f); line != "" {
		lines = append(lines, line)
	}
	var late, slipped []task.Task
	active := 0
	for _, t := range f.tasks {
		switch {
		case t.Done:
			continue
		case t.Due != "" && t.Due < f.today:
			late = append(late, t)
		case t.Scheduled != "" && t.Scheduled < f.today && t.Due != f.today:
			slipped = append(slipped, t)
		}
		if b.Memory.InBucket(t, memory.Active) {
			active++
		}
	}
	// Yesterday's miss can still be saved; last year's is not news.
	slices.SortStableFunc(late, func(a, b task.Task) int { return cmp.Compare(b.Due, a.Due) })
	recent := 0
	for recent < len(late) && f.today.Since(late[recent].Due) <= b.StaleDays {
		recent++
	}
	overdue := func(tasks []task.Task) {
		for _, t := range tasks {
			lines = append(lines, f.taskLine(prose.Count(f.today.Since(t.Due), "day")+" overdue", t))
		}
	}
	overdue(late[:recent])
	lines = append(lines, b.stuckThreads(f, now)...)
	overdue(late[recent:])
	for _, t := range slipped {
		lines = append(lines, f.taskLine("Was scheduled for "+string(t.Scheduled), t))
	}
	if active > b.MaxActive {
		lines = append(lines, fmt.Sprintf("%d tasks are Active, and your limit is %d", active, b.MaxActive))
	}
	return lines
}

func (b Briefer) stuckThreads(f facts, now snapshot) []string {
	var lines []string
	for i, t := range f.threads {
		switch days := f.today.Since(now.threads[i].Since); {
		case t.State == memory.Blocked && days > 0:
			lines = append(lines, fmt.Sprintf("Blocked for %s: %s", prose.Count(days, "day"),
				f.threadWords(t.String())))
		case t.State == memory.Blocked:
			lines = append(lines, "Blocked: "+f.threadWords(t.String()))
		case t.State == memory.InFlight && days > b.StaleDays:
			lines = append(lines, fmt.Sprintf("No news for %s: %s", prose.Count(days, "day"),
				f.threadWords(t.String())))
		}
	}
	return lines
}

// unreadable says what the brief may be missing.
func unreadable(f facts) string {
	var paths []string
	for _, err := range f.unread {
		if p, ok := errors.AsType[*vault.Problem](err); ok {
			paths = append(paths, p.Path)
		}
	}
	for _, p := range f.faults {
		paths = append(paths, p.Path)
	}
	if len(paths) == 0 {
		return ""
	}
	first := markdown.Code(markdown.OneLine(paths[0]))
	slices.Sort(paths)
	if others := len(slices.Compact(paths)) - 1; others > 0 {
		first += " and " + prose.Count(others, "other note")
	}
	return "Could not read all of " + first + "; `chief status` says why"
}

func questions(f facts) []string {
	lines := []string{}
	private := 0
	for _, n := range f.asks {
		if f.hidden[n.Path] { // even its name holds its words
			private++
			continue
		}
		line := markdown.Escape(markdown.Clip(n.Question, 200)) + " " + markdown.Link(n.Path, "Answer")
		if _, err := n.Given(); n.Returned != "" {
			line += " (it came back to you)"
		} else if !errors.Is(err, desk.ErrNoAnswer) {
			line += " (filled in, but not moved to the outbox)"
		}
		lines = append(lines, line)
	}
	if private > 0 {
		lines = append(lines, "Not synced, in "+markdown.Code(f.layout.Inbox())+": "+prose.Count(private, "question"))
	}
	return lines
}
