package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

func TestItSendsWhatAnthropicsOwnLibraryDoes(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		sorted, _ := json.Marshal(body)
		requests = append(requests, fmt.Sprint(r.URL.Path, r.Header["X-Api-Key"], r.Header["Authorization"], r.Header["Anthropic-Version"], string(sorted)))
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range [][2]string{
			{"message_start", `"message":{"role":"assistant","content":[],"usage":{"input_tokens":5,"cache_read_input_tokens":7}}`},
			{"content_block_start", `"index":0,"content_block":{"type":"thinking","thinking":""}`},
			{"content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":"Hm"}`},
			{"content_block_delta", `"index":0,"delta":{"type":"signature_delta","signature":"sig"}`},
			{"content_block_stop", `"index":0`},
			{"content_block_start", `"index":1,"content_block":{"type":"tool_use","id":"t1","name":"read","input":{}}`},
			{"content_block_delta", `"index":1,"delta":{"type":"input_json_delta","partial_json":"{\"a\":1}"}`},
			{"content_block_stop", `"index":1`},
			{"message_delta", `"delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}`},
		} {
			_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q,%s}\n\n", event[0], event[1])
		}
	}))
	defer server.Close()
	schema := json.RawMessage(`{"type":"object"}`)
	next, _ := Config{BaseURL: server.URL}.anthropic("dummy", Request{System: "Be brief.", Messages: []Message{{Text: "Hi"}}, Tools: []Tool{{"read", "Reads.", schema}}, Schema: schema})
	first, err := next(t.Context(), nil)
	if err != nil || first.usage != (Usage{Input: 12, Output: 3}) {
		t.Fatalf("got %+v, %v", first, err)
	}
	first.calls[0].output = "Done."
	_, _ = next(t.Context(), first.calls)

	service := anthropic.NewMessageService(option.WithAPIKey("dummy"), option.WithBaseURL(server.URL))
	p := anthropic.MessageNewParams{
		Model: anthropic.ModelClaudeSonnet5_5, MaxTokens: anthropicMaxTokens, System: []anthropic.TextBlockParam{{Text: "Be brief."}}, CacheControl: anthropic.NewCacheControlEphemeralParam(),
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Hi"))},
		Tools:    []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{Name: "read", Description: anthropic.String("Reads."), InputSchema: param.Override[anthropic.ToolInputSchemaParam](schema)}}},
	}
	p.OutputConfig.Format.Schema = map[string]any{"type": "object"}
	for range 2 {
		var reply anthropic.Message
		for stream := service.NewStreaming(t.Context(), p); stream.Next(); {
			_ = reply.Accumulate(stream.Current())
		}
		p.Messages = append(p.Messages, reply.ToParam(), anthropic.NewUserMessage(anthropic.NewToolResultBlock("t1", "Done.", false)))
	}
	if !slices.Equal(requests[:2], requests[2:]) {
		t.Errorf("ours, and then theirs:\n%s", strings.Join(requests, "\n"))
	}
}
