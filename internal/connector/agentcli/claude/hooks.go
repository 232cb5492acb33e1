package claude

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"chief/internal/connector/agentcli"
)

// toolPrefix starts the names that it gives to chief's tools.
const toolPrefix = "mcp__" + agentcli.ServerName + "__"

// ReadEvent implements agentcli.Hooks.
func (Agent) ReadEvent(stdin io.Reader) (agentcli.Event, error) {
	e, err := agentcli.DecodeEvent(stdin)
	e.CallsChief = e.Name == agentcli.PreToolUse && strings.HasPrefix(e.Tool, toolPrefix)
	return e, err
}

// AllowReply implements agentcli.Hooks.
func (Agent) AllowReply() string {
	return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`
}

// WaitingProcess allows a wait only under Claude Code's own screen, since nothing else
// shows the dialog while a hook runs.
func (Agent) WaitingProcess(e agentcli.Event) (pid int, ok bool) {
	if e.Name != agentcli.PermissionRequest || e.Subject() == "" || os.Getenv("CLAUDE_CODE_ENTRYPOINT") != "cli" {
		return 0, false
	}
	pid, err := strconv.Atoi(os.Getenv(pidVariable))
	return pid, err == nil
}

type decision struct {
	Behavior  string                     `json:"behavior"`
	Message   string                     `json:"message,omitempty"`
	Interrupt bool                       `json:"interrupt,omitempty"`
	Input     map[string]json.RawMessage `json:"updatedInput,omitempty"`
}

// VerdictReply implements agentcli.Hooks.
func (Agent) VerdictReply(e agentcli.Event, v agentcli.Verdict) string {
	const reply = `{"hookSpecificOutput":{"hookEventName":%q,"decision":%s}}`
	return fmt.Sprintf(reply, agentcli.PermissionRequest, agentcli.Encode(decide(e, v)))
}

func decide(e agentcli.Event, v agentcli.Verdict) decision {
	if !v.Allow && v.Words == "" {
		return decision{Behavior: "deny", Message: "The user said no.", Interrupt: true}
	}
	if !v.Allow {
		return decision{Behavior: "deny", Message: "The user said no, and added: " + v.Words}
	}
	d := decision{Behavior: "allow"}
	// A question is answered by allowing its tool, with the answer added to the input.
	if v.Words != "" && json.Unmarshal(e.Input, &d.Input) == nil && d.Input != nil {
		d.Input["answers"] = agentcli.Encode(map[string]string{e.Subject(): v.Words})
	}
	return d
}
