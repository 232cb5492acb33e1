package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const archived = 10_000

// archive fills the desk's archive with copies of one answered ask.
func (b *bench) archive() error {
	var ask struct{ ID, Path string }
	err := chiefJSON(b, &ask, "ask", "Is question NUMBER settled?", "--option", "Yes")
	if err == nil {
		err = chiefJSON(b, &ask, "answer", ask.ID, "--option", "1")
	}
	text, readErr := os.ReadFile(filepath.Join(b.vault, ask.Path))
	for i := 0; i < archived && err == nil && readErr == nil; i++ {
		own := strings.NewReplacer(ask.ID, fmt.Sprintf("z%04d", i), "NUMBER", strconv.Itoa(i)).Replace
		err = os.WriteFile(filepath.Join(b.vault, own(ask.Path)), []byte(own(string(text))), 0o644)
	}
	return errors.Join(err, readErr)
}

// web times each view, at the pace of an open page.
func (b *bench) web() error {
	if err := b.setUp(vaultNotes); err != nil {
		return err
	}
	if err := b.archive(); err != nil {
		return err
	}
	if err := b.configure("[web]\nlisten = '127.0.0.1:0'\n"); err != nil {
		return err
	}
	var hits []struct{ Path string }
	for i := range 5 {
		if _, err := b.run(b.chief, "ask", fmt.Sprintf("Open question %d?", i), "--option", "Yes"); err != nil {
			return err
		}
	}
	if err := chiefJSON(b, &hits, "search", queries()[0]); err != nil || len(hits) == 0 {
		return errors.Join(errors.New("the search found nothing"), err)
	}
	b.startDaemon()
	time.Sleep(5 * time.Second)
	link, err := b.run(b.chief, "web")
	if err != nil {
		return err
	}
	base, signIn, _ := strings.Cut(strings.TrimSpace(string(link)), "/signin")
	jar, _ := cookiejar.New(nil)
	get := func(path string) time.Duration {
		began := time.Now()
		response, err := (&http.Client{Jar: jar}).Get(base + path)
		if err != nil || response.StatusCode != http.StatusOK {
			b.Fatalf("%s: %v %v", path, response, err)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		return time.Since(began)
	}
	get("/signin" + signIn)
	for _, view := range []string{
		"/", "/today", "/fleet", "/changes", "/routines", "/search?q=" + url.QueryEscape(queries()[len(queries())-1]),
		"/note?path=" + url.QueryEscape(hits[0].Path),
	} {
		name, _, _ := strings.Cut(view, "?")
		b.figure(name+", first view", 1000*get(view).Seconds(), "ms")
		times := make([]time.Duration, 40)
		for i := range times {
			time.Sleep(250 * time.Millisecond)
			times[i] = get(view)
		}
		b.target(name+", p95", 1000*percentile(times, 95).Seconds(), "ms", 50)
	}
	return nil
}
