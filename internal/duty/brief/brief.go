// Package brief writes the daily page. The page is computed from the files as
// they are now; an earlier page is never an input.
package brief

import (
	"cmp"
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

	now      snapshot
	template []string
	outside  int // how many of Today's lines are from the sources
}

// facts is the vault as it is now.
type facts struct {
	today     dates.Day
	tasks     []task.Task
	notes     []index.Note
	faults    []*vault.Problem
	goals     []memory.Goal
	threads   []memory.Thread
	decisions []memory.Decision
	prefs     []memory.Preference
	journal   []memory.Entry
	asks      []desk.Note
	archived  []string
	// unread are the sources that failed. What is not known must not read as "nothing".
	unread        []error
	threadsUnread bool
	goalsUnread   bool
}

func (b Briefer) gather() (facts, error) {
	m := b.Memory
	f := facts{today: m.Vault.Today()}
	var errs [3]error
	f.tasks, errs[0] = m.Tasks(true)
	f.notes, errs[1] = m.Index.Notes()
	f.faults, errs[2] = m.Index.Problems()
	if err := cmp.Or(errs[:]...); err != nil {
		return f, err
	}
	failed := func(err error) bool {
		if err != nil {
			f.unread = append(f.unread, err)
		}
		return err != nil
	}
	var err error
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
	files, _ := b.Desk.List(m.Vault.Layout.Inbox())
	for _, file := range files {
		failed(file.Err)
	}
	return f, nil
}

// Build computes today's brief without writing anything.
func (b Briefer) Build() (Brief, error) {
	v := b.Memory.Vault
	today, drifting := []string{}, []string{}
	if b.Outside != nil {
		today, drifting = b.Outside()
	}
	f, err := b.gather()
	if err != nil {
		return Brief{}, err
	}
	last, found, err := baseline(v, f.today)
	if err != nil {
		f.unread = append(f.unread, err)
	}
	moves := b.moves(f)
	brief := Brief{Path: PagePath(v.Layout, f.today), Date: f.today, Moved: []string{}, now: takeSnapshot(f, moves, last)}
	if found {
		brief.Moved = moved(f, moves, last)
	}
	brief.Wayfinding, brief.Today, brief.Asks = wayfinding(f), append(slices.Clip(today), b.onToday(f)...), questions(f)
	brief.outside = len(today)
	brief.Drifting = append(b.drifting(f, brief.now), drifting...)
	template, err := loadTemplate(v)
	if brief.Problems = f.unread; err != nil {
		brief.Problems = append(brief.Problems, err)
	}
	brief.template = template.lines
	brief.Text = strings.Join(template.fill(brief, found), "\n") + "\n"
	return brief, nil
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
		tx.Summary = "Write the brief for " + string(brief.Date)
		page, err := tx.Doc(brief.Path)
		if err != nil {
			return err
		}
		return tx.Write(brief.Path, mergePage(page, markdown.Parse(brief.Text), brief.template))
	})
	return change, errors.Join(err, brief.now.record(v))
}
