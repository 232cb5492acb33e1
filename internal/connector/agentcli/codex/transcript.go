package codex

import (
	"encoding/json"
	"path/filepath"

	"chief/internal/connector/agentcli"
)

// Sessions looks in the folders for each year, month and day.
func (a Agent) Sessions(home string) []agentcli.SessionFile {
	return agentcli.FindSessions(filepath.Join(a.Dir(home), "sessions"), 3)
}

// OpenTranscript implements agentcli.Transcripts.
func (Agent) OpenTranscript(path string) (agentcli.Transcript, error) {
	return agentcli.OpenJSONL(path, parseRow)
}

func parseRow(line []byte) agentcli.Row {
	var r struct {
		Type    string
		Payload struct {
			Type, Cwd string
			Item      struct {
				Type, ID string
				Content  agentcli.Content
			}
		}
	}
	_ = json.Unmarshal(line, &r) // rows of other kinds have other shapes
	row := agentcli.Row{Recognised: r.Type == "session_meta" || r.Type == "event_msg", Dir: r.Payload.Cwd}
	// Other rows repeat the user's words, mixed with what Codex adds to them.
	if r.Type != "event_msg" || r.Payload.Type != "item_completed" {
		return row
	}
	item := r.Payload.Item
	if item.Type == "UserMessage" || item.Type == "AgentMessage" {
		row.Turns = []agentcli.Turn{{ID: item.ID, Human: item.Type == "UserMessage", Text: string(item.Content)}}
	}
	return row
}
