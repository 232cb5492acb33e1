package gitsync

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

const maxFile = 50 << 20

// holdSuspects holds back each file that should not go out unasked for what it holds itself.
func (c *screening) holdSuspects() error {
	for _, e := range c.edits {
		if c.held[e.Path] && !c.inOlderCopy(e.Path) {
			continue
		}
		why, keys, err := c.suspect(e)
		if err != nil {
			return err
		}
		if why == "" {
			continue
		}
		ask := c.keepOrSyncAsk(fmt.Sprintf("%s %s. Sync it?", markdown.Clip(e.Path, 200), why))
		if err := c.holdBack(ask, fmt.Sprint(why, keys), hold{Paths: []string{e.Path}}); err != nil {
			return err
		}
	}
	return c.endHolds(func(h hold) bool { return h.Reason == "" })
}

const holdsCredential = "looks like it holds a credential"

// suspect says why a file should not go out unasked, if it should not, and which keys are new in it.
func (c *screening) suspect(e git.Edit) (why string, keys []string, err error) {
	info, missing := os.Lstat(c.Vault.Abs(e.Path))
	if missing != nil || !info.Mode().IsRegular() || vault.Within(e.Path, ".chief") {
		return "", nil, nil
	}
	if info.Size() > maxFile {
		return "is over 50 MB, which a git host may refuse for good", nil, nil
	}
	data, err := os.ReadFile(c.Vault.Abs(e.Path))
	if err != nil {
		return "", nil, fmt.Errorf("check it for credentials before it is synced: %w", err)
	}
	text := string(data)
	keys = redact.KeysIn(text)
	if len(keys) > 0 && !e.New {
		synced := c.repo().Committed(c.ctx, e.Path)
		keys = slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(synced, key) })
	}
	switch {
	case strings.Contains(text, "<<<<<<< ") && hasMarkers(text):
		return "holds git's conflict markers", keys, nil
	case len(keys) > 0, e.New && isCredentialFile(e.Path, text):
		return holdsCredential, keys, nil
	case e.New && strings.Contains(e.Path, heldAside):
		return "was held back here while another machine changed the original", keys, nil
	}
	return "", nil, nil
}

var credentialName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\.env(\..*)?|\.netrc|\.npmrc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|` +
		`credentials(\.json)?|secrets?\.(json|ya?ml|toml)|.*\.(pem|p12|pfx|kdbx))$`)
})

// isCredentialFile goes by a file's name, and in settings, by anything like a password. Prose is not settings.
func isCredentialFile(p, text string) bool {
	if credentialName().MatchString(path.Base(p)) {
		return true
	}
	if vault.IsNote(path.Base(p)) || vault.Within(p, ".github") || strings.Contains(text, "\x00") {
		return false
	}
	return redact.All(text) != text
}

// hasMarkers leaves alone a note that shows them in code.
func hasMarkers(text string) bool {
	lines := markdown.Parse(text).Lines
	starts := func(mark string) bool {
		return slices.ContainsFunc(lines, func(l markdown.Line) bool { return strings.HasPrefix(l.Prose, mark) })
	}
	return starts("<<<<<<< ") && starts(">>>>>>> ")
}
