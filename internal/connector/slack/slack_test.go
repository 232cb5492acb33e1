package slack

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"chief/internal/connector/messenger"
)

// withSocket returns an app whose socket is served by a function.
func withSocket(t *testing.T, serve func(*websocket.Conn)) *App {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/socket" {
			_, _ = fmt.Fprintf(w, `{"ok":true,"url":"ws://%s/socket"}`, r.Host)
			return
		}
		upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
		conn, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return
		}
		serve(conn)
		_ = conn.Close()
	}))
	t.Cleanup(server.Close)
	return &App{Config: Config{APIURL: server.URL}}
}

func takeAll([]messenger.Update, string) error { return nil }

func TestASilentSocketIsGivenUp(t *testing.T) {
	app := withSocket(t, func(conn *websocket.Conn) { _, _, _ = conn.ReadMessage() })
	app.Silence = 500 * time.Millisecond
	err := app.Listen(t.Context(), messenger.Position{}, takeAll)
	if err == nil || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("got %v", err)
	}
}

func TestASocketThatSlackReplacesIsNoFault(t *testing.T) {
	app := withSocket(t, func(conn *websocket.Conn) {
		_ = conn.WriteJSON(map[string]string{"type": "disconnect", "reason": "refresh_requested"})
		_, _, _ = conn.ReadMessage()
	})
	if err := app.Listen(t.Context(), messenger.Position{}, takeAll); err != nil {
		t.Errorf("got %v", err)
	}
}

func TestAPingIsASignOfLife(t *testing.T) {
	app := withSocket(t, func(conn *websocket.Conn) {
		for conn.WriteMessage(websocket.PingMessage, nil) == nil {
			time.Sleep(2 * parseTime)
		}
	})
	enough := errors.New("enough")
	signs := 0
	err := app.Listen(t.Context(), messenger.Position{}, func([]messenger.Update, string) error {
		signs++
		if signs == 3 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		t.Errorf("got %v after %d signs", err, signs)
	}
}

func TestAnEnvelopeIsAcknowledgedOnlyOnceItIsSaved(t *testing.T) {
	const envelope = `{"envelope_id":%q,"type":"events_api","payload":{"type":"event_callback",` +
		`"event":{"type":"message","user":"U1","channel":"D1","ts":"1.0","text":%[1]q}}}`
	acknowledged := make(chan string, 2)
	app := withSocket(t, func(conn *websocket.Conn) {
		for _, id := range []string{"saved", "lost"} {
			_ = conn.WriteMessage(websocket.TextMessage, fmt.Appendf(nil, envelope, id))
			var ack struct {
				ID string `json:"envelope_id"`
			}
			_ = conn.ReadJSON(&ack)
			acknowledged <- ack.ID
		}
	})
	diskFull := errors.New("the disk is full")
	err := app.Listen(t.Context(), messenger.Position{}, func(updates []messenger.Update, _ string) error {
		if len(updates) > 0 && updates[0].Text == "lost" {
			return diskFull
		}
		return nil
	})
	first, second := <-acknowledged, <-acknowledged
	if !errors.Is(err, diskFull) || first != "saved" || second != "" {
		t.Errorf("got %v, with %q and %q acknowledged", err, first, second)
	}
}

func TestAFailedSendSaysWhetherItMayHaveArrived(t *testing.T) {
	const token = "dummy-token"
	for name, c := range map[string]struct {
		status        int // 0 hangs up
		body          string
		unsent, final bool
		wait          time.Duration
	}{
		"refused":         {status: 200, body: `{"ok":false,"error":"bad ` + token + `"}`, unsent: true},
		"refused finally": {status: 200, body: `{"ok":false,"error":"is_archived"}`, unsent: true, final: true},
		"rate limited":    {status: 429, unsent: true, wait: 7 * time.Second},
		"internal error":  {status: 200, body: `{"ok":false,"error":"internal_error"}`},
		"bad gateway":     {status: 502},
		"not JSON":        {status: 200, body: "<html>"},
		"no id":           {status: 200, body: `{"ok":true}`},
		"hung up":         {},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				if c.status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer server.Close()
			app := App{Config: Config{APIURL: server.URL, Token: token, Channel: "C1"}}
			_, err := app.Send(t.Context(), messenger.Message{Broadcast: true})
			if err == nil || strings.Contains(err.Error(), token) || requests.Load() != 1 {
				t.Fatalf("got %v after %d requests", err, requests.Load())
			}
			refused := new(messenger.Refused)
			errors.As(err, &refused)
			if messenger.Unsent(err) != c.unsent || refused.Final != c.final || refused.Wait != c.wait {
				t.Errorf("got %v, unsent: %v, %+v", err, messenger.Unsent(err), *refused)
			}
		})
	}
}

func TestASendThatCouldNotConnectIsUnsent(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	app := App{Config: Config{APIURL: server.URL, Channel: "C1"}}
	if _, err := app.Send(t.Context(), messenger.Message{Broadcast: true}); !messenger.Unsent(err) {
		t.Errorf("got %v", err)
	}
}

func TestWordsComeBackAsTyped(t *testing.T) {
	const sent = "a &lt;b&gt; &amp;amp; <mailto:a@b.c|a@b.c> <http://x.io|x.io> <https://x.io/y> <https://x.io|this>"
	if got := typed(sent); got != "a <b> &amp; a@b.c x.io https://x.io/y this (https://x.io)" {
		t.Error(got)
	}
}
