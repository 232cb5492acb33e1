package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
)

func quoted(text string) string { return "“" + markdown.Clip(markdown.OneLine(text), 100) + "”" }

// inert keeps a stranger's words from becoming a link in an ask.
func inert(text string) string { return quoted(strings.NewReplacer("[", "(", "]", ")").Replace(text)) }

func eventID(e calendar.Event) string { return fmt.Sprint(cmp.Or(e.UID, e.Title), e.Start.Unix()) }

func (n Noticer) meetingsSoon() (causes []cause, whole bool, err error) {
	now := n.Memory.Vault.Now()
	events, whole := n.Events(now, now.Add(n.MeetingLead+time.Second), true)
	for _, e := range events {
		var people, names []string
		for _, who := range e.Attendees {
			if who.Note != "" && !slices.Contains(people, who.Note) && len(people) < 3 {
				people, names = append(people, who.Note), append(names, vault.Stem(who.Note))
			}
		}
		if e.AllDay || !e.Start.After(now) || len(people) == 0 || n.prepared(names) {
			continue
		}
		causes = append(causes, cause{desk.Ask{
			Key: desk.Occurrence(string(MeetingSoon), eventID(e)), Source: "calendar",
			Question: fmt.Sprintf("You meet %s at %s and have not prepared. Ready?", strings.Join(names, ", "), e.Start.Format("15:04")),
			Facts:    []desk.Fact{{Label: "Meeting", Text: inert(e.Title)}}, Options: options(ready, snoozeBriefly, dismiss),
		}, func(a *desk.Ask, r *vault.Report) {
			for _, person := range people {
				p, facts, change, err := n.Briefing(person)
				if r.Add(change, err); err == nil {
					if n.Memory.Vault.AnyPrivate(p) { // the ask itself must reach the phone
						facts = nil
					}
					a.Facts = append(append(a.Facts, facts...), desk.Fact{Label: "Briefing", Text: markdown.Link(p, vault.Stem(p))})
				}
			}
		}})
	}
	return causes, whole, nil
}

// prepared looks for a recent note of preparation that names one of the people.
func (n Noticer) prepared(names []string) bool {
	v := n.Memory.Vault
	hits, _ := n.Searcher.Search(search.Query{About: []search.About{search.NewAbout("", names...)}, Within: dates.Span{From: v.Today().Add(-2)}, Limit: 50})
	return slices.ContainsFunc(hits, func(h search.Hit) bool {
		title := " " + markdown.Words(h.Title+" "+vault.Stem(h.Path))
		return !v.Layout.HasRole(h.Path) && n.Memory.SourceOf(h.Path) != "transcript" &&
			(strings.Contains(title, " prep") || strings.Contains(title, " agenda") || vault.Within(h.Path, v.Layout.Folders.Meetings) && h.Date == v.Today())
	})
}

func (n Noticer) clashes() (causes []cause, whole bool, err error) {
	v := n.Memory.Vault
	events, whole := n.Events(v.Now(), v.Today().Add(n.ClashDays).At(0, 0, v.Now().Location()), false)
	named := map[int]bool{} // one ask for a knot of several
	for i, others := range calendar.Clashes(events) {
		for _, j := range others {
			known := named[i] || named[j]
			if named[i], named[j] = true, true; known {
				continue
			} else if a, b := events[i], events[j]; b.Start.After(v.Now()) {
				causes = append(causes, cause{Ask: desk.Ask{
					Key: desk.Occurrence(append([]string{string(Clash)}, slices.Sorted(slices.Values([]string{eventID(a), eventID(b)}))...)...), Source: "calendar",
					Question: fmt.Sprintf("%s clashes with %s on %s. Sort it out?", inert(a.Title), inert(b.Title), b.Start.Format("Mon 2 Jan at 15:04")),
					Subject:  fmt.Sprintf("Sort out the clash on %s", b.Start.Format("Mon 2 Jan at 15:04")), Options: options(makeTask, snooze, dismiss),
				}})
			}
		}
	}
	return causes, whole, nil
}

func (n Noticer) unanswered() (causes []cause, whole bool, err error) {
	all, whole := n.Awaiting()
	for _, m := range all {
		if days := int(n.Memory.Vault.Now().Sub(m.Date).Hours() / 24); m.Person != "" && days >= n.MailDays {
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Unanswered), m.ID), Source: "mail", Subject: fmt.Sprintf("Reply to %s (mail %s)", vault.Stem(m.Person), m.ID),
				Question: fmt.Sprintf("%s wrote on %s and has no reply. What now?", vault.Stem(m.Person), m.Date.Format("Mon 2 Jan")),
				Facts:    []desk.Fact{{Label: "Subject", Text: inert(m.Subject)}}, Options: options(makeTask, archive, snooze, dismiss),
			}})
		}
	}
	return causes, whole, nil
}

func (n Noticer) transcripts() (causes []cause, err error) {
	all, err := n.Meetings()
	for _, m := range all {
		a := desk.Ask{
			Key: desk.Occurrence(string(Transcript), m.ID), Source: "transcript", Subject: m.Path, Quotes: []string{m.Path}, Options: options(accept, snooze, dismiss),
			Question: fmt.Sprintf("%s is filed, with no summary. Is it right?", inert(m.Title)), Facts: []desk.Fact{{Label: "Note", Text: markdown.Link(m.Path, "")}},
		}
		if m.Summarised {
			a.Question = fmt.Sprintf("%s is summarised. Is it right?", inert(m.Title))
			a.Facts = append(a.Facts, desk.Fact{Label: "New in the task Inbox", Text: strconv.Itoa(m.FollowUps)})
		}
		causes = append(causes, cause{Ask: a})
	}
	return causes, err
}
