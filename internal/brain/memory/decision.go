package memory

import (
	"cmp"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Decision is a choice that was made, with what went into it.
type Decision struct {
	Title        string    `json:"title"`
	Date         dates.Day `json:"date"`
	Why          []string  `json:"why"`
	InsteadOf    []string  `json:"instead_of"`
	Supersedes   string    `json:"supersedes"`
	SupersededBy string    `json:"superseded_by"`
	Line         int       `json:"line"`

	end  int    // the line after its last
	lead string // the indentation of its details
}

// Stands reports whether no later decision has replaced it.
func (d Decision) Stands() bool { return d.SupersededBy == "" }

// String returns the decision as one line of text.
func (d Decision) String() string {
	text := strings.TrimSpace(string(d.Date) + " " + d.Title)
	if len(d.Why) > 0 {
		text += ". Why: " + strings.TrimSuffix(strings.Join(d.Why, "; "), ".")
	}
	if len(d.InsteadOf) > 0 {
		text += ". Instead of: " + strings.Join(d.InsteadOf, "; ")
	}
	if !d.Stands() {
		text += ". Superseded by: " + d.SupersededBy
	}
	return text
}

// readDecisions reads a heading as a decision, and also a list item that starts
// with a date or stands under no decision's heading. The newest come first.
func readDecisions(doc *markdown.Doc) []Decision {
	all := []Decision{}
	sections := doc.Sections()
	top := doc.Whole()
	if len(sections) > 0 {
		top.Own = sections[0].Line
	}
	parent, parentEnd := -1, 0
	for _, s := range append([]markdown.Section{top}, sections...) {
		d := newDecision(s.Title, s.Line, s.From)
		isGroup := s.Level < 2 || d.Title == ""
		own := false
		for i := s.From; i < s.Own; i++ {
			it, isItem := doc.Item(i)
			if day, _ := Undate(it.Text); isItem && it.Text != "" && (isGroup || day != "") {
				item := newDecision(it.Text, i, i+1)
				item.Date, item.lead = cmp.Or(item.Date, d.Date), it.Lead+strings.Repeat(" ", len(it.Marker)+1)
				for ; i+1 < doc.ItemEnd(it); i++ {
					item.readLine(doc, i+1)
				}
				all = append(all, item)
			} else if d.readLine(doc, i) {
				own = true
			}
		}
		switch empty := d.end == s.From && s.Own == s.To && len(doc.Items(s.From, s.Own)) == 0; {
		case isGroup:
		case s.Line < parentEnd && d.Date == "":
			all[parent].absorb(d)
		case own || empty || d.Date != "" && s.Own < s.To:
			if all = append(all, d); d.Date != "" {
				parent, parentEnd = len(all)-1, s.To
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Decision) int { return cmp.Or(cmp.Compare(b.Date, a.Date), b.Line-a.Line) })
	return all
}

// absorb takes in an undated subheading of a dated decision.
func (d *Decision) absorb(part Decision) {
	if strings.Contains(markdown.Words(part.Title), "alternative") {
		part.Why, part.InsteadOf = nil, append(part.InsteadOf, part.Why...)
	}
	d.Why, d.InsteadOf = append(d.Why, part.Why...), append(d.InsteadOf, part.InsteadOf...)
}

func newDecision(heading string, line, end int) Decision {
	day, title := Undate(heading)
	return Decision{Title: markdown.Unescape(title), Date: day, Why: []string{}, InsteadOf: []string{}, Line: line + 1, end: end}
}

// readLine takes in one `Label: value` line. A line with no label is a reason.
func (d *Decision) readLine(doc *markdown.Doc, i int) bool {
	text := doc.Lines[i].Visible(0)
	if it, ok := doc.Item(i); ok {
		text = it.Text
	}
	if strings.Trim(text, "-*_ ") == "" {
		return false
	}
	d.end = i + 1
	label, value, _ := strings.Cut(text, ":")
	if strings.HasPrefix(label, "**") {
		value = strings.TrimPrefix(value, "**")
	}
	value = markdown.Unescape(strings.TrimSpace(value))
	switch markdown.Words(label) {
	case "date", "decided":
		day, _, _ := dates.Find(value)
		d.Date = cmp.Or(day, d.Date)
	case "why", "reason", "reasons", "reasoning", "rationale", "because":
		d.Why = append(d.Why, value)
	case "instead of", "alternative", "alternatives", "alternatives considered", "rejected":
		d.InsteadOf = append(d.InsteadOf, value)
	case "supersedes":
		d.Supersedes = linkedTitle(value)
	case "superseded by":
		d.SupersededBy = linkedTitle(value)
	default:
		d.Why = append(d.Why, markdown.Unescape(text))
	}
	return true
}

func headingLink(title string) string { return "[[#" + vault.FileName(title) + "]]" }

func linkedTitle(value string) string {
	if _, link, ok := strings.Cut(value, "#"); ok && strings.Contains(link, "]]") {
		value, _, _ = strings.Cut(link, "]]")
	}
	return cmp.Or(value, "a later decision")
}

// Decisions lists every decision, newest first.
func (m Memory) Decisions() ([]Decision, error) {
	doc, err := m.Vault.Doc(m.Vault.Layout.Files.Decisions)
	if err != nil {
		return nil, err
	}
	return readDecisions(doc), nil
}

// Decide records Title, Why and InsteadOf, and marks the decision that
// Supersedes names. Deciding the same again only adds what is new.
func (m Memory) Decide(actor string, d Decision) (Decided, vault.Change, error) {
	if err := d.tidy(); err != nil {
		return Decided{}, vault.Change{}, err
	}
	path := m.Vault.Layout.Files.Decisions
	var saved Decided
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := seeded(tx, path, SeedDecisions)
		if err == nil {
			doc, err = record(doc, d, m.Vault.Today())
		}
		if err != nil {
			return err
		}
		all := readDecisions(doc)
		own, found := d.among(all)
		if !found {
			return vault.AsProblem(path, markdown.ErrSwallowed)
		}
		saved = Decided{own, own.sameMatter(all)}
		tx.Summary = "Decide: " + d.Title
		return tx.Write(path, doc.Src)
	})
	return saved, change, err
}

func (d *Decision) tidy() error {
	err := tidy("decision", &d.Title)
	for _, texts := range []*[]string{&d.Why, &d.InsteadOf} {
		*texts = slices.Clone(*texts)
		for i := range *texts {
			err = cmp.Or(err, tidy("reason or alternative", &(*texts)[i]))
		}
	}
	// The heading is read back the same way.
	if day, title := Undate(d.Title); title != "" {
		d.Date, d.Title = cmp.Or(d.Date, day), title
	} else if err == nil {
		err = tidy("decision", &title)
	}
	return err
}

// among finds the newest decision with d's title.
func (d Decision) among(all []Decision) (Decision, bool) {
	all = slices.DeleteFunc(slices.Clone(all), func(o Decision) bool { return markdown.Key(o.Title) != markdown.Key(d.Title) })
	if len(all) == 0 {
		return Decision{}, false
	}
	return all[max(0, slices.IndexFunc(all, Decision.Stands))], true
}

// news returns the lines that d adds to an earlier record.
func (d Decision) news(earlier Decision) []string {
	var lines []string
	add := func(label string, values, known []string) {
		for _, v := range values {
			if !slices.ContainsFunc(known, func(k string) bool { return markdown.Key(k) == markdown.Key(v) }) {
				lines, known = append(lines, earlier.lead+"- **"+label+":** "+markdown.Escape(v)), append(slices.Clone(known), v)
			}
		}
	}
	add("Why", d.Why, earlier.Why)
	add("Instead of", d.InsteadOf, earlier.InsteadOf)
	return lines
}

func record(doc *markdown.Doc, d Decision, today dates.Day) (*markdown.Doc, error) {
	all := readDecisions(doc)
	same, known := d.among(all)
	lines := d.news(same)
	if d.Supersedes != "" {
		standing := slices.DeleteFunc(slices.Clone(all), func(o Decision) bool {
			return !o.Stands() || known && len(lines) == 0 && o.Line == same.Line
		})
		old, err := pick("standing decision", d.Supersedes, standing, func(o Decision) string { return o.Title })
		if err != nil && known && same.Supersedes != "" && len(lines) == 0 {
			return doc, nil // superseded already
		} else if err != nil {
			return nil, err
		}
		doc = markdown.Parse(doc.Splice(old.end, old.end, old.lead+"- **Superseded by:** "+headingLink(d.Title)+", "+string(today)))
		if same, known = d.among(readDecisions(doc)); !same.Stands() {
			same, known = Decision{}, false
		}
		lines = append(d.news(same), same.lead+"- **Supersedes:** "+headingLink(old.Title))
	} else if known && !same.Stands() && len(lines) > 0 {
		known, lines = false, d.news(Decision{})
	}
	if known {
		return markdown.Parse(doc.Splice(same.end, same.end, lines...)), nil
	}
	head := []string{"## " + markdown.Escape(d.Title), "", "- **Date:** " + string(cmp.Or(d.Date, today))}
	return markdown.Parse(doc.AppendBlock(append(head, lines...)...)), nil
}
