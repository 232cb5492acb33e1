package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

const anthropicMaxTokens = 16_000

func (c Config) anthropic(key string, r Request) (exchange, error) {
	// The one service alone, since the whole client would be linked in otherwise.
	service := anthropic.NewMessageService(option.WithAPIKey(key), option.WithBaseURL(cmp.Or(c.BaseURL, "https://api.anthropic.com")),
		option.WithHTTPClient(retrying()), option.WithMaxRetries(0))
	p := anthropic.MessageNewParams{
		Model: cmp.Or(c.Model, anthropic.ModelClaudeSonnet5_5), MaxTokens: anthropicMaxTokens,
		System: []anthropic.TextBlockParam{{Text: r.System}},
	}
	for _, m := range r.Messages {
		say := anthropic.NewUserMessage
		if m.FromModel {
			say = anthropic.NewAssistantMessage
		}
		p.Messages = append(p.Messages, say(anthropic.NewTextBlock(m.Text)))
	}
	for _, t := range r.Tools {
		p.CacheControl = anthropic.NewCacheControlEphemeralParam() // each turn resends the ones before
		p.Tools = append(p.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.Name, Description: anthropic.String(t.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema),
		}})
	}
	if r.Schema != nil {
		if err := json.Unmarshal(r.Schema, &p.OutputConfig.Format.Schema); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, answered []toolCall) (turn, error) {
		var results []anthropic.ContentBlockParamUnion
		for _, call := range answered {
			results = append(results, anthropic.NewToolResultBlock(call.id, call.output, call.failed))
		}
		if len(results) > 0 {
			p.Messages = append(p.Messages, anthropic.NewUserMessage(results...))
		}
		reply, t, err := streamAnthropic(ctx, service, p, r.OnText)
		if err == nil {
			p.Messages = append(p.Messages, reply.ToParam())
		}
		return t, err
	}, nil
}

func streamAnthropic(ctx context.Context, service anthropic.MessageService, p anthropic.MessageNewParams, onText func(string)) (reply anthropic.Message, t turn, err error) {
	stream := service.NewStreaming(ctx, p)
	defer stream.Close()       //nolint:errcheck // it was only read
	args := map[int64]string{} // as sent, since the library mends what is not JSON
	for stream.Next() && err == nil {
		event := stream.Current()
		if err = reply.Accumulate(event); err != nil {
			err = fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		if args[event.Index] += event.Delta.PartialJSON; event.Delta.Text != "" {
			onText(event.Delta.Text)
		}
	}
	u := reply.Usage
	t.usage = Usage{Input: int(u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens), Output: int(u.OutputTokens)}
	for i, block := range reply.Content {
		if t.text += block.Text; block.Type == "tool_use" {
			t.calls = append(t.calls, toolCall{id: block.ID, name: block.Name, args: cmp.Or(args[int64(i)], string(block.Input))})
		}
	}
	if err = cmp.Or(err, stream.Err()); err == nil && reply.StopReason != anthropic.StopReasonEndTurn && reply.StopReason != anthropic.StopReasonToolUse {
		err = fmt.Errorf("%w (%s)", ErrCutOff, cmp.Or(reply.StopReason, "the stream ended early"))
	}
	return reply, t, err
}
