package index

import (
	"database/sql"
	"strings"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/prose"
)

// termCache spares stemming a word again. Each reader has its own.
type termCache map[string]string

const termCacheSize = 30_000

func (c termCache) term(word string) string {
	term, known := c[word]
	if !known {
		if len(c) >= termCacheSize {
			clear(c)
		}
		// A word is a slice of its note, which it would keep in memory.
		word = strings.Clone(word)
		if !prose.IsStop(word) {
			term = prose.Term(word)
		}
		c[word] = term
	}
	return term
}

// indexed returns a note's terms in order, and how many words it has. Stop words
// and the single characters of pairs follow once each: they must be findable, but
// must not swell the index or break up a phrase.
func (c termCache) indexed(title string, blocks []prose.Block) (terms string, length int) {
	var b strings.Builder
	once := map[string]bool{}
	add := func(text string) {
		b.Grow(len(text))
		for w := range prose.Words(text) {
			length++
			if term := c.term(w.Text); term == "" {
				once[w.Text] = true
			} else {
				b.WriteString(term)
				b.WriteByte(' ')
			}
			if w.Text != "" && w.Text[0] >= 0xe3 && w.IsPair() {
				_, size := utf8.DecodeRuneInString(w.Text)
				once[w.Text[:size]], once[w.Text[size:]] = true, true
			}
		}
	}
	add(title)
	for _, block := range blocks {
		add(block.Text)
	}
	for word := range once {
		b.WriteString(word + " ")
	}
	return b.String(), length
}

// Term returns what a word of a query is indexed under.
func Term(word string) string {
	if prose.IsStop(word) {
		return word
	}
	return prose.Term(word)
}

// Filter selects notes. Its zero value selects all.
type Filter struct {
	// Terms rank the notes, and a note must hold one.
	Terms []string
	// Each group of Phrases must have one that may be in the note. Stop words have
	// no places in the index, so the caller checks the text.
	Phrases [][]prose.Phrase
	Paths   []string     // any of them
	Folders []string     // any of them
	Tags    []string     // all of them, or tags nested under them
	Within  dates.Span   // the note or one of its entries may be from this time
	During  []dates.Span // and from one of these
}

// Terms hold no quotes, so a query's text is never syntax.
func quoted(terms ...string) string { return `"` + strings.Join(terms, " ") + `"` }

// Begins reports whether a query's term finds a longer one. A short term would
// find too many.
func Begins(longer, term string) bool {
	return len(term) >= 6 && term[0] > '9' && strings.HasPrefix(longer, term)
}

func termMatch(term string) string {
	if Begins(term, term) {
		return quoted(term) + "*"
	}
	return quoted(term)
}

func anyOf(parts []string) string { return "(" + strings.Join(parts, " OR ") + ")" }

func phraseMatch(p prose.Phrase) string {
	var all, terms []string
	for _, word := range p {
		if prose.IsStop(word) {
			all = append(all, quoted(word))
		} else {
			terms = append(terms, prose.Term(word))
		}
	}
	if len(terms) > 0 {
		all = append(all, quoted(terms...))
	}
	return "(" + strings.Join(all, " AND ") + ")"
}

func (f Filter) match() string {
	var groups, ranking []string
	for _, term := range f.Terms {
		ranking = append(ranking, termMatch(term))
	}
	for _, group := range f.Phrases {
		var options []string
		for _, p := range group {
			options = append(options, phraseMatch(p))
		}
		groups = append(groups, anyOf(options))
	}
	if len(ranking) > 0 {
		groups = append(groups, anyOf(ranking))
	}
	return strings.Join(groups, " AND ")
}

func (f Filter) where() (clauses []string, args []any) {
	add := func(clause string, values ...any) string {
		args = append(args, values...)
		return clause
	}
	overlaps := func(s dates.Span) string {
		if s.To == "" {
			return add(`last_day >= ?`, string(s.From))
		}
		return add(`last_day >= ? AND first_day <= ?`, string(s.From), string(s.To))
	}
	var paths, folders, times []string
	for _, p := range f.Paths {
		paths = append(paths, add(`path = ?`, p))
	}
	for _, dir := range f.Folders {
		folders = append(folders, add(`substr(path, 1, length(?)) = ? COLLATE NOCASE`, dir+"/", dir+"/"))
	}
	for _, s := range f.During {
		times = append(times, overlaps(s))
	}
	for _, options := range [][]string{paths, folders, times} {
		if len(options) > 0 {
			clauses = append(clauses, anyOf(options))
		}
	}
	for _, tag := range f.Tags {
		clauses = append(clauses, add(`files.id IN (SELECT file FROM labels WHERE kind = ? AND label = ?)`, tagLabel,
			tagKey(tag)))
	}
	if f.Within != (dates.Span{}) {
		clauses = append(clauses, overlaps(f.Within))
	}
	return clauses, args
}

// Select returns a page of the notes that pass a filter: the best matches first,
// or with no terms, the newest.
func (ix *Index) Select(f Filter, limit, offset int) ([]Note, error) {
	clauses, args := f.where()
	where := strings.Join(append(clauses, "true"), " AND ")
	match := f.match()
	switch {
	case match == "":
		return query(ix, scanNote, selectNotes+`WHERE `+where+` ORDER BY last_day DESC, path LIMIT ? OFFSET ?`,
			append(args, limit, offset)...)
	case len(f.Terms) == 0:
		return query(ix, scanNote, selectNotes+`WHERE `+where+` AND id IN (SELECT rowid FROM terms WHERE terms MATCH ?)
			ORDER BY last_day DESC, path LIMIT ? OFFSET ?`, append(args, match, limit, offset)...)
	case len(clauses) == 0:
		return query(ix, scanNote, selectNotes+
			`JOIN (SELECT rowid, bm25(terms) AS score FROM terms WHERE terms MATCH ? ORDER BY score LIMIT ? OFFSET ?) AS best
			ON best.rowid = files.id ORDER BY score`, match, limit, offset)
	}
	return query(ix, scanNote, `SELECT `+noteColumns+` FROM terms CROSS JOIN files ON files.id = terms.rowid WHERE `+
		where+` AND terms MATCH ?
		ORDER BY bm25(terms) LIMIT ? OFFSET ?`, append(args, match, limit, offset)...)
}

// Count returns how many notes pass a filter's folders, tags and times.
func (ix *Index) Count(f Filter) (int, error) {
	clauses, args := f.where()
	return ix.number(`SELECT count(*) FROM files WHERE `+strings.Join(append(clauses, "true"), " AND "), args...)
}

// Frequency returns how many notes hold a term.
func (ix *Index) Frequency(term string) (int, error) {
	return ix.number(`SELECT count(*) FROM terms WHERE terms MATCH ?`, termMatch(term))
}

func (ix *Index) number(text string, args ...any) (int, error) {
	rows, err := query(ix, func(r *sql.Rows, n *int) error { return r.Scan(n) }, text, args...)
	if err != nil {
		return 0, err
	}
	return rows[0], nil
}

// Totals describe the whole vault, for ranking.
type Totals struct {
	Notes, Words int
	Earliest     dates.Day
}

// Totals returns them as of the last Refresh.
func (ix *Index) Totals() (Totals, error) {
	rows, err := query(ix, func(r *sql.Rows, t *Totals) error {
		return r.Scan(&t.Notes, &t.Words, (*string)(&t.Earliest))
	}, `SELECT * FROM totals`)
	if len(rows) == 0 {
		return Totals{}, err
	}
	return rows[0], err
}
