package memory

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Horizon is how far off a goal is.
type Horizon string

// The horizons. Other is for a goal under a heading that names none.
const (
	NorthStar Horizon = "north-star"
	Year      Horizon = "year"
	Quarter   Horizon = "quarter"
	Week      Horizon = "week"
	Other     Horizon = "other"
	past      Horizon = "past" // under a heading for another period, or for finished goals
)

// ParseHorizon reads a horizon's name.
func ParseHorizon(name string) (Horizon, error) {
	for _, h := range []Horizon{NorthStar, Year, Quarter, Week} {
		if markdown.Words(name) == markdown.Words(string(h)) {
			return h, nil
		}
	}
	return "", fmt.Errorf("%q is not a horizon; use north-star, year, quarter or week", name)
}

// Goal is something to reach.
type Goal struct {
	Text    string  `json:"text"`
	Horizon Horizon `json:"horizon"`
	Done    bool    `json:"done"`
	Path    string  `json:"path"`
	// Under holds the headings and lead-in above it, but for those that only give its horizon.
	Under string `json:"under,omitempty"`

	statement statement
}

// Meaning returns the goal with what it stands under.
func (g Goal) Meaning() string { return Labelled(g.Under, g.Text) }

func goalsTopic() topic {
	const horizons = "north star northstar mission vision year yearly annual quarter quarterly week weekly"
	return topicOf("goal goals priorities for of this current s", horizons).withPeriods()
}

// horizonOf reads a heading such as "This quarter", "Q1 2027" or "2027-W01".
func horizonOf(heading string, today dates.Day) Horizon {
	words := markdown.Words(heading)
	if strings.Contains(words, "north star") || words == "mission" || words == "vision" {
		return NorthStar
	}
	var h Horizon
	current, year := true, 0
	weekYear, week := today.Time().ISOWeek()
	for word := range strings.FieldsSeq(words) {
		n, err := strconv.Atoi(strings.TrimLeft(word, "qw"))
		switch {
		case slices.Contains([]string{
			"done", "archive", "archived", "completed", "past", "last", "next", "parked", "not", "non",
		}, word):
			return past
		case word == "week" || word == "weekly" || word == "quarter" || word == "quarterly" || word == "year" ||
			word == "yearly":
			h = cmp.Or(h, Horizon(strings.TrimSuffix(word, "ly")))
		case word == "annual":
			h = Year
		case err != nil:
		case word[0] == 'q':
			h = Quarter
			current = n == today.Quarter()
		case word[0] == 'w':
			h = Week
			current = n == week
		case len(word) == 4:
			year = n
		}
	}
	if day, _, _ := dates.Find(heading); h == Week && day != "" {
		current = day.Week() == today.Week()
		year = 0
	}
	if h != Week {
		weekYear = today.Time().Year()
	}
	switch {
	case !current || year != 0 && year != weekYear:
		return past
	case h == "" && year != 0:
		return Year
	}
	return h
}

// goalNote is a note that holds goals, and their horizon where no heading says.
type goalNote struct {
	path     string
	fallback Horizon
}

func (m Memory) goalNotes() []goalNote {
	files := m.Vault.Layout.Files
	notes := []goalNote{
		{files.Goals, Other},
		{m.WeekGoalsPath(), Week},
		{files.NorthStar, NorthStar},
		{files.Priorities, Quarter},
	}
	return slices.DeleteFunc(notes, func(n goalNote) bool { return n.path == "" })
}

// WeekGoalsPath returns the note that holds this week's goals.
func (m Memory) WeekGoalsPath() string {
	return path.Join(m.Vault.Layout.Folders.Weekly, cmp.Or(m.Week, m.Vault.Today()).Week()+"-goals.md")
}

func (n goalNote) read(doc *markdown.Doc, today dates.Day) []Goal {
	sections := doc.Sections()
	byHorizon := map[Horizon][]statement{}
	for _, s := range statements(doc, goalsTopic()) {
		h := n.fallback
		for _, above := range sections {
			if above.Line < s.from && s.from < above.To {
				// A title such as "# Goals 2026" does not retire what is under "## North star".
				if named := horizonOf(above.Title, today); named != "" && (h != past || named == NorthStar) {
					h = named
				}
			}
		}
		byHorizon[h] = append(byHorizon[h], s)
	}
	var goals []Goal
	for _, h := range []Horizon{NorthStar, Year, Quarter, Week, Other} {
		hasList := slices.ContainsFunc(byHorizon[h], statement.isItem)
		for _, s := range byHorizon[h] {
			if hasList && !s.isItem() && h != NorthStar {
				continue // a sentence that introduces the list
			}
			first := byHorizon[h][0].from
			if h == NorthStar && slices.ContainsFunc(sections, func(later markdown.Section) bool {
				return later.Line > first && later.Line < s.from
			}) {
				break // what explains the north star, under headings of its own
			}
			text, struck := strings.CutPrefix(s.text, "~~")
			if struck {
				text, _, _ = strings.Cut(text, "~~")
			}
			done := struck || s.item.Ticked() || s.item.Box == '-'
			goals = append(goals, Goal{
				Text: markdown.Unescape(text), Horizon: h, Done: done, Path: n.path, Under: s.under(), statement: s,
			})
		}
	}
	return goals
}

// Goals lists the current goals, reached ones included. It returns what it could
// read along with any error.
func (m Memory) Goals() ([]Goal, error) { return m.goals(m.Vault.Doc) }

func (m Memory) goals(read func(string) (*markdown.Doc, error)) ([]Goal, error) {
	goals := []Goal{}
	var errs []error
	for _, note := range m.goalNotes() {
		if doc, err := read(note.path); err != nil {
			errs = append(errs, err)
		} else {
			goals = append(goals, note.read(doc, m.Vault.Today())...)
		}
	}
	order := []Horizon{NorthStar, Year, Quarter, Week, Other}
	slices.SortStableFunc(goals, func(a, b Goal) int {
		return slices.Index(order, a.Horizon) - slices.Index(order, b.Horizon)
	})
	return goals, errors.Join(errs...)
}

// AddGoal adds a goal. A week's goal goes in that week's note, so it lapses.
func (m Memory) AddGoal(actor, text string, h Horizon) (Goal, vault.Change, error) {
	if err := tidy("goal", &text); err != nil {
		return Goal{}, vault.Change{}, err
	}
	today := m.Vault.Today()
	to := list{path: m.WeekGoalsPath(), seed: SeedWeek(today), find: weekSection}
	if h != Week {
		to = list{path: m.Vault.Layout.Files.Goals, seed: SeedGoals, heading: "This " + string(h)}
		if h == NorthStar {
			to.heading = "North star"
		}
		to.find = func(doc *markdown.Doc) (markdown.Section, bool) {
			for _, s := range slices.Backward(doc.Sections()) {
				if horizonOf(s.Title, today) == h && !markdown.HasWords(s.Title, "never", "no", "avoid", "anti") {
					return s, true
				}
			}
			return markdown.Section{}, false
		}
	}
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		goals, _ := m.goals(tx.Doc) // only the note that is written must be readable
		for _, g := range goals {
			if g.Horizon == h && g.isRepeatedBy(text) {
				return nil
			}
		}
		tx.Describe(vault.GoalAdded, fmt.Sprintf("Add goal (%s)", h), text)
		return to.addAboveLeadIns(tx, goalsTopic(), markdown.Escape(text))
	})
	return Goal{Text: text, Horizon: h, Path: to.path}, change, err
}

// isRepeatedBy reports whether a text is the goal again. Under a lead-in, the same words may
// mean something else.
func (g Goal) isRepeatedBy(text string) bool {
	if markdown.Key(g.Meaning()) == markdown.Key(text) {
		return true
	}
	return !g.statement.isLed && markdown.Key(g.Text) == markdown.Key(text)
}

// weekSection finds the list in a week's note: under its last heading about goals, else at its top.
func weekSection(doc *markdown.Doc) (markdown.Section, bool) {
	sections := doc.Sections()
	for _, s := range slices.Backward(sections) {
		if markdown.HasWords(s.Title, "goals", "week") && goalsTopic().covers(s.Title) {
			return s, true
		}
	}
	top := doc.Whole()
	if len(sections) == 0 {
		return top, true
	}
	if sections[0].Level == 1 {
		return sections[0], true
	}
	top.Own = sections[0].Line
	return top, true
}

// FinishGoal strikes out the goal that holds the given text, or with drop set,
// removes it.
func (m Memory) FinishGoal(actor, text string, drop bool) (Goal, vault.Change, error) {
	var goal Goal
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		goals, err := m.goals(tx.Doc)
		if err != nil {
			return err
		}
		goal, err = pick("goal", text, goals, func(g Goal) string { return g.Text })
		if err != nil {
			goal, err = pick("goal", text, goals, Goal.Meaning) // as the context quotes it
		}
		if err != nil {
			return err
		}
		doc, err := tx.Doc(goal.Path)
		if err != nil || goal.Done && !drop {
			return err
		}
		s := goal.statement
		if drop {
			tx.Describe(vault.GoalDropped, "Drop goal", goal.Text)
			return m.remove(tx, goal.Path, doc, s.from, s.to)
		}
		tx.Describe(vault.GoalReached, "Reach goal", goal.Text)
		goal.Done = true
		if s.item.Box != 0 {
			return tx.Write(goal.Path, doc.Splice(s.from, s.from+1, doc.WithBox(s.item, 'x')))
		}
		line := doc.Lines[s.from].Text
		struck := fmt.Sprintf("%s~~%s~~ (done %s)", line[:s.item.TextAt], strings.TrimSpace(line[s.item.TextAt:]),
			m.Vault.Today())
		return tx.Write(goal.Path, doc.Splice(s.from, s.from+1, struck))
	})
	return goal, change, err
}
