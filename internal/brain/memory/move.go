package memory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
)

// Move is a note's way to its new place.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Merges means that To exists, and takes in the text.
	Merges bool `json:"merges"`
}

// String says what has happened.
func (m Move) String() string {
	if m.Merges {
		return "Merged " + m.From + " into " + m.To
	}
	return "Moved " + m.From + " to " + m.To
}

// PlanMove works out where a note goes. The destination is a new name, a path, a folder, or another
// note on the same person or project.
func (m Memory) PlanMove(from, to string) (Move, error) {
	move := Move{From: from, To: m.destination(from, strings.TrimSpace(to))}
	for _, p := range []string{move.From, move.To} {
		if err := m.checkMovable(p); err != nil {
			return move, err
		}
	}
	if err := m.Index.Refresh(); err != nil {
		return move, err
	}
	namesake, err := m.namesake(move, to)
	if err != nil {
		return move, err
	}
	if namesake != "" {
		move.To, move.Merges = namesake, true
	}
	if move.Merges && !m.areOfOneKind(move.From, move.To) {
		return move, fmt.Errorf("%s has that name already, and only two notes on one person or project can be merged; "+
			"choose another name", move.To)
	}
	if move.Merges && !m.mayBeOne(move.From, move.To) {
		return move, fmt.Errorf("%s and %s have no name or email in common, so they were not merged; if they are one, "+
			"give one the other's name as an alias first", move.From, move.To)
	}
	if private := m.Vault.Private(move.From, move.To); private[move.From] && !private[move.To] {
		return move, &vault.LeakError{Source: move.From, Target: move.To}
	}
	return move, nil
}

func (m Memory) destination(from, to string) string {
	info, err := os.Stat(m.Vault.Abs(to))
	isFolder := err == nil && info.IsDir()
	if isFolder || strings.HasSuffix(to, "/") || strings.EqualFold(to, "archive") {
		return path.Join(to, path.Base(from))
	}
	dir, name := path.Split(to)
	if vault.IsNote(name) {
		name = vault.Stem(name)
	}
	return path.Join(cmp.Or(dir, path.Dir(from)), vault.FileName(name)+path.Ext(from))
}

func (m Memory) checkMovable(p string) error {
	resolved, err := m.Vault.Visible(p)
	if err != nil {
		return err
	}
	l := m.Vault.Layout
	// A dropped transcript is outside text only for as long as it lies there.
	if resolved != p || !m.isOrdinary(p) || l.HasRole(p) || l.IsTodos(p) || vault.Within(p, l.Drop()) {
		return fmt.Errorf("%s is a place that chief relies on, so nothing is moved from or to it", p)
	}
	return nil
}

// isOrdinary reports whether a note is the user's own, and instructs no model.
func (m Memory) isOrdinary(p string) bool {
	l := m.Vault.Layout
	return !l.Instructs(p) && !vault.Within(p, l.Folders.Desk) && !vault.Within(p, l.Folders.Log)
}

// namesake returns the other note that a link to the new name would mean, or "".
func (m Memory) namesake(move Move, asked string) (string, error) {
	if move.To != move.From && m.Vault.Exists(move.To) && !strings.EqualFold(move.To, move.From) {
		return move.To, nil
	}
	name := markdown.Key(vault.Stem(move.To))
	if name == markdown.Key(vault.Stem(move.From)) {
		return "", nil
	}
	named, err := m.Index.Named(vault.Stem(move.To))
	for _, n := range named {
		if markdown.Key(vault.Stem(n.Path)) != name {
			continue
		}
		if strings.Contains(asked, "/") {
			return "", fmt.Errorf("%s has that name already, so links would mean either; choose another", n.Path)
		}
		return n.Path, nil
	}
	return "", err
}

func (m Memory) areOfOneKind(a, b string) bool {
	for _, kind := range []Kind{Person, Project} {
		all, _ := m.SubjectsAsIndexed(kind) // the index has just been read
		has := func(p string) bool {
			return slices.ContainsFunc(all, func(n index.Note) bool { return n.Path == p })
		}
		if has(a) && has(b) {
			return true
		}
	}
	return false
}

// mayBeOne reports whether two notes share an email, or a name of one is a short form of a name of the other.
func (m Memory) mayBeOne(a, b string) bool {
	for _, ours := range m.namesOf(a) {
		for _, theirs := range m.namesOf(b) {
			if isShortFor(ours, theirs) || isShortFor(theirs, ours) {
				return true
			}
		}
	}
	return false
}

func (m Memory) namesOf(p string) []string {
	doc, err := m.Vault.Doc(p)
	if err != nil {
		return nil
	}
	props, _ := doc.Properties() // the merge reports broken frontmatter
	return slices.Concat([]string{vault.Stem(p)}, props["name"], props["aliases"], props["email"])
}

func isShortFor(short, long string) bool {
	if strings.Contains(short+long, "@") {
		return strings.EqualFold(short, long)
	}
	words := prose.NewPhrase(short)
	for _, word := range words {
		begins := func(other string) bool { return strings.HasPrefix(other, word) }
		if !slices.ContainsFunc(prose.NewPhrase(long), begins) {
			return false
		}
	}
	return len(words) > 0
}

// MoveNote carries out a move, and updates the links to the note, as one change.
func (m Memory) MoveNote(actor string, move Move) (vault.Change, error) {
	if move.From == move.To {
		return vault.Change{}, nil
	}
	if strings.EqualFold(move.From, move.To) {
		return vault.Change{}, errors.New("some disks take those for one name; move it to a third name first")
	}
	links := relinker{search.Searcher{Vault: m.Vault, Index: m.Index}, move}
	sources, err := links.sources()
	if err != nil {
		return vault.Change{}, err
	}
	return m.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.Edited
		for _, p := range sources {
			if !m.isOrdinary(p) {
				continue
			}
			if err := m.relink(tx, links, p); err != nil {
				return err
			}
		}
		doc, err := tx.Doc(move.From)
		if err != nil {
			return err
		}
		moved := markdown.Parse(links.update(move.From, doc))
		if err := tx.Remove(move.From); err != nil {
			return err
		}
		if move.Merges {
			tx.Summary = "Merge " + move.From + " into " + move.To
			return m.merge(tx, move, moved)
		}
		tx.Summary = "Move " + move.From + " to " + move.To
		// An edit would lift the mark of outside text.
		if markOf(doc) != "" {
			return tx.Create(move.To, doc.Src)
		}
		return tx.Create(move.To, withNewTitle(moved, move))
	})
}

func (m Memory) relink(tx *vault.Tx, links relinker, p string) error {
	doc, err := tx.Doc(p)
	if err != nil {
		return err
	}
	return m.marking(tx, p, func() error { return tx.Write(p, links.update(p, doc)) })
}

// withNewTitle changes a first heading that only repeats the file's name.
func withNewTitle(doc *markdown.Doc, move Move) string {
	sections := doc.Sections()
	if len(sections) == 0 || vault.Stem(move.From) == vault.Stem(move.To) {
		return doc.Src
	}
	title, isTitle := strings.CutPrefix(doc.Lines[sections[0].Line].Text, "# ")
	if !isTitle || markdown.Words(title) != markdown.Words(vault.Stem(move.From)) {
		return doc.Src
	}
	return doc.Splice(sections[0].Line, sections[0].Line+1, "# "+markdown.Escape(vault.Stem(move.To)))
}

// merge adds a note to the end of another. Its name becomes an alias, and its properties are quoted whole.
func (m Memory) merge(tx *vault.Tx, move Move, from *markdown.Doc) error {
	if m.SourceOf(move.From) != "" || m.SourceOf(move.To) != "" {
		return errors.New("one of them holds outside text that is not accepted yet; accept it first")
	}
	to, err := tx.Doc(move.To)
	if err != nil {
		return err
	}
	theirs, err := from.Properties()
	if err != nil {
		return vault.AsProblem(move.From, err)
	}
	ours, err := to.Properties()
	if err != nil {
		return vault.AsProblem(move.To, err)
	}
	aliases := slices.Clone(ours["aliases"])
	for _, name := range slices.Concat([]string{vault.Stem(move.From)}, theirs["name"], theirs["aliases"]) {
		if name != vault.Stem(move.To) && !slices.Contains(aliases, name) {
			aliases = append(aliases, name)
		}
	}
	added := []markdown.Property{{Key: "aliases", Values: aliases, List: true}}
	lines := []string{"## From " + markdown.Escape(vault.Stem(move.From)), ""}
	if from.Body > 0 {
		lines = append(lines, markdown.Fence("yaml", strings.Join(from.Texts(1, from.Body-1), "\n"))...)
	}
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		values := theirs[key]
		_, isField := to.SetField(key, "")
		isNew := len(ours[key]) == 0 && len(values) > 0 && !isField
		if isNew && key != "aliases" && key != "name" && !strings.Contains(key, ".") {
			added = append(added, markdown.Property{Key: key, Values: values, List: len(values) > 1 || key == "tags"})
		}
	}
	text, err := markdown.SetProperties(to.AppendBlock(append(lines, asSubsections(from)...)...), added...)
	if err != nil {
		return vault.AsProblem(move.To, err)
	}
	return tx.Write(move.To, text)
}

// asSubsections returns a note's body with its headings one level down.
func asSubsections(doc *markdown.Doc) []string {
	lines := doc.Texts(0, len(doc.Lines))
	for _, s := range doc.Sections() {
		if strings.HasPrefix(lines[s.Line], "#") {
			lines[s.Line] = "###" + strings.TrimPrefix(strings.TrimPrefix(lines[s.Line], "#"), "#")
		}
	}
	return lines[doc.Body:]
}
