package gitsync

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// A backup that is copied over the vault looks to git like edits, and syncing them would take the
// newer work from every machine.

// recentCommits is how far back an older version of a file is looked for.
const recentCommits = "--max-count=1000"

// holdOlderCopy mends the records that lost their end, and holds back the notes of such a copy.
func (c *screening) holdOlderCopy() error {
	lost, err := c.mendRecords()
	if err != nil {
		return err
	}
	c.readPending()
	edited := vault.PathSet{}
	for _, e := range c.edits {
		edited[e.Path] = true
	}
	// The signs go as the records are mended, so the hold stands until its files are settled.
	for key, h := range c.earlier {
		for _, p := range h.Paths {
			if h.Reason == forOlderCopy && edited[p] {
				c.standing[key] = true
				if !h.Allowed {
					c.held[p] = true
				}
			}
		}
	}
	paths, err := c.olderFiles(lost)
	if len(paths) == 0 || err != nil {
		return err
	}
	h := hold{Paths: paths, Reason: forOlderCopy}
	err = c.holdBack(desk.Ask{
		Question: "The vault on " + c.Vault.Host + " looks restored from an older copy. Bring the newer notes back?",
		Facts: []desk.Fact{
			{Label: "Missing or older here", Text: markdown.Clip(strings.Join(paths, ", "), 600)},
			{Label: "Meanwhile", Text: "The remote and your other machines keep the newer versions."},
		},
		Options: []desk.Option{
			{Label: "Bring the newer notes back", Sends: restore},
			{Label: "Go back to the older copy everywhere", Sends: letThrough},
		},
	}, string(forOlderCopy), h)
	c.olderCopy = paths
	return err
}

// inOlderCopy reports whether a file is covered by the question about an older copy.
func (c *screening) inOlderCopy(p string) bool {
	for key, h := range c.earlier {
		if h.Reason == forOlderCopy && c.standing[key] && slices.Contains(h.Paths, p) {
			return true
		}
	}
	return slices.Contains(c.olderCopy, p)
}

// lostRecords says what mendRecords found.
type lostRecords struct {
	some bool
	// ownShortened is the surest sign, since only this machine writes its own records.
	ownShortened bool
}

// mendRecords puts back the lines that append-only files have lost from their end.
func (c *screening) mendRecords() (lost lostRecords, err error) {
	for i, e := range c.edits {
		isAppendOnly := vault.IsRecordFile(e.Path) || c.Vault.Layout.IsLog(e.Path) && !e.Deleted
		if e.New || !isAppendOnly || e.Deleted && c.Vault.Exists(e.Path) {
			continue
		}
		committed := c.repo().Committed(c.ctx, e.Path)
		data, err := os.ReadFile(c.Vault.Abs(e.Path))
		if err != nil && !e.Deleted {
			return lost, err
		}
		if !lostItsEnd(committed, string(data)) {
			continue
		}
		mended := ended(committed) + strings.Join(newLines(committed, string(data)), "")
		if err := c.Vault.ReplaceRecords(e.Path, mended); err != nil {
			return lost, err
		}
		lost.some = true
		// A file that was deleted and begun again does not start as it did.
		firstLine, _, _ := strings.Cut(committed, "\n")
		if strings.HasPrefix(string(data), firstLine) && strings.HasSuffix(e.Path, "--"+c.Vault.Host+".jsonl") {
			lost.ownShortened = true
		}
		c.edits[i].Deleted = false
	}
	if lost.some {
		c.edits, err = c.repo().Edits(c.ctx)
	}
	return lost, err
}

func lostItsEnd(committed, now string) bool {
	committed = strings.TrimRight(committed, "\r\n")
	lastLine := committed[strings.LastIndexByte(committed, '\n')+1:]
	return !strings.Contains(now, lastLine)
}

// newLines returns the lines of a text that an earlier one lacks, each with its line end.
func newLines(earlier, text string) []string {
	known := map[string]bool{}
	for line := range strings.Lines(ended(earlier)) {
		known[line] = true
	}
	var lines []string
	for line := range strings.Lines(ended(text)) {
		if !known[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

// olderFiles returns the files that an older copy has deleted or put back, if the edits look like one.
func (c *screening) olderFiles(lost lostRecords) ([]string, error) {
	byChief := vault.PathSet{}
	for _, change := range c.changes {
		for _, p := range change.Paths() {
			byChief[p] = true
		}
	}
	var deleted, modified, builtOnOlder []string
	for _, e := range c.edits {
		isOwn := vault.IsRecordFile(e.Path) || vault.Within(e.Path, ".obsidian")
		switch {
		case e.New || isOwn || c.inOlderCopy(e.Path):
		case e.Deleted && !byChief[e.Path] && !c.Vault.Exists(e.Path):
			deleted = append(deleted, e.Path)
		case !e.Deleted && !c.Vault.Layout.IsLog(e.Path) && (lost.ownShortened || !byChief[e.Path]):
			modified = append(modified, e.Path)
		case !e.Deleted && lost.some && c.changedAnOlderVersion(e.Path):
			builtOnOlder = append(builtOnOlder, e.Path)
		}
	}
	// An edit to an ignored file does not go out, so it takes nothing from the other machines.
	ignored, err := c.repo().Ignored(c.ctx, modified)
	if err != nil {
		return nil, err
	}
	modified = slices.DeleteFunc(modified, func(p string) bool { return slices.Contains(ignored, p) })
	if lost.ownShortened {
		return append(deleted, modified...), nil
	}
	if len(modified) == 0 && !lost.some {
		return nil, nil
	}
	history, err := c.repo().Revisions(c.ctx, recentCommits, "HEAD")
	if err != nil {
		return nil, err
	}
	certain := lost.some
	// A copy without the files' times rewrites them all.
	allRewritten := c.Vault.Stamp(vault.ConfigFile) != c.State().Settings
	var reverted []string
	for _, p := range modified {
		at := c.olderVersion(c.ctx, history, p)
		if at < 0 {
			continue
		}
		reverted = append(reverted, p)
		// A tick that is taken off again also gives an older version, but not with its old time.
		hasOldTime := c.Vault.Stamp(p).Modified < history[at].Time.UnixNano()
		certain = certain || hasOldTime || allRewritten && addedSince(history, at, deleted)
	}
	if !certain {
		return nil, nil
	}
	return slices.Concat(deleted, reverted, builtOnOlder), nil
}

// changedAnOlderVersion reports whether chief's first change to a file began from a version before the committed one.
func (c *screening) changedAnOlderVersion(p string) bool {
	var startedFrom string
	for _, change := range c.changes {
		for _, f := range change.Files {
			if f.Path == p && startedFrom == "" {
				startedFrom = f.Before
			}
		}
	}
	if startedFrom == vault.Sum(c.repo().Committed(c.ctx, p)) {
		return false
	}
	versions, _ := c.repo().Revisions(c.ctx, "--max-count=20", "HEAD", "--", p) // the check goes on without them
	return slices.ContainsFunc(versions, func(version git.Revision) bool {
		text, err := c.repo().Read(c.ctx, git.File{ID: version.Before})
		return err == nil && version.Before != "" && vault.Sum(text) == startedFrom
	})
}

// olderVersion returns the place in the history where the file as it is now was replaced, or -1.
func (s Syncer) olderVersion(ctx context.Context, history []git.Revision, p string) int {
	wasEdited := slices.ContainsFunc(history, func(r git.Revision) bool { return r.Path == p && r.Before != "" })
	if !wasEdited {
		return -1
	}
	id := s.repo().IDOnDisk(ctx, p)
	return slices.IndexFunc(history, func(r git.Revision) bool { return r.Path == p && r.Before == id && id != "" })
}

// addedSince reports whether one of the notes is newer than the version that history[at] replaced.
func addedSince(history []git.Revision, at int, notes []string) bool {
	older := history[at]
	for i, r := range history {
		if i > at && r.Path == older.Path {
			return false
		}
		if r.Before == "" && slices.Contains(notes, r.Path) && vault.IsNote(path.Base(r.Path)) &&
			!r.Time.Before(older.Time) {
			return true
		}
	}
	return false
}

// bringBack restores the held files from the last commit. What was written in one since is kept beside it.
func (s Syncer) bringBack(ctx context.Context, h hold) (receipt string, err error) {
	var paths, keptBeside []string
	err = s.Vault.Locked(func() error {
		history, err := s.repo().Revisions(ctx, recentCommits, "HEAD")
		if err != nil {
			return err
		}
		for _, p := range h.Paths {
			committed := s.repo().Resolve(ctx, "HEAD:"+p)
			exists := s.Vault.Exists(p)
			if committed == "" || exists && (h.Reason != forOlderCopy || s.repo().IDOnDisk(ctx, p) == committed) {
				continue
			}
			paths = append(paths, p)
			if !exists || s.olderVersion(ctx, history, p) >= 0 {
				continue
			}
			if err := s.renameBeside(ctx, p, " (conflicted copy restored "+vault.NewID(4)+")"); err != nil {
				return err
			}
			keptBeside = append(keptBeside, p)
		}
		if len(paths) == 0 {
			return nil
		}
		return s.repo().Restore(ctx, paths)
	})
	receipt = "restored " + prose.Count(len(paths), "file")
	if len(keptBeside) > 0 {
		receipt += "; your later edits are in a copy beside " + markdown.Clip(strings.Join(keptBeside, ", "), 300)
	}
	return receipt, err
}
