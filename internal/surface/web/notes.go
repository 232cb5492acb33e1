package web

import (
	"html/template"

	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"chief/internal/brain/markdown"
	"chief/internal/brain/search"
	"chief/internal/brain/vault"
)

func (s *server) search(r *http.Request) (page, error) {
	var data struct {
		Query string
		Hits  []search.Hit
	}
	var err error
	data.Query = markdown.Clip(strings.TrimSpace(r.FormValue("q")), 500)
	if data.Query != "" {
		data.Hits, err = s.fresh.searcher(briefly).Search(search.Query{Text: data.Query, Limit: 20})
	} else {
		go s.fresh.searcher(briefly) // so that the index is current by the time of the query
	}
	return page{View: "search", Title: "Search", Data: data}, err
}

const (
	mostShown     = 200_000 // characters of a note
	mostBacklinks = 40
)

func noteURL(p string) string { return "/note?" + url.Values{"path": {p}}.Encode() }

func (s *server) note(r *http.Request) (page, error) {
	p, err := s.Vault.Visible(r.FormValue("path"))
	if err != nil || !vault.IsNote(path.Base(p)) || !s.Vault.Exists(p) {
		return page{}, missing("There is no such note.")
	}
	doc, err := s.Vault.Doc(p)
	if err != nil {
		return page{}, err
	}
	data := struct {
		Path, Source string
		Properties   markdown.Properties
		Body         template.HTML
		Cut          bool
		Backlinks    []search.Link
	}{Path: p, Source: s.Memory.SourceOf(p)}
	data.Properties, _ = doc.Properties() // broken frontmatter is left out
	body := strings.TrimPrefix(strings.TrimSpace(readable(doc)), "# "+vault.Stem(p)+"\n")
	data.Body = toHTML(p, markdown.Clip(body, mostShown))
	data.Cut = utf8.RuneCountInString(body) > mostShown
	data.Backlinks, err = s.fresh.searcher(briefly).Backlinks(p, data.Properties, mostBacklinks)
	data.Backlinks = slices.CompactFunc(data.Backlinks, func(a, b search.Link) bool { return a.Path == b.Path })
	return page{View: "note", Title: vault.Stem(p), Data: data}, err
}

// follow resolves a link only once it is tapped, so that a note with many costs nothing more.
func (s *server) follow(w http.ResponseWriter, r *http.Request) {
	target, heading, _ := strings.Cut(r.FormValue("to"), "#")
	heading, _, _ = strings.Cut(heading, "^") // a block has no anchor
	p := s.fresh.searcher(time.Minute).Resolve(r.FormValue("from"), strings.TrimSpace(target))
	switch _, err := s.Vault.Visible(p); {
	case p == "" || err != nil:
		s.refuse(w, r, http.StatusNotFound, "Not found",
			fmt.Sprintf("No note is named “%s”.", markdown.Clip(target, 200)))
	case path.Dir(p) == s.Vault.Layout.Inbox():
		n, _ := s.Desk.Read(p)
		http.Redirect(w, r, "/#ask-"+url.PathEscape(n.ID), http.StatusSeeOther) // where it can be answered
	case vault.IsNote(path.Base(p)):
		heading = s.fresh.searcher(time.Minute).HeadingIn(p, strings.TrimSpace(target), heading)
		http.Redirect(w, r, strings.TrimSuffix(noteURL(p)+"#"+url.PathEscape(anchor(heading)), "#"+anchor("")),
			http.StatusSeeOther)
	default:
		s.attachment(w, r, p)
	}
}

// attachment shows an image, and has the browser save anything else.
func (s *server) attachment(w http.ResponseWriter, r *http.Request, p string) {
	resolved, _ := s.Vault.Visible(p)
	info, err := os.Stat(s.Vault.Abs(resolved))
	var f *os.File
	if err == nil && info.Mode().IsRegular() {
		f, _ = os.OpenInRoot(s.Vault.Dir, resolved)
	}
	if f == nil {
		s.refuse(w, r, http.StatusNotFound, "Not found", "That file cannot be read.")
		return
	}
	defer f.Close()
	kind := imageTypes[strings.ToLower(path.Ext(p))]
	w.Header().Set("Content-Type", cmp.Or(kind, "application/octet-stream"))
	if kind == "" {
		w.Header().Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(p)}))
	}
	http.ServeContent(w, r, "", time.Time{}, f)
}
