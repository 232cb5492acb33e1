package memory

import (
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Preference is a standing instruction or a correction.
type Preference struct {
	Text string    `json:"text"`
	Date dates.Day `json:"date"`
	// Under holds the headings and lead-in above it, such as "Never".
	Under string `json:"under,omitempty"`

	from, to int
}

// Meaning returns the preference with what it stands under.
func (p Preference) Meaning() string { return Labelled(p.Under, p.Text) }

// String returns the preference as one line of text.
func (p Preference) String() string { return strings.TrimSpace(string(p.Date) + " " + p.Meaning()) }

func preferencesTopic() topic { return topicOf("preferences corrections and").withPeriods() }

func readPreferences(doc *markdown.Doc) []Preference {
	var prefs []Preference
	var times []timed
	sections := doc.Sections()
	for _, s := range statements(doc, preferencesTopic()) {
		p := Preference{Under: s.under(), from: s.from, to: s.to}
		p.Date, s.text = Undate(s.text)
		p.Text = s.plain()
		if p.Text == "" {
			continue
		}
		if p.Date == "" {
			p.Date = dateOfHeading(sections, s.from)
		}
		prefs = append(prefs, p)
		times = append(times, timed{when: string(p.Date)})
	}
	return inOrder(prefs, newestFirst(times))
}

// dateOfHeading returns the date of the nearest heading above a line that starts with one.
func dateOfHeading(sections []markdown.Section, line int) dates.Day {
	for _, s := range slices.Backward(sections) {
		if s.Line > line || line >= s.To {
			continue
		}
		if day, _ := Undate(s.Title); day != "" {
			return day
		}
	}
	return ""
}

// Preferences lists the preferences, newest first.
func (m Memory) Preferences() ([]Preference, error) {
	doc, err := m.Vault.Doc(m.Vault.Layout.Files.Preferences)
	if err != nil {
		return nil, err
	}
	return readPreferences(doc), nil
}

// Prefer records a preference. If replaces is set, the preference that holds
// that text is removed.
func (m Memory) Prefer(actor, text, replaces string) (Preference, vault.Change, error) {
	if err := tidy("preference", &text); err != nil {
		return Preference{}, vault.Change{}, err
	}
	path := m.Vault.Layout.Files.Preferences
	var pref Preference
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(path)
		if err != nil {
			return err
		}
		pref = Preference{Text: text, Date: m.Vault.Today()}
		others := readPreferences(doc)
		known := slices.IndexFunc(others, func(p Preference) bool {
			return markdown.Key(p.Meaning()) == markdown.Key(text)
		})
		if known >= 0 {
			pref = others[known]
			others = slices.Delete(others, known, known+1)
		}
		tx.Describe(vault.Preferred, "Prefer", text)
		if replaces != "" {
			old, err := pickPreference(replaces, others)
			if err == nil {
				tx.Summary += " (replaces: " + old.Meaning() + ")"
				err = m.remove(tx, path, doc, old.from, old.to)
			} else if known >= 0 {
				return nil // replaced already
			}
			if err != nil {
				return err
			}
		}
		if known >= 0 {
			return nil
		}
		to := list{path: path, seed: SeedPreferences, find: lastSection}
		return to.addUnlabelled(tx, preferencesTopic(), dated(pref.Date, text))
	})
	return pref, change, err
}

// RemovePreference takes out the preference that holds some words.
func (m Memory) RemovePreference(actor, words string) (Preference, vault.Change, error) {
	path := m.Vault.Layout.Files.Preferences
	var removed Preference
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(path)
		if err != nil {
			return err
		}
		removed, err = pickPreference(words, readPreferences(doc))
		if err != nil {
			return err
		}
		tx.Describe(vault.Edited, "Remove the preference", removed.Meaning())
		return m.remove(tx, path, doc, removed.from, removed.to)
	})
	return removed, change, err
}

// pickPreference goes by a preference's own words, or else as the context quotes it.
func pickPreference(words string, prefs []Preference) (Preference, error) {
	found, err := pick("preference", words, prefs, func(p Preference) string { return p.Text })
	if err == nil {
		return found, nil
	}
	return pick("preference", words, prefs, Preference.Meaning)
}

// lastSection is where a line goes to be at the end of its note.
func lastSection(doc *markdown.Doc) (markdown.Section, bool) {
	if sections := doc.Sections(); len(sections) > 0 {
		return sections[len(sections)-1], true
	}
	return doc.Whole(), true
}
