package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// toolUseServer always thinks, says nothing and calls a tool. It keeps each request.
func toolUseServer(t *testing.T, args string) (url string, requests *[]string) {
	requests = new([]string)
	argsDelta := fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, args)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		*requests = append(*requests, fmt.Sprint(r.URL.Path, r.Header, string(body)))
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range [][2]string{
			{"message_start", `"message":{"role":"assistant","usage":{"input_tokens":5,"cache_read_input_tokens":7}}`},
			{"content_block_start", `"index":0,"content_block":{"type":"thinking","thinking":""}`},
			{"content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":"Hm"}`},
			{"content_block_delta", `"index":0,"delta":{"type":"signature_delta","signature":"sig"}`},
			{"content_block_stop", `"index":0`},
			{"content_block_start", `"index":1,"content_block":{"type":"text","text":""}`},
			{"content_block_stop", `"index":1`},
			{"content_block_start", `"index":2,"content_block":{"type":"tool_use","id":"t1","name":"read","input":{}}`},
			{"content_block_delta", `"index":2,"delta":` + argsDelta},
			{"content_block_stop", `"index":2`},
			{"message_delta", `"delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}`},
		} {
			_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", event[0], event[1])
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

var readRequest = Request{
	Messages: []Message{{Text: "Hi"}},
	Tools:    []Tool{{"read", "Reads.", json.RawMessage(`{"type":"object"}`)}},
	MaxTurns: 2,
}

func TestAnthropicGetsItsThinkingBackWithAToolsResult(t *testing.T) {
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "from-the-environment")
	url, requests := toolUseServer(t, `{"a":1}`)
	next, err := Config{BaseURL: url + "/proxy"}.anthropic("dummy", readRequest)
	if err != nil {
		t.Fatal(err)
	}
	first, err := next(t.Context(), nil)
	if err != nil || first.usage != (Usage{Input: 12, Output: 3}) {
		t.Fatalf("got %+v, %v", first, err)
	}
	first.calls[0].output = "Done."
	if _, err := next(t.Context(), first.calls); err != nil {
		t.Fatal(err)
	}
	second := (*requests)[1]
	for _, want := range []string{
		"/proxy/v1/messages", "dummy", `"thinking":"Hm"`, `"signature":"sig"`, `"input":{"a":1}`,
		`"tool_use_id":"t1"`, `"ephemeral"`,
	} {
		if !strings.Contains(second, want) {
			t.Errorf("%s is not in %s", want, second)
		}
	}
	for _, unwanted := range []string{`"text":""`, "from-the-environment"} {
		if strings.Contains(second, unwanted) {
			t.Errorf("%s is in %s", unwanted, second)
		}
	}
}

func TestAToolIsNotRunOnArgumentsThatAreNotJSON(t *testing.T) {
	url, _ := toolUseServer(t, `{"a":`)
	engine, err := New(Config{Engine: Anthropic, BaseURL: url, APIKey: "dummy"})
	if err != nil {
		t.Fatal(err)
	}
	// The request has no Call, so running the tool would panic.
	if _, err := engine.Run(t.Context(), readRequest); !errors.Is(err, ErrMalformed) {
		t.Errorf("got %v", err)
	}
}
