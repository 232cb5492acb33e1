package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Anthropic's own library would add 15 MB to the binary and 6 MB to an idle daemon, so only
// a test links it, to check that both send the same.
const (
	anthropicModel     = "claude-sonnet-5-5"
	anthropicMaxTokens = 16_000
)

type anthropicBlock struct {
	Type      string           `json:"type"`
	Text      string           `json:"text,omitempty"`
	ID        string           `json:"id,omitempty"`
	Name      string           `json:"name,omitempty"`
	Input     json.RawMessage  `json:"input,omitempty"`
	Thinking  *string          `json:"thinking,omitempty"`
	Signature string           `json:"signature,omitempty"`
	Data      string           `json:"data,omitempty"`
	UseID     string           `json:"tool_use_id,omitempty"`
	Content   []anthropicBlock `json:"content,omitempty"`
	Failed    *bool            `json:"is_error,omitempty"`
	Schema    json.RawMessage  `json:"schema,omitempty"`
}

type anthropicMessage struct {
	Role    string           `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	Stream    bool               `json:"stream"`
	System    []anthropicBlock   `json:"system,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	Cache     *anthropicBlock    `json:"cache_control,omitempty"`
	Output    struct {
		Format anthropicBlock `json:"format"`
	} `json:"output_config,omitzero"`
}

func textBlocks(text string) []anthropicBlock { return []anthropicBlock{{Type: "text", Text: text}} }

func (c Config) anthropic(key string, r Request) (exchange, error) {
	p := anthropicRequest{Model: cmp.Or(c.Model, anthropicModel), MaxTokens: anthropicMaxTokens, Stream: true, System: textBlocks(r.System)}
	for _, m := range r.Messages {
		p.Messages = append(p.Messages, anthropicMessage{map[bool]string{true: "assistant", false: "user"}[m.FromModel], textBlocks(m.Text)})
	}
	for _, t := range r.Tools {
		// Each turn resends the ones before.
		p.Tools, p.Cache = append(p.Tools, anthropicTool(t)), &anthropicBlock{Type: "ephemeral"}
	}
	if r.Schema != nil {
		p.Output.Format = anthropicBlock{Type: "json_schema", Schema: r.Schema}
	}
	return func(ctx context.Context, answered []toolCall) (turn, error) {
		var results []anthropicBlock
		for _, call := range answered {
			results = append(results, anthropicBlock{Type: "tool_result", UseID: call.id, Content: textBlocks(call.output), Failed: &call.failed})
		}
		if len(results) > 0 {
			p.Messages = append(p.Messages, anthropicMessage{"user", results})
		}
		stream, err := c.postAnthropic(ctx, key, p)
		if err != nil {
			return turn{}, err
		}
		defer stream.Close() //nolint:errcheck // it was only read
		blocks, t, err := readAnthropic(stream, r.OnText)
		p.Messages = append(p.Messages, anthropicMessage{"assistant", blocks})
		return t, err
	}, nil
}

func (c Config) postAnthropic(ctx context.Context, key string, p anthropicRequest) (io.ReadCloser, error) {
	body, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(cmp.Or(c.BaseURL, "https://api.anthropic.com"), "/")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Anthropic-Version": {"2026-10-21"}, "Content-Type": {"application/json"}}
	response, err := retrying().Do(request)
	if err != nil {
		return nil, err
	} else if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
		return nil, errors.Join(fmt.Errorf("the API says %s: %s", response.Status, said), response.Body.Close())
	}
	return response.Body, nil
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (u anthropicUsage) usage() Usage {
	return Usage{Input: u.Input + u.Read + u.Written, Output: u.Output}
}

// readAnthropic gathers a stream's blocks. Thinking is kept, as the API wants it back with a tool's result.
func readAnthropic(stream io.Reader, onText func(string)) (blocks []anthropicBlock, t turn, err error) {
	var usage anthropicUsage // each event overwrites the counts that it has
	var stop string
	args := map[int]string{}
	lines := bufio.NewScanner(stream)
	for lines.Buffer(nil, 16<<20); err == nil && lines.Scan(); {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		var event struct {
			Type    string
			Index   int
			Message struct{ Usage *anthropicUsage }
			Usage   *anthropicUsage
			Block   anthropicBlock `json:"content_block"`
			Error   struct{ Message string }
			Delta   struct {
				Text, Thinking, Signature string

				JSON string `json:"partial_json"`
				Stop string `json:"stop_reason"`
			}
		}
		event.Message.Usage, event.Usage = &usage, &usage
		switch {
		case !isData:
		case json.Unmarshal(data, &event) != nil, event.Type == "content_block_delta" && (event.Index < 0 || event.Index >= len(blocks)):
			err = ErrMalformed
		case event.Type == "error":
			err = errors.New("the API says: " + event.Error.Message)
		case event.Type == "content_block_start":
			blocks = append(blocks, event.Block)
		case event.Type == "content_block_delta":
			b := &blocks[event.Index]
			if b.Text, b.Signature = b.Text+event.Delta.Text, b.Signature+event.Delta.Signature; b.Thinking != nil {
				*b.Thinking += event.Delta.Thinking
			}
			if args[event.Index] += event.Delta.JSON; event.Delta.Text != "" {
				onText(event.Delta.Text)
			}
		}
		stop = cmp.Or(event.Delta.Stop, stop)
	}
	t.usage = usage.usage()
	for i, b := range blocks {
		if t.text += b.Text; b.Type == "tool_use" {
			blocks[i].Input = json.RawMessage(cmp.Or(args[i], string(b.Input)))
			t.calls = append(t.calls, toolCall{id: b.ID, name: b.Name, args: string(blocks[i].Input)})
		}
	}
	if err = cmp.Or(err, lines.Err()); err == nil && stop != "end_turn" && stop != "tool_use" {
		err = fmt.Errorf("%w (%s)", ErrCutOff, cmp.Or(stop, "the stream ended early"))
	}
	// The API refuses an empty text block.
	return slices.DeleteFunc(blocks, func(b anthropicBlock) bool { return b.Type == "text" && b.Text == "" }), t, err
}
