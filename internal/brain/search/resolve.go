package search

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// resolver finds the file that a link means, by Obsidian's rules.
type resolver struct {
	Searcher
	unindexed []string // attachments, templates and the like; listed when first needed
	err       error
}

func (r *resolver) keepFirst(err error) {
	if r.err == nil {
		r.err = err
	}
}

// resolve returns "" for a link that leads nowhere.
func (r *resolver) resolve(from, target string) string {
	if target == "" {
		return from
	}
	name := index.LinkName(target)
	named, err := r.Index.Named(name)
	r.keepFirst(err)
	var files, aliased []string
	for _, n := range named {
		files = append(files, n.Path)
		if !strings.Contains(target, "/") && r.hasAlias(n.Path, name) {
			aliased = append(aliased, n.Path)
		}
	}
	if found := pickFile(from, target, files); found != "" {
		return found
	}
	if found := cmp.Or(pickFile(from, target, r.otherFiles()), nearest(from, aliased)); found != "" {
		return found
	}
	return desk.MonthNoteHolding(r.Vault, name)
}

// HeadingIn returns the heading that a link means in the file that it resolved to. A link to a
// note that has been merged into its month means that note's part.
func (s Searcher) HeadingIn(resolved, target, heading string) string {
	name := index.LinkName(target)
	isMonthNote := path.Dir(path.Dir(resolved)) == s.Vault.Layout.Archive()
	if isMonthNote && heading == "" && desk.MonthNoteHolding(s.Vault, name) == resolved {
		return name
	}
	return heading
}

func (r *resolver) hasAlias(p, name string) bool {
	if markdown.Key(vault.Stem(p)) == markdown.Key(name) {
		return false
	}
	doc, err := r.Vault.Doc(p)
	if err != nil {
		return false
	}
	props, _ := doc.Properties()
	return slices.ContainsFunc(slices.Concat(props["aliases"], props["alias"]), func(alias string) bool {
		return markdown.Key(alias) == markdown.Key(name)
	})
}

func (r *resolver) otherFiles() []string {
	if r.unindexed == nil {
		r.unindexed = []string{}
		_ = fs.WalkDir(os.DirFS(r.Vault.Dir), ".", func(p string, d fs.DirEntry, err error) error {
			switch {
			case err != nil || p == ".":
			case d.IsDir() && (d.Name()[0] == '.' || d.Name() == "node_modules"):
				return fs.SkipDir
			case !d.IsDir() && d.Name()[0] != '.':
				r.unindexed = append(r.unindexed, p)
			}
			return nil
		})
	}
	return r.unindexed
}

// pickFile tries the path from the top of the vault, then from the linking note's
// folder, then any path that ends with it.
func pickFile(from, target string, files []string) string {
	key := func(p string) string {
		if vault.IsNote(path.Base(p)) {
			p = strings.TrimSuffix(p, path.Ext(p))
		}
		return markdown.Key(p)
	}
	top := key(strings.TrimPrefix(path.Clean(target), "/"))
	beside := key(path.Join(path.Dir(from), target))
	relative := strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
	var sibling string
	var ending []string
	for _, file := range files {
		switch k := key(file); {
		case k == top && !relative:
			return file
		case target[0] == '/':
		case k == beside:
			sibling = file
		case strings.HasSuffix(k, "/"+top) && !relative:
			ending = append(ending, file)
		}
	}
	return cmp.Or(sibling, nearest(from, ending))
}

// nearest prefers what is under the linking note's folder, then the shortest path.
func nearest(from string, files []string) string {
	if len(files) == 0 {
		return ""
	}
	far := func(p string) int {
		if vault.Within(p, path.Dir(from)) {
			return 0
		}
		return 1
	}
	return slices.MinFunc(files, func(a, b string) int {
		return cmp.Or(far(a)-far(b), len(a)-len(b), cmp.Compare(a, b))
	})
}

// Locate finds the note that a person means by a path, a name, an alias or a
// wikilink. Unlike a link, a name that fits several is an error.
func (s Searcher) Locate(name string) (string, error) {
	if err := s.Index.Refresh(); err != nil {
		return "", err
	}
	name = strings.TrimPrefix(name, s.Vault.Dir+"/")
	if refs := markdown.Parse(name).Refs(nil); len(refs) == 1 && strings.HasPrefix(name, "[[") {
		name = refs[0].Target
	}
	named, err := s.Index.Named(index.LinkName(name))
	if err != nil {
		return "", err
	}
	var all, byFile []string
	for _, n := range named {
		all = append(all, n.Path)
		if pickFile("", name, []string{n.Path}) != "" {
			byFile = append(byFile, n.Path)
		}
	}
	if found := pickFile("", "/"+name, all); found != "" &&
		(len(byFile) == 1 || strings.Contains(name, "/") || vault.IsNote(name)) {
		return found, nil
	}
	if len(byFile) > 0 || strings.Contains(name, "/") {
		all = byFile
	}
	switch p := path.Clean(name); {
	case len(all) == 1:
		return all[0], nil
	case len(all) > 1:
		return "", fmt.Errorf("%q could be any of these; give the path:\n  %s", name, strings.Join(all, "\n  "))
	case vault.IsNote(path.Base(p)) && fs.ValidPath(p) && !strings.Contains("/"+p, "/.") && s.Vault.Exists(p):
		return p, nil
	}
	if monthNote := desk.MonthNoteHolding(s.Vault, index.LinkName(name)); monthNote != "" {
		return monthNote, nil
	}
	return "", fmt.Errorf("no note is named %q; search finds one by its words", name)
}
