package fleet

import (
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/connector/agentcli"
)

var (
	// requests hand the next move to the user.
	requests = []string{
		"let me know which", "let me know whether", "please confirm", "please choose", "please provide",
		"tell me which", "your call", "need you to", "waiting for your", "say the word",
	}
	// promises announce a step of the agent's own.
	promises = []string{
		"next i ll", "next i will", "now i ll", "now i will", "i ll now", "i will now", "let me now", "now let me",
		"i m going to", "i will do that now",
	}
	// looseEnds may mean either, or nothing.
	looseEnds = []string{"next step", "next steps", "remaining", "still need", "still needs", "blocked"}
)

// lastMessage is whole, from the agent's hook, if the screen ends with the same words.
func (s observation) lastMessage() string {
	const compared = 40
	onScreen := markdown.Words(s.Screen.LastMessage)
	end := agentcli.Squash(onScreen[max(0, len(onScreen)-compared):])
	fromHook := agentcli.Squash(markdown.Words(s.Signal.Subject))
	if s.Signal.Event == agentcli.Stop && end != "" && strings.Contains(fromHook, end) {
		return s.Signal.Subject
	}
	return s.Screen.LastMessage
}

// lastQuestion returns the last sentence of a message that asks something, and whether
// the message ends with it, or with only a list of choices after it.
func lastQuestion(message string) (text string, closing bool) {
	closing = true
	for _, paragraph := range slices.Backward(strings.Split(message, "\n\n")) {
		line := markdown.OneLine(paragraph)
		if end := lastOf(line+" ", "? ", "?*", "？"); end >= 0 {
			start := lastOf(line[:end], ". ", "! ", "? ")
			return strings.Trim(line[start+1:end], " *") + "?", closing
		}
		if markdown.HasWords(line, requests...) {
			return line, closing
		}
		first, _, _ := strings.Cut(line, " ")
		isListItem := strings.Trim(first, "0123456789abcABC.)-*") == ""
		closing = closing && isListItem
	}
	return "", false
}

// lastOf returns where the last of any of the marks starts, or -1.
func lastOf(text string, marks ...string) int {
	at := -1
	for _, mark := range marks {
		at = max(at, strings.LastIndex(text, mark))
	}
	return at
}

// classify uses the cheap signs first. It reports where it is only guessing.
func (s observation) classify() (state State, unsure bool) {
	switch {
	case s.Status.Activity == agentcli.Busy, s.Screen.Working:
		return Working, false
	case s.Screen.Dialog != nil, s.Screen.Agent == "" && s.saysItWaits():
		return Waiting, false
	case s.Screen.Agent == "":
		return Unknown, strings.TrimSpace(s.Text) != ""
	}
	message := s.lastMessage()
	question, closing := lastQuestion(message)
	paragraphs := strings.Split(message, "\n\n")
	switch {
	case question != "" && closing && s.Screen.Error == "":
		return Waiting, false
	case s.Screen.Draft != "": // the user is writing the next step
		return Idle, false
	case s.Screen.Error != "", markdown.HasWords(paragraphs[len(paragraphs)-1], promises...):
		return Stalled, false
	}
	return Idle, question != "" || markdown.HasWords(message, looseEnds...)
}

// saysItWaits goes by the signs other than the screen.
func (s observation) saysItWaits() bool {
	return s.Status.Activity == agentcli.Waiting ||
		s.Signal.Event == agentcli.PermissionRequest ||
		markdown.HasWords(s.Pane.Notice, "permission", "approval", "needs your")
}
