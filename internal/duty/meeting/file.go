package meeting

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/transcript"
)

func idOf(identity string) string { return "t" + vault.Sum(identity)[:8] }

// file copies a transcript into the vault. A file is known by its words, so a renamed one is not new.
func (p Processor) file(
	ctx context.Context,
	r *vault.Report,
	source string,
	item transcript.Item,
	known []Meeting,
) (filed bool, err error) {
	if inVault, found := strings.CutPrefix(item.File, p.Memory.Vault.Dir+"/"); found {
		p.Memory = p.Memory.Quoting(inVault)
	}
	v := p.Memory.Vault
	same := slices.IndexFunc(known, func(m Meeting) bool { return item.ID != "" && m.ID == idOf(item.ID) })
	if same >= 0 && known[same].Time.After(item.Edited) {
		return true, nil
	}
	text, err := item.Read(ctx)
	words := markdown.OneLine(text)
	if item.ID == "" {
		same = slices.IndexFunc(known, func(m Meeting) bool {
			return m.Size <= len(words) && (m.Size == len(words) || m.Size > 200) && vault.Sum(words[:m.Size]) == m.Sum
		})
	}
	if err != nil || text == "" {
		return false, err
	}
	if same >= 0 {
		return true, p.grow(r, known[same], text)
	}
	m := Meeting{
		ID: idOf(cmp.Or(item.ID, words)), Source: source, Status: Waiting,
		Date: dates.Of(item.Time.In(v.Now().Location())), Size: len(words), Sum: vault.Sum(words),
	}
	if day, start, end := dates.Find(item.Title); day != "" {
		m.Date = day
		item.Title = item.Title[:start] + item.Title[end:]
	}
	m.Title = cmp.Or(markdown.Clip(markdown.OneLine(strings.Trim(item.Title, " -_—")), 60), "Meeting")
	change, err := p.createOnce(m, "transcript", path.Join(v.Layout.Folders.Meetings, "transcripts"), " transcript",
		"\n"+markdown.EscapeActiveMarkup(text)+"\n")
	if err != nil {
		return false, err
	}
	r.Add(change, nil)
	m.Transcript = change.Paths()[0]
	return true, p.save(m)
}

// grow replaces the copy of a transcript that has gained more than a touch-up, such as a page
// that held only an agenda. That is then summarised again.
func (p Processor) grow(r *vault.Report, m Meeting, text string) error {
	const touchUp = 200
	words := markdown.OneLine(text)
	if len(words) < m.Size+touchUp {
		return nil
	}
	p.Memory.Source = Actor
	m.Size = len(words)
	m.Sum = vault.Sum(words)
	m.Status = Waiting
	m.Tries = 0
	change, err := p.Memory.Vault.Change(Actor, func(tx *vault.Tx) (err error) {
		tx.Summary = "File the longer transcript " + m.ID
		m.Transcript, err = p.put(tx, m, m.Transcript, "transcript", "\n"+markdown.EscapeActiveMarkup(text)+"\n")
		return err
	})
	r.Add(change, nil)
	if err != nil {
		return err
	}
	return p.save(m)
}

// put writes a meeting's note. It replaces one that is there only if the user has not touched that.
func (p Processor) put(tx *vault.Tx, m Meeting, at, kind, body string) (_ string, err error) {
	if p.Memory.SourceOf(at) == Actor {
		err = tx.Remove(at)
	} else {
		at, err = p.Memory.Vault.FreePath(path.Dir(at), vault.Stem(at))
	}
	if err != nil {
		return "", err
	}
	p.Memory.Source = Actor
	return at, p.Memory.CreateMarked(tx, at,
		markdown.Frontmatter(markdown.Prop("type", kind), markdown.Prop("date", string(m.Date)))+body)
}

// createOnce writes a meeting's note, or finds the one that was written before a crash.
func (p Processor) createOnce(m Meeting, kind, dir, suffix, body string) (vault.Change, error) {
	v := p.Memory.Vault
	key := kind + " " + m.ID + m.Sum
	if earlier, err := v.ChangeByKey(key, v.Now().AddDate(0, -1, 0)); earlier.Made() || err != nil {
		return earlier, err
	}
	return v.Change(Actor, func(tx *vault.Tx) error {
		tx.Summary = "File the " + kind + " note " + m.ID
		tx.Key = key
		at := v.PlaceFor(path.Join(dir, vault.FileName(string(m.Date)+" "+m.Title+suffix)+".md"))
		at, err := v.FreePath(dir, vault.Stem(at))
		if err == nil {
			_, err = p.put(tx, m, cmp.Or(m.Path, at), kind, body)
		}
		return err
	})
}
