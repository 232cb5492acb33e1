package web

import (
	"maps"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// ownHost turns away a name that someone else has pointed at this machine.
func (s *server) ownHost(host string) bool {
	name, port, _ := net.SplitHostPort(host)
	return strings.EqualFold(host, s.public.Host) && host != "" || port == s.port &&
		(name == "localhost" || net.ParseIP(name) != nil)
}

// foreign reports whether another site made a request. A link from one may only open a page.
func foreign(r *http.Request, public *url.URL) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != public.String() {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return site != "" && site != "same-origin" && site != "none" &&
		(r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document")
}

func (s *server) guard(next http.Handler) http.Handler {
	static := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{
			"Content-Security-Policy": {policy}, "X-Content-Type-Options": {"nosniff"},
			"Referrer-Policy": {"same-origin"},
			"Cache-Control":   {"no-store"}, "Cross-Origin-Resource-Policy": {"same-origin"},
		})
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		switch {
		case !s.ownHost(r.Host):
			http.Error(w, "This is not the page's address. To use it, set web.url in the machine's config.",
				http.StatusMisdirectedRequest)
		case foreign(r, s.public):
			http.Error(w, "A request from another site is refused.", http.StatusForbidden)
		case strings.HasPrefix(r.URL.Path, "/static/") && path.Dir(r.URL.Path) == "/static" &&
			path.Ext(r.URL.Path) != "":
			static.ServeHTTP(w, r)
		case r.URL.Path == "/signin" && r.Method == http.MethodGet:
			s.signIn(w, r)
		case !s.signedIn(r):
			s.refuse(w, r, http.StatusUnauthorized, "Sign in",
				"Run “chief web” on the machine that serves this page, and open the link that it prints.")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
