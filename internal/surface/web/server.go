// Package web serves the page for the phone. It keeps nothing but its sign-ins.
package web

import (
	"bytes"
	"html/template"

	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"chief/internal/app/config"
	"chief/internal/brain/redact"
)

//go:embed static views
var files embed.FS

const (
	usualAddress = "127.0.0.1:7433"
	maxBody      = 256 << 10
	policy       = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

type server struct {
	Site
	keys   keys
	public *url.URL
	port   string
	views  func() *template.Template
	fresh  *fresh
}

// Serve answers until ctx ends.
func Serve(ctx context.Context, site Site, onFault func(error)) {
	for !site.Config.Off && ctx.Err() == nil {
		if err := serve(ctx, site); err != nil && ctx.Err() == nil {
			onFault(fmt.Errorf("the web page: %w; check [web] in the machine's config", err))
			select {
			case <-ctx.Done():
			case <-time.After(10 * time.Second):
			}
		}
	}
}

func publicURL(c config.Web) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(c.URL), "/"), ":443"))
	if err != nil || c.URL != "" && (u.Host == "" || u.Path != "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, fmt.Errorf("web.url = %q is not an address such as https://laptop.example.net", c.URL)
	}
	return u, nil
}

func serve(ctx context.Context, site Site) error {
	config := site.Config
	k := keysOf(site)
	public, err := publicURL(config)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cmp.Or(config.Listen, usualAddress))
	if err != nil && config.Listen == "" { // another vault's daemon has the port
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := k.address().Put("address", listener.Addr().String()); err != nil {
		return err
	}
	defer k.address().Take("address")
	s := &server{
		Site:   site,
		keys:   k,
		public: public,
		views:  sync.OnceValue(parseViews),
		fresh:  &fresh{Site: site, cached: site.Host.CachedSearcher()},
	}
	defer s.fresh.close()
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	h := &http.Server{
		Handler: s.guard(s.routes()), ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second,
		WriteTimeout: 2 * time.Minute,
		IdleTimeout:  time.Minute, MaxHeaderBytes: 32 << 10, ErrorLog: log.New(io.Discard, "", 0),
	}
	stopped := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		// An answer that is under way finishes first.
		grace, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		_ = h.Shutdown(grace)
		close(stopped)
	})
	err = h.Serve(listener)
	if !stop() {
		<-stopped
	}
	return err
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, view := range map[string]func(*http.Request) (page, error){
		"/{$}": s.inbox, "/today": s.today, "/fleet": s.fleet, "/changes": s.changes, "/routines": s.routines,
		"/search": s.search, "/note": s.note,
		"/": func(*http.Request) (page, error) { return page{}, missing("There is no such page.") },
	} {
		mux.HandleFunc("GET "+pattern, s.view(view))
	}
	for pattern, act := range map[string]func(*http.Request) (string, error){
		"/answer": s.answer, "/snooze": s.snooze, "/capture": s.capture, "/undo": s.undo, "/pulse": s.pulse,
	} {
		mux.HandleFunc("POST "+pattern, s.action(act))
	}
	mux.HandleFunc("GET /go", s.follow)
	mux.HandleFunc("POST /signout", s.signOut)
	return mux
}

// missing is an error that means 404.
type missing string

func (m missing) Error() string { return string(m) }

// page is a view's template, with its data.
type page struct {
	View, Title string
	Data        any
	// Bare leaves out all that needs a sign-in.
	Bare, Paused bool
	Waiting      int
}

func (s *server) render(w http.ResponseWriter, status int, p page) {
	if !p.Bare {
		pending, _ := s.Operations.Clerk.Pending() // the inbox says why
		p.Waiting = len(pending)
		p.Paused = s.Operations.Clerk.Paused()
	}
	var out bytes.Buffer
	if err := s.views().ExecuteTemplate(&out, p.View, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = out.WriteTo(w)
}

// scripted reports whether the page's script made a request, and wants a sentence in reply.
func scripted(r *http.Request) bool {
	return r.Method == http.MethodPost && r.Header.Get("Accept") == "text/plain"
}

func (s *server) refuse(w http.ResponseWriter, r *http.Request, status int, title, why string) {
	if scripted(r) {
		http.Error(w, why, status)
		return
	}
	s.render(w, status, page{View: "message", Title: title, Data: why, Bare: status == http.StatusUnauthorized})
}

func (s *server) view(build func(*http.Request) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := build(r)
		if _, notThere := errors.AsType[missing](err); notThere {
			s.refuse(w, r, http.StatusNotFound, "Not found", err.Error())
		} else if err != nil {
			s.refuse(w, r, http.StatusInternalServerError, "This cannot be shown", err.Error())
		} else {
			s.render(w, http.StatusOK, p)
		}
	}
}

func (s *server) action(act func(*http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			s.refuse(w, r, http.StatusRequestEntityTooLarge, "Not done",
				"That is over the limit of 256 KB, or cannot be read. Nothing was done.")
			return
		}
		switch said, err := act(r); {
		case err != nil:
			s.refuse(w, r, http.StatusConflict, "Not done", "Not done: "+redact.All(err.Error()))
		case scripted(r):
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, said)
		default:
			http.Redirect(w, r, cmp.Or(map[string]string{"/undo": "/changes", "/pulse": "/fleet"}[r.URL.Path], "/"),
				http.StatusSeeOther)
		}
	}
}
