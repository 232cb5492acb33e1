package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"
)

func (c Config) openAI(key string, r Request) (exchange, error) {
	config := openai.DefaultConfig(key)
	config.BaseURL = cmp.Or(strings.TrimRight(c.BaseURL, "/"), config.BaseURL)
	config.HTTPClient = retrying()
	client := openai.NewClientWithConfig(config)
	p := openai.ChatCompletionRequest{
		Model: c.Model, StreamOptions: &openai.StreamOptions{IncludeUsage: true},
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: r.System}},
	}
	for _, m := range r.Messages {
		role := openai.ChatMessageRoleUser
		if m.FromModel {
			role = openai.ChatMessageRoleAssistant
		}
		p.Messages = append(p.Messages, openai.ChatCompletionMessage{Role: role, Content: m.Text})
	}
	for _, t := range r.Tools {
		p.Tools = append(p.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema},
		})
	}
	if r.Schema != nil {
		p.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "reply", Schema: r.Schema, Strict: true},
		}
	}
	return func(ctx context.Context, answered []toolCall) (turn, error) {
		for _, call := range answered {
			p.Messages = append(p.Messages, openai.ChatCompletionMessage{
				Role:       openai.ChatMessageRoleTool,
				ToolCallID: call.id,
				Content:    call.output,
			})
		}
		t, err := streamOpenAI(ctx, client, p, r.OnText)
		reply := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: t.text}
		for _, call := range t.calls {
			reply.ToolCalls = append(reply.ToolCalls, openai.ToolCall{
				ID:       call.id,
				Type:     openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.name, Arguments: cmp.Or(call.args, "{}")},
			})
		}
		p.Messages = append(p.Messages, reply)
		return t, err
	}, nil
}

func streamOpenAI(
	ctx context.Context,
	client *openai.Client,
	p openai.ChatCompletionRequest,
	onText func(string),
) (t turn, err error) {
	stream, err := client.CreateChatCompletionStream(ctx, p)
	if err != nil {
		return t, err
	}
	defer stream.Close() //nolint:errcheck // it was only read
	var finish openai.FinishReason
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return t, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		if chunk.Usage != nil {
			t.usage = Usage{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
		}
		for _, choice := range chunk.Choices {
			onText(choice.Delta.Content)
			t.text += choice.Delta.Content
			finish = cmp.Or(choice.FinishReason, finish)
			for _, part := range choice.Delta.ToolCalls {
				t.addPart(part)
			}
		}
	}
	if finish != openai.FinishReasonStop && finish != openai.FinishReasonToolCalls {
		return t, fmt.Errorf("%w (%s)", ErrCutOff,
			cmp.Or(finish, "the stream ended early, or the server does not stream"))
	}
	// Some local servers leave a model's reasoning in its text.
	if _, answer, thought := strings.Cut(t.text, "</think>"); thought &&
		strings.HasPrefix(strings.TrimSpace(t.text), "<think>") {
		t.text = answer
	}
	return t, nil
}

// addPart goes by id and name first, since some servers give every call the index 0.
func (t *turn) addPart(part openai.ToolCall) {
	at := len(t.calls) - 1
	if at < 0 || part.Function.Name != "" && (part.ID == "" || part.ID != t.calls[at].id) {
		t.calls = append(t.calls, toolCall{id: cmp.Or(part.ID, fmt.Sprint("call_", at+1)), name: part.Function.Name})
		at++
	} else if part.Index != nil && *part.Index > 0 && *part.Index < at {
		at = *part.Index
	}
	t.calls[at].args += part.Function.Arguments
}
