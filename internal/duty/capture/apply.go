package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Operations are those that a session leads to.
type Operations interface {
	SetThread(ctx context.Context, by memory.Author, t memory.Thread) (vault.Change, error)
	CloseThread(ctx context.Context, by memory.Author, name string) (vault.Change, error)
	NoteAbout(ctx context.Context, by memory.Author, kind memory.Kind, name, line string) (vault.Change, error)
	Prefer(ctx context.Context, by memory.Author, text, replaces string) (vault.Change, error)
	Decide(ctx context.Context, by memory.Author, d memory.Decision) (vault.Change, error)
	ProposeDecision(ctx context.Context, by memory.Author, d memory.Decision) (desk.Action, error)
}

func author() memory.Author { return memory.Author{Actor: Actor, IsModel: true} }

func (c Capturer) apply(ctx context.Context, it item) (vault.Change, error) {
	switch it.Kind {
	case status:
		if it.State == "closed" {
			return c.Operations.CloseThread(ctx, author(), it.Name)
		}
		state, _ := memory.ParseState(it.State) // with none it stays as it is
		return c.Operations.SetThread(ctx, author(), memory.Thread{Name: it.Name, Status: it.Text, State: state})
	case person, project:
		if known, err := c.Memory.FindSubject(memory.Kind(it.Kind), it.Name); err == nil {
			it.Name = known.Path
		}
		return c.Operations.NoteAbout(ctx, author(), memory.Kind(it.Kind), it.Name, it.Text)
	case preference:
		return c.prefer(ctx, it)
	case decision:
		return c.decide(ctx, it)
	}
	return vault.Change{}, errors.New("there is no such kind")
}

func (c Capturer) prefer(ctx context.Context, it item) (vault.Change, error) {
	prefs, err := c.Memory.Preferences()
	if err != nil {
		return vault.Change{}, err
	}
	standing, err := c.standing()
	if err != nil {
		return vault.Change{}, err
	}
	if i := slices.IndexFunc(standing, memory.Decision{Title: it.Text}.Contradicts); i >= 0 && !negative(it.Text) {
		return c.askAbout(ctx, it, memory.Decision{Title: it.Text, Why: []string{it.Quote}}, standing[i])
	}
	var replaces string
	for _, p := range prefs {
		// Only a preference on the same matter can be replaced.
		if it.Replaces != "" && strings.Contains(markdown.Key(p.Text), markdown.Key(it.Replaces)) &&
			sharesWord(p.Text, it.Text+" "+it.Quote) {
			replaces = p.Text
		} else if alike(p.Meaning(), it.Text) {
			return vault.Change{}, errors.New("it is known already")
		}
	}
	return c.Operations.Prefer(ctx, author(), it.Text, replaces)
}

// alike reports whether two texts have the same words in the same order, but for
// their forms and the smallest of them.
func alike(a, b string) bool {
	gist := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(markdown.Words(text)), func(w string) bool {
			return slices.Contains([]string{"a", "an", "the", "please", "always"}, w)
		})
	}
	return slices.Equal(gist(a), gist(b))
}

func (c Capturer) standing() ([]memory.Decision, error) {
	decisions, err := c.Memory.Decisions()
	return slices.DeleteFunc(decisions, func(d memory.Decision) bool { return !d.IsCurrent() }), err
}

// decide records a decision, or asks if it goes against one that stands.
func (c Capturer) decide(ctx context.Context, it item) (vault.Change, error) {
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
		return it.Replaces != "" && strings.Contains(markdown.Key(old.Title), markdown.Key(it.Replaces)) ||
			d.Contradicts(old)
	})
	if i < 0 {
		return c.Operations.Decide(ctx, author(), d)
	}
	return c.askAbout(ctx, it, d, standing[i])
}

func (c Capturer) askAbout(ctx context.Context, it item, d, old memory.Decision) (vault.Change, error) {
	d.Supersedes = old.Title
	action, err := c.Operations.ProposeDecision(ctx, author(), d)
	if err != nil {
		return vault.Change{}, err
	}
	_, change, err := c.Approve(Actor, desk.Ask{
		Quotes:   action.Edits,
		Question: fmt.Sprintf("Does %q replace your decision %q?", d.Title, markdown.Clip(old.Title, 200)),
		Facts: []desk.Fact{
			{Label: "You said", Text: markdown.Clip(it.Quote, maxField)},
			{Label: "Decided before", Text: markdown.Clip(old.String(), maxField)},
		},
	}, []desk.Action{action})
	return change, err
}
