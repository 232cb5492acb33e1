package agentcli

import (
	"regexp"
	"slices"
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
	// Said is the agent's last message, and Error is what ended its turn instead.
	Said  string `json:"said,omitempty"`
	Error string `json:"error,omitempty"`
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

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	colour = lazy(`\x1b(\[[0-9;:]*[A-Za-z]|\][^\x07\x1b]*(\x07|\x1b\\)|[()][A-Z0-9])`)
	// A dim input line is a hint or a suggestion. The cursor may cover its first letter.
	dimInput = lazy(`^(\x1b\[[\d;]*m)*[❯›](\x1b\[[\d;]*m| )*?((\x1b\[7m).(\x1b\[[\d;]*m)*?)?\x1b\[(0;)?2m`)
	hint     = lazy(`^(Ask Codex to do anything|Send a message to try again|Press up to edit queued messages|Try "[^"]*")$`)
	spinner  = lazy(`^[·✢✳✶✻✽*] \S+…|^[◦•] Working \(|^[·✢✳✶✻✽*] .*retrying in`)
	// Lines that come and go with no change in the conversation.
	passing = lazy(`^[·✢✳✶✻✽*◦] |^\s*(▸ )?Worked for|^\s*[⎿└]\s+Tip:|^\s*▸ Running|^\s*tmux \S+ off|/effort$|ctrl\+y to paste|^\s*Tip: `)
)

// Plain returns a screen's lines without colours or trailing blanks.
func Plain(text string) []string {
	lines := strings.Split(strings.NewReplacer("\u00a0", " ", "\r", "").Replace(colour().ReplaceAllString(text, "")), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func isRule(line, mark string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), strings.Repeat(mark, 8))
}

// atMargin tells a shell's output from an agent's footer, which is indented.
func atMargin(line string) bool { return line != "" && line[0] != ' ' }

func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

// ReadScreen reads the layout of Claude Code or Codex, at any width.
func ReadScreen(text string) (s Screen) {
	const footerLines = 8
	lines := Plain(text)
	edge := func(line string) bool { return strings.HasPrefix(line, "─") && isRule(line, "─") }
	bottom := lastIndex(lines, edge)
	top := lastIndex(lines[:max(bottom, 0)], edge)
	if top >= 0 && len(lines)-bottom <= footerLines && agentOf(lines[top+1]) != "" && readDialog(lines[bottom:]) == nil && !slices.ContainsFunc(lines[bottom+1:], atMargin) {
		s.Agent = agentOf(lines[top+1])
		input := strings.TrimSpace(strings.TrimLeft(strings.Join(lines[top+1:bottom], "\n"), "❯›"))
		if coloured := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")[top+1]; !dimInput().MatchString(coloured) && (strings.Contains(text, "\x1b[") || !hint().MatchString(input)) {
			s.Draft = input
		}
		s.Working = strings.Contains(strings.Join(lines[bottom:], " "), "esc to ")
		lines = lines[:top]
		// A dialog stays above the input line only while a draft holds it up.
		if !strings.Contains(Squash(strings.Join(lines[max(0, top-6):], "")), "Sendorclearyourmessage") {
			s.readConversation(lines)
			return s
		}
	}
	d := readDialog(lines)
	if d == nil {
		return Screen{}
	}
	s.readConversation(lines[:d.top])
	s.Agent, s.Dialog, s.Working, s.Error = d.agent, d, false, ""
	return s
}

func agentOf(line string) string {
	switch line = strings.TrimSpace(line); {
	case strings.HasPrefix(line, "❯"):
		return Claude
	case strings.HasPrefix(line, "›"):
		return Codex
	}
	return ""
}

// readConversation splits the lines into blocks, each led by a mark in the first column.
func (s *Screen) readConversation(lines []string) {
	var block *string
	skipping := false
	// Codex pins the prompt that has scrolled away above whatever is left.
	if len(lines) > 0 && strings.HasPrefix(lines[0], "› ") {
		defer func() { s.History = strings.TrimPrefix(s.History, Squash(lines[0])) }()
	}
	for _, line := range lines {
		mark, rest, _ := strings.Cut(line, " ")
		if mark != "" && len([]rune(mark)) == 1 || line == "" {
			skipping = false
		}
		if spinner().MatchString(line) {
			s.Working = true
		}
		if skipping = skipping || passing().MatchString(line) || strings.HasPrefix(line, "          ") && block == nil; skipping {
			block = nil
			continue
		}
		switch s.History += Squash(line); mark {
		case "●", "⏺", "•":
			s.Said, s.Error, block = rest, "", &s.Said
		case "∷", "■":
			s.Error, block = rest, &s.Error
		case "❯", "›":
			s.Said, s.Error, block = "", "", nil
		default:
			if block != nil {
				*block += "\n" + strings.TrimPrefix(line, "  ")
			}
		}
	}
	// The start of a long message has scrolled away.
	if s.Said == "" && s.Error == "" && lastIndex(lines, func(l string) bool { return atMargin(l) && !passing().MatchString(l) }) < 0 {
		end := slices.IndexFunc(lines, passing().MatchString)
		for _, line := range lines[:max(end, 0)] {
			s.Said += strings.TrimPrefix(line, "  ") + "\n"
		}
	}
	switch s.Said, s.Error = strings.TrimSpace(s.Said), strings.Join(strings.Fields(s.Error), " "); {
	case strings.HasPrefix(s.Error, "Conversation interrupted"), strings.Contains(s.Said, "⎿  Interrupted"), strings.Contains(s.Said, "⎿  Rejected"):
		s.Said, s.Error = "", "" // the user stopped it
	case strings.HasPrefix(s.Said, "API Error"), strings.Contains(s.Said, "⎿  API Error"):
		s.Said, s.Error = "", s.Said
	}
}
