package owntool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"time"

	"chief/internal/connector/secret"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server is an MCP server: a program, or an address.
type Server struct {
	Command []string              `toml:"command,omitempty"`
	Env     map[string]secret.Ref `toml:"env,omitempty"`
	URL     string                `toml:"url,omitempty"`
	Token   secret.Ref            `toml:"token,omitempty"`
	// ReadOnly names the tools that need no approval. What a server says of itself is not believed.
	ReadOnly []string `toml:"read_only,omitempty"`
}

// Tool is one of a server's.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

type bearer struct{ host, token string }

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if b.token != "" && r.URL.Host == b.host {
		r.Header.Set("Authorization", "Bearer "+b.token)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// timeToHangUp is how long a server has to hear that a call is cancelled and its session is over.
const timeToHangUp = time.Second

// bounded ends every request when limit ends. The SDK says its goodbyes under contexts of its
// own, and a server that is still at work on the call can hold them up for ten seconds.
type bounded struct {
	limit context.Context
	next  http.RoundTripper
}

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := b.limit.Err(); err != nil {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		return nil, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(b.limit, cancel)
	return b.next.RoundTrip(r.WithContext(ctx))
}

// with starts the server for one piece of work.
func (s Server) with(ctx context.Context, work func(context.Context, *mcp.ClientSession) error) error {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	token, err := s.Token.Get(ctx)
	if err != nil {
		return err
	}
	address, err := url.Parse(s.URL)
	if err != nil {
		return err
	}
	if len(s.Command) == 0 && s.URL == "" {
		return errors.New("it needs `command` or `url`")
	}
	limit, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(timeToHangUp, hangUp) })
	secrets := []string{token}
	var transport mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint:             s.URL,
		HTTPClient:           &http.Client{Transport: bounded{limit, bearer{address.Host, token}}},
		DisableStandaloneSSE: true,
	}
	if len(s.Command) > 0 {
		var cmd *exec.Cmd
		cmd, secrets, err = program(ctx, s.Command, s.Env)
		if err != nil {
			return err
		}
		transport = &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "chief", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err == nil {
		err = work(ctx, session)
		_ = session.Close()
	}
	return secret.Hide(err, secrets...)
}

// Tools lists what the server offers.
func (s Server) Tools(ctx context.Context) (tools []Tool, err error) {
	err = s.with(ctx, func(ctx context.Context, session *mcp.ClientSession) error {
		for t, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			schema, _ := json.Marshal(t.InputSchema) // it came as JSON
			var shape struct{ Type string }
			if json.Unmarshal(schema, &shape) == nil && shape.Type == "object" { // no model takes another
				tools = append(tools, Tool{t.Name, t.Description, schema})
			}
		}
		return nil
	})
	return tools, err
}

// Call runs one of its tools, and returns the text of the result.
func (s Server) Call(ctx context.Context, tool string, args json.RawMessage) (text string, err error) {
	err = s.with(ctx, func(ctx context.Context, session *mcp.ClientSession) error {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			return err
		}
		for _, content := range result.Content {
			if t, ok := content.(*mcp.TextContent); ok {
				text += t.Text + "\n"
			}
		}
		// Some servers give a summary as text, and the data apart.
		if data, _ := json.Marshal(result.StructuredContent); result.StructuredContent != nil &&
			!json.Valid([]byte(text)) {
			text = string(data)
		}
		if result.IsError {
			return fmt.Errorf("%s failed: %.500s", tool, text)
		}
		return nil
	})
	return text, err
}
