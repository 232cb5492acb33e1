// Package dossier briefs the user on a person or a project, with no model.
package dossier

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Asks is the part of the clerk that a dossier needs.
type Asks interface {
	Pending() ([]desk.Note, error)
}

// Compiler builds dossiers. It writes nothing.
type Compiler struct {
	Memory   memory.Memory
	Searcher search.Searcher
	Desk     *desk.Desk
	Asks     Asks
	// Guard leaves out the words of whatever came from outside and is not yet accepted.
	Guard bool
	// linking names such notes all the same, for the user's own eyes.
	linking bool
}

// Dossier is what the vault holds on one subject.
type Dossier struct {
	memory.Subject
	LastContact  *search.Hit       `json:"last_contact"` // for a project, the last news
	OnYou        []Pending         `json:"on_you"`
	WaitingOn    []Pending         `json:"waiting_on"`
	Decisions    []memory.Decision `json:"decisions"`
	OpenAsks     []desk.Ask        `json:"open_asks"`
	AnsweredAsks []desk.Ask        `json:"answered_asks"`
	Mentions     []search.Hit      `json:"mentions"`
}

// Pending is an open task or thread.
type Pending struct {
	ID   string    `json:"id,omitempty"` // a task's
	Text string    `json:"text"`
	Due  dates.Day `json:"due,omitempty"`
	Path string    `json:"path"`
}

const (
	notesRead   = 60
	notesListed = 5
)

// Compile finds a subject by any of its names, and gathers what mentions it.
func (c Compiler) Compile(kind memory.Kind, name string) (Dossier, error) {
	subject, err := c.Memory.FindSubject(kind, name)
	if err != nil {
		return Dossier{}, err
	}
	about, err := c.about(subject)
	if err != nil {
		return Dossier{}, err
	}
	d := Dossier{
		Subject: subject, OnYou: []Pending{}, WaitingOn: []Pending{}, Decisions: []memory.Decision{},
		OpenAsks: []desk.Ask{}, AnsweredAsks: []desk.Ask{}, Mentions: []search.Hit{},
	}
	decisions, err := c.Memory.Decisions()
	d.Decisions = append(d.Decisions, slices.DeleteFunc(decisions, func(d memory.Decision) bool {
		return !about.In(d.String())
	})...)
	return d, errors.Join(err, c.addPending(&d, about), c.addAsks(&d, about), c.addMentions(&d, about))
}

func (c Compiler) addPending(d *Dossier, about search.About) error {
	tasks, taskErr := c.Memory.OpenTasksAsIndexed()
	them := about
	if d.Kind == memory.Project && taskErr == nil {
		them, taskErr = c.anyone()
	}
	for _, t := range tasks {
		if t.Path != d.Path && !about.In(t.Text+"\n"+t.Section+"\n"+t.Parent) {
			continue
		}
		p := Pending{t.ID, t.Text, t.Due, t.Path}
		if c.Guard {
			p.Text = memory.Guarded(t)
		}
		if isTheirs(t, them) {
			d.WaitingOn = append(d.WaitingOn, p)
		} else {
			d.OnYou = append(d.OnYou, p)
		}
	}
	threads, err := c.Memory.Threads()
	for _, t := range threads {
		switch p := (Pending{Text: t.String(), Path: c.Memory.Vault.Layout.Files.Context}); {
		case !about.In(p.Text):
		case t.State == memory.Blocked && !waitsOnUser(p.Text):
			d.WaitingOn = append(d.WaitingOn, p)
		default:
			d.OnYou = append(d.OnYou, p)
		}
	}
	return errors.Join(taskErr, err)
}

func waitsOnUser(text string) bool {
	return markdown.HasWords(text, "waiting on me", "waiting for me", "waiting for my", "waiting on my",
		"waiting on us", "waiting for us", "waiting for our")
}

// isTheirs reads "Dana to send the deck" and "Waiting for Dana" as the other side's move.
func isTheirs(t task.Task, about search.About) bool {
	if waitsOnUser(t.Text) {
		return false
	}
	if markdown.HasWords(t.Text, "waiting on", "waiting for", "wait for", "awaiting") ||
		markdown.HasWords(t.Section, "waiting", "delegated") {
		return true
	}
	start, end, found := about.Find(t.Text)
	if !found || markdown.Words(t.Text[:start]) != "" && !strings.HasPrefix(t.Text, "[[") {
		return false
	}
	rest := t.Text[end:]
	if _, after, linked := strings.Cut(rest, "]]"); linked && strings.HasPrefix(t.Text, "[[") {
		rest = after
	}
	verb, _, _ := strings.Cut(markdown.Words(rest), " ")
	return strings.HasPrefix(strings.TrimLeft(rest, "*"), ":") ||
		slices.Contains([]string{"to", "will", "owes", "sends", "promised", "should"}, verb)
}

func askText(a desk.Ask) string {
	text := strings.Join([]string{a.Question, a.Project, a.From, a.Answer}, "\n")
	for _, f := range a.Facts {
		text += "\n" + f.Text
	}
	return text
}

func (c Compiler) addAsks(d *Dossier, about search.About) error {
	open, openErr := c.Asks.Pending()
	for _, n := range open {
		if about.In(askText(n.Ask)) && (!c.Guard || n.Plain()) {
			d.OpenAsks = append(d.OpenAsks, n.Ask)
		}
	}
	hits, err := c.Searcher.AsIndexed(search.Query{
		About:   []search.About{about},
		Folders: []string{c.Memory.Vault.Layout.Archive()},
		Limit:   notesRead,
	})
	for _, h := range hits {
		for _, n := range c.Desk.AsksIn(h.Path) {
			if n.Status == desk.Delivered && (!c.Guard || n.Source == "") &&
				(path.Dir(h.Path) == c.Memory.Vault.Layout.Archive() || about.In(askText(n.Ask))) {
				d.AnsweredAsks = append(d.AnsweredAsks, n.Ask)
			}
		}
	}
	slices.SortStableFunc(d.AnsweredAsks, func(a, b desk.Ask) int { return b.Closed.Compare(a.Closed) })
	return errors.Join(openErr, err)
}

// addMentions finds the latest notes, and the last contact: the newest journal line,
// meeting, daily note or dated line of the subject's own note. A plan is not contact.
func (c Compiler) addMentions(d *Dossier, about search.About) error {
	l := c.Memory.Vault.Layout
	past := dates.Span{To: c.Memory.Vault.Today()}
	for _, i := range memory.KeepOrder(d.Subject.Lines) {
		line := d.Subject.Lines[i]
		day, text := memory.Undate(line.Text)
		if day != "" && past.Holds(day) && (d.LastContact == nil || day > d.LastContact.Date) {
			text = memory.Labelled(line.Under, text)
			d.LastContact = &search.Hit{Path: d.Path, Title: d.Name, Date: day, Snippet: text}
		}
	}
	hits, err := c.Searcher.AsIndexed(search.Query{About: []search.About{about}, Within: past, Limit: notesRead})
	for _, h := range hits {
		if h.Path == d.Path || strings.HasPrefix(vault.Stem(h.Path), briefingName) ||
			vault.Within(h.Path, l.Folders.Desk) || slices.Contains([]string{
			l.Files.Todos, vault.PrivateName(l.Files.Todos), l.Files.Context, l.Files.Decisions,
		}, h.Path) {
			continue
		}
		contact := c.isContact(h, about)
		if source := c.hidden(h); source != "" {
			masked := search.Hit{Date: h.Date, Path: "a note from " + source, Snippet: "search finds it"}
			if c.linking {
				masked.Snippet = markdown.Link(h.Path, "open it")
			}
			h = masked
		} else if len(d.Mentions) < notesListed || contact && (d.LastContact == nil || h.Date >= d.LastContact.Date) {
			h.Snippet = c.withLabels(h)
		}
		if len(d.Mentions) < notesListed && !slices.Contains(d.Mentions, h) {
			d.Mentions = append(d.Mentions, h)
		}
		if contact && (d.LastContact == nil || h.Date >= d.LastContact.Date) {
			d.LastContact = &h
		}
	}
	return err
}

// withLabels returns a hit's passage with the headings and lead-in that it stands under.
func (c Compiler) withLabels(h search.Hit) string {
	doc, err := c.Memory.Vault.Doc(h.Path)
	if err != nil {
		return h.Snippet
	}
	under := memory.LabelsAt(h.Path, doc, h.Line)
	if strings.HasPrefix(h.Snippet, under) {
		return h.Snippet
	}
	return memory.Labelled(under, h.Snippet)
}

func (c Compiler) isContact(h search.Hit, about search.About) bool {
	doc, err := c.Memory.Vault.Doc(h.Path)
	if err != nil {
		return false
	}
	props, _ := doc.Properties()
	named, _, _ := dates.Find(cmp.Or(props.Get("date"), vault.Stem(h.Path)))
	if named == "" && !vault.Within(h.Path, c.Memory.Vault.Layout.Folders.Meetings) {
		return false
	}
	for i, line := range doc.Lines {
		if it, _ := doc.Item(i); (it.Box == 0 || it.Ticked()) && about.In(line.Text) && !isPlan(line.Text, about) {
			return true
		}
	}
	return about.In(vault.Stem(h.Path))
}

func isPlan(line string, about search.About) bool {
	start, _, _ := about.Find(line)
	return markdown.HasWords(line[:start], "need to", "needs to", "should", "must", "will", "want to", "plan to",
		"going to", "remember to", "have to", "todo")
}

// hidden names the source of a passage that Guard keeps back.
func (c Compiler) hidden(h search.Hit) string {
	if !c.Guard {
		return ""
	}
	if c.Memory.Vault.Layout.IsTodos(h.Path) {
		tasks, _ := c.Memory.Index.TasksIn(h.Path)
		for _, t := range tasks {
			if t.Source != "" && (t.Line == h.Line || strings.Contains(h.Snippet, "unreviewed")) {
				return t.Source
			}
		}
	}
	return c.Memory.SourceOf(h.Path)
}

// Guarded masks the passages that Guard keeps back.
func (c Compiler) Guarded(hits []search.Hit) []search.Hit {
	for i, h := range hits {
		if source := c.hidden(h); source != "" {
			hits[i].Title = ""
			hits[i].Snippet = "(It holds text from " + source +
				". Once you read it, changes to memory wait for approval.)"
		}
	}
	return hits
}
