package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"chief/internal/brain/prose"
)

// Decided is a decision that was just recorded, with the others on the same matter.
type Decided struct {
	Decision
	Earlier []Decision `json:"earlier"`
}

// Text shows both.
func (d Decided) Text() string {
	text := d.String() + "\n"
	if len(d.Earlier) > 0 {
		text += "\nEarlier, on the same matter:\n"
	}
	for _, earlier := range d.Earlier {
		text += "- " + earlier.String() + "\n"
	}
	return text
}

// Words that any decision's title may hold.
var decidingWords = strings.Fields("use keep drop switch move adopt choose pick stay stop start go make take new " +
	"only now until after instead we all")

// TopicTerms returns the terms that say what a text is about.
func TopicTerms(text string) prose.Terms { return prose.TermsOf(text, decidingWords...) }

// DecisionsOn searches the standing decisions for those that bear on a text, closest
// first. Those that name the project come before others as close.
func (m Memory) DecisionsOn(text, project string) ([]Decision, error) {
	all, err := m.Decisions()
	return Decision{Title: text, Why: []string{project}}.sameMatter(slices.DeleteFunc(all, func(d Decision) bool {
		return !d.IsCurrent()
	})), err
}

// Contradicts reports whether one decision chooses what the other turned down.
func (d Decision) Contradicts(other Decision) bool {
	chooses := func(a, b Decision) bool {
		chosen := TopicTerms(a.Title)
		return slices.ContainsFunc(b.InsteadOf, func(loser string) bool {
			return TopicTerms(loser).ShareIn(chosen) == 1
		})
	}
	return chooses(d, other) || chooses(other, d)
}

// sameMatter returns the other decisions that d may repeat or contradict, closest
// first. They share a word of their titles or alternatives, or several of their reasons.
func (d Decision) sameMatter(all []Decision) []Decision {
	const most = 5
	all = slices.DeleteFunc(all, func(other Decision) bool { return other.Line == d.Line })
	subject := func(d Decision) string { return d.Title + "\n" + strings.Join(d.InsteadOf, "\n") }
	whole := func(d Decision) string { return subject(d) + "\n" + strings.Join(d.Why, "\n") }
	holders := map[string]int{}
	for _, other := range all {
		for term := range TopicTerms(whole(other)) {
			holders[term]++
		}
	}
	ownSubject := TopicTerms(subject(d))
	ownWhole := TopicTerms(whole(d))
	closeness := map[int]float64{}
	for _, other := range all {
		otherSubject := TopicTerms(subject(other))
		for term := range TopicTerms(whole(other)) {
			weight := math.Min(1, 2*math.Log(float64(len(all)+4)/float64(holders[term]))/math.Log(float64(len(all)+4)))
			switch {
			case ownSubject[term] && otherSubject[term]:
				closeness[other.Line] += 3 * weight
			case ownSubject[term] || ownWhole[term] && otherSubject[term]:
				closeness[other.Line] += 1.5 * weight
			case ownWhole[term]:
				closeness[other.Line] += 0.75 * weight
			}
		}
	}
	all = slices.DeleteFunc(all, func(other Decision) bool { return closeness[other.Line] < 2 })
	slices.SortStableFunc(all, func(a, b Decision) int { return cmp.Compare(closeness[b.Line], closeness[a.Line]) })
	return append([]Decision{}, all[:min(most, len(all))]...)
}
