package agentcli

import (
	"encoding/json"
	"fmt"
	"io"
)

// The hook events that chief acts on. An agent with other names translates to these.
const (
	SessionStart      = "SessionStart"
	SessionEnd        = "SessionEnd"
	PreCompact        = "PreCompact"
	UserPromptSubmit  = "UserPromptSubmit"
	PermissionRequest = "PermissionRequest"
	Stop              = "Stop"
	PreToolUse        = "PreToolUse"
)

// Event is what an agent tells a hook.
type Event struct {
	Name        string          `json:"hook_event_name"`
	Session     string          `json:"session_id"`
	Transcript  string          `json:"transcript_path"`
	Dir         string          `json:"cwd"`
	Tool        string          `json:"tool_name"`
	Input       json.RawMessage `json:"tool_input"`
	LastMessage string          `json:"last_assistant_message"`

	// CallsChief is set if the agent is about to call one of chief's own tools.
	CallsChief bool `json:"-"`
}

// DecodeEvent reads the JSON that most agents give their hooks.
func DecodeEvent(stdin io.Reader) (Event, error) {
	var e Event
	if err := json.NewDecoder(stdin).Decode(&e); err != nil {
		return e, fmt.Errorf("the agent's event is not readable JSON (%w)", err)
	}
	return e, nil
}

// Subject is the event's exact text: a command, a single question or a last message.
func (e Event) Subject() string {
	var input struct {
		Command   string
		Questions []struct{ Question string }
	}
	_ = json.Unmarshal(e.Input, &input) // other tools have other inputs
	if len(input.Questions) == 1 {
		return input.Questions[0].Question
	}
	return input.Command + e.LastMessage
}

// Verdict is the answer to a dialog that a waiting hook passes on.
type Verdict struct {
	Allow bool `json:"allow"`
	// Words are the answer to a question, or else go with a denial.
	Words string `json:"words,omitempty"`
}
