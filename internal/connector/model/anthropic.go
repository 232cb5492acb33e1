package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

const (
	anthropicURL       = "https://api.anthropic.com"
	anthropicMaxTokens = 16_000
)

func (c Config) anthropic(key string, r Request) (exchange, error) {
	// Unlike the whole client, one service takes no address or credential from the environment.
	service := anthropic.NewMessageService(
		option.WithAPIKey(key),
		option.WithBaseURL(cmp.Or(c.BaseURL, anthropicURL)),
		option.WithHTTPClient(retrying()), // every engine retries alike
		option.WithMaxRetries(0),
	)
	params, err := c.anthropicParams(r)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, answered []toolCall) (turn, error) {
		var results []anthropic.ContentBlockParamUnion
		for _, call := range answered {
			results = append(results, anthropic.NewToolResultBlock(call.id, call.output, call.failed))
		}
		if len(results) > 0 {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(results...))
		}
		reply, err := streamAnthropic(ctx, service, params, r.OnText)
		if err != nil {
			return reply.turn(), err
		}
		params.Messages = append(params.Messages, reply.toResend())
		return reply.turn(), nil
	}, nil
}

func (c Config) anthropicParams(r Request) (anthropic.MessageNewParams, error) {
	params := anthropic.MessageNewParams{
		Model:     cmp.Or(c.Model, anthropic.ModelClaudeSonnet5_5),
		MaxTokens: anthropicMaxTokens,
	}
	if r.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: r.System}}
	}
	for _, m := range r.Messages {
		newMessage := anthropic.NewUserMessage
		if m.FromModel {
			newMessage = anthropic.NewAssistantMessage
		}
		params.Messages = append(params.Messages, newMessage(anthropic.NewTextBlock(m.Text)))
	}
	for _, t := range r.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        t.Name,
			Description: anthropic.String(t.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema),
		}})
	}
	if len(r.Tools) > 0 { // each turn resends the ones before
		params.CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	if r.Schema == nil {
		return params, nil
	}
	err := json.Unmarshal(r.Schema, &params.OutputConfig.Format.Schema)
	return params, err
}

// anthropicReply is as much of a message as has arrived.
type anthropicReply struct {
	message anthropic.Message
	// args holds each block's tool arguments as sent, since the SDK replaces any that
	// are not JSON with an empty object.
	args map[int64]string
}

func streamAnthropic(
	ctx context.Context, service anthropic.MessageService, params anthropic.MessageNewParams, onText func(string),
) (anthropicReply, error) {
	reply := anthropicReply{args: map[int64]string{}}
	stream := service.NewStreaming(ctx, params)
	defer stream.Close() //nolint:errcheck // it was only read
	for stream.Next() {
		event := stream.Current()
		if err := reply.message.Accumulate(event); err != nil {
			return reply, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		reply.args[event.Index] += event.Delta.PartialJSON
		if event.Delta.Text != "" {
			onText(event.Delta.Text)
		}
	}
	if _, notJSON := errors.AsType[*json.SyntaxError](stream.Err()); notJSON {
		return reply, fmt.Errorf("%w: %w", ErrMalformed, stream.Err())
	}
	if err := stream.Err(); err != nil {
		return reply, err
	}
	stop := reply.message.StopReason
	if stop != anthropic.StopReasonEndTurn && stop != anthropic.StopReasonToolUse {
		return reply, fmt.Errorf("%w (%s)", ErrCutOff, cmp.Or(stop, "the stream ended early"))
	}
	return reply, nil
}

func (r anthropicReply) turn() turn {
	used := r.message.Usage
	t := turn{usage: Usage{
		Input:  int(used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens),
		Output: int(used.OutputTokens),
	}}
	for i, block := range r.message.Content {
		t.text += block.Text
		if block.Type == "tool_use" {
			args := cmp.Or(r.args[int64(i)], string(block.Input))
			t.calls = append(t.calls, toolCall{id: block.ID, name: block.Name, args: args})
		}
	}
	return t
}

// toResend keeps the thinking, which the API wants back with a tool's result, and drops
// empty text, which it refuses.
func (r anthropicReply) toResend() anthropic.MessageParam {
	var blocks []anthropic.ContentBlockParamUnion
	for _, block := range r.message.Content {
		if block.Type != "text" || block.Text != "" {
			blocks = append(blocks, block.ToParam())
		}
	}
	return anthropic.NewAssistantMessage(blocks...)
}
