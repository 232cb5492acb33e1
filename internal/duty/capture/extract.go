package capture

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

//go:embed prompt.md
var instructions string

// The kinds of item.
const (
	status     = "status"
	project    = "project"
	decision   = "decision"
	preference = "preference"
	person     = "person"
)

// item is what the model proposes to save.
type item struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Text      string `json:"text"`
	State     string `json:"state"`
	InsteadOf string `json:"instead_of"`
	Replaces  string `json:"replaces"`
	Quote     string `json:"quote"`
}

type proposal struct {
	Items []item `json:"items"`
}

// The most items that one call saves, and the characters of one field.
const (
	maxItems = 8
	maxField = 400
)

// capture makes one call, and applies what holds up.
func (c Capturer) capture(ctx context.Context, r *vault.Report, p part) error {
	ledger, err := c.ledger("")
	if err != nil {
		return err
	}
	known, err := c.known(p, ledger)
	if err != nil {
		return err
	}
	result, err := c.Model.Run(ctx, model.Request{
		Purpose: Actor, Model: c.ModelName, System: instructions, Schema: model.SchemaOf[proposal](),
		Messages: []model.Message{{Text: known + p.text()}},
	})
	if err != nil {
		return err
	}
	var proposed proposal
	if err := json.Unmarshal([]byte(result.Text), &proposed); err != nil {
		return err
	}
	var done vault.Report
	var remarks []string
	var unsaved error
	for _, it := range proposed.Items {
		for _, field := range []*string{&it.Name, &it.Text, &it.InsteadOf, &it.Replaces, &it.Quote} {
			*field = markdown.OneLine(redact.All(*field))
		}
		it.Kind = strings.ToLower(it.Kind)
		it, dropped := p.verify(it)
		if dropped == nil {
			dropped = c.repeats(it, ledger)
		}
		if dropped == nil && len(done.Changes) == maxItems {
			dropped = errors.New("there are too many")
		}
		if dropped == nil {
			var change vault.Change
			change, dropped = c.apply(ctx, it)
			// A note that cannot be written now is no verdict on the item.
			if _, fileFault := errors.AsType[*vault.Problem](dropped); fileFault &&
				!errors.Is(dropped, vault.ErrForbidden) {
				unsaved = dropped
			}
			done.Add(change, nil)
			if change.Made() {
				ledger = append(ledger, c.entry(it, change))
				done.Fail(vault.Append(c.Vault, captured, ledger[len(ledger)-1]))
			}
		}
		if dropped != nil {
			remarks = append(remarks, fmt.Sprintf("Dropped the %s %q: %v", it.Kind, cmp.Or(it.Name, it.Text), dropped))
		}
	}
	c.Model.Annotate(result.Trace, done.Changes, remarks...)
	r.Merge(done)
	return unsaved
}

func (p part) text() string {
	text := "# The session\n"
	for _, turn := range p.turns {
		who := "agent"
		if turn.Human {
			who = "user"
		}
		text += fmt.Sprintf("\n<%s>%s</%[1]s>\n", who, turn.Text)
	}
	return text
}

func list[T any](title string, items []T, line func(T) string) string {
	const room = 3000
	text := "## " + title + "\n"
	for _, item := range items {
		if next := "- " + markdown.Clip(line(item), 200) + "\n"; len(text)+len(next) < room {
			text += next
		}
	}
	return text + "\n"
}

// known is what the model needs so as not to repeat or misname things.
func (c Capturer) known(p part, ledger []entry) (string, error) {
	threads, threadsErr := c.Memory.Threads()
	decisions, decisionsErr := c.standing()
	prefs, prefsErr := c.Memory.Preferences()
	people, peopleErr := c.Memory.Subjects(memory.Person)
	said := p.text()
	var named []string
	for _, n := range people {
		if first, _, _ := strings.Cut(vault.Stem(n.Path), " "); strings.Contains(markdown.Key(said),
			markdown.Key(first)) {
			named = append(named, vault.Stem(n.Path))
		}
	}
	text := fmt.Sprintf("# Already known\n\nToday is %s. The session's project: %s.\n\n", c.Vault.Today().Long(),
		cmp.Or(p.project, "none")) +
		list("Open threads", threads, memory.Thread.String) +
		list("Standing decisions", decisions, func(d memory.Decision) string { return d.Title }) +
		list("Preferences", prefs, memory.Preference.Meaning) +
		list("People", named, func(name string) string { return name }) +
		list("Rejected by the user; never propose these again", c.undone(ledger),
			func(e entry) string { return e.Summary })
	return text, errors.Join(threadsErr, decisionsErr, prefsErr, peopleErr)
}
