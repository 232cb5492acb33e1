package notice

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/quotes"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
)

// progressDays is how recent a sign of work on a task must be.
const progressDays = 3

// movement returns a test of whether something was logged or written about lately.
func (n Noticer) movement(since dates.Day) func(text, home string) bool {
	v := n.Memory.Vault
	log := sync.OnceValues(func() ([]vault.Change, error) { return v.LogSince(since) })
	return func(text, home string) bool {
		changes, _ := log() // the notes still tell
		if slices.ContainsFunc(changes, func(c vault.Change) bool {
			return c.Kind == vault.TaskCompleted && search.IsRelevant(c.Item, text)
		}) {
			return true
		}
		hits, _ := n.Searcher.AsIndexed(search.Query{
			Text:   strings.ReplaceAll(text, `"`, ""),
			Within: dates.Span{From: since, To: v.Today()},
			Limit:  20,
		})
		return slices.ContainsFunc(hits, func(h search.Hit) bool {
			return h.Path != home && reportsWork(h.Snippet, text) && !quotes.IsOwnPage(v.Layout, h.Path) &&
				(!v.Layout.HasRole(h.Path) || vault.Within(h.Path, v.Layout.Folders.Journal) ||
					h.Path == v.Layout.Files.Decisions)
		})
	}
}

// Words that say that work has been done, apart from those that end in "ed", and words that take that back.
var (
	workWords = strings.Fields(`wrote written sent made met built began begun did done spoke spent read ran got took gave
paid bought found went halfway nearly almost underway progress working writing drafting`)
	noWorkWords = strings.Fields(`no not never nobody nothing t cannot yet need needs needed must should will ll blocked
postponed delayed forgot skipped planned wanted`)
)

var statementEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?;](\s|$)|\n|…`) })

// reportsWork reports whether a passage says that work was done on something. Only naming it does not.
func reportsWork(passage, subject string) bool {
	own := prose.NewPhrase(subject)
	isWork := func(word string) bool {
		const shortestPast = len("used")
		isPast := len(word) >= shortestPast && strings.HasSuffix(word, "ed")
		return (isPast || slices.Contains(workWords, word)) && !slices.Contains(own, word)
	}
	for _, statement := range statementEnd().Split(passage, -1) {
		if !search.IsRelevant(statement, subject) || markdown.HasWords(statement, noWorkWords...) {
			continue
		}
		if slices.ContainsFunc(prose.NewPhrase(statement), isWork) {
			return true
		}
	}
	return false
}

const sightings vault.Records = "sightings"

// sighting records since when each thing of a kind has been as it is.
type sighting struct {
	Kind  Kind                 `json:"kind"`
	Since map[string]dates.Day `json:"since"`
}

// since returns the day from which each mark has been there without a break.
func (n Noticer) since(k Kind, marks []string) (map[string]dates.Day, error) {
	v := n.Memory.Vault
	months, err := sightings.Months(v)
	months = slices.DeleteFunc(months, func(files []string) bool {
		return path.Base(files[0]) > v.Now().Format("2006-01~")
	})
	var last sighting
	current := false
	// What still stands is recorded again in each month that is looked at, so a few will do.
	for i := 0; i < min(3, len(months)) && last.Kind == "" && err == nil; i++ {
		for _, file := range months[i] {
			var found []sighting
			found, err = vault.ReadRecords[sighting](v, file, `"`+string(k)+`"`)
			if len(found) > 0 {
				last = found[len(found)-1]
				current = file == sightings.File(v, v.Now())
			}
		}
	}
	now := map[string]dates.Day{}
	for _, mark := range marks {
		now[mark] = min(cmp.Or(last.Since[mark], v.Today()), v.Today())
	}
	if err == nil && (!maps.Equal(now, last.Since) || !current && len(now) > 0) {
		err = vault.Append(v, sightings, sighting{k, now})
	}
	return now, err
}

func mark(text string) string { return vault.Sum(markdown.Key(text))[:8] }
