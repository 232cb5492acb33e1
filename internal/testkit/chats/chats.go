// Package chats stands in for Telegram and Slack on loopback. It refuses what their
// documentation says that they refuse.
package chats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Token is the only one that is taken.
const Token = "12345678:dummy-chat-token"

// The people who write.
const (
	Owner    = "42"
	Stranger = "66"
)

// Button is one on a message.
type Button struct{ Label, Data string }

// Message is one that the bot sent, as it now stands.
type Message struct {
	ID, Chat, Text string
	Buttons        []Button
	First          string // its text before any edit
}

// Said is something that a person sends.
type Said struct {
	From, Text, ReplyTo, Tap string
	Forwarded                bool
	File                     string // its content
}

type said struct {
	Said
	serial int
	ts     string
	taken  bool
}

// Service is one of the two.
type Service struct {
	Name, URL string

	mu       sync.Mutex
	sent     []Message
	said     []said
	faults   []Fault
	notUntil time.Time
	early    int
	clock    int64
	behind   time.Duration
	sockets  int
}

// Fault is what happens to the next request of its kind.
type Fault int

// The faults.
const (
	RateLimit  Fault = iota + 1 // a send
	Outage                      // a send
	LostReply                   // a send that arrives
	Conflict                    // a poll or a socket
	Trickle                     // a poll of Telegram, which gets only the first update
	EditOutage                  // an edit
)

// New starts a service that ends with the test.
func New(t interface{ Cleanup(func()) }, name string) *Service {
	s := &Service{Name: name}
	handlers := map[string]http.HandlerFunc{"telegram": s.telegram, "slack": s.slack}
	server := httptest.NewServer(handlers[name])
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Config is the service's table in the machine's config, already paired.
func (s *Service) Config() string {
	text := fmt.Sprintf("[%s]\ntoken = %q\napi_url = %q\n", s.Name, Token, s.URL)
	if s.Name == "slack" {
		return text + fmt.Sprintf("app_token = %q\nowner = %q\n", Token, Owner)
	}
	return text + "owner = " + Owner + "\n"
}

func (s *Service) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// stamp is a timestamp that no other message has.
func (s *Service) stamp() string {
	s.clock = max(s.clock+1, time.Now().Add(-s.behind).UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

// Behind puts the service's clock back. Call it before anything is sent.
func (s *Service) Behind(d time.Duration) { s.locked(func() { s.behind = d }) }

// Send has someone write or tap.
func (s *Service) Send(what Said) {
	what.From = cmp.Or(what.From, Owner)
	s.locked(func() { s.said = append(s.said, said{Said: what, serial: len(s.said) + 1, ts: s.stamp()}) })
}

// Redeliver has every update come again, as after a lost acknowledgement.
func (s *Service) Redeliver() {
	s.locked(func() {
		for i := range s.said {
			s.said[i].taken = false
		}
	})
}

// Taken reports whether every update has been acknowledged.
func (s *Service) Taken() bool { return len(s.waiting()) == 0 }

func (s *Service) waiting() (all []said) {
	s.locked(func() { all = slices.DeleteFunc(slices.Clone(s.said), func(u said) bool { return u.taken }) })
	return all
}

// Fail queues faults.
func (s *Service) Fail(faults ...Fault) { s.locked(func() { s.faults = append(s.faults, faults...) }) }

func (s *Service) fault(kinds ...Fault) (f Fault) {
	s.locked(func() {
		if i := slices.IndexFunc(s.faults, func(f Fault) bool { return slices.Contains(kinds, f) }); i >= 0 {
			f = s.faults[i]
			s.faults = slices.Delete(s.faults, i, i+1)
		}
	})
	return f
}

// Sent lists the bot's messages that hold a text.
func (s *Service) Sent(holding string) (all []Message) {
	s.locked(func() {
		all = slices.DeleteFunc(slices.Clone(s.sent), func(m Message) bool {
			return !strings.Contains(m.Text, holding)
		})
	})
	return all
}

// TooEarly counts the sends that did not wait out a rate limit.
func (s *Service) TooEarly() (n int) {
	s.locked(func() { n = s.early })
	return n
}

// post stores a message unless a fault says otherwise, and returns the status to answer with.
func (s *Service) post(m *Message) (status int) {
	f := s.fault(RateLimit, Outage, LostReply)
	s.locked(func() {
		switch {
		case time.Now().Before(s.notUntil):
			s.early++
			status = http.StatusTooManyRequests
		case f == RateLimit:
			s.notUntil = time.Now().Add(2 * time.Second)
			status = http.StatusTooManyRequests
		case f == Outage:
			status = http.StatusBadGateway
		default:
			m.ID = strconv.Itoa(1000 + len(s.sent))
			if s.Name == "slack" {
				m.ID = s.stamp()
			}
			m.First = m.Text
			s.sent = append(s.sent, *m)
			status = map[bool]int{true: http.StatusGatewayTimeout, false: http.StatusOK}[f == LostReply]
		}
	})
	return status
}

func (s *Service) edit(m Message) (found bool) {
	s.locked(func() {
		if i := slices.IndexFunc(s.sent, func(old Message) bool {
			return old.ID == m.ID && old.Chat == m.Chat
		}); i >= 0 {
			m.First = s.sent[i].First
			s.sent[i], found = m, true
		}
	})
	return found
}

func quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func answer(w http.ResponseWriter, status int, format string, args ...any) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, format, args...)
}
