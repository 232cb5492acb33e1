package agentcli

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Screen is what an agent's terminal shows. Agent is "" if it is no agent's layout.
type Screen struct {
	Agent   string  `json:"agent,omitempty"`
	Working bool    `json:"working,omitempty"`
	Dialog  *Dialog `json:"dialog,omitempty"`
	// Draft is what stands unsent in the input line.
	Draft string `json:"draft,omitempty"`
	// LastMessage is the agent's, and Error is what ended its turn instead.
	LastMessage string `json:"said,omitempty"`
	Error       string `json:"error,omitempty"`
	// History is the conversation on screen, as Squash gives it.
	History string `json:"history,omitempty"`
}

// Squash keeps only letters, digits and ASCII marks, so that a text compares equal
// however it is wrapped and decorated.
func Squash(text string) string {
	return strings.Map(func(r rune) rune {
		if r > ' ' && r < unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, text)
}

// Pattern compiles a regular expression on first use, so that a hook does not pay for it.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var colour = Pattern(`\x1b(\[[0-9;:]*[A-Za-z]|\][^\x07\x1b]*(\x07|\x1b\\)|[()][A-Z0-9])`)

// Plain returns a screen's lines without colours or trailing blanks.
func Plain(text string) []string {
	text = colour().ReplaceAllString(text, "")
	text = strings.NewReplacer("\u00a0", " ", "\r", "").Replace(text)
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
