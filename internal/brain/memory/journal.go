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
	// Under holds the headings and lead-in above it.
	Under string `json:"under,omitempty"`
}

// String returns the entry as one line of text.
func (e Entry) String() string {
	return markdown.OneLine(string(e.Date) + " " + e.Time + " " + Labelled(e.Under, e.Text))
}

func journalTopic(day dates.Day) topic {
	return topicOf("journal daily today", day.Long()).withPeriods()
}

// readEntries returns a day's entries, newest first.
func readEntries(doc *markdown.Doc, day dates.Day, path string) []Entry {
	var entries []Entry
	var times []timed
	for _, s := range statements(doc, journalTopic(day)) {
		e := Entry{Date: day, Path: path, Under: s.under()}
		first, rest, _ := strings.Cut(s.text, " ")
		if t, err := time.Parse("15:04", strings.Trim(first, "*[]:")); err == nil {
			e.Time = t.Format("15:04")
			s.text = strings.TrimPrefix(rest, "— ")
		}
		e.Text = s.plain()
		entries = append(entries, e)
		times = append(times, timed{when: e.Time})
	}
	return inOrder(entries, newestFirst(times))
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
		entries = append(entries, readEntries(doc, days[i].Date, days[i].Path)...)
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
	file := m.Vault.PlaceFor(path.Join(m.Vault.Layout.Folders.Journal, string(day)+".md"))
	var entry Entry
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		entry = Entry{Date: day, Time: now.Format("15:04"), Text: text, Path: file}
		doc, err := tx.Doc(file)
		if err != nil {
			return err
		}
		for _, e := range readEntries(doc, day, entry.Path) {
			at, untimed := time.Parse("15:04", e.Time)
			recent := untimed != nil || now.Sub(day.At(at.Hour(), at.Minute(), now.Location())).Abs() < time.Hour
			if recent && markdown.Key(Labelled(e.Under, e.Text)) == markdown.Key(text) {
				entry = e
				return nil
			}
		}
		tx.Describe(vault.Journalled, "Journal", text)
		to := list{path: file, seed: "# " + day.Long() + "\n", find: lastSection}
		return to.addUnlabelled(tx, journalTopic(day), entry.Time+" — "+markdown.Escape(text))
	})
	return entry, change, err
}
