package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
)

// MeetingSoon is a meeting with someone known that the user has not prepared for.
const MeetingSoon Kind = "meeting-soon"

func meetingSoonRules() rules {
	return rules{
		kind: MeetingSoon, look: Noticer.meetingsSoon, cannotWait: true,
		lifetime: func(l Limits) time.Duration { return l.MeetingLead },
	}
}

func (n Noticer) meetingsSoon() (causes []cause, whole bool, err error) {
	now := n.Memory.Vault.Now()
	events, whole := n.Events(now, now.Add(n.MeetingLead+time.Second), true)
	for _, e := range events {
		var people, names []string
		for _, who := range e.Attendees {
			if who.Note != "" && !slices.Contains(people, who.Note) && len(people) < 3 {
				people = append(people, who.Note)
				names = append(names, vault.Stem(who.Note))
			}
		}
		if e.AllDay || !e.Start.After(now) || len(people) == 0 || n.prepared(names) {
			continue
		}
		causes = append(causes, cause{Ask: desk.Ask{
			Key: desk.Occurrence(string(MeetingSoon), eventID(e)), Source: "calendar",
			Question: fmt.Sprintf("You meet %s at %s and have not prepared. Ready?", strings.Join(names, ", "),
				e.Start.Format("15:04")),
			Facts:   []desk.Fact{{Label: "Meeting", Text: withoutLinks(e.Title)}},
			Options: options(ready, snoozeBriefly, dismiss),
		}, finish: func(a *desk.Ask, r *vault.Report) {
			for _, person := range people {
				p, facts, change, err := n.Briefing(person)
				r.Add(change, err)
				if err == nil {
					if n.Memory.Vault.AnyPrivate(p) { // the ask itself must reach the phone
						facts = nil
					}
					a.Facts = append(append(a.Facts, facts...), desk.Fact{
						Label: "Briefing",
						Text:  markdown.Link(p, vault.Stem(p)),
					})
				}
			}
		}})
	}
	return causes, whole, nil
}

// prepared looks for a recent note of preparation that names one of the people.
func (n Noticer) prepared(names []string) bool {
	v := n.Memory.Vault
	hits, _ := n.Searcher.Search(search.Query{
		About:  []search.About{search.NewAbout("", names...)},
		Within: dates.Span{From: v.Today().Add(-2)},
		Limit:  50,
	})
	return slices.ContainsFunc(hits, func(h search.Hit) bool {
		title := " " + markdown.Words(h.Title+" "+vault.Stem(h.Path))
		return !v.Layout.HasRole(h.Path) && n.Memory.SourceOf(h.Path) != "transcript" &&
			(strings.Contains(title, " prep") || strings.Contains(title, " agenda") ||
				vault.Within(h.Path, v.Layout.Folders.Meetings) && h.Date == v.Today())
	})
}

func eventID(e calendar.Event) string { return fmt.Sprint(cmp.Or(e.UID, e.Title), e.Start.Unix()) }
