package gitsync

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// screening is one check of the edits before they are committed. It finds those that must not go out unasked.
type screening struct {
	Syncer
	ctx   context.Context
	edits []git.Edit
	// earlier are the holds from before this check, and standing the keys of those that still apply.
	earlier   map[string]hold
	standing  map[string]bool
	held      vault.PathSet
	asks      []desk.Ask
	olderCopy []string // the files that this check found to be from a backup
	// ignoredEdits are the edited files that git tracks and ignores.
	ignoredEdits []string
	// records are the lines that are not committed yet, and changes the changes among them.
	records []vault.RecordLine
	changes []vault.Change
}

func (s Syncer) newScreening(ctx context.Context) *screening {
	return &screening{Syncer: s, ctx: ctx, standing: map[string]bool{}, held: vault.PathSet{}}
}

// run needs the vault's lock.
func (c *screening) run() (err error) {
	c.earlier = c.allHolds()
	c.edits, err = c.repo().Edits(c.ctx)
	if err != nil {
		return err
	}
	// In this order: what the first checks hold back is private to the last.
	checks := []func() error{
		c.holdOlderCopy, c.holdIgnored, c.holdFormerlyIgnored, c.holdSuspects, c.holdMassDeletion, c.holdQuotes,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return c.endHolds(func(hold) bool { return true })
}

// passed lists the edits that may be committed.
func (c *screening) passed() []string {
	var paths []string
	for _, e := range c.edits {
		isEvicted := e.Deleted && c.Vault.Exists(e.Path)
		if !c.held[e.Path] && !isEvicted {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// holdBack keeps files from the commit, unless the user has let them through. It asks once for
// each occasion. An ask with no question is not filed.
func (c *screening) holdBack(a desk.Ask, occasion string, h hold) error {
	a.Type = HoldAsk
	a.From = vault.Chief
	if a.Key == "" {
		a.Key = c.holdKey(occasion, h.Paths...)
	}
	c.standing[a.Key] = true
	earlier, known := c.earlier[a.Key]
	if earlier.Allowed {
		return nil
	}
	for _, p := range h.Paths {
		c.held[p] = true
	}
	if known && slices.Equal(earlier.Quotes, h.Quotes) && slices.Equal(earlier.Paths, h.Paths) {
		return nil
	}
	if !known && a.Question != "" {
		c.asks = append(c.asks, a)
	}
	return c.holds().Put(a.Key, h)
}

func (c *screening) holdKey(occasion string, paths ...string) string {
	return desk.Occurrence(append([]string{HoldAsk, c.Vault.Host, occasion}, paths...)...)
}

// endHolds forgets some of the holds that no longer apply. An answer counts for one occasion.
func (c *screening) endHolds(checked func(hold) bool) error {
	for key, h := range c.earlier {
		if c.standing[key] || !checked(h) {
			continue
		}
		if err := c.holds().Remove(key); err != nil {
			return err
		}
	}
	return nil
}

func (c *screening) keepOrSyncAsk(question string) desk.Ask {
	return desk.Ask{
		Question: question,
		Facts: []desk.Fact{
			{Label: "Meanwhile", Text: "It stays on " + c.Vault.Host + " only, and so do later edits to it."},
		},
		Options: []desk.Option{
			{Label: "Keep it off the remote", Sends: keepBack},
			{Label: "Sync it", Sends: letThrough},
		},
	}
}

// holdIgnored covers the files that git would commit all the same, as they were committed before.
func (c *screening) holdIgnored() error {
	var paths []string
	for _, e := range c.edits {
		if e.Deleted {
			continue
		}
		if vault.HasPrivateName(e.Path) {
			c.held[e.Path] = true
		} else if !vault.Within(e.Path, ".obsidian") { // each sync would set a copy of its settings aside
			paths = append(paths, e.Path)
		}
	}
	ignored, err := c.repo().Ignored(c.ctx, paths)
	for _, p := range ignored {
		c.held[p] = true
	}
	c.ignoredEdits = ignored
	return err
}

// This many deletions at once are a mass, and so is half of a smaller vault.
const massDeletion = 20

func (c *screening) holdMassDeletion() error {
	merged := c.merged()
	// While a month's note is held back, the notes that went into it stay on the remote.
	if slices.ContainsFunc(slices.Collect(maps.Keys(c.held)), c.isOld) {
		maps.Copy(c.held, merged)
	}
	deleted := slices.DeleteFunc(c.deletions(), func(p string) bool { return merged[p] || c.inOlderCopy(p) })
	if len(deleted) < massDeletion/2 {
		return nil
	}
	tree, err := c.repo().Tree(c.ctx, "HEAD")
	if err != nil || len(deleted) < min(massDeletion, len(tree)/2) {
		return err
	}
	return c.holdBack(desk.Ask{
		Question: fmt.Sprintf("%d files were deleted on %s. Delete them everywhere?", len(deleted), c.Vault.Host),
		Facts:    []desk.Fact{{Label: "Among them", Text: markdown.Clip(strings.Join(deleted, ", "), 600)}},
		Options: []desk.Option{
			{Label: "Bring them back", Sends: restore},
			{Label: "Delete them everywhere", Sends: letThrough},
		},
	}, "deleted", hold{Paths: deleted, Reason: forDeletion})
}

// deletions lists the files that are gone, but for moved ones and open asks.
func (c *screening) deletions() []string {
	added := map[string]bool{}
	for _, e := range c.edits {
		if e.New {
			added[path.Base(e.Path)] = true
		}
	}
	var deleted []string
	for _, e := range c.edits {
		isGone := e.Deleted && !e.New && !c.Vault.Exists(e.Path)
		if isGone && !added[path.Base(e.Path)] && !c.isOpenDeskFile(e.Path) {
			deleted = append(deleted, e.Path)
		}
	}
	return deleted
}

func (s Syncer) isOpenDeskFile(p string) bool {
	return vault.Within(p, s.Vault.Layout.Inbox()) || vault.Within(p, s.Vault.Layout.Outbox())
}

func (s Syncer) isOld(p string) bool {
	return s.Vault.Layout.IsLog(p) || vault.Within(p, s.Vault.Layout.Archive())
}

// merged returns the deleted logs and archived notes that a logged change merged into a month's note.
func (c *screening) merged() vault.PathSet {
	deleted := vault.PathSet{}
	for _, e := range c.edits {
		if e.Deleted && c.isOld(e.Path) {
			deleted[e.Path] = true
		}
	}
	merged := vault.PathSet{}
	if len(deleted) == 0 {
		return merged
	}
	changes, _ := c.Vault.Log(1000) // the user is asked then
	for _, change := range changes {
		for _, f := range change.Files {
			if f.Removed && deleted[f.Path] {
				merged[f.Path] = true
			}
		}
	}
	return merged
}
