package web

import (
	"html/template"

	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/duty/fleet"
	"chief/internal/duty/routine"
	"chief/internal/duty/source"
)

// These are Go's templates without method calls, which would make the linker keep every
// method of every package, and add 3 MB to the idle daemon.
func parseViews() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": toHTML, "links": withLinks, "note": noteURL, "stem": vault.Stem, "clip": markdown.Clip,
		"join": strings.Join, "same": strings.EqualFold,
		"plain": plain, "closed": desk.Status.Closed, "revision": desk.Note.Revision,
		"next": func(i int) int { return i + 1 },
		"when": func(t time.Time) string { return t.Format("Mon 2 Jan 15:04") },
		"tabs": func() []struct{ View, Path, Name string } {
			return []struct{ View, Path, Name string }{
				{"inbox", "/", "Inbox"}, {"today", "/today", "Today"}, {"fleet", "/fleet", "Fleet"}, {"changes",
					"/changes", "Changes"}, {"routines", "/routines", "Routines"}, {"search", "/search", "Search"},
			}
		},
	}).ParseFS(files, "views/*.html"))
}

func (s *server) inbox(*http.Request) (page, error) {
	var data struct {
		Pending, Snoozed, Answered []desk.Note
		Terminals                  []fleet.Terminal
		Once                       string
		HasModel                   bool
	}
	open, err := s.Operations.Clerk.Open()
	for _, n := range open {
		switch {
		case s.Operations.Clerk.Sent(n):
			data.Answered = append(data.Answered, n)
		case n.Status == desk.Snoozed:
			data.Snoozed = append(data.Snoozed, n)
		default:
			data.Pending = append(data.Pending, n)
		}
	}
	changes, _ := s.Vault.Log(40) // the view of changes says why
	closed := s.Desk.ClosedBy(changes)
	data.Answered = append(data.Answered, closed[:min(5, len(closed))]...)
	data.Once = vault.NewID(12)
	data.HasModel = s.Host.HasModel() == nil
	data.Terminals = slices.DeleteFunc(s.Operations.Fleet.Known(), func(t fleet.Terminal) bool {
		return t.State == fleet.Gone || t.Role == fleet.Worker
	})
	return page{View: "inbox", Title: "Inbox", Data: data}, err
}

func (s *server) today(*http.Request) (page, error) {
	now := s.Vault.Now()
	day := dates.Of(now)
	agenda := s.Operations.Sources.KnownAgenda(day.At(0, 0, now.Location()), day.Add(1).At(0, 0, now.Location()))
	brief, err := s.fresh.today()
	data := struct {
		Brief, Now    string
		Faults        []error
		Before, After []source.Line
		HasCalendar   bool
	}{
		Brief:       strings.TrimPrefix(brief, "# "+day.Long()),
		Now:         now.Format("15:04"),
		Faults:      agenda.Faults,
		HasCalendar: len(s.Operations.Sources.Calendars) > 0,
	}
	sources := s.Operations.Sources
	sources.Memory.Index = s.fresh.cached.Index
	if data.HasCalendar {
		s.fresh.searcher(0)
		for _, l := range sources.WithPeople(agenda).Day(day, now) {
			if l.Start.Before(now) && !l.Free {
				data.Before = append(data.Before, l)
			} else {
				data.After = append(data.After, l)
			}
		}
	}
	return page{View: "today", Title: day.Long(), Data: data}, err
}

type member struct {
	fleet.Terminal
	For     string
	Workers []member
}

func (s *server) fleet(*http.Request) (page, error) {
	all := s.Operations.Fleet.Known()
	var top []member
	for _, t := range all {
		if t.Director != "" && slices.ContainsFunc(all, func(d fleet.Terminal) bool { return d.Name == t.Director }) {
			continue
		}
		m := member{Terminal: t, For: t.Age(s.Vault.Now())}
		for _, w := range all {
			if w.Director == t.Name {
				m.Workers = append(m.Workers, member{Terminal: w, For: w.Age(s.Vault.Now())})
			}
		}
		top = append(top, m)
	}
	return page{View: "fleet", Title: "Fleet", Data: top}, nil
}

type diffLine struct{ Kind, Text string }

type changeRow struct {
	vault.Change
	Lines  []diffLine
	More   int
	Undone bool
}

func (s *server) changes(r *http.Request) (page, error) {
	const perPage, mostLines = 25, 120
	var data struct {
		Rows  []changeRow
		Older int
	}
	skip, _ := strconv.Atoi(r.FormValue("skip"))
	skip = min(max(0, skip), 10_000)
	changes, err := s.Vault.Log(skip + perPage + 1)
	undone := map[string]bool{} // an undo is newer than what it undoes
	for i, c := range changes {
		undone[c.Undoes] = undone[c.Undoes] || !undone[c.ID]
		if i < skip {
			continue
		}
		if i == skip+perPage {
			data.Older = i
			break
		}
		c.Time = c.Time.In(s.Vault.Now().Location())
		row := changeRow{Change: c, Undone: undone[c.ID]}
		for line := range strings.Lines(c.Diff()) {
			kind := map[byte]string{'+': "add", '-': "cut", '@': "at"}[line[0]]
			if strings.HasPrefix(line, "+++ b/") || strings.HasPrefix(line, "--- a/") ||
				strings.HasSuffix(line, " /dev/null\n") {
				kind = "at"
			}
			if len(row.Lines) == mostLines {
				row.More++
			} else {
				row.Lines = append(row.Lines, diffLine{kind, markdown.Clip(strings.TrimSuffix(line, "\n"), 500)})
			}
		}
		data.Rows = append(data.Rows, row)
	}
	return page{View: "changes", Title: "Changes", Data: data}, err
}

const shownDays = 14

type runCell struct {
	Day    dates.Day
	Status string
}

type routineRow struct {
	routine.Routine
	Cells []runCell
	Runs  []routine.Run
}

type bar struct {
	Day                  dates.Day
	Tokens, X, Y, Height int
}

func (s *server) routines(*http.Request) (page, error) {
	var data struct {
		Rows        []routineRow
		Broken      []*vault.Problem
		Bars        []bar
		Most, Total int
		First       string
	}
	first := s.Vault.Today().Add(1 - shownDays)
	data.First = first.Time().Format("2 Jan")
	routines, broken := s.Routines.List()
	runs, err := s.Routines.Since(first)
	for _, one := range routines {
		row := routineRow{Routine: one, Cells: make([]runCell, shownDays)}
		for i := range row.Cells {
			row.Cells[i] = runCell{first.Add(i), "none"}
		}
		for _, run := range runs {
			run.Slot = run.Slot.In(s.Vault.Now().Location())
			if run.Routine != one.Name {
				continue
			}
			if len(row.Runs) < shownDays {
				row.Runs = append(row.Runs, run)
			}
			// A day shows its worst run.
			order := []string{"none", routine.OK, routine.Running, routine.Missed, routine.Failed}
			if i := dates.Of(run.Slot).Since(first); i >= 0 && i < shownDays &&
				slices.Index(order, run.Status) > slices.Index(order, row.Cells[i].Status) {
				row.Cells[i].Status = run.Status
			}
		}
		data.Rows = append(data.Rows, row)
	}
	totals, usageErr := s.Meter.Totals(first)
	data.Broken = broken
	data.Bars = make([]bar, shownDays)
	for _, t := range totals {
		b := &data.Bars[t.Date.Since(first)]
		b.Tokens += t.Tokens
		data.Most = max(data.Most, b.Tokens)
		data.Total += t.Tokens
	}
	for i, b := range data.Bars {
		height := 1 + 79*b.Tokens/max(1, data.Most)
		data.Bars[i] = bar{first.Add(i), b.Tokens, 2 + 24*i, 80 - height, height}
	}
	return page{View: "routines", Title: "Routines", Data: data}, errors.Join(err, usageErr)
}
