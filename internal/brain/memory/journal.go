package memory

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Entry is a line of the journal. Time is "" if it has none.
type Entry struct {
	Date dates.Day `json:"date"`
	Time string    `json:"time"`
	Text string    `json:"text"`
	Path string    `json:"path"`
}

// String returns the entry as one line of text.
func (e Entry) String() string { return markdown.OneLine(string(e.Date) + " " + e.Time + " " + e.Text) }

func readEntries(doc *markdown.Doc, day dates.Day, path string) []Entry {
	var entries []Entry
	for _, s := range statements(doc, doc.Body, len(doc.Lines)) {
		e := Entry{Date: day, Path: path}
		first, rest, _ := strings.Cut(s.text, " ")
		if t, err := time.Parse("15:04", strings.Trim(first, "*[]:")); err == nil {
			e.Time, s.text = t.Format("15:04"), strings.TrimPrefix(rest, "— ")
		}
		e.Text = s.plain()
		entries = append(entries, e)
	}
	return entries
}

// Journal returns the latest entries, newest first.
func (m Memory) Journal(limit int) ([]Entry, error) {
	if err := m.Index.Refresh(); err != nil {
		return nil, err
	}
	return m.JournalAsIndexed(limit)
}

// JournalAsIndexed is Journal for a caller that has just refreshed the index.
func (m Memory) JournalAsIndexed(limit int) ([]Entry, error) {
	notes, err := m.Index.NotesIn(m.Vault.Layout.Folders.Journal)
	if err != nil {
		return nil, err
	}
	var days []Entry
	for _, n := range notes {
		if day, _, _ := dates.Find(vault.Stem(n.Path)); day != "" && day <= m.Vault.Today() && n.Sum != "" {
			days = append(days, Entry{Date: day, Path: n.Path})
		}
	}
	slices.SortStableFunc(days, func(a, b Entry) int { return cmp.Compare(b.Date, a.Date) })
	entries := []Entry{}
	for i := 0; i < len(days) && len(entries) < limit; i++ {
		doc, err := m.Vault.Doc(days[i].Path)
		if err != nil {
			return entries, err
		}
		day := readEntries(doc, days[i].Date, days[i].Path)
		slices.Reverse(day)
		entries = append(entries, day...)
	}
	return entries[:min(limit, len(entries))], nil
}

// AddEntry adds a timed line to today's journal, unless it was added within the hour.
func (m Memory) AddEntry(actor, text string) (Entry, vault.Change, error) {
	if err := tidy("journal entry", &text); err != nil {
		return Entry{}, vault.Change{}, err
	}
	now := m.Vault.Now()
	day := dates.Of(now)
	entry := Entry{day, now.Format("15:04"), text, path.Join(m.Vault.Layout.Folders.Journal, string(day)+".md")}
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(entry.Path)
		if err != nil {
			return err
		}
		for _, e := range readEntries(doc, day, entry.Path) {
			at, untimed := time.Parse("15:04", e.Time)
			recent := untimed != nil || now.Sub(day.At(at.Hour(), at.Minute(), now.Location())).Abs() < time.Hour
			if recent && markdown.Key(e.Text) == markdown.Key(text) {
				entry = e
				return nil
			}
		}
		tx.Summary = "Journal: " + text
		return list{path: entry.Path, seed: "# " + day.Long() + "\n", find: lastSection}.add(tx, entry.Time+" — "+markdown.Escape(text))
	})
	return entry, change, err
}
