package quotes

import (
	"iter"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/vault"
)

// Notes are the notes that people wrote in a vault, by whether they are kept off the remote.
type Notes struct {
	vault   *vault.Vault
	Private []string
	Public  []string
	// Pages are those of chief's own pages that are not private.
	Pages []string
}

// List sorts a vault's notes. It leaves out chief's own pages, which only repeat the others.
func List(v *vault.Vault) Notes {
	var all []string
	for _, folder := range v.Scan(func(dir string) bool { return path.Base(dir) != "node_modules" }) {
		for _, entry := range folder.Notes {
			all = append(all, path.Join(folder.Path, entry.Name))
		}
		for _, name := range folder.Conflicts {
			all = append(all, path.Join(folder.Path, name))
		}
	}
	all = slices.DeleteFunc(all, func(p string) bool {
		return vault.Within(p, v.Layout.Folders.Desk) || v.Layout.IsLog(p) || p == v.Layout.Files.BriefTemplate
	})
	slices.Sort(all)
	private := v.Private(all...)
	notes := Notes{vault: v}
	for _, p := range all {
		isOwnPage := IsOwnPage(v.Layout, p)
		switch {
		case !private[p] && !isOwnPage:
			notes.Public = append(notes.Public, p)
		case !private[p]:
			notes.Pages = append(notes.Pages, p)
		case !isOwnPage || isDailyPage(v.Layout, p): // the user writes around the brief
			notes.Private = append(notes.Private, p)
		}
	}
	return notes
}

// IsOwnPage reports whether a note is one that chief compiles from other notes.
func IsOwnPage(l vault.Layout, p string) bool {
	name := strings.TrimSuffix(vault.Stem(p), " "+vault.NotSynced)
	if vault.Within(p, l.Folders.Notes) {
		return strings.HasPrefix(name, "Briefing on ") || strings.HasSuffix(name, " in review")
	}
	isRecap := vault.Within(p, l.Folders.Weekly) && strings.HasSuffix(name, "-recap")
	return isRecap || isDailyPage(l, p) || vault.Within(p, l.Folders.Desk)
}

func isDailyPage(l vault.Layout, p string) bool {
	return vault.Within(p, l.Folders.Daily) && strings.Index(vault.Stem(p), "--") == len("20060102")
}

// Read yields the notes at some paths. Chief cannot have quoted one that it cannot read.
func (n Notes) Read(paths []string) iter.Seq[Note] {
	return func(yield func(Note) bool) {
		for _, p := range paths {
			text, err := n.vault.Read(p)
			if err == nil && !yield(Note{p, text}) {
				return
			}
		}
	}
}

// PublicTexts yields some texts that are known to be public, and then the public notes.
func (n Notes) PublicTexts(known ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, text := range known {
			if !yield(text) {
				return
			}
		}
		for note := range n.Read(n.Public) {
			if !yield(note.Text) {
				return
			}
		}
	}
}
