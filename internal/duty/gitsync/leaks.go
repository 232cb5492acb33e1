package gitsync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/prose"
	"chief/internal/brain/quotes"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// Format 1 pushed the words of private files in records, logs and pages. The history is
// searched for them once, and again when a file on the remote becomes ignored.

// LeakAsk is the type of the ask about what that search found.
const LeakAsk = "sync-leak"

// Leak is private text that the remote's history holds.
type Leak struct {
	// Source is the private file, and Path the file of the commit that holds its text.
	Source string `json:"source"`
	Path   string `json:"path"`
	Commit string `json:"commit"`
	Key    bool   `json:"key,omitempty"` // the text is a credential
}

// String says what is where.
func (l Leak) String() string {
	switch {
	case l.Key:
		return fmt.Sprintf("%s holds a credential, in commit %.10s", l.Path, l.Commit)
	case l.Source == l.Path:
		return fmt.Sprintf("%s is ignored by git, but is in commit %.10s", l.Path, l.Commit)
	}
	return fmt.Sprintf("%s holds words of %s, in commit %.10s", l.Path, l.Source, l.Commit)
}

// LeakRemedy is what to do about any of them.
const LeakRemedy = "replace any credential first. " +
	"To take the text off the remote, run `chief sync --off`, delete the copied " +
	"lines from the files that hold words of another, delete the vault's .git folder, and run `chief sync --setup` " +
	"with a new, empty repository; " +
	"then delete the old one, and clone afresh on your other machines"

// leakSearch is the result of the search, and whether the user has chosen to live with it.
type leakSearch struct {
	Leaks    []Leak `json:"leaks"`
	Accepted bool   `json:"accepted,omitempty"`
	// Ignored are the files on the remote that git ignored at the time.
	Ignored []string `json:"ignored,omitempty"`
}

func (s Syncer) leakSearches() spool.Dir[leakSearch] {
	return spool.Dir[leakSearch](filepath.Join(s.Vault.StateDir, "sync"))
}

// Leaks returns the private text that is still in the remote's history, unless the user has accepted that.
func (s Syncer) Leaks(ctx context.Context) ([]Leak, error) {
	tip := s.repo().Resolve(ctx, git.Tracking(s.Link.Remote, cmp.Or(s.Link.Branch, s.repo().Branch(ctx))))
	if tip == "" {
		return nil, nil
	}
	search, err := s.currentSearch(ctx, tip)
	if err != nil || search.Accepted {
		return nil, err
	}
	inHistory := map[string]bool{}
	for _, l := range search.Leaks {
		if _, known := inHistory[l.Commit]; !known {
			inHistory[l.Commit] = s.repo().Base(ctx, tip, l.Commit) == l.Commit
		}
	}
	return slices.DeleteFunc(search.Leaks, func(l Leak) bool { return !inHistory[l.Commit] }), nil
}

func (s Syncer) currentSearch(ctx context.Context, tip string) (leakSearch, error) {
	tree, err := s.repo().Tree(ctx, tip)
	if err != nil {
		return leakSearch{}, err
	}
	ignored, err := s.repo().Ignored(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(tree)), s.isClutter))
	if err != nil {
		return leakSearch{}, err
	}
	last, done, _ := s.leakSearches().Get("leaks") // a damaged one is done again
	if done && slices.Equal(last.Ignored, ignored) {
		return last, nil
	}
	leaks, err := s.findLeaks(ctx, tip, tree)
	if err != nil {
		return leakSearch{}, err
	}
	isNew := func(l Leak) bool { return !slices.Contains(last.Leaks, l) }
	search := leakSearch{Leaks: leaks, Ignored: ignored, Accepted: last.Accepted && !slices.ContainsFunc(leaks, isNew)}
	return search, s.leakSearches().Put("leaks", search)
}

// isClutter reports whether a file is ignored for its bulk, or lies behind a symlink, where git cannot check it.
func (s Syncer) isClutter(p string) bool {
	if vault.Within(p, ".obsidian") || path.Base(p) == ".DS_Store" || strings.Contains("/"+p, "/node_modules/") {
		return true
	}
	return vault.RealPath(s.Vault.Abs(p)) != s.Vault.Abs(p)
}

func (s Syncer) findLeaks(ctx context.Context, tip string, tree git.Tree) ([]Leak, error) {
	inFiles, err := s.leakedFiles(ctx, tip, tree)
	if err != nil {
		return nil, err
	}
	inCopies, err := s.leakedQuotes(ctx, tip, tree)
	var leaks []Leak
	named := map[Leak]bool{}
	for _, l := range append(inCopies, inFiles...) {
		pair := Leak{Source: l.Source, Path: l.Path, Key: l.Key}
		if !named[pair] {
			named[pair] = true
			leaks = append(leaks, l)
		}
	}
	return leaks, err
}

// leakedFiles finds the notes that were pushed though git ignores them, and keys past a file's first megabyte.
func (s Syncer) leakedFiles(ctx context.Context, tip string, tree git.Tree) ([]Leak, error) {
	revisions, err := s.repo().Revisions(ctx, tip)
	if err != nil {
		return nil, err
	}
	everPushed := vault.PathSet{}
	for _, r := range revisions {
		if !everPushed[r.Path] && !s.isClutter(r.Path) {
			everPushed[r.Path] = true
		}
	}
	ignored, err := s.repo().Ignored(ctx, slices.Sorted(maps.Keys(everPushed)))
	var leaks []Leak
	const mostNamed = 100 // each costs a walk of the history
	for _, p := range ignored[:min(mostNamed, len(ignored))] {
		leaks = append(leaks, Leak{Source: p, Path: p, Commit: s.repo().FirstWith(ctx, tip, p)})
	}
	const checkedBefore = 1 << 20
	for _, p := range slices.Sorted(maps.Keys(tree)) {
		if s.Vault.Stamp(p).Size <= checkedBefore || vault.IsRecordFile(p) || tree[p].IsSubmodule() {
			continue
		}
		text, _ := s.repo().Read(ctx, tree[p]) // the tree has just listed it
		keys := redact.KeysIn(text[min(checkedBefore, len(text)):])
		if len(keys) > 0 {
			start, _, _ := strings.Cut(keys[0], "\n")
			leaks = append(leaks, Leak{
				Source: p,
				Path:   p,
				Key:    true,
				Commit: s.repo().FirstHolding(ctx, tip, p, start),
			})
		}
	}
	return leaks, err
}

// leakedQuotes finds the words of private notes in the records, the logs and chief's pages.
func (s Syncer) leakedQuotes(ctx context.Context, tip string, tree git.Tree) ([]Leak, error) {
	l := s.Vault.Layout
	folders := []string{".chief", l.Folders.Log, l.Folders.Desk, l.Folders.Daily, l.Folders.Weekly, l.Folders.Notes}
	additions, err := s.repo().Additions(ctx, tip, folders)
	if err != nil {
		return nil, err
	}
	additions = slices.DeleteFunc(additions, func(a git.Addition) bool {
		return !vault.IsRecordFile(a.Path) && !l.IsLog(a.Path) && !quotes.IsOwnPage(l, a.Path)
	})
	var leaks, edits []Leak
	var edited []string
	texts := make([]string, len(additions))
	for i, a := range additions {
		var paths []string
		texts[i], paths = wordsAndPaths(a)
		for _, p := range paths {
			if _, isSynced := tree[p]; !isSynced && !quotes.IsOwnPage(l, p) {
				edits = append(edits, Leak{Source: p, Path: a.Path, Commit: a.Commit})
				edited = append(edited, p)
			}
		}
		if len(redact.KeysIn(texts[i])) > 0 {
			leaks = append(leaks, Leak{Path: a.Path, Commit: a.Commit, Key: true})
		}
	}
	private := s.Vault.Private(edited...)
	leaks = append(leaks, slices.DeleteFunc(edits, func(l Leak) bool { return !private[l.Source] })...)

	notes := quotes.List(s.Vault)
	ignored, err := s.repo().Ignored(ctx, notes.Private)
	if err != nil {
		return nil, err
	}
	// A note that is only held back was meant to be synced as far as it has been.
	var syncedVersions []string
	for _, p := range without(notes.Private, ignored) {
		text, _ := s.repo().Read(ctx, tree[p]) // "" if it was never synced
		syncedVersions = append(syncedVersions, text)
	}
	finder := quotes.Finder{Private: notes.Read(notes.Private), Public: notes.PublicTexts(syncedVersions...)}
	for i, found := range finder.Find(texts...) {
		for _, q := range found {
			leaks = append(leaks, Leak{Source: q.Source, Path: additions[i].Path, Commit: additions[i].Commit})
		}
	}
	return leaks, nil
}

// wordsAndPaths returns the words of an addition, and the files whose lines its records hold.
func wordsAndPaths(a git.Addition) (string, []string) {
	if !vault.IsRecordFile(a.Path) {
		return a.Text, nil
	}
	var words strings.Builder
	var paths []string
	for line := range strings.Lines(a.Text) {
		record := vault.RecordLine{File: a.Path, Line: line}
		words.WriteString(record.Words())
		change, _ := record.Change()
		paths = append(paths, change.Paths()...)
	}
	return words.String(), paths
}

const liveWithIt = "leave it"

// AskAboutLeaks files the ask through which the user can accept them.
func (s Syncer) AskAboutLeaks(leaks []Leak) (vault.Change, error) {
	return s.Desk.FileOnce(desk.Ask{
		Type: LeakAsk, From: vault.Chief, Key: desk.Occurrence(LeakAsk, s.Vault.Host, fmt.Sprint(leaks)),
		Question: "The history of your git remote holds text that was meant to stay off it. Leave it there?",
		Facts: []desk.Fact{
			{
				Label: "Where",
				Text:  "`chief doctor` on " + s.Vault.Host + " names " + prose.Count(len(leaks), "place") + ".",
			},
			{Label: "Otherwise", Text: LeakRemedy},
		},
		Options: []desk.Option{{Label: "Leave it, and stop reporting it", Sends: liveWithIt}},
	}, 365)
}

// LeakHandler acts on that ask.
func (s Syncer) LeakHandler() desk.Handler {
	return desk.Handler{Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
		if !slices.Contains(n.Chosen(answer), liveWithIt) {
			return "`chief doctor` reports it for as long as it is there", nil
		}
		search, _, _ := s.leakSearches().Get("leaks") // a damaged one is done again
		search.Accepted = true
		return "it is no longer reported", s.leakSearches().Put("leaks", search)
	}}
}
