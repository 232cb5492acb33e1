package notice

import (
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/connector/calendar"
)

// Clash is two meetings at one time.
const Clash Kind = "clash"

func clashRules() rules {
	return rules{
		kind: Clash, look: Noticer.clashes,
		lifetime: func(l Limits) time.Duration { return time.Duration(l.ClashDays) * 24 * time.Hour },
	}
}

func (n Noticer) clashes() (causes []cause, whole bool, err error) {
	v := n.Memory.Vault
	events, whole := n.Events(v.Now(), v.Today().Add(n.ClashDays).At(0, 0, v.Now().Location()), false)
	named := map[int]bool{} // one ask for a knot of several
	for i, others := range calendar.Clashes(events) {
		for _, j := range others {
			known := named[i] || named[j]
			named[i], named[j] = true, true
			if known {
				continue
			}
			if a, b := events[i], events[j]; b.Start.After(v.Now()) {
				causes = append(causes, cause{Ask: desk.Ask{
					Key: desk.Occurrence(append([]string{string(Clash)},
						slices.Sorted(slices.Values([]string{eventID(a), eventID(b)}))...)...), Source: "calendar",
					Question: fmt.Sprintf("%s clashes with %s on %s. Sort it out?", withoutLinks(a.Title),
						withoutLinks(b.Title), b.Start.Format("Mon 2 Jan at 15:04")),
					Subject: fmt.Sprintf("Sort out the clash on %s", b.Start.Format("Mon 2 Jan at 15:04")),
					Options: options(makeTask, snooze, dismiss),
				}})
			}
		}
	}
	return causes, whole, nil
}
