package chats

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"
)

type block struct {
	Type, Value string
	Action      string `json:"action_id"`
	Text        json.RawMessage
	Elements    []block
}

func slackMessage(form url.Values) (m Message, valid bool) {
	var blocks []block
	m = Message{ID: form.Get("ts"), Chat: form.Get("channel")}
	valid = json.Unmarshal([]byte(form.Get("blocks")), &blocks) == nil && len(blocks) <= 50 &&
		len(form.Get("text")) <= 4000 && !strings.ContainsAny(form.Get("text"), "<>")
	for _, b := range blocks {
		valid = valid && len(b.Elements) > 0 && (b.Type == "rich_text" || b.Type == "actions" && len(b.Elements) <= 25)
		for _, e := range b.Elements {
			var label struct{ Type, Text string }
			if json.Unmarshal(e.Text, &label) == nil {
				valid = valid && label.Type == "plain_text" && label.Text != "" &&
					utf8.RuneCountInString(label.Text) <= 75 && len(e.Action) <= 255 &&
					!slices.ContainsFunc(m.Buttons, func(other Button) bool { return other.Data == e.Action })
				m.Buttons = append(m.Buttons, Button{label.Text, e.Value})
			}
			for _, part := range e.Elements {
				var text string
				valid = json.Unmarshal(part.Text, &text) == nil && valid && text != "" && part.Type == "text"
				m.Text += text
			}
		}
	}
	return m, valid && utf8.RuneCountInString(m.Text) <= 4000
}

func (s *Service) event(u said) string {
	text := quote(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(u.Text))
	body := fmt.Sprintf(`{"type":"message","user":%q,"channel":"D%s","ts":%q,"thread_ts":%q`, u.From, u.From, u.ts,
		u.ReplyTo)
	if u.File != "" {
		body += fmt.Sprintf(`,"subtype":"file_share","files":[{"name":"photo.jpg","size":%d,"url_private_download":"%s/files/%s"}]`, len(u.File), s.URL, u.File)
	}
	if u.Forwarded {
		return body + `,"text":"","attachments":[{"is_share":true,"text":` + text + "}]}"
	}
	return body + `,"text":` + text + "}"
}

func (s *Service) slack(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	m, valid := slackMessage(r.Form)
	switch method := r.URL.Path[1:]; {
	case method == "socket":
		s.socket(w, r)
	case r.Header.Get("Authorization") != "Bearer "+Token && r.PostFormValue("token") != Token:
		answer(w, 200, `{"ok":false,"error":"invalid_auth"}`)
	case strings.HasPrefix(method, "files/"):
		answer(w, 200, "%s", path.Base(method))
	case method == "auth.test" || method == "apps.connections.open" || method == "conversations.open":
		answer(w, 200, `{"ok":true,"user":"chief","url":"ws%s/socket","channel":{"id":"D%s"}}`, s.URL[len("http"):],
			r.FormValue("users"))
	case strings.HasPrefix(method, "conversations."):
		var found []string
		s.locked(func() {
			for _, u := range slices.Backward(s.said) {
				if u.Tap == "" && "D"+u.From == m.Chat && u.ReplyTo == m.ID && u.ts > r.FormValue("oldest") {
					found = append(found, s.event(u))
				}
			}
		})
		answer(w, 200, `{"ok":true,"messages":[%s]}`, strings.Join(found, ","))
	case !valid || method == "chat.postMessage" && r.FormValue("unfurl_links") != "false":
		answer(w, 200, `{"ok":false,"error":"invalid_blocks"}`)
	case method == "chat.update" && s.fault(EditOutage) != 0:
		answer(w, 502, `{"ok":false}`)
	case method == "chat.update":
		answer(w, 200, `{"ok":%v,"error":"message_not_found"}`, s.edit(m))
	default:
		w.Header().Set("Retry-After", "2")
		status := s.post(&m)
		answer(w, status, `{"ok":%v,"channel":%q,"ts":%q}`, status == 200, m.Chat, m.ID)
	}
}

// Listening reports whether a socket is open. Slack drops a tap while none is.
func (s *Service) Listening() (open bool) {
	s.locked(func() { open = s.sockets > 0 || s.Name != "slack" })
	return open
}

// Slack's library takes a socket with no pings for dead.
const slackPingEvery = 5 * time.Second

func (s *Service) envelope(u said) []byte {
	const (
		message = `{"envelope_id":"%d","type":"events_api","payload":{"type":"event_callback","event":%s}}`
		tap     = `{"envelope_id":"%d","type":"interactive","payload":{"type":"block_actions","user":{"id":%q},` +
			`"container":{"type":"message","channel_id":"D%s","message_ts":%q},` +
			`"actions":[{"type":"button","block_id":"b1","action_id":%[5]q,"value":%[5]q,"action_ts":%[6]q}]}}`
	)
	if u.Tap == "" {
		return fmt.Appendf(nil, message, u.serial, s.event(u))
	}
	return fmt.Appendf(nil, tap, u.serial, u.From, Owner, u.ReplyTo, u.Tap, u.ts)
}

func (s *Service) socket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close() //nolint:errcheck // a stand-in
	// What was said while no socket was open is only in the history.
	s.locked(func() {
		s.sockets++
		for i := range s.said {
			s.said[i].taken = true
		}
	})
	defer s.locked(func() { s.sockets-- })
	acks := make(chan int)
	go func() {
		defer close(acks)
		var ack struct {
			ID int `json:"envelope_id,string"`
		}
		for conn.ReadJSON(&ack) == nil {
			acks <- ack.ID
		}
	}()
	pings := time.NewTicker(slackPingEvery)
	defer pings.Stop()
	err = conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"hello"}`))
	for err == nil && s.fault(Conflict) == 0 {
		wait := time.After(20 * time.Millisecond)
		if waiting := s.waiting(); len(waiting) > 0 {
			wait = time.After(3 * time.Second)
			err = conn.WriteMessage(websocket.TextMessage, s.envelope(waiting[0]))
		}
		select {
		case serial, open := <-acks:
			if !open {
				return
			}
			s.locked(func() { s.said[serial-1].taken = true })
		case <-pings.C:
			err = conn.WriteMessage(websocket.PingMessage, nil)
		case <-wait:
		}
	}
}
