package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

type stream struct{ w http.ResponseWriter }

// event writes one with these JSON fields after its type.
func (s stream) event(kind, fields string, args ...any) {
	_, _ = fmt.Fprintf(s.w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
}

func quote(text string) []byte {
	data, _ := json.Marshal(text)
	return data
}

// halves splits a text, as a stream does.
func halves(text string) []string {
	if runes := []rune(text); len(runes) > 1 {
		return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
	}
	return slices.DeleteFunc([]string{text}, func(s string) bool { return s == "" })
}

func (r Reply) stop(text, calls, cutOff string) string {
	if r.CutOff {
		return cutOff
	}
	if len(r.Calls) > 0 {
		return calls
	}
	return text
}

func messages(s stream, r Request, reply Reply) {
	s.event("message_start",
		`,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[],"usage":{"input_tokens":%d,"output_tokens":0}}`, r.serial, r.Model, InputTokens)
	index := 0
	block := func(start, delta, text string) {
		s.event("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		for _, part := range halves(text) {
			s.event("content_block_delta", `,"index":%d,"delta":{%s:%s}`, index, delta, quote(part))
		}
		s.event("content_block_stop", `,"index":%d`, index)
		index++
	}
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, `"type":"text_delta","text"`, reply.Text)
	}
	for i, call := range reply.Calls {
		tool, _ := r.Offered(call.Tool)
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, r.serial, i, tool.Name),
			`"type":"input_json_delta","partial_json"`, call.Args)
	}
	if !reply.Dropped {
		s.event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`,
			reply.stop("end_turn", "tool_use", "max_tokens"), OutputTokens)
		s.event("message_stop", "")
	}
}

func responses(s stream, r Request, reply Reply) {
	s.event("response.created", `,"response":{"id":"resp_%d"}`, r.serial)
	if reply.Text != "" {
		s.event("response.output_item.done",
			`,"item":{"type":"message","role":"assistant","id":"msg_%d","content":[{"type":"output_text","text":%s}]}`,
			r.serial, quote(reply.Text))
	}
	for i, call := range reply.Calls {
		tool, _ := r.Offered(call.Tool)
		var namespace string
		if tool.namespace != "" {
			namespace = fmt.Sprintf(`,"namespace":%q`, tool.namespace)
		}
		s.event("response.output_item.done",
			`,"item":{"type":"function_call","call_id":"call_%d_%d","name":%q%s,"arguments":%s}`, r.serial, i,
			tool.Name, namespace, quote(call.Args))
	}
	if !reply.Dropped {
		s.event(reply.stop("response.completed", "response.completed", "response.incomplete"),
			`,"response":{"id":"resp_%d","incomplete_details":%s,"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`,
			r.serial, reply.stop("null", "null", `{"reason":"max_output_tokens"}`), InputTokens, OutputTokens,
			InputTokens+OutputTokens)
	}
}

func completions(s stream, r Request, reply Reply) {
	chunk := func(fields string, args ...any) {
		_, _ = fmt.Fprintf(s.w, "data: {\"id\":\"chat_%d\",\"object\":\"chat.completion.chunk\",%s}\n\n", r.serial,
			fmt.Sprintf(fields, args...))
	}
	for _, part := range halves(reply.Text) {
		chunk(`"choices":[{"index":0,"delta":{"content":%s}}]`, quote(part))
	}
	for i, call := range reply.Calls {
		chunk(`"choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,"id":"call_%d_%[1]d","type":"function","function":{"name":%[3]q}}]}}]`, i, r.serial, call.Tool)
		for _, part := range halves(call.Args) {
			chunk(`"choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,"function":{"arguments":%s}}]}}]`, i,
				quote(part))
		}
	}
	if !reply.Dropped {
		chunk(`"choices":[{"index":0,"delta":{},"finish_reason":%q}]`, reply.stop("stop", "tool_calls", "length"))
		chunk(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}`, InputTokens, OutputTokens)
		_, _ = fmt.Fprint(s.w, "data: [DONE]\n\n")
	}
}
