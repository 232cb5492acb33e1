// Package brief writes the daily page. The page is computed from the files as
// they are now; an earlier page is never an input.
package brief

import (
	"errors"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// Asks is the part of the clerk that the brief needs.
type Asks interface {
	Pending() ([]desk.Note, error)
}

// Briefer builds briefs.
type Briefer struct {
	Memory    memory.Memory
	Desk      *desk.Desk
	Asks      Asks
	StaleDays int // a thread unchanged for longer is drifting
	MaxActive int // more Active tasks than this is drift
	// Outside, if set, gives the lines about what is not in the vault.
	Outside func() (today, drifting []string)
}

// Brief is one day's page. Its lines are markdown, and its lists are whole; Text
// is what fits on the page.
type Brief struct {
	Path       string    `json:"path"`
	Date       dates.Day `json:"date"`
	Text       string    `json:"text"`
	Wayfinding string    `json:"wayfinding"`
	Moved      []string  `json:"moved"`
	Today      []string  `json:"today"`
	Drifting   []string  `json:"drifting"`
	Asks       []string  `json:"asks"`
	// Problems are the files that could not be read. The rest is still briefed.
	Problems []error `json:"-"`

	// Synced is Text without the words of notes that are kept off the remote.
	Synced string `json:"-"`

	incomplete bool   // some notes could not be read at all
	page       string // what is written to the day's note
	now        snapshot
	template   []string
	outside    int // how many of Today's lines are from the sources
}

// facts is the vault as it is now.
type facts struct {
	today         dates.Day
	tasks         []task.Task
	notes         []index.Note
	faults        []*vault.Problem
	goals         []memory.Goal
	threads       []memory.Thread
	decisions     []memory.Decision
	prefs         []memory.Preference
	journal       []memory.Entry
	asks          []desk.Note
	archived      []string // the ids of closed asks
	archivedPaths []string
	// unread are the sources that failed. What is not known must not read as "nothing".
	unread        []error
	threadsUnread bool
	goalsUnread   bool

	layout vault.Layout
	// hidden are the notes whose words are left out, and linked to instead.
	hidden vault.PathSet
}

func (b Briefer) gather() (facts, error) {
	m := b.Memory
	f := facts{today: m.Vault.Today(), layout: m.Vault.Layout}
	var err error
	f.tasks, err = m.Tasks(true)
	if err != nil {
		return f, err
	}
	f.notes, err = m.Index.Notes()
	if err != nil {
		return f, err
	}
	f.faults, err = m.Index.Problems()
	if err != nil {
		return f, err
	}
	failed := func(err error) bool {
		if err != nil {
			f.unread = append(f.unread, err)
		}
		return err != nil
	}
	f.goals, err = m.Goals()
	f.goalsUnread = failed(err)
	f.threads, err = m.Threads()
	f.threadsUnread = failed(err)
	f.decisions, err = m.Decisions()
	failed(err)
	f.prefs, err = m.Preferences()
	failed(err)
	f.journal, err = m.JournalAsIndexed(journalLines)
	failed(err)
	f.asks, err = b.Asks.Pending()
	failed(err)
	f.archived, err = b.Desk.ArchivedIDs()
	failed(err)
	f.archivedPaths, err = b.Desk.ArchivedPaths()
	failed(err)
	files, _ := b.Desk.List(m.Vault.Layout.Inbox())
	for _, file := range files {
		failed(file.Err)
	}
	return f, nil
}

// Build computes today's brief without writing anything.
func (b Briefer) Build() (Brief, error) {
	v := b.Memory.Vault
	var outside outsideLines
	if b.Outside != nil {
		outside.today, outside.drifting = b.Outside()
	}
	f, err := b.gather()
	if err != nil {
		return Brief{}, err
	}
	last, err := baseline(v, f.today)
	if err != nil {
		f.unread = append(f.unread, err)
	}
	template, templateErr := loadTemplate(v)
	brief := b.compose(f, last, outside, template)
	brief.Problems = f.unread
	if templateErr != nil {
		brief.Problems = append(brief.Problems, templateErr)
	}
	brief.Synced, brief.page = brief.Text, brief.Text
	f.hidden = v.Private(b.quotedNotes(f, last, brief.Path)...)
	if len(f.hidden) == 0 {
		return brief, nil
	}
	if f.hidden[v.Layout.Files.BriefTemplate] {
		template, _ = parseTemplate("", DefaultTemplate)
	}
	brief.Synced = b.compose(f, last, outside, template).Text
	if !f.hidden[brief.Path] {
		brief.page = brief.Synced
	}
	return brief, nil
}

type outsideLines struct{ today, drifting []string }

func (b Briefer) compose(f facts, last snapshot, outside outsideLines, t template) Brief {
	moves := b.moves(f)
	brief := Brief{
		Path: PagePath(f.layout, f.today), Date: f.today, Moved: []string{},
		now: takeSnapshot(f, moves, last), template: t.lines, outside: len(outside.today),
	}
	if last.exists() {
		brief.Moved = moved(f, moves, last)
	}
	brief.incomplete = slices.ContainsFunc(f.faults, func(p *vault.Problem) bool {
		return p.Line == 0 && !vault.IsConflictCopy(p.Path)
	})
	brief.Wayfinding = wayfinding(f)
	brief.Today = append(append([]string{}, outside.today...), b.onToday(f)...)
	brief.Drifting = append(b.drifting(f, brief.now), outside.drifting...)
	brief.Asks = questions(f)
	brief.Text = strings.Join(t.fill(brief, last.exists()), "\n") + "\n"
	return brief
}

// PagePath returns where a day's page is.
func PagePath(l vault.Layout, day dates.Day) string {
	return path.Join(l.Folders.Daily, strings.ToLower(day.Time().Format("20060102--Monday"))+".md")
}

// Write puts a brief on its page, around whatever else is written there, and
// records what it saw for the next day's brief.
func (b Briefer) Write(actor string, brief Brief) (vault.Change, error) {
	v := b.Memory.Vault
	change, err := v.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.PageWritten
		tx.Summary = "Write the brief for " + string(brief.Date)
		page, err := tx.Doc(brief.Path)
		if err != nil {
			return err
		}
		return tx.Write(brief.Path, mergePage(page, markdown.Parse(brief.page), brief.template))
	})
	return change, errors.Join(err, brief.now.record(v))
}
