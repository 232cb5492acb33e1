package web

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

const (
	linkLasts    = 10 * time.Minute
	sessionLasts = 30 * 24 * time.Hour
)

// keys is the folder of sign-in links and sessions. It holds their digests, and when each ends.
type keys string

func keysOf(site Site) keys { return keys(filepath.Join(site.Vault.StateDir, "web")) }

func (k keys) address() spool.Dir[string] { return spool.Dir[string](k) }
func (k keys) links() spool.Dir[time.Time] {
	return spool.Dir[time.Time](filepath.Join(string(k), "links"))
}
func (k keys) sessions() spool.Dir[time.Time] {
	return spool.Dir[time.Time](filepath.Join(string(k), "sessions"))
}

// cookie is named after the vault, since a browser shares cookies between ports.
func (k keys) cookie() string { return "chief-" + vault.Sum(string(k))[:6] }

func digest(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

func issue(dir spool.Dir[time.Time], lasts time.Duration) (string, error) {
	dir.Prune(time.Now().Add(-lasts))
	secret := rand.Text()
	return secret, dir.Put(digest(secret), time.Now().Add(lasts))
}

func valid(dir spool.Dir[time.Time], secret string) bool {
	ends, _, _ := dir.Get(digest(secret))
	return time.Now().Before(ends)
}

// Link returns an address that signs in once, and whether a daemon is serving it.
func Link(site Site) (link string, served bool, err error) {
	config := site.Config
	k := keysOf(site)
	public, err := publicURL(config)
	if err != nil {
		return "", false, err
	}
	if config.Off {
		return "", false, errors.New("the page is turned off by web.off in the machine's config")
	}
	address, served, _ := k.address().Get("address")
	served = served && site.Host.DaemonPID() != 0
	if !served {
		address = cmp.Or(config.Listen, usualAddress)
	}
	if host, port, _ := net.SplitHostPort(address); host == "" || net.ParseIP(host).IsUnspecified() {
		address = "127.0.0.1:" + port
	}
	code, err := issue(k.links(), linkLasts)
	return cmp.Or(public.String(), "http://"+address) + "/signin?code=" + code, served, err
}

// Revoke signs every browser out, and voids every link.
func Revoke(site Site) error {
	k := keysOf(site)
	return errors.Join(os.RemoveAll(string(k.links())), os.RemoveAll(string(k.sessions())))
}

func (s *server) signedIn(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(s.keys.cookie()), func(c *http.Cookie) bool {
		return valid(s.keys.sessions(), c.Value)
	})
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request) {
	if code := r.URL.Query().Get("code"); valid(s.keys.links(), code) && s.keys.links().Take(digest(code)) {
		session, err := issue(s.keys.sessions(), sessionLasts)
		if err != nil {
			http.Error(w, "The sign-in could not be saved.", http.StatusInternalServerError)
			return
		}
		// Lax, because a link from a camera or another app counts as another site's.
		http.SetCookie(w, &http.Cookie{
			Name: s.keys.cookie(), Value: session, Path: "/", MaxAge: int(sessionLasts.Seconds()), HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
			Secure:   s.public.Scheme == "https" && strings.EqualFold(r.Host, s.public.Host),
		})
	} else if !s.signedIn(r) {
		s.refuse(w, r, http.StatusUnauthorized, "This link has expired",
			"A link works once, within ten minutes. Run “chief web” for a new one.")
		return
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request) {
	for _, c := range r.CookiesNamed(s.keys.cookie()) {
		s.keys.sessions().Take(digest(c.Value))
	}
	http.SetCookie(w, &http.Cookie{Name: s.keys.cookie(), Path: "/", MaxAge: -1})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
