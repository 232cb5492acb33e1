package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

func (c Capturer) apply(it item) (change vault.Change, err error) {
	m := c.Memory
	switch it.Kind {
	case status:
		if it.State == "closed" {
			_, change, err = m.CloseThread(Actor, it.Name)
		} else {
			state, _ := memory.ParseState(it.State) // with none it stays as it is
			_, change, err = m.SetThread(Actor, it.Name, it.Text, state)
		}
	case person, project:
		if known, err := m.FindSubject(memory.Kind(it.Kind), it.Name); err == nil {
			it.Name = known.Path
		}
		_, change, err = m.SaveSubject(Actor, memory.Kind(it.Kind), it.Name, memory.SubjectEdit{Note: it.Text})
	case preference:
		return c.prefer(it)
	case decision:
		return c.decide(it)
	default:
		err = errors.New("there is no such kind")
	}
	return change, err
}

func (c Capturer) prefer(it item) (vault.Change, error) {
	prefs, err := c.Memory.Preferences()
	if err != nil {
		return vault.Change{}, err
	}
	standing, err := c.standing()
	if err != nil {
		return vault.Change{}, err
	}
	if i := slices.IndexFunc(standing, memory.Decision{Title: it.Text}.Contradicts); i >= 0 && !negative(it.Text) {
		return c.askAbout(it, memory.Decision{Title: it.Text, Why: []string{it.Quote}}, standing[i])
	}
	var replaces string
	for _, p := range prefs {
		// Only a preference on the same matter can be replaced.
		if it.Replaces != "" && strings.Contains(markdown.Key(p.Text), markdown.Key(it.Replaces)) && sharesWord(p.Text, it.Text+" "+it.Quote) {
			replaces = p.Text
		} else if alike(p.Meaning(), it.Text) {
			return vault.Change{}, errors.New("it is known already")
		}
	}
	_, change, err := c.Memory.Prefer(Actor, it.Text, replaces)
	return change, err
}

// alike reports whether two texts have the same words in the same order, but for
// their forms and the smallest of them.
func alike(a, b string) bool {
	gist := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(markdown.Words(text)), func(w string) bool { return slices.Contains([]string{"a", "an", "the", "please", "always"}, w) })
	}
	return slices.Equal(gist(a), gist(b))
}

func (c Capturer) standing() ([]memory.Decision, error) {
	decisions, err := c.Memory.Decisions()
	return slices.DeleteFunc(decisions, func(d memory.Decision) bool { return !d.Stands() }), err
}

// decide records a decision, or asks if it goes against one that stands.
func (c Capturer) decide(it item) (vault.Change, error) {
	standing, err := c.standing()
	if err != nil {
		return vault.Change{}, err
	}
	d := memory.Decision{Title: it.Name, Why: []string{cmp.Or(it.Text, it.Quote)}}
	if it.InsteadOf != "" {
		d.InsteadOf = []string{it.InsteadOf}
	}
	if slices.ContainsFunc(standing, func(old memory.Decision) bool { return alike(old.Title, d.Title) }) {
		return vault.Change{}, errors.New("it is known already")
	}
	i := slices.IndexFunc(standing, func(old memory.Decision) bool {
		return it.Replaces != "" && strings.Contains(markdown.Key(old.Title), markdown.Key(it.Replaces)) || d.Contradicts(old)
	})
	if i < 0 {
		_, change, err := c.Memory.Decide(Actor, d)
		return change, err
	}
	return c.askAbout(it, d, standing[i])
}

func (c Capturer) askAbout(it item, d, old memory.Decision) (vault.Change, error) {
	args, _ := json.Marshal(struct {
		Title      string   `json:"title"`
		Why        string   `json:"why"`
		InsteadOf  []string `json:"instead_of,omitempty"`
		Supersedes string   `json:"supersedes"`
	}{d.Title, d.Why[0], d.InsteadOf, old.Title})
	_, change, err := c.Approve(Actor, desk.Ask{
		Question: fmt.Sprintf("Does %q replace your decision %q?", d.Title, markdown.Clip(old.Title, 200)),
		Facts:    []desk.Fact{{Label: "You said", Text: markdown.Clip(it.Quote, maxField)}, {Label: "Decided before", Text: markdown.Clip(old.String(), maxField)}},
	}, []desk.Action{{Tool: "decision", Args: args, Label: "Record " + d.Title + ", and mark the earlier one as superseded"}})
	return change, err
}
