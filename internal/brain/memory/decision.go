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
	// Under holds the headings and lead-in above it, such as "Rejected".
	Under string `json:"under,omitempty"`

	end  int    // the line after its last
	lead string // the indentation of its details
	// While it is read: a label such as "Alternatives:", and where the list of its values ends.
	listing    string
	listingEnd int
}

// IsCurrent reports whether no later decision has replaced it.
func (d Decision) IsCurrent() bool { return d.SupersededBy == "" }

// String returns the decision as one line of text.
func (d Decision) String() string {
	text := strings.TrimSpace(string(d.Date) + " " + Labelled(d.Under, d.Title))
	if len(d.Why) > 0 {
		text += ". Why: " + strings.TrimSuffix(strings.Join(d.Why, "; "), ".")
	}
	if len(d.InsteadOf) > 0 {
		text += ". Instead of: " + strings.Join(d.InsteadOf, "; ")
	}
	if !d.IsCurrent() {
		text += ". Superseded by: " + d.SupersededBy
	}
	return text
}

func decisionsTopic() topic { return topicOf("decision decisions records").withPeriods() }

// readDecisions reads a heading as a decision, and also a list item that starts
// with a date or stands under no decision's heading. The newest come first.
func readDecisions(doc *markdown.Doc) []Decision {
	all := []Decision{}
	sections := doc.Sections()
	top := doc.Whole()
	if len(sections) > 0 {
		top.Own = sections[0].Line
	}
	parent := -1
	parentEnd := 0
	for _, s := range append([]markdown.Section{top}, sections...) {
		d := newDecision(s.Title, s.Line, s.From)
		isGroup := s.Level < 2 || d.Title == ""
		own := false
		for i := s.From; i < s.Own; i++ {
			it, isItem := doc.Item(i)
			if day, _ := Undate(it.Text); isItem && it.Text != "" && (isGroup || day != "") {
				item := newDecision(it.Text, i, i+1)
				item.Date = cmp.Or(item.Date, d.Date)
				item.lead = it.Lead + strings.Repeat(" ", len(it.Marker)+1)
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
			all = append(all, d)
			if d.Date != "" {
				parent = len(all) - 1
				parentEnd = s.To
			}
		}
	}
	slices.SortFunc(all, func(a, b Decision) int { return a.Line - b.Line })
	labels := decisionsTopic().labelsByLine(doc)
	times := make([]timed, len(all))
	for i, d := range all {
		all[i].Under = labels[d.Line-1]
		times[i] = timed{string(d.Date), all[i].Under}
	}
	return inOrder(all, newestFirst(times))
}

var (
	reasonLabels      = []string{"why", "reason", "reasons", "reasoning", "rationale", "because"}
	alternativeLabels = []string{"instead of", "alternative", "alternatives", "alternatives considered", "rejected"}
)

// absorb takes in an undated subheading of a dated decision.
func (d *Decision) absorb(part Decision) {
	d.InsteadOf = append(d.InsteadOf, part.InsteadOf...)
	switch {
	case markdown.HasWords(part.Title, alternativeLabels...):
		d.InsteadOf = append(d.InsteadOf, part.Why...)
	case slices.Contains(reasonLabels, markdown.Words(part.Title)):
		d.Why = append(d.Why, part.Why...)
	default:
		for _, text := range part.Why {
			d.Why = append(d.Why, Labelled(part.Title, text))
		}
	}
}

func newDecision(heading string, line, end int) Decision {
	day, title := Undate(heading)
	return Decision{
		Title:     markdown.Unescape(title),
		Date:      day,
		Why:       []string{},
		InsteadOf: []string{},
		Line:      line + 1,
		end:       end,
	}
}

// readLine takes in one `Label: value` line. A line with no label is a reason, unless it is in
// the list that follows a label.
func (d *Decision) readLine(doc *markdown.Doc, i int) bool {
	text := doc.Lines[i].Visible(0)
	it, isItem := doc.Item(i)
	if isItem {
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
	if i >= d.listingEnd {
		d.listing = ""
	}
	isLabel := strings.Contains(text, ":") || !isItem && isBold(text)
	if isLabel && value == "" && listEnd(doc, i) > i+1 {
		d.listing = joinLabels([]string{label})
		d.listingEnd = listEnd(doc, i)
		return true
	}
	text = markdown.Unescape(text)
	known := d.readValue(label, value)
	if !known && !markdown.HasWords(d.listing, "decided") {
		known = d.readValue(d.listing, text)
	}
	if !known {
		d.Why = append(d.Why, Labelled(d.listing, text))
	}
	return true
}

// listEnd returns the line after the items that are nested under line i, or that follow it.
func listEnd(doc *markdown.Doc, i int) int {
	if it, isItem := doc.Item(i); isItem {
		return doc.ItemEnd(it)
	}
	end := i + 1
	for next := end; next < len(doc.Lines); next++ {
		it, isItem := doc.Item(next)
		if isItem {
			end = doc.ItemEnd(it)
			next = end - 1
		} else if !doc.Lines[next].Blank() {
			break
		}
	}
	return end
}

// readValue takes in the value of a label, and reports whether it knows the label.
func (d *Decision) readValue(label, value string) bool {
	label = markdown.Words(label)
	switch {
	case label == "date" || label == "decided":
		day, _, _ := dates.Find(value)
		d.Date = cmp.Or(day, d.Date)
	case slices.Contains(reasonLabels, label):
		d.Why = append(d.Why, value)
	case slices.Contains(alternativeLabels, label):
		d.InsteadOf = append(d.InsteadOf, value)
	case label == "supersedes":
		d.Supersedes = linkedTitle(value)
	case label == "superseded by":
		d.SupersededBy = linkedTitle(value)
	default:
		return false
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
		tx.Describe(vault.Decided, "Decide", d.Title)
		return tx.Write(path, doc.Src)
	})
	return saved, change, err
}

func (d *Decision) tidy() error {
	if err := tidy("decision", &d.Title); err != nil {
		return err
	}
	for _, texts := range []*[]string{&d.Why, &d.InsteadOf} {
		*texts = slices.Clone(*texts)
		for i := range *texts {
			if err := tidy("reason or alternative", &(*texts)[i]); err != nil {
				return err
			}
		}
	}
	// The heading is read back the same way.
	day, title := Undate(d.Title)
	if title == "" {
		return tidy("decision", &title)
	}
	d.Date = cmp.Or(d.Date, day)
	d.Title = title
	return nil
}

// among finds the newest decision with d's title.
func (d Decision) among(all []Decision) (Decision, bool) {
	all = slices.DeleteFunc(slices.Clone(all), func(o Decision) bool {
		return markdown.Key(o.Title) != markdown.Key(d.Title)
	})
	if len(all) == 0 {
		return Decision{}, false
	}
	return all[max(0, slices.IndexFunc(all, Decision.IsCurrent))], true
}

// news returns the lines that d adds to an earlier record.
func (d Decision) news(earlier Decision) []string {
	var lines []string
	add := func(label string, values, known []string) {
		for _, v := range values {
			if !slices.ContainsFunc(known, func(k string) bool { return markdown.Key(k) == markdown.Key(v) }) {
				lines = append(lines, earlier.lead+"- **"+label+":** "+markdown.Escape(v))
				known = append(slices.Clone(known), v)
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
			return !o.IsCurrent() || known && len(lines) == 0 && o.Line == same.Line
		})
		old, err := pick("standing decision", d.Supersedes, standing, func(o Decision) string { return o.Title })
		if err != nil && known && same.Supersedes != "" && len(lines) == 0 {
			return doc, nil // superseded already
		}
		if err != nil {
			return nil, err
		}
		doc = markdown.Parse(doc.Splice(old.end, old.end, old.lead+"- **Superseded by:** "+headingLink(d.Title)+", "+
			string(today)))
		same, known = d.among(readDecisions(doc))
		if !same.IsCurrent() {
			same = Decision{}
			known = false
		}
		lines = append(d.news(same), same.lead+"- **Supersedes:** "+headingLink(old.Title))
	} else if known && !same.IsCurrent() && len(lines) > 0 {
		known = false
		lines = d.news(Decision{})
	}
	if known {
		return markdown.Parse(doc.Splice(same.end, same.end, lines...)), nil
	}
	head := []string{"## " + markdown.Escape(d.Title), "", "- **Date:** " + string(cmp.Or(d.Date, today))}
	if endsUnderLabel(doc) {
		head = append([]string{"# Decisions", ""}, head...)
	}
	return markdown.Parse(doc.AppendBlock(append(head, lines...)...)), nil
}

// endsUnderLabel reports whether a new decision would be under a top heading such as "# Rejected".
func endsUnderLabel(doc *markdown.Doc) bool {
	tops := slices.DeleteFunc(doc.Sections(), func(s markdown.Section) bool { return s.Level > 1 })
	return len(tops) > 1 && !decisionsTopic().covers(tops[len(tops)-1].Title)
}
