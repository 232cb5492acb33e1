package rhythm

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

const unknown = "not known yet"

func (k Keeper) recapPath(day dates.Day) string {
	return path.Join(k.Memory.Vault.Layout.Folders.Weekly, day.Week()+"-recap.md")
}

func goalLine(goal, outcome string) string {
	return "- " + markdown.Escape(goal) + " — " + markdown.Escape(outcome)
}

// Recap writes the week's page, and asks about each goal that it cannot verify.
func (k Keeper) Recap(actor string, day dates.Day) (p Page) {
	goals, goalsErr := k.goalsOf(day)
	tasks, tasksErr := k.Memory.Tasks(true)
	happened, logErr := k.happened(k.recapPath(day), day.Monday(), day.Monday().Add(6))
	p.Fail(errors.Join(goalsErr, tasksErr, logErr))
	if len(p.Problems) > 0 {
		return p
	}
	lines := []string{"## Goals", ""}
	hidden := k.Memory.Vault.HiddenFrom(k.recapPath(day), notesOf(goals)...)
	for _, g := range goals {
		outcome := unknown
		if g.Done || slices.ContainsFunc(tasks, func(t task.Task) bool {
			return t.Done && !t.Cancelled && t.Repeat == "" && markdown.Words(t.Text) == markdown.Words(g.Text)
		}) {
			outcome = "reached"
		} else {
			p.Add(k.Desk.FileOnce(desk.Ask{
				Type: RecapAsk, From: actor, Quotes: []string{g.Path},
				Data:     desk.Data{Day: day, Goal: markdown.Clip(g.Text, 300)},
				Key:      desk.Occurrence(RecapAsk, day.Week(), g.Text),
				Question: "Did “" + markdown.Clip(g.Text, 300) + "” happen?",
				Facts:    []desk.Fact{{Label: "A goal for", Text: day.Week()}},
				Options:  []desk.Option{{Label: "Yes"}, {Label: "Partly"}, {Label: "No"}},
			}, 14))
		}
		if hidden[g.Path] {
			lines = append(lines, "- A goal in "+markdown.Link(g.Path, "")+" — "+outcome)
		} else {
			lines = append(lines, goalLine(g.Text, outcome))
		}
	}
	if len(goals) == 0 {
		lines = append(lines, "None were set.")
	}
	p.Quiet = len(goals)+len(happened) == 0
	k.write(&p, actor, k.recapPath(day), "Recap of "+day.Week(), append(lines, happened...))
	return p
}

// write adds a page's lines once. The answers and the user's edits then keep it.
func (k Keeper) write(p *Page, actor, file, title string, lines []string) {
	p.Path = file
	p.Text = "# " + title + "\n\n" + strings.Join(lines, "\n")
	p.Add(k.Memory.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.PageWritten
		tx.Summary = "Write: " + title
		doc, err := tx.Doc(file)
		if err != nil || slices.Contains(doc.Texts(0, len(doc.Lines)), "# "+title) {
			return err
		}
		return tx.Write(file, doc.AppendBlock(strings.Split(p.Text, "\n")...))
	}))
}

// happened lists, for a page, what was decided and done between two days.
func (k Keeper) happened(page string, from, to dates.Day) ([]string, error) {
	v := k.Memory.Vault
	span := dates.Span{From: from, To: to}
	decisions, decisionsErr := k.Memory.Decisions()
	changes, logErr := v.LogSince(from)
	undone, undoErr := v.Undone()
	changes = slices.DeleteFunc(changes, func(c vault.Change) bool {
		return !c.Kind.Finishes() || !span.Holds(dates.Of(c.Time)) || undone[c.ID]
	})
	sources := []string{page, v.Layout.Files.Decisions}
	for _, c := range changes {
		sources = append(sources, c.Paths()...)
	}
	private := v.Private(sources...)
	isPrivate := func(p string) bool { return private[p] }

	decided := pageList{title: "Decided"}
	finished := pageList{title: "Finished"}
	for _, d := range decisions {
		if span.Holds(d.Date) {
			decided.add(d.Title, !private[page] && private[v.Layout.Files.Decisions])
		}
	}
	for _, c := range slices.Backward(changes) {
		isHidden := !private[page] && (c.Private || slices.ContainsFunc(c.Paths(), isPrivate))
		finished.add(c.Item, isHidden || c.Item == "") // another machine has the words of its private changes
	}
	return append(decided.lines(), finished.lines()...), errors.Join(decisionsErr, logErr, undoErr)
}

// pageList is a section of a page. It only counts the items from notes that are not synced.
type pageList struct {
	title  string
	items  []string
	hidden int
}

func (l *pageList) add(text string, hidden bool) {
	if hidden {
		l.hidden++
		return
	}
	l.items = append(l.items, "- "+markdown.Escape(text))
}

func (l *pageList) lines() []string {
	const most = 25
	items := l.items
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("- …and %d more", len(items)-most))
	}
	if l.hidden > 0 {
		items = append(items, fmt.Sprintf("- In notes that are not synced: %d", l.hidden))
	}
	if len(items) == 0 {
		return nil
	}
	return append([]string{"", "## " + l.title, ""}, items...)
}

// RecapHandler completes the recap with each answer.
func (k Keeper) RecapHandler() desk.Handler {
	subject := func(n desk.Note) (dates.Day, memory.Goal) {
		day := n.Data.Day
		text := n.Data.Goal
		goals, _ := k.goalsOf(day)
		if i := slices.IndexFunc(goals, func(g memory.Goal) bool {
			return markdown.Clip(g.Text, 300) == text
		}); i >= 0 {
			return day, goals[i]
		}
		return day, memory.Goal{Text: text}
	}
	return desk.Handler{
		Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
			day, goal := subject(n)
			outcome := markdown.Clip(strings.ReplaceAll(n.Text(answer.Masked()), "\n", ": "), memory.MaxText)
			if first, _, _ := strings.Cut(markdown.Words(outcome), " "); first == "yes" && goal.Path != "" {
				if _, _, err := k.weekOf(day).FinishGoal(vault.User, goal.Text, false); err != nil {
					return "", desk.Refusal(err.Error())
				}
			}
			if len(k.Memory.Vault.HiddenFrom(k.recapPath(day), n.Path, goal.Path)) > 0 {
				return "kept here, as the goal is not synced and the recap is", nil
			}
			_, err := k.Memory.Vault.Change(vault.User, func(tx *vault.Tx) error {
				tx.Kind = vault.PageWritten
				tx.Summary = "Complete the recap: " + goal.Text
				doc, err := tx.Doc(k.recapPath(day))
				if err != nil || strings.Contains(doc.Src, goalLine(goal.Text, outcome)) {
					return err
				}
				if i := slices.Index(doc.Texts(0, len(doc.Lines)), goalLine(goal.Text, unknown)); i >= 0 {
					return tx.Write(k.recapPath(day), doc.Splice(i, i+1, goalLine(goal.Text, outcome)))
				}
				return tx.Write(k.recapPath(day), doc.AppendBlock(goalLine(goal.Text, outcome)))
			})
			return "written in " + k.recapPath(day), err
		},
		WhyObsolete: func(n desk.Note) string {
			if _, goal := subject(n); goal.Done {
				return "the goal is reached"
			}
			if k.Memory.Vault.Today().Since(dates.Of(n.Created)) > 14 {
				return "two weeks have passed"
			}
			return ""
		},
	}
}

// Month writes what the month before a day held, and what is still open.
func (k Keeper) Month(actor string, day dates.Day) (p Page) {
	last := (day[:8] + "01").Add(-1)
	l := k.Memory.Vault.Layout
	title := string(last[:7]) + " in review"
	page := path.Join(l.Folders.Notes, title+".md")
	lines, err := k.happened(page, last[:8]+"01", last)
	threads, threadsErr := k.Memory.Threads()
	p.Fail(errors.Join(err, threadsErr))
	if len(p.Problems) > 0 {
		return p
	}
	p.Quiet = len(lines) == 0
	lines = append([]string{fmt.Sprintf("Threads still open at its end: %d.", len(threads))}, lines...)
	if len(threads) > 0 {
		lines = append(lines, "", "## Still open", "")
	}
	if len(threads) > 0 && k.Memory.Vault.HiddenFrom(page, l.Files.Context)[l.Files.Context] {
		lines = append(lines, "- See "+markdown.Link(l.Files.Context, ""))
		threads = nil
	}
	for _, t := range threads {
		lines = append(lines, "- "+markdown.Escape(t.String()))
	}
	k.write(&p, actor, page, title, lines)
	return p
}
