package gitsync

import (
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/quotes"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// The last check before a commit: nothing that chief wrote may carry the words of a private file.
// Most writers know that as they write. This catches a file that became private afterwards.

// readPending reads the records that are not committed yet.
func (c *screening) readPending() {
	for _, e := range c.edits {
		if e.Deleted || !vault.IsRecordFile(e.Path) {
			continue
		}
		for _, line := range c.uncommittedLines(e) {
			record := vault.RecordLine{File: e.Path, Line: strings.TrimSuffix(line, "\n")}
			c.records = append(c.records, record)
			if change, isChange := record.Change(); isChange {
				c.changes = append(c.changes, c.Vault.WithWords(change))
			}
		}
	}
}

func (c *screening) uncommittedLines(e git.Edit) []string {
	data, _ := os.ReadFile(c.Vault.Abs(e.Path)) // git cannot commit it then either
	return newLines(c.committed(e), string(data))
}

func (c *screening) committed(e git.Edit) string {
	if e.New {
		return ""
	}
	return c.repo().Committed(c.ctx, e.Path)
}

// written is what is not committed of a note that chief wrote in, and what of that the user dictated.
type written struct{ path, text, typed string }

func (c *screening) holdQuotes() error {
	if len(c.edits) == 0 {
		return nil
	}
	var touched []string
	for _, change := range c.changes {
		touched = append(touched, change.Paths()...)
	}
	private := c.Vault.Private(touched...)
	notes := quotes.List(c.Vault)
	sources := c.formerLines(private)
	if len(notes.Private)+len(sources)+len(private) == 0 {
		return nil
	}
	outgoing := c.writtenByChief(private)
	var texts []string
	for _, w := range outgoing {
		texts = append(texts, w.text)
	}
	for _, record := range c.records {
		texts = append(texts, record.Words())
	}
	found := c.finder(notes, sources, outgoing).Find(texts...)
	if err := c.holdQuotingNotes(outgoing, found); err != nil {
		return err
	}
	if err := c.endHolds(func(h hold) bool { return h.Reason == forQuoting }); err != nil {
		return err
	}
	return c.withholdRecords(c.Vault.Private(touched...), found[len(outgoing):])
}

// formerLines returns private lines that their own notes may no longer hold.
func (c *screening) formerLines(private vault.PathSet) []quotes.Note {
	var lines []quotes.Note
	for _, h := range c.earlier {
		for _, q := range h.Quotes {
			lines = append(lines, quotes.Note{Path: q.Source, Text: q.Line})
		}
	}
	for _, change := range c.changes {
		for _, f := range change.Files {
			if !private[f.Path] || quotes.IsOwnPage(c.Vault.Layout, f.Path) || c.heldForQuoting(f.Path) {
				continue
			}
			for _, h := range f.Hunks {
				lines = append(lines, quotes.Note{Path: f.Path, Text: h.Old})
			}
		}
	}
	return lines
}

func (c *screening) heldForQuoting(p string) bool {
	for _, h := range c.earlier {
		if h.Reason == forQuoting && slices.Contains(h.Paths, p) {
			return true
		}
	}
	return false
}

// writtenByChief leaves out what the user typed, in an editor or in a command. That is theirs to sync.
func (c *screening) writtenByChief(private vault.PathSet) []written {
	wroteIn := vault.PathSet{}
	for _, change := range c.changes {
		movesPrivateText := slices.ContainsFunc(change.Paths(), func(p string) bool { return private[p] })
		if change.Actor == vault.User && !movesPrivateText {
			continue
		}
		for _, p := range change.Paths() {
			wroteIn[p] = true
		}
	}
	var all []written
	for _, e := range c.edits {
		if e.Deleted || c.held[e.Path] || !vault.IsNote(path.Base(e.Path)) || c.Vault.Layout.IsLog(e.Path) {
			continue
		}
		isWhollyChiefs := c.heldForQuoting(e.Path) || quotes.IsOwnPage(c.Vault.Layout, e.Path) && !c.isMessage(e.Path)
		if !isWhollyChiefs && !wroteIn[e.Path] {
			continue
		}
		w := written{path: e.Path, text: strings.Join(c.uncommittedLines(e), "")}
		if !isWhollyChiefs {
			// The user may have edited chief's lines since, so all that is new counts.
			w.typed = c.typedByUser(e.Path)
		}
		all = append(all, w)
	}
	return all
}

// typedByUser returns the text that the user's own commands added to a note.
func (c *screening) typedByUser(p string) string {
	var text strings.Builder
	for _, change := range c.changes {
		if change.Actor != vault.User || len(change.Files) != 1 || change.Files[0].Path != p {
			continue
		}
		for _, h := range change.Files[0].Hunks {
			if h.Old == "" {
				text.WriteString(h.New)
			}
		}
	}
	return text.String()
}

func (c *screening) isMessage(p string) bool {
	if !vault.Within(p, c.Vault.Layout.Folders.Desk) {
		return false
	}
	n, err := c.Desk.Read(p)
	return err == nil && n.Body != "" && path.Dir(p) == c.Vault.Layout.Outbox()
}

func (c *screening) finder(notes quotes.Notes, former []quotes.Note, outgoing []written) quotes.Finder {
	isOutgoing := vault.PathSet{}
	var typed []string
	for _, w := range outgoing {
		isOutgoing[w.path] = true
		typed = append(typed, w.typed)
	}
	notes.Private = slices.DeleteFunc(notes.Private, func(p string) bool { return isOutgoing[p] })
	notes.Public = slices.DeleteFunc(notes.Public, func(p string) bool { return isOutgoing[p] })
	// A private journal may repeat an earlier brief, whose words are on the remote already.
	edited := vault.PathSet{}
	for _, e := range c.edits {
		edited[e.Path] = true
	}
	syncedPages := slices.DeleteFunc(notes.Pages, func(p string) bool { return edited[p] })
	private := func(yield func(quotes.Note) bool) {
		for _, note := range former {
			if !yield(note) {
				return
			}
		}
		notes.Read(notes.Private)(yield)
	}
	public := func(yield func(string) bool) {
		for _, e := range c.edits {
			if vault.IsNote(path.Base(e.Path)) && !yield(c.committed(e)) {
				return
			}
		}
		for page := range notes.Read(syncedPages) {
			if !yield(page.Text) {
				return
			}
		}
		notes.PublicTexts(typed...)(yield)
	}
	return quotes.Finder{Private: private, Public: public}
}

// holdQuotingNotes asks about each note of the user's, and once about chief's pages. An ask just stays here.
func (c *screening) holdQuotingNotes(outgoing []written, found [][]quotes.Quote) error {
	pages := hold{Reason: forQuoting}
	for i, w := range outgoing {
		if len(found[i]) == 0 {
			continue
		}
		h := hold{Paths: []string{w.path}, Reason: forQuoting, Quotes: found[i]}
		var ask desk.Ask
		switch {
		case vault.Within(w.path, c.Vault.Layout.Folders.Desk):
		case quotes.IsOwnPage(c.Vault.Layout, w.path):
			pages.Paths = append(pages.Paths, w.path)
			pages.Quotes = append(pages.Quotes, found[i]...)
			continue
		default:
			ask = c.quotingAsk(h)
		}
		if err := c.holdBack(ask, string(forQuoting), h); err != nil {
			return err
		}
	}
	if len(pages.Paths) == 0 {
		return nil
	}
	return c.holdBack(c.quotingAsk(pages), string(forQuoting), pages)
}

func (c *screening) quotingAsk(h hold) desk.Ask {
	what := markdown.Clip(h.Paths[0], 200)
	if more := len(h.Paths) - 1; more > 0 {
		what += ", like " + prose.Count(more, "other page") + ","
	}
	ask := c.keepOrSyncAsk(what + " quotes a note that is kept off the remote. Sync it?")
	ask.Facts = append(ask.Facts, desk.Fact{Label: "It quotes", Text: markdown.Link(h.Quotes[0].Source, "")})
	return ask
}

// withholdRecords takes the words out of each record that quotes a private note or is about one.
func (c *screening) withholdRecords(private vault.PathSet, found [][]quotes.Quote) error {
	var withheld []vault.RecordLine
	var ids []string
	for i, record := range c.records {
		change, isChange := record.Change()
		isPrivate := len(found[i]) > 0 || slices.ContainsFunc(change.Paths(), func(p string) bool { return private[p] })
		// Merging a month's logs copies the lines of earlier changes.
		copiesLog := slices.ContainsFunc(change.Paths(), c.Vault.Layout.IsLog) &&
			slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(record.Line, "`"+id+"`") })
		if change.Private || !isPrivate && !copiesLog {
			continue
		}
		withheld = append(withheld, record)
		if isChange {
			ids = append(ids, change.ID)
		}
	}
	if len(withheld) == 0 {
		return nil
	}
	var logs []string
	for _, e := range c.edits {
		if !e.Deleted && c.Vault.Layout.IsLog(e.Path) {
			logs = append(logs, e.Path)
		}
	}
	return c.Vault.Withhold(withheld, logs)
}
