// Package scripted is a model for tests. It listens on loopback and speaks the
// Anthropic Messages API, OpenAI's Responses API and its Chat Completions API.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Reply is what the model does next.
type Reply struct {
	Text  string
	Calls []Call
	// Status, if set, is an HTTP error to give instead.
	Status int
	// CutOff ends the reply at the token limit, and Dropped ends the stream early.
	CutOff, Dropped bool
	// Raw, if set, is the whole body.
	Raw string
}

// Call is a use of a tool, named without the prefix that a client gives it.
type Call struct{ Tool, Args string }

// Use is a reply that calls one tool.
func Use(tool, args string) Reply { return Reply{Calls: []Call{{tool, args}}} }

// The tokens that every reply reports.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Server is the model.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
	served   int
}

// New starts a model that ends with the test. Clients make requests of their own,
// so a script must choose by content and never by order.
func New(t interface{ Cleanup(func()) }, script func(Request) Reply) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		speak := map[string]func(stream, Request, Reply){"messages": messages, "responses": responses,
			"completions": completions}[r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]]
		body, err := io.ReadAll(r.Body)
		if speak == nil || r.Method != http.MethodPost || err != nil {
			http.NotFound(w, r)
			return
		}
		request := parse(body)
		request.Done = r.Context().Done()
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.served++
		request.serial = s.served
		s.mu.Unlock()
		switch reply := script(request); {
		case reply.Status != 0:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(reply.Status)
			_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":"scripted error %d"}}`,
				reply.Status)
		case reply.Raw != "":
			_, _ = io.WriteString(w, reply.Raw)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			speak(stream{w}, request, reply)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns those received so far that hold a text.
func (s *Server) Requests(holding string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !r.Has(holding) })
}

// Forget drops the requests received so far.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// Request is what a client sent, in any of the three forms.
type Request struct {
	Size  int
	Model string
	// Text is every string in the request.
	Text string
	// Said is what the user's side said since the model's last text.
	Said string
	// Results are the tools' outputs since the model's last text.
	Results []string
	// Answered is set if one of those outputs came after the last thing said.
	Answered bool
	Tools    []Tool
	// Done closes when the client hangs up.
	Done <-chan struct{}

	serial int
}

// Tool is one that the client offers.
type Tool struct {
	Name      string
	Tools     []Tool
	Function  *Tool
	namespace string
}

// Has reports whether the request holds a text anywhere.
func (r Request) Has(text string) bool { return strings.Contains(r.Text, text) }

// JSON is a reply that fits the schema which the client asked for.
func (r Request) JSON(value string) Reply {
	if _, asTool := r.Offered("StructuredOutput"); asTool {
		return Use("StructuredOutput", value)
	}
	return Reply{Text: value}
}

// Offered finds a tool by its name without the client's prefix.
func (r Request) Offered(name string) (Tool, bool) {
	for _, t := range r.Tools {
		if t.Name == name || strings.HasSuffix(t.Name, "__"+name) {
			return t, true
		}
	}
	return Tool{Name: name}, false
}

type item struct {
	Type, Role, Text string
	Content, Output  json.RawMessage
	ToolCalls        json.RawMessage `json:"tool_calls"`
}

func parse(body []byte) Request {
	var wire struct {
		Model           string
		Messages, Input []item
		Tools           []Tool
	}
	_ = json.Unmarshal(body, &wire)
	r := Request{Size: len(body), Model: wire.Model, Text: stringsIn(body)}
	for _, t := range wire.Tools {
		if t.Function != nil {
			t = *t.Function
		}
		for _, inner := range t.Tools {
			r.Tools = append(r.Tools, Tool{Name: inner.Name, namespace: t.Name})
		}
		r.Tools = append(r.Tools, t)
	}
	for _, m := range append(wire.Messages, wire.Input...) {
		var blocks []item
		if json.Unmarshal(m.Content, &blocks) != nil {
			blocks = []item{{Text: stringsIn(m.Content)}}
		}
		calls := m.ToolCalls != nil || slices.ContainsFunc(blocks, func(b item) bool { return b.Type == "tool_use" })
		for _, b := range blocks {
			switch {
			case m.Role == "assistant" && !calls:
				r.Said = ""
				r.Results = nil
				r.Answered = false
			case m.Role == "tool" || m.Type == "function_call_output" || b.Type == "tool_result":
				r.Results = append(r.Results, b.Text+stringsIn(m.Output)+stringsIn(b.Content))
				r.Answered = true
			case m.Role == "user":
				r.Said = r.Said + b.Text + "\n"
				r.Answered = r.Answered && (strings.HasPrefix(b.Text, "<") || !strings.Contains(b.Text, "DO_"))
			}
		}
	}
	return r
}

func stringsIn(data []byte) string {
	var all []string
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok {
			all = append(all, text)
		}
	}
	return strings.Join(all, "\n")
}
