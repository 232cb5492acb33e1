package fleet

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// Pulse is the fleet at a glance.
type Pulse struct {
	Path      string     `json:"path"`
	Text      string     `json:"text"`
	Terminals []Terminal `json:"terminals"`
	Asks      []desk.Ask `json:"asks"`
}

// Pulse writes the overview, and an ask for each terminal that needs the user.
func (f *Fleet) Pulse(ctx context.Context, actor string) (Pulse, vault.Report) {
	var r vault.Report
	v := f.Memory.Vault
	all, scanErr := f.scan(ctx, true)
	r.Fail(scanErr)
	p := Pulse{Path: path.Join(v.Layout.Inbox(), "Pulse overview.md"), Terminals: []Terminal{}}
	for _, s := range all {
		p.Terminals = append(p.Terminals, s.Terminal)
	}
	due := f.asksDue(all, v.Now().Add(time.Hour), true)
	r.Add(v.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "Take the fleet's pulse"
		p.Asks = []desk.Ask{}
		for _, a := range due {
			filed, err := f.Desk.Put(tx, a)
			if err != nil {
				return err
			}
			p.Asks = append(p.Asks, filed)
		}
		doc, err := tx.Doc(p.Path)
		if err != nil {
			return err
		}
		if doc.Src == "" {
			help := markdown.Prop("help", "Move this note to the outbox for a new pulse.")
			doc = markdown.Parse(markdown.Frontmatter(markdown.Prop("type", desk.Pulse), help))
		}
		p.Text = overview(all, p.Asks, v.Now(), scanErr)
		return tx.Write(p.Path, memory.WithSection(doc, "Terminals", p.Text))
	}))
	for _, a := range p.Asks {
		r.Fail(f.asked().Note(a.Key))
	}
	r.Fail(f.publish(all))
	return p, r
}

// Age is how long a terminal has been in its state.
func (t Terminal) Age(now time.Time) string {
	switch d := max(0, now.Sub(t.Since)); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	default:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
}

func overview(all []observation, asks []desk.Ask, now time.Time, fault error) string {
	const mostAsks, mostNames = 12, 8
	when := now.Format("Mon 2 Jan, 15:04")
	lines := []string{fmt.Sprintf("%s: %d of %d need you.", when, len(asks), len(live(all))), ""}
	if len(live(all)) == 0 {
		lines[0] = when + ": no agent is in sight."
	}
	if fault != nil {
		lines = append(lines, "**Not all could be seen:** "+markdown.Escape(fault.Error()), "")
	}
	for _, a := range asks[:min(mostAsks, len(asks))] {
		question := markdown.Escape(markdown.Clip(a.Question, 100))
		lines = append(lines, "- "+markdown.Link(a.Path, vault.Stem(a.Path))+": "+question)
	}
	if more := len(asks) - mostAsks; more > 0 {
		lines = append(lines, fmt.Sprintf("- …and %d more in the inbox", more))
	}
	for _, state := range []State{Waiting, Stalled, Working, Idle, Unknown, Gone} {
		var names []string
		for _, s := range all {
			if s.State == state && !slices.ContainsFunc(asks, func(a desk.Ask) bool { return a.Key == s.key() }) {
				names = append(names, markdown.EscapeAll(s.Name)+" ("+s.Age(now)+")")
			}
		}
		if more := len(names) - mostNames; more > 0 {
			names = append(names[:mostNames], fmt.Sprintf("%d more", more))
		}
		if label := strings.ToUpper(string(state[:1])) + string(state[1:]); len(names) > 0 {
			lines = append(lines, "- **"+label+":** "+strings.Join(names, ", "))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
