package agentcli

import (
	"encoding/json"
	"fmt"
	"io"
)

// The hook events that chief acts on.
const (
	SessionStart      = "SessionStart"
	SessionEnd        = "SessionEnd"
	PreCompact        = "PreCompact"
	UserPromptSubmit  = "UserPromptSubmit"
	PermissionRequest = "PermissionRequest"
	Stop              = "Stop"
	PreToolUse        = "PreToolUse"
)

// ToolPrefix starts the names that Claude Code gives to chief's tools.
const ToolPrefix = "mcp__" + serverName + "__"

// AllowTool is a PreToolUse hook's way to say that no dialog is needed.
const AllowTool = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`

// Event is what an agent tells a hook.
type Event struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Said       string          `json:"last_assistant_message"`
}

// ReadEvent does not wait for the end of its input.
func ReadEvent(stdin io.Reader) (Event, error) {
	var e Event
	if err := json.NewDecoder(stdin).Decode(&e); err != nil {
		return e, fmt.Errorf("the agent's event is not readable JSON (%w)", err)
	}
	return e, nil
}
