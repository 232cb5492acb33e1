package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/vault/vaulttest"
)

// library is a searcher over notes that the test edits.
type library struct {
	Searcher
	v *vaulttest.Vault
	t *testing.T
}

// notes are texts by their paths.
type notes map[string]string

func newLibrary(t *testing.T, all notes) library {
	v := vaulttest.New(t)
	for path, text := range all {
		v.Put(path, text)
	}
	ix := index.New(v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	return library{Searcher{v.Vault, ix}, v, t}
}

func (l library) hits(q Query) []Hit {
	l.t.Helper()
	hits, err := l.Search(q)
	vaulttest.Check(l.t, err)
	return hits
}

func (l library) paths(q Query) (paths []string) {
	l.t.Helper()
	for _, h := range l.hits(q) {
		paths = append(paths, h.Path)
	}
	return paths
}

// wantFound fails the test unless a query finds just these notes, in any order.
func (l library) wantFound(q Query, want ...string) {
	l.t.Helper()
	got := l.paths(q)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		l.t.Errorf("%+v finds %q, want %q", q, got, want)
	}
}

func (l library) onlyHit(text string) Hit {
	l.t.Helper()
	hits := l.hits(Query{Text: text})
	if len(hits) != 1 {
		l.t.Fatalf("%q finds %+v, want one note", text, hits)
	}
	return hits[0]
}

func dated(day, text string) string { return "---\ndate: " + day + "\n---\n" + text }

func TestTheBetterNoteComesFirst(t *testing.T) {
	// Each winner is the older note and the later in the alphabet, so that no tie makes it win.
	for _, c := range []struct{ name, query, winnerPath, winner, loser string }{
		{"title and body over the body alone", "oven", "z oven repairs.md", "The oven broke.", "The oven broke."},
		{"all the words over some", "oven invoice", "z.md", "Oven invoice came.", "Oven door came."},
		{
			"words together over words apart", "oven invoice", "z.md",
			"Oven invoice one two three four five six seven.", "Oven one two three four five six seven invoice.",
		},
		{"a word over a longer one", "postgres", "z.md", "Try postgres.", "Try PostgreSQL."},
		{"the time in question", "oven in November", "z.md", "The oven broke.", "The oven broke."},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := newLibrary(t, notes{
				c.winnerPath: dated("2026-11-10", c.winner),
				"a.md":       dated("2027-01-03", c.loser),
				"b.md":       dated("2026-01-01", "Something else."),
			})
			got := l.paths(Query{Text: c.query})
			if !slices.Equal(got, []string{c.winnerPath, "a.md"}) {
				t.Errorf("the order is %q", got)
			}
		})
	}
}

func TestAWordInTheTitleAloneFindsTheNote(t *testing.T) {
	l := newLibrary(t, notes{"Oven repairs.md": "Ring the fitter.", "Monday.md": "Ring the bank."})
	l.wantFound(Query{Text: "ovens"}, "Oven repairs.md")
}

func TestAnExactTitleOrAliasComesBeforeANoteThatIsFullOfIt(t *testing.T) {
	l := newLibrary(t, notes{
		"Orbit.md":          "---\naliases: [Big Oven]\n---\n" + strings.Repeat("Something else entirely. ", 50),
		"Orbit big oven.md": "Orbit big oven. Orbit big oven. Orbit big oven.",
	})
	for _, name := range []string{"orbit", "Big Oven"} {
		if got := l.paths(Query{Text: name}); !slices.Equal(got, []string{"Orbit.md", "Orbit big oven.md"}) {
			t.Errorf("%q finds %q", name, got)
		}
	}
}

func TestAWordIsFoundInItsOtherForms(t *testing.T) {
	l := newLibrary(t, notes{"a.md": "We decided on the prices.", "b.md": "Łukasz is at the café.", "c.md": "Nothing."})
	for query, want := range map[string]string{
		"deciding": "a.md",
		"PRICE":    "a.md",
		"Lukasz":   "b.md",
		"cafe":     "b.md",
	} {
		l.wantFound(Query{Text: query}, want)
	}
}

func TestAQuotedPhraseMustBeThere(t *testing.T) {
	l := newLibrary(t, notes{"a.md": "We charge per oven.", "b.md": "One oven per shop, on the invoice."})
	l.wantFound(Query{Text: `per oven`}, "a.md", "b.md")
	l.wantFound(Query{Text: `"per oven"`}, "a.md")
	l.wantFound(Query{Text: `“Per Oven” invoice`}, "a.md")
	l.wantFound(Query{Text: `"per oven" "per shop"`})
}

func TestFiltersKeepOnlyWhatFits(t *testing.T) {
	const (
		kickoff = "meetings/2026/Kickoff.md"
		old     = "meetings-old/Review.md"
		plan    = "notes/Plan.md"
	)
	l := newLibrary(t, notes{
		kickoff: dated("2026-12-01", "Oven talk with Dana Reyes. #work/sales #urgent"),
		old:     dated("2026-06-01", "Oven talk with Dana Smith. #workshop"),
		plan:    dated("2027-01-02", "Oven plan. Call Dana Friday. #work"),
	})
	for _, c := range []struct {
		query Query
		want  []string
	}{
		{Query{}, []string{old, kickoff, plan}},
		{Query{Folders: []string{"meetings"}}, []string{kickoff}},
		{Query{Folders: []string{"/meetings/", "notes"}}, []string{kickoff, plan}},
		{Query{Folders: []string{"notes", "."}}, []string{old, kickoff, plan}},
		{Query{Folders: []string{"%"}}, nil},
		{Query{Tags: []string{"work"}}, []string{kickoff, plan}},
		{Query{Tags: []string{"work", "urgent"}}, []string{kickoff}},
		{Query{Within: dates.Span{From: "2026-12-01"}}, []string{kickoff, plan}},
		{Query{Within: dates.Span{From: "2026-12-02"}}, []string{plan}},
		{Query{Within: dates.Span{To: "2026-12-01"}}, []string{old, kickoff}},
		{Query{About: []About{NewAbout("", "Dana Reyes")}}, []string{kickoff}},
		{Query{About: []About{NewAbout("Dana", "Dana Reyes")}}, []string{kickoff, plan}},
		{Query{Tags: []string{"work"}, Folders: []string{"notes"}}, []string{plan}},
	} {
		c.query.Text = "oven"
		l.wantFound(c.query, c.want...)
	}
}

func TestFiltersAloneListTheNewestFirst(t *testing.T) {
	l := newLibrary(t, notes{
		"notes/a.md": dated("2026-06-01", "One."),
		"notes/b.md": dated("2027-01-02", "Two."),
		"notes/c.md": dated("2026-12-01", "Three."),
	})
	got := l.paths(Query{Folders: []string{"notes"}})
	if !slices.Equal(got, []string{"notes/b.md", "notes/c.md", "notes/a.md"}) {
		t.Errorf("the order is %q", got)
	}
}

func TestTheLimitBoundsTheHits(t *testing.T) {
	all := notes{}
	for i := range candidates + 5 {
		all[fmt.Sprint(i, ".md")] = "An oven."
	}
	l := newLibrary(t, all)
	for limit, want := range map[int]int{0: DefaultLimit, 3: 3, 100: len(all)} {
		if got := len(l.hits(Query{Text: "oven", Limit: limit})); got != want {
			t.Errorf("a limit of %d gives %d hits, want %d", limit, got, want)
		}
	}
}

func TestAHitShowsItsBestPassageAndLine(t *testing.T) {
	text := dated("2026-12-01", "## Staff\n\nThe oven came up.\n\n## Money\n\nFirst this.\nThe oven invoice is late.\n")
	h := newLibrary(t, notes{"Review.md": text}).onlyHit("oven invoice")
	if h.Line != 11 || h.Title != "Review" || h.Date != "2026-12-01" {
		t.Errorf("the hit is %+v", h)
	}
	if !strings.Contains(h.Snippet, "First this. The oven invoice is late.") || strings.Contains(h.Snippet, "came up") {
		t.Errorf("the snippet is %q", h.Snippet)
	}
}

func TestALongLineIsCutAroundTheMatchBetweenCharacters(t *testing.T) {
	for _, filler := range []string{"filler ", "żółć ", "日本語"} {
		padding := strings.Repeat(filler, 300)
		snippet := newLibrary(t, notes{"a.md": padding + " sourdough " + padding}).onlyHit("sourdough").Snippet
		isCut := utf8.RuneCountInString(snippet) <= snippetChars+1
		if !isCut || !utf8.ValidString(snippet) || !strings.Contains(snippet, "sourdough") {
			t.Errorf("the snippet is %q", snippet)
		}
	}
}

func TestSearchFollowsEditsMovesAndDeletions(t *testing.T) {
	l := newLibrary(t, notes{"a.md": "Buy flour.", "b.md": "Buy sugar."})
	l.wantFound(Query{Text: "flour"}, "a.md")

	l.v.Put("a.md", "Buy yeast.") // of the same size
	l.wantFound(Query{Text: "yeast"}, "a.md")
	l.wantFound(Query{Text: "flour"})

	l.v.Move("a.md", "notes/c.md")
	l.wantFound(Query{Text: "yeast"}, "notes/c.md")

	l.v.Delete("notes/c.md")
	l.wantFound(Query{Text: "buy"}, "b.md")
}

func TestHiddenFoldersInstructionsAndOpenAsksAreNotSearched(t *testing.T) {
	l := newLibrary(t, notes{
		".trash/a.md":       "An oven.",
		"skills/a/SKILL.md": "An oven.",
		"routines/a.md":     "An oven.",
		"desk/inbox/a.md":   "An oven.",
		"notes/a.md":        "An oven.",
	})
	l.wantFound(Query{Text: "oven"}, "notes/a.md")
}

func TestAnyQueryIsOnlyText(t *testing.T) {
	l := newLibrary(t, notes{
		"1.md": "The oven is hot.",
		"2.md": "The mixer is loud.",
		"3.md": "Встреча про бюджет.",
		"4.md": "明日は東京で会議があります。",
	})
	for query, want := range map[string][]string{
		`"oven`:             {"1.md"},
		`oven""`:            {"1.md"},
		`oven AND mixer`:    {"1.md", "2.md"},
		`oven NOT mixer`:    {"1.md", "2.md"},
		`oven -mixer`:       {"1.md", "2.md"},
		`NEAR(oven mixer`:   {"1.md", "2.md"},
		`title:oven`:        {"1.md"},
		`^oven* OR`:         {"1.md"},
		`oven'); --`:        {"1.md"},
		"oven\x00\xffmixer": {"1.md", "2.md"},
		`БЮДЖЕТ`:            {"3.md"},
		`東京`:                {"4.md"},
		`"東京で会議"`:           {"4.md"},
		`大阪`:                nil,
		`*`:                 nil,
		`%`:                 nil,
		`""`:                nil,
		`🙂`:                 nil,
		` `:                 nil,
	} {
		l.wantFound(Query{Text: query}, want...)
	}
}

func TestOnlyTheFirstWordsOfAPastedPageCount(t *testing.T) {
	l := newLibrary(t, notes{"a.md": "An oven.", "b.md": "A mixer."})
	var page strings.Builder
	for i := range maxTerms - 1 {
		fmt.Fprintf(&page, "word%d ", i)
	}
	l.wantFound(Query{Text: page.String() + "oven mixer"}, "a.md")
}
