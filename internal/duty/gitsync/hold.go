package gitsync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// HoldAsk is the type of the ask about files that are held back.
const HoldAsk = "sync-hold"

const (
	letThrough = "sync it"
	keepBack   = "keep it here"
	restore    = "restore"
	// This many deletions at once are a mass, and so is half of a smaller vault.
	massDeletion = 20
	maxFile      = 50 << 20
)

// hold is what such an ask is about. The note only selects what to do with it.
type hold struct {
	Paths   []string `json:"paths"`
	Allowed bool     `json:"allowed,omitempty"`
}

func (s Syncer) holds() spool.Dir[hold] {
	return spool.Dir[hold](filepath.Join(s.Vault.StateDir, "sync", "holds"))
}

// screen finds the edits that must not go out unasked.
func (s Syncer) screen(ctx context.Context, edits []git.Edit) (asks []desk.Ask, held []string, err error) {
	standing := map[string]bool{}
	holdBack := func(a desk.Ask, cause string, paths ...string) {
		a.Type, a.From, a.Key = HoldAsk, vault.Chief, desk.Occurrence(append([]string{HoldAsk, s.Vault.Host, cause}, paths...)...)
		standing[a.Key] = true
		if h, known, _ := s.holds().Get(a.Key); !h.Allowed {
			if held = append(held, paths...); !known {
				asks, err = append(asks, a), errors.Join(err, s.holds().Put(a.Key, hold{Paths: paths}))
			}
		}
	}
	// An answer counts for one occasion: the next is asked about again.
	defer func() {
		for _, key := range s.holds().Names() {
			if !standing[key] {
				err = errors.Join(err, s.holds().Remove(key))
			}
		}
	}()
	var deleted, added []string
	for _, e := range edits {
		if e.New {
			added = append(added, path.Base(e.Path))
		}
		if why, keys := s.suspect(ctx, e); why != "" {
			holdBack(desk.Ask{
				Question: fmt.Sprintf("%s %s. Sync it?", markdown.Clip(e.Path, 200), why), Facts: []desk.Fact{{Label: "Meanwhile", Text: "It stays on " + s.Vault.Host + " only."}},
				Options: []desk.Option{{Label: "Keep it off the remote", Sends: keepBack}, {Label: "Sync it", Sends: letThrough}},
			}, fmt.Sprint(why, keys), e.Path)
		}
	}
	folded := s.folded(edits)
	// While a fold is held back, the notes that went into it stay on the remote.
	if slices.ContainsFunc(held, s.isOld) {
		for _, e := range edits {
			if e.Deleted && folded[e.Path] {
				held = append(held, e.Path)
			}
		}
	}
	for _, e := range edits {
		if e.Deleted && !folded[e.Path] && !e.New && !s.Vault.Exists(e.Path) && !slices.Contains(added, path.Base(e.Path)) && !vault.Within(e.Path, s.Vault.Layout.Inbox()) && !vault.Within(e.Path, s.Vault.Layout.Outbox()) {
			deleted = append(deleted, e.Path)
		}
	}
	if len(deleted) >= massDeletion/2 {
		if tree, _ := s.repo().Tree(ctx, "HEAD"); len(deleted) >= min(massDeletion, len(tree)/2) {
			holdBack(desk.Ask{
				Question: fmt.Sprintf("%d files were deleted on %s. Delete them everywhere?", len(deleted), s.Vault.Host),
				Facts:    []desk.Fact{{Label: "Among them", Text: markdown.Clip(strings.Join(deleted, ", "), 600)}},
				Options:  []desk.Option{{Label: "Bring them back", Sends: restore}, {Label: "Delete them everywhere", Sends: letThrough}},
			}, "deleted", deleted...)
		}
	}
	return asks, held, err
}

func (s Syncer) isOld(p string) bool {
	return s.Vault.Layout.IsLog(p) || vault.Within(p, s.Vault.Layout.Archive())
}

// folded lists the logs and archived notes that a logged change took away, if any is among the deletions.
func (s Syncer) folded(edits []git.Edit) map[string]bool {
	paths := map[string]bool{}
	if slices.ContainsFunc(edits, func(e git.Edit) bool { return e.Deleted && s.isOld(e.Path) }) {
		changes, _ := s.Vault.Log(1000) // the user is asked then
		for _, c := range changes {
			for _, f := range c.Files {
				paths[f.Path] = paths[f.Path] || f.Removed && s.isOld(f.Path)
			}
		}
	}
	return paths
}

// suspect says why a file should not go out unasked, if it should not.
func (s Syncer) suspect(ctx context.Context, e git.Edit) (why string, keys []string) {
	info, err := os.Lstat(s.Vault.Abs(e.Path))
	if err != nil || !info.Mode().IsRegular() || vault.Within(e.Path, ".chief") {
		return "", nil
	} else if info.Size() > maxFile {
		return "is over 50 MB, which a git host may refuse for good", nil
	}
	var data []byte
	if f, err := os.Open(s.Vault.Abs(e.Path)); err == nil {
		defer f.Close()
		data, _ = io.ReadAll(io.LimitReader(f, 1<<20))
	}
	text, mask := string(data), redact.Keys
	if !vault.IsNote(path.Base(e.Path)) && !vault.Within(e.Path, ".github") {
		mask = redact.All // prose is not settings
	}
	if keys = redact.KeysIn(text); len(keys) > 0 && !e.New {
		synced, _ := s.repo().Read(ctx, git.File{ID: "HEAD:" + e.Path}) // unread, every key counts as new
		keys = slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(synced, key) })
	}
	switch binary := strings.Contains(text, "\x00"); {
	case strings.Contains(text, "<<<<<<< ") && hasMarkers(text):
		return "holds git's conflict markers", keys
	case !binary && len(keys) > 0, e.New && (credentialName.MatchString(path.Base(e.Path)) || !binary && mask(text) != text):
		return "looks like it holds a credential", keys
	case e.New && strings.Contains(e.Path, heldAside):
		return "was held back here while another machine changed the original", keys
	}
	return "", nil
}

var credentialName = regexp.MustCompile(`(?i)^(\.env(\..*)?|\.netrc|\.npmrc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|.*\.(pem|p12|pfx|kdbx))$`)

// hasMarkers leaves alone a note that shows them in code.
func hasMarkers(text string) bool {
	lines := markdown.Parse(text).Lines
	starts := func(mark string) bool {
		return slices.ContainsFunc(lines, func(l markdown.Line) bool { return strings.HasPrefix(l.Prose, mark) })
	}
	return starts("<<<<<<< ") && starts(">>>>>>> ")
}

// HoldHandler acts on the user's choice.
func (s Syncer) HoldHandler() desk.Handler {
	return desk.Handler{
		Deliver: func(n desk.Note, answer desk.Answer) (string, error) {
			h, found, _ := s.holds().Get(n.Key)
			switch chosen := n.Chosen(answer); {
			case len(chosen) == 0 || !found:
				return "", desk.Refusal("only a box can decide this, on the machine that asked")
			case chosen[0] == letThrough:
				return "it goes out with the next sync", s.holds().Put(n.Key, hold{h.Paths, true})
			case chosen[0] == restore:
				gone := slices.DeleteFunc(h.Paths, s.Vault.Exists)
				if len(gone) > 0 {
					if err := s.Vault.Locked(func() error { return s.repo().Restore(context.Background(), gone) }); err != nil {
						return "", desk.Refusal(err.Error())
					}
				}
				return fmt.Sprintf("restored %d files", len(gone)), s.holds().Remove(n.Key)
			}
			return "it stays on this machine", nil
		},
		Moot: func(n desk.Note) string {
			h, _, _ := s.holds().Get(n.Key)
			if state := s.State(); state.Error == "" && state.Tried.After(n.Created) && !slices.ContainsFunc(h.Paths, func(p string) bool { return slices.Contains(state.Held, p) }) {
				return "nothing is held back any more"
			}
			return ""
		},
	}
}
