package fleet

import (
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/connector/agentcli"
)

// Words that hand the next move to the user, and words that promise one of the agent's own.
var (
	requests = []string{"let me know which", "let me know whether", "please confirm", "please choose", "please provide", "tell me which", "your call", "need you to", "waiting for your", "say the word"}
	promises = []string{"next i ll", "next i will", "now i ll", "now i will", "i ll now", "i will now", "let me now", "now let me", "i m going to", "i will do that now"}
)

// said is the agent's last message: whole from its hook if the screen bears that out.
func (s sighting) said() string {
	shown := markdown.Words(s.Screen.Said)
	tail := agentcli.Squash(shown[max(0, len(shown)-40):])
	if s.Signal.Event == agentcli.Stop && tail != "" && strings.Contains(agentcli.Squash(markdown.Words(s.Signal.Subject)), tail) {
		return s.Signal.Subject
	}
	return s.Screen.Said
}

// question returns the last sentence of a message that asks something, and whether the
// message ends with it, or with only a list of choices after it.
func question(said string) (text string, closing bool) {
	closing = true
	for _, paragraph := range slices.Backward(strings.Split(said, "\n\n")) {
		line := markdown.OneLine(paragraph)
		end := max(strings.LastIndex(line+" ", "? "), strings.LastIndex(line, "?*"), strings.LastIndex(line, "？"))
		if end >= 0 {
			start := max(strings.LastIndex(line[:end], ". "), strings.LastIndex(line[:end], "! "), strings.LastIndex(line[:end], "? "))
			return strings.Trim(line[start+1:end], " *") + "?", closing
		} else if markdown.HasWords(line, requests...) {
			return line, closing
		}
		first, _, _ := strings.Cut(line, " ")
		closing = closing && (strings.Trim(first, "0123456789abcABC.)-*") == "")
	}
	return "", false
}

// classify uses the cheap signs first. It reports where it is only guessing.
func (s sighting) classify() (state State, unsure bool) {
	asked, closing := question(s.said())
	paragraphs := strings.Split(s.said(), "\n\n")
	switch screen := s.Screen; {
	case s.Status.Status == "busy", screen.Working:
		return Working, false
	case screen.Dialog != nil:
		return Waiting, false
	case screen.Agent == "" && (s.Status.Status == "waiting" || s.Signal.Event == agentcli.PermissionRequest || markdown.HasWords(s.Pane.Notice, "permission", "approval", "needs your")):
		return Waiting, false
	case screen.Agent == "":
		return Unknown, strings.TrimSpace(s.Text) != ""
	case asked != "" && closing && screen.Error == "":
		return Waiting, false
	case screen.Draft != "": // the user has the next step in hand
		return Idle, false
	case screen.Error != "", markdown.HasWords(paragraphs[len(paragraphs)-1], promises...):
		return Stalled, false
	}
	return Idle, asked != "" || markdown.HasWords(s.said(), "next step", "next steps", "remaining", "still need", "still needs", "blocked")
}
