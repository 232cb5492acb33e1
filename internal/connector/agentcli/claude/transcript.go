package claude

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/connector/agentcli"
)

// Sessions looks one folder deep, since those of subagents are below that.
func (a Agent) Sessions(home string) []agentcli.SessionFile {
	return agentcli.FindSessions(filepath.Join(a.Dir(home), "projects"), 1)
}

// OpenTranscript implements agentcli.Transcripts.
func (Agent) OpenTranscript(path string) (agentcli.Transcript, error) {
	return agentcli.OpenJSONL(path, parseRow)
}

type origin struct{ Kind string }

type row struct {
	Type, UUID, Cwd string
	Message         *struct{ Content agentcli.Content }
	Origin          origin
	ToolUseResult   struct{ Answers map[string]string }
	Attachment      struct {
		Type, CommandMode string
		Prompt            agentcli.Content
		Origin            origin
	}

	IsMeta, IsSidechain, IsCompactSummary, IsAPIErrorMessage bool
}

func parseRow(line []byte) agentcli.Row {
	var r row
	_ = json.Unmarshal(line, &r) // rows of other kinds have other shapes
	isMessage := r.Message != nil && (r.Type == "user" || r.Type == "assistant")
	return agentcli.Row{Recognised: isMessage || r.Attachment.Type != "", Dir: r.Cwd, Turns: r.turns()}
}

func (r row) turns() []agentcli.Turn {
	var text string
	if r.Message != nil {
		text = string(r.Message.Content)
	}
	switch {
	case r.IsMeta || r.IsSidechain || r.IsCompactSummary || r.IsAPIErrorMessage:
		return nil
	case r.Type == "assistant":
		return []agentcli.Turn{{ID: r.UUID, Text: text}}
	case r.wasTypedDuringWork():
		return []agentcli.Turn{{ID: r.UUID, Human: true, Text: string(r.Attachment.Prompt)}}
	case r.Type != "user":
		return nil
	case len(r.ToolUseResult.Answers) > 0:
		return r.answers()
	case r.Origin.Kind == "human", r.Origin.Kind == "" && !isEcho(text):
		return []agentcli.Turn{{ID: r.UUID, Human: true, Text: text}}
	}
	return nil
}

func (r row) wasTypedDuringWork() bool {
	queued := r.Attachment
	byUser := queued.Origin.Kind == "" || queued.Origin.Kind == "human"
	return queued.Type == "queued_command" && queued.CommandMode == "prompt" && byUser
}

// isEcho tells Claude Code's own notes from a headless prompt. Neither has an origin.
func isEcho(text string) bool {
	return strings.HasPrefix(text, "<") || strings.HasPrefix(text, "[Request interrupted")
}

// answers gives each question of a dialog, and what the user chose.
func (r row) answers() (turns []agentcli.Turn) {
	answers := r.ToolUseResult.Answers
	for _, question := range slices.Sorted(maps.Keys(answers)) {
		turns = append(turns,
			agentcli.Turn{ID: r.UUID, Text: question},
			agentcli.Turn{ID: r.UUID + question, Human: true, Text: answers[question]})
	}
	return turns
}
