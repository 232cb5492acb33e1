package vault

import (
	"chief/internal/brain/markdown"
	"cmp"
	"path"
	"slices"
	"strings"
)

// Attach saves a file that is not a note, and returns its path. The same file twice is one.
// The caller's note, which embeds it, is what the log shows.
func (v *Vault) Attach(name string, data []byte) (string, error) {
	ext := strings.ToLower(FileName(strings.TrimPrefix(path.Ext(name), ".")))
	// Obsidian would show or run these as the user's own.
	if ext == "" || slices.Contains([]string{"md", "markdown", "canvas", "base"}, ext) {
		ext = strings.TrimPrefix(ext+".txt", ".")
	}
	stem := cmp.Or(FileName(markdown.Clip(strings.TrimSuffix(name, path.Ext(name)), 60)), "file")
	p := path.Join(v.Layout.Folders.Notes, "attachments", stem+" "+Sum(string(data))[:8]+"."+ext)
	return p, v.Locked(func() error {
		staged, err := v.stage([]*file{{path: p, exists: true, after: string(data)}})
		defer staged.discard()
		if err != nil {
			return err
		}
		return v.publish([]*file{{path: p, exists: true}}, staged)
	})
}
