package meeting

import (
	"context"
	"errors"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/prose"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Write saves a meeting's summary note, and files its follow-ups.
func (p Processor) Write(ctx context.Context, r *vault.Report, m Meeting, d Digest) (Meeting, error) {
	text, err := p.said(m)
	if err != nil {
		return m, err
	}
	if len(d.Summary) == 0 {
		return m, errors.New("the summary is empty")
	}
	p.Memory = p.Memory.Quoting(m.Transcript)
	followUps, err := p.followUps(ctx, r, &m, d.FollowUps, text)
	if err != nil {
		return m, err
	}
	body := "\n# " + markdown.EscapeAll(m.Title) + "\n\n**Transcript:** " + link(m.Transcript) + "\n"
	if people := p.people(m.Title + "\n" + text); len(people) > 0 {
		body += "**People:** " + strings.Join(people, ", ") + "\n"
	}
	if project, err := p.Memory.FindSubject(memory.Project, d.Project); err == nil && d.Project != "" {
		body += "**Project:** " + link(project.Path) + "\n"
	}
	section := func(title string, lines []string, markup func(string) string) {
		if len(lines) > 0 {
			body += "\n## " + title + "\n\n"
		}
		for i, line := range lines {
			if !slices.Contains(lines[:i], line) && strings.TrimSpace(line) != "" {
				body += "- " + markup(markdown.OneLine(line)) + "\n"
			}
		}
	}
	section("Summary", d.Summary, markdown.EscapeAll)
	section("Decisions", d.Decisions, markdown.EscapeAll)
	section("Follow-ups", followUps, markdown.EscapeAll)
	section("Related", p.concepts(d.Topics), link)
	change, err := p.createOnce(m, "meeting", p.Memory.Vault.Layout.Folders.Meetings, "", body)
	if err != nil {
		return m, err
	}
	r.Add(change, nil)
	m.Status = Done
	m.Path = append(change.Paths(), m.Path)[0]
	m.Error = ""
	return m, p.save(m)
}

func link(p string) string { return markdown.Link(p, vault.Stem(p)) }

// people links those who are named in full, or by an alias or an address.
func (p Processor) people(text string) (links []string) {
	const most = 30
	notes, _ := p.Memory.Subjects(memory.Person) // nobody is linked then
	spoken := prose.TermsOf(text)
	for _, n := range notes {
		doc, err := p.Memory.Vault.Doc(n.Path)
		if err != nil {
			continue
		}
		props, _ := doc.Properties()
		names := slices.Concat([]string{vault.Stem(n.Path)}, props["name"], props["aliases"], props["email"])
		if len(links) < most && slices.ContainsFunc(names, func(name string) bool {
			return prose.TermsOf(name).ShareIn(spoken) == 1 && prose.NewPhrase(name).In(text)
		}) {
			links = append(links, link(n.Path))
		}
	}
	return links
}

// concepts finds the user's own note on each topic, if there is one.
func (p Processor) concepts(topics []string) (paths []string) {
	l := p.Memory.Vault.Layout
	for _, topic := range topics[:min(20, len(topics))] {
		hits, _ := p.Searcher.Search(search.Query{Text: topic, Limit: 20}) // nothing is linked then
		i := slices.IndexFunc(hits, func(h search.Hit) bool {
			return !l.HasRole(h.Path) && prose.TermsOf(h.Title).ShareIn(prose.TermsOf(topic)) > 0.5 &&
				!slices.ContainsFunc([]string{l.Folders.Meetings, l.Folders.Daily, l.Folders.People},
					func(dir string) bool { return vault.Within(h.Path, dir) })
		})
		if i >= 0 {
			paths = append(paths, hits[i].Path)
		}
	}
	return paths
}

// followUps makes a task of each promise that is really in the transcript and is not one yet.
// It returns a line on each.
func (p Processor) followUps(
	ctx context.Context,
	r *vault.Report,
	m *Meeting,
	all []FollowUp,
	text string,
) (lines []string, err error) {
	tasks, err := p.Memory.Tasks(false)
	if err != nil {
		return nil, err
	}
	author := memory.Author{Actor: Actor, Source: Actor, Quotes: []string{m.Transcript}, IsModel: true}
	var held []desk.Action
	for _, f := range all {
		f.Text = markdown.Clip(markdown.OneLine(f.Text), 300)
		due, _, _ := dates.Scan(f.Due)
		words := prose.TermsOf(f.Text)
		same := slices.IndexFunc(tasks, func(t task.Task) bool {
			return f.Task != "" && t.ID == f.Task ||
				min(words.ShareIn(prose.TermsOf(t.Text)), prose.TermsOf(t.Text).ShareIn(words)) >= 0.8
		})
		switch quote := prose.NewPhrase(f.Quote); {
		case f.Text == "" || same >= 0 && tasks[same].ID == "":
		case same >= 0:
			lines = append(lines, f.Text+" (already a task: "+tasks[same].Text+")")
		case len(quote) < 2 || !quote.In(text):
			lines = append(lines, f.Text+" (no task, as the transcript does not hold the quoted words)")
		case p.Memory.Manager != nil && len(held) == desk.MaxOptions-2:
			lines = append(lines, f.Text+" (no task, as too many wait for approval)")
		case p.Memory.Manager != nil:
			action, err := p.Operations.ProposeTask(ctx, author, f.Text, string(due))
			if err != nil {
				lines = append(lines, f.Text+" (no task: "+err.Error()+")")
				continue
			}
			held = append(held, action)
			lines = append(lines, f.Text+" (proposed as a task)")
			tasks = append(tasks, task.Task{Text: f.Text})
		default:
			added, change, err := p.Operations.AddTask(ctx, author, f.Text, string(due))
			if _, fileFault := errors.AsType[*vault.Problem](err); fileFault {
				return nil, err
			}
			if err != nil {
				lines = append(lines, f.Text+" (no task: "+err.Error()+")")
				continue
			}
			r.Add(change, nil)
			lines = append(lines, f.Text+" (added to the task Inbox)")
			tasks = append(tasks, task.Task{Text: f.Text})
			m.FollowUps++
			m.Tasks = append(m.Tasks, added.ID)
		}
	}
	if len(held) > 0 {
		_, change, err := p.Approve(Actor, desk.Ask{
			Source:   Actor,
			Quotes:   m.Quotes(),
			Question: "Add the follow-ups of " + m.Title + " to your tasks?",
		}, held)
		r.Add(change, nil)
		return lines, err
	}
	return lines, nil
}
