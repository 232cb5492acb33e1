package tools

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/duty/dossier"
	"chief/internal/duty/skill"
)

// Facts lists what a skill can ask code to gather before a model is called.
func Facts(session func() *Session) []skill.Fact {
	fact := func(name, title string, gather func(s *Session, args string) (string, error)) skill.Fact {
		return skill.Fact{Name: name, Title: title, Gather: func(args string) (string, string, error) {
			s := session()
			text, err := gather(s, args)
			return text, s.Source(), err
		}}
	}
	within := func(days int, gather func(*Session, dates.Day) (string, error)) func(*Session, string) (string, error) {
		return func(s *Session, _ string) (string, error) { return gather(s, s.Memory.Vault.Today().Add(1-days)) }
	}
	return []skill.Fact{
		fact("brief", "Today's brief", func(s *Session, _ string) (string, error) {
			page, err := s.Briefer.Build()
			s.Distrust(s.SourceOf(page.Path))
			return page.Text, err
		}),
		fact("agenda", "Today's and tomorrow's calendar", func(s *Session, _ string) (string, error) { return s.agenda(agendaInput{Days: 2}) }),
		fact("mail", "Mail", func(s *Session, _ string) (string, error) { return s.mail(mailInput{}) }),
		fact("meetings", "Meeting transcripts", func(s *Session, _ string) (string, error) { return s.meetings(meetingsInput{}) }),
		fact("tasks", "Open tasks", func(s *Session, _ string) (string, error) { return s.task(taskInput{Action: "list"}) }),
		fact("task-inbox", "The task Inbox", func(s *Session, _ string) (string, error) {
			return s.task(taskInput{Action: "list", Bucket: memory.Inbox})
		}),
		fact("asks", "Open questions, oldest first", (*Session).openQuestions),
		fact("goals", "Goals", func(s *Session, _ string) (string, error) {
			goals, err := s.Memory.Goals()
			return lines(goals, "None set.", func(g memory.Goal) string { return fmt.Sprintf("(%s, reached: %v) %s", g.Horizon, g.Done, g.Meaning()) }), err
		}),
		fact("last-week", "Last week's goals and recap", (*Session).lastWeek),
		fact("decisions", "Decisions, newest first", func(s *Session, _ string) (string, error) {
			decisions, err := s.Memory.Decisions()
			return lines(decisions, "None.", memory.Decision.String), err
		}),
		fact("preferences", "Preferences, newest first", func(s *Session, _ string) (string, error) {
			prefs, err := s.Memory.Preferences()
			return lines(prefs, "None.", memory.Preference.String), err
		}),
		fact("today", "Recorded today", within(1, (*Session).recorded)),
		fact("week", "Recorded in the last 7 days", within(7, (*Session).recorded)),
		fact("month", "Recorded in the last 31 days", within(31, (*Session).recorded)),
		fact("recent-notes", "Notes of the last 7 days", within(7, (*Session).recentNotes)),
		fact("people", "The people named", func(s *Session, args string) (string, error) { return s.named(memory.Person, args) }),
		fact("projects", "The projects named", func(s *Session, args string) (string, error) { return s.named(memory.Project, args) }),
		fact("search", "What the vault has on it", func(s *Session, args string) (string, error) { return s.search(searchInput{Query: args, Limit: 8}) }),
		fact("links", "The note's links", func(s *Session, args string) (string, error) {
			if args == "" {
				return "No note was named.", nil
			}
			return s.read(readInput{Path: args, Links: true})
		}),
	}
}

func (s *Session) openQuestions(string) (string, error) {
	asks, err := s.Clerk.Pending()
	all := len(asks)
	asks = slices.DeleteFunc(asks, func(n desk.Note) bool { return !n.Plain() })
	text := lines(asks, "None.\n", func(n desk.Note) string { return n.Describe() })
	if others := all - len(asks); others > 0 {
		text += fmt.Sprintf("%d more are for the user alone to answer, with `chief inbox`.", others)
	}
	return text, err
}

func (s *Session) lastWeek(string) (string, error) {
	v := s.Memory.Vault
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

// recorded lists the changes that still stand, without chief's own bookkeeping.
func (s *Session) recorded(first dates.Day) (string, error) {
	changes, err := s.Memory.Vault.LogSince(first, "")
	undone, undoErr := s.Memory.Vault.Undone()
	changes, err = slices.DeleteFunc(changes, func(c vault.Change) bool {
		return c.Actor == vault.Chief || c.Undoes != "" || undone[c.ID] || c.Source != ""
	}), cmp.Or(err, undoErr)
	return lines(changes, "Nothing.", func(c vault.Change) string { return c.Time.Format("Mon 2 Jan: ") + c.Summary }), err
}

func (s *Session) recentNotes(first dates.Day) (string, error) {
	l := s.Memory.Vault.Layout
	hits, err := s.Dossiers.Search(dossier.SearchRequest{Since: string(first), Until: "today", Limit: 50})
	hits = slices.DeleteFunc(hits, func(h search.Hit) bool {
		return h.Snippet == "" || l.HasRole(h.Path) && !vault.Within(h.Path, l.Folders.Journal)
	})
	return cmp.Or(search.HitsText(s.guarded(hits)), "None."), err
}

// named briefs on each subject that the text names, or else lists them all.
func (s *Session) named(kind memory.Kind, text string) (string, error) {
	dossiers, err := s.Dossiers.Named(kind, text)
	if len(dossiers) == 0 {
		all, listErr := s.subject(kind, "", false, memory.SubjectEdit{})
		return "None is named. The vault has:\n" + all, errors.Join(err, listErr)
	}
	var briefings []string
	for _, d := range dossiers {
		briefings = append(briefings, d.Text())
	}
	return strings.Join(briefings, "\n"), err
}
