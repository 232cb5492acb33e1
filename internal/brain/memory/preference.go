package memory

import (
	"cmp"
	"slices"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Preference is a standing instruction or a correction.
type Preference struct {
	Text string    `json:"text"`
	Date dates.Day `json:"date"`

	from, to int
}

func readPreferences(doc *markdown.Doc) []Preference {
	prefs := []Preference{}
	for _, s := range slices.Backward(statements(doc, doc.Body, len(doc.Lines))) {
		p := Preference{from: s.from, to: s.to}
		p.Date, s.text = Undate(s.text)
		if p.Text = s.plain(); p.Text != "" {
			prefs = append(prefs, p)
		}
	}
	// An undated line is as new as the dated one above it: new lines go at the end.
	order := map[int]dates.Day{}
	var above dates.Day
	for _, p := range slices.Backward(prefs) {
		above = cmp.Or(p.Date, above)
		order[p.from] = above
	}
	slices.SortStableFunc(prefs, func(a, b Preference) int { return cmp.Compare(order[b.from], order[a.from]) })
	return prefs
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
		known := slices.IndexFunc(others, func(p Preference) bool { return markdown.Key(p.Text) == markdown.Key(text) })
		if known >= 0 {
			pref = others[known]
			others = slices.Delete(others, known, known+1)
		}
		tx.Summary = "Prefer: " + text
		if replaces != "" {
			old, err := pick("preference", replaces, others, func(p Preference) string { return p.Text })
			if err == nil {
				tx.Summary += " (replaces: " + old.Text + ")"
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
		return list{path: path, seed: SeedPreferences, find: lastSection}.add(tx, dated(pref.Date, text))
	})
	return pref, change, err
}

// lastSection is where a line goes to be at the end of its note.
func lastSection(doc *markdown.Doc) (markdown.Section, bool) {
	if sections := doc.Sections(); len(sections) > 0 {
		return sections[len(sections)-1], true
	}
	return doc.Whole(), true
}
