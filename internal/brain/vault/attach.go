package vault

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
)

const (
	attachments = "attachments"
	trash       = ".trash" // Obsidian's own
)

// mark is in the name of a file that Attach saved, and so in none of the user's.
func mark(data []byte) string { return " " + Sum(string(data))[:8] + "." }

// Attach saves a file that is not a note, and returns its path. The same file twice is one.
// The caller's note, which embeds it, is what the log shows.
func (v *Vault) Attach(name string, data []byte) (string, error) {
	ext := strings.ToLower(FileName(strings.TrimPrefix(path.Ext(name), ".")))
	// Obsidian would show or run these as the user's own.
	if ext == "" || slices.Contains([]string{"md", "markdown", "canvas", "base"}, ext) {
		ext = strings.TrimPrefix(ext+".txt", ".")
	}
	stem := cmp.Or(FileName(markdown.Clip(strings.TrimSuffix(name, path.Ext(name)), 60)), "file")
	p := path.Join(v.Layout.Folders.Notes, attachments, stem+mark(data)+ext)
	return p, v.Locked(func() error {
		staged, err := v.stage([]*file{{path: p, exists: true, after: string(data)}})
		defer staged.discard()
		if err != nil {
			return err
		}
		return v.publish([]*file{{path: p, exists: true}}, staged)
	})
}

// followEmbeds moves to the trash each attached file whose last embed an undo took away, and
// brings back each that it embedded again.
func (v *Vault) followEmbeds(undo Change) (err error) {
	for _, edit := range undo.Files {
		for _, h := range edit.Hunks {
			for _, p := range v.embedded(h.Old) {
				if data, _ := v.root.ReadFile(p); strings.Contains(p, mark(data)) &&
					!v.mentions(strings.TrimSpace(mark(data))) {
					err = errors.Join(err, v.move(p, path.Join(trash, path.Base(p))))
				}
			}
			for _, p := range v.embedded(h.New) {
				if from := path.Join(trash, path.Base(p)); !v.Exists(p) && v.Exists(from) {
					err = errors.Join(err, v.move(from, p))
				}
			}
		}
	}
	return err
}

func (v *Vault) embedded(text string) (paths []string) {
	for line := range strings.Lines(text) {
		if p := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "![["),
			"]]"); path.Dir(p) == path.Join(v.Layout.Folders.Notes, attachments) {
			paths = append(paths, p)
		}
	}
	return paths
}

// mentions reports whether any note or canvas outside the log holds a text, or may.
func (v *Vault) mentions(text string) (found bool) {
	err := fs.WalkDir(v.root.FS(), ".", func(p string, e fs.DirEntry, err error) error {
		_, evicted := evictedName(path.Base(p))
		switch {
		case err != nil:
		case e.IsDir() && p != "." && (p == v.Layout.Folders.Log || e.Name()[0] == '.'):
			err = fs.SkipDir
		case e.Type().IsRegular() && (IsNote(p) || path.Ext(p) == ".canvas" || evicted):
			var data []byte
			data, err = v.root.ReadFile(p)
			found = found || evicted || strings.Contains(string(data), text)
		}
		return err
	})
	return found || err != nil
}

func (v *Vault) move(from, to string) error {
	err := v.root.MkdirAll(path.Dir(to), 0o755)
	if err == nil {
		err = v.root.Rename(from, to)
	}
	if err != nil {
		return fmt.Errorf("move %s: %w; move it by hand", from, err)
	}
	return nil
}
