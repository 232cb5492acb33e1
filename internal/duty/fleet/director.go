package fleet

import (
	"cmp"
	"strings"

	"chief/internal/brain/desk"
)

const (
	// reachPrefix starts what a box sends to go past a Director, to its Worker.
	reachPrefix = "reach "
	// idleDirectorSuffix ends the subject of an ask about an idle Director.
	idleDirectorSuffix = " for its Workers"
)

// waitingWorkers lists a Director's Workers that wait on it while it does nothing.
func waitingWorkers(director observation, all []observation) []observation {
	return filter(all, func(w observation) bool {
		return director.State == Idle && sameName(w.Director, director.Name) && w.needsUser() && !w.atDialog()
	})
}

func askAboutIdleDirector(director observation, workers []observation) desk.Ask {
	a := newAsk(director, director.Name+" is idle, but a Worker of its needs it. Nudge it?")
	var names, occurrences []string
	var reach []desk.Option
	for _, w := range workers[:min(len(workers), desk.MaxOptions-1)] {
		names = append(names, w.Name)
		occurrences = append(occurrences, w.Occurrence)
		question, _ := lastQuestion(w.lastMessage())
		why := cmp.Or(w.Screen.Error, question, tail(w.lastMessage(), 300), "Look at its terminal.")
		addFact(&a, w.Name+" is "+string(w.State), why)
		reach = append(reach, desk.Option{Label: "Reach " + w.Name + " directly", Sends: reachPrefix + w.Name})
	}
	nudge := desk.Option{
		Label: "Nudge " + director.Name,
		Sends: "Check on " + strings.Join(names, " and ") + " with `chief fleet read`, and unblock the work.",
	}
	a.Options = append([]desk.Option{nudge}, reach...)
	a.Subject = director.Target + idleDirectorSuffix
	a.Key = desk.Occurrence(append(occurrences, director.Occurrence)...)
	return a
}
