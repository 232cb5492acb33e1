package slack

import (
	"chief/internal/connector/messenger"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func TestASilentSocketIsGivenUp(t *testing.T) {
	done := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/socket" {
			_, _ = fmt.Fprintf(w, `{"ok":true,"url":"ws://%s/socket"}`, r.Host)
		} else if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			<-done
			_ = conn.Close()
		}
	}))
	defer server.Close()
	defer close(done)
	app := App{Config: Config{APIURL: server.URL}, Silence: 100 * time.Millisecond}
	if err := app.Listen(t.Context(), messenger.Position{}, nil); err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
}

func TestWordsComeBackAsTyped(t *testing.T) {
	const sent = "a &lt;b&gt; &amp;amp; <mailto:a@b.c|a@b.c> <http://x.io|x.io> <https://x.io/y> <https://x.io|this>"
	if got := typed(sent); got != "a <b> &amp; a@b.c x.io https://x.io/y this (https://x.io)" {
		t.Error(got)
	}
}
