package desk

import (
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
)

// Data is what an ask holds for the code that handles it, so that no code reads its sentences.
// Each field is a property of the note.
type Data struct {
	// Mail is the id of the mail that the ask is about.
	Mail string
	// Day is a day of the week that Goal was set for.
	Day  dates.Day
	Goal string
	// Words are the user's own, which went nowhere.
	Words string
	// FailedLegs are the parts of a routine's run that failed.
	FailedLegs []string
	// Edits are the notes that approving it would change.
	Edits []string
}

func (d Data) properties() []markdown.Property {
	props := []markdown.Property{
		markdown.Prop("mail", d.Mail), markdown.Prop("day", string(d.Day)),
		markdown.Prop("goal", redact.Keys(d.Goal)), markdown.Prop("words", redact.Keys(d.Words)),
	}
	if len(d.FailedLegs) > 0 {
		props = append(props, markdown.Property{Key: "failed_legs", Values: d.FailedLegs, List: true})
	}
	if len(d.Edits) > 0 {
		props = append(props, markdown.Property{Key: "edits", Values: d.Edits, List: true})
	}
	return props
}

func readData(props markdown.Properties) Data {
	return Data{
		Mail: props.Get("mail"), Day: dates.Day(props.Get("day")), Goal: props.Get("goal"), Words: props.Get("words"),
		FailedLegs: props["failed_legs"], Edits: props["edits"],
	}
}

// addFormat1Data reads the data of an ask of format 1, which has it only in its subject and facts.
func (a *Ask) addFormat1Data() {
	d := &a.Data
	switch {
	case a.Type == "notice-mail-unanswered" && d.Mail == "":
		_, d.Mail, _ = strings.Cut(strings.TrimSuffix(a.Subject, ")"), "(mail ")
	case a.Type == "question-recap" && d.Day == "":
		day, goal, _ := strings.Cut(a.Subject, " ")
		d.Day = dates.Day(day)
		d.Goal = goal
	case a.Type == "reply" && d.Words == "":
		if i := slices.IndexFunc(a.Facts, func(f Fact) bool { return f.Label == "You wrote" }); i >= 0 {
			d.Words = a.Facts[i].Text
		}
	case a.Type == "routine-failed" && len(d.FailedLegs) == 0:
		for _, f := range a.Facts {
			if leg, failed := strings.CutPrefix(f.Label, "Failed "); failed {
				d.FailedLegs = append(d.FailedLegs, leg)
			}
		}
	}
}

// PushLeg is the part of a routine's run that syncs the vault.
const PushLeg = "push"
