package operation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
	"chief/internal/duty/skill"
)

// gather collects one fact, given a skill's arguments.
type gather func(ctx context.Context, c *Caller, args string) (string, error)

// Facts lists what a skill can ask code to gather before a model is called.
func (s *Services) Facts() []skill.Fact {
	fact := func(name, title string, get gather) skill.Fact {
		return skill.Fact{Name: name, Title: title, Gather: func(args string) (string, string, error) {
			c := s.For(memory.Author{IsModel: true})
			text, err := get(context.Background(), c, args) // each source has its own deadline
			return text, c.Source(), err
		}}
	}
	return []skill.Fact{
		fact("brief", "Today's brief", todaysBrief),
		fact("agenda", "Today's and tomorrow's calendar", resultOf(describeAgenda, agendaArgs{Days: 2}, asIs)),
		fact("mail", "Mail", resultOf(ListMail, None{}, mailList)),
		fact("meetings", "Meeting transcripts", resultOf(collectMeetings, None{}, asIs)),
		fact("tasks", "Open tasks", resultOf(ListTasks, TaskFilter{}, taskList)),
		fact("task-inbox", "The task Inbox", resultOf(ListTasks, TaskFilter{Bucket: memory.Inbox}, taskList)),
		fact("asks", "Open questions, oldest first", openQuestions),
		fact("goals", "Goals", resultOf(ListGoals, None{}, listOf("None set.", goalLine))),
		fact("last-week", "Last week's goals and recap", lastWeek),
		fact("decisions", "Decisions, newest first",
			resultOf(ListDecisions, None{}, listOf("None.", memory.Decision.String))),
		fact("preferences", "Preferences, newest first",
			resultOf(ListPreferences, None{}, listOf("None.", memory.Preference.String))),
		fact("today", "Recorded today", recordedWithin(1)),
		fact("week", "Recorded in the last 7 days", recordedWithin(7)),
		fact("month", "Recorded in the last 31 days", recordedWithin(31)),
		fact("recent-notes", "Notes of the last 7 days", recentNotes),
		fact("people", "The people named", subjectsNamed(memory.Person)),
		fact("projects", "The projects named", subjectsNamed(memory.Project)),
		fact("search", "What the vault has on it", searchFor),
		fact("links", "The note's links", linksOf),
	}
}

// resultOf is the fact that an operation gives, whatever the skill's arguments.
func resultOf[In, Out any](op Op[In, Out], in In, word func(Out) string) gather {
	return func(ctx context.Context, c *Caller, _ string) (string, error) {
		out, err := op.Get(ctx, c, in)
		return word(out), err
	}
}

func goalLine(g memory.Goal) string {
	return fmt.Sprintf("(%s, reached: %v) %s", g.Horizon, g.Done, g.Meaning())
}

func todaysBrief(_ context.Context, c *Caller, _ string) (string, error) {
	page, err := c.Briefer.Build()
	c.Distrust(c.SourceOf(page.Path))
	return page.Text, err
}

func searchFor(ctx context.Context, c *Caller, query string) (string, error) {
	hits, err := Search.Get(ctx, c, dossier.SearchRequest{Text: query, Limit: 8})
	return hitList(hits), err
}

func linksOf(ctx context.Context, c *Caller, note string) (string, error) {
	if note == "" {
		return "No note was named.", nil
	}
	links, err := Links.Get(ctx, c, note)
	if err != nil {
		return "", err
	}
	return linkList(links), nil
}

func openQuestions(_ context.Context, c *Caller, _ string) (string, error) {
	asks, err := c.Clerk.Pending()
	all := len(asks)
	asks = slices.DeleteFunc(asks, func(n desk.Note) bool { return !n.Plain() })
	text := listOf("None.\n", func(n desk.Note) string { return n.Describe() })(asks)
	if others := all - len(asks); others > 0 {
		text += fmt.Sprintf("%d more are for the user alone to answer, with `chief inbox`.", others)
	}
	return text, err
}

func lastWeek(_ context.Context, c *Caller, _ string) (string, error) {
	v := c.Vault
	var text string
	for _, kind := range []string{"goals", "recap"} {
		doc, err := v.Doc(fmt.Sprintf("%s/%s-%s.md", v.Layout.Folders.Weekly, v.Today().Add(-7).Week(), kind))
		if err != nil {
			return "", err
		}
		text += cmp.Or(doc.BodyText(), "No "+kind+" note.") + "\n\n"
	}
	return text, nil
}

// recordedWithin lists the changes of some days that still stand, without chief's own bookkeeping.
func recordedWithin(days int) gather {
	return func(_ context.Context, c *Caller, _ string) (string, error) {
		changes, err := c.Vault.LogSince(c.Vault.Today().Add(1 - days))
		if err != nil {
			return "", err
		}
		undone, err := c.Vault.Undone()
		changes = slices.DeleteFunc(changes, func(change vault.Change) bool {
			return change.Actor == vault.Chief || change.Undoes != "" || undone[change.ID] || change.Source != ""
		})
		line := func(change vault.Change) string { return change.Time.Format("Mon 2 Jan: ") + change.Summary }
		return listOf("Nothing.", line)(changes), err
	}
}

func recentNotes(ctx context.Context, c *Caller, _ string) (string, error) {
	l := c.Vault.Layout
	first := c.Vault.Today().Add(-6)
	hits, err := Search.Get(ctx, c, dossier.SearchRequest{Since: string(first), Until: "today", Limit: 50})
	hits = slices.DeleteFunc(hits, func(h search.Hit) bool {
		return h.Snippet == "" || l.HasRole(h.Path) && !vault.Within(h.Path, l.Folders.Journal)
	})
	return cmp.Or(search.HitsText(hits), "None."), err
}

// subjectsNamed briefs on each subject that the arguments name, or else lists them all.
func subjectsNamed(kind memory.Kind) gather {
	return func(ctx context.Context, c *Caller, args string) (string, error) {
		dossiers, err := c.dossiers().Named(kind, args)
		if len(dossiers) == 0 {
			all, listErr := ListSubjects.Get(ctx, c, kind)
			return "None is named. The vault has:\n" + subjectList(all), errors.Join(err, listErr)
		}
		var briefings []string
		for _, d := range dossiers {
			briefings = append(briefings, d.Text())
		}
		return strings.Join(briefings, "\n"), err
	}
}
