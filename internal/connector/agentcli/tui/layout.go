// Package tui reads the kind of screen that several agents draw: a conversation above
// an input line between two rules, or above a dialog with numbered options.
package tui

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/internal/connector/agentcli"
)

// Layout is how one agent draws that screen.
type Layout struct {
	Agent string
	// Cursor starts the input line and each earlier prompt.
	Cursor string
	// MessageMarks start the agent's messages, and ErrorMarks its errors.
	MessageMarks, ErrorMarks []string
	// Placeholder is what an empty input line shows.
	Placeholder func() *regexp.Regexp
	// Spinner is a line that shows only while the agent works.
	Spinner func() *regexp.Regexp
	// Transient lines come and go with no change in the conversation.
	Transient func() *regexp.Regexp
	// PinsPrompt is set if a prompt that has scrolled away stays on the first line.
	PinsPrompt bool
	// BlockedByDraft is what a dialog above the input line says while a draft holds it up.
	BlockedByDraft string
	// ReadDialog reads the dialog that ends the lines, if one does, and gives its first line.
	ReadDialog func(lines []string) (d *agentcli.Dialog, top int)
}

// Read reads a screen of any width. It returns the zero Screen for another layout.
func (l Layout) Read(text string) agentcli.Screen {
	s := agentcli.Screen{Agent: l.Agent}
	lines := agentcli.Plain(text)
	if top, bottom, found := l.findInput(lines); found {
		s.Draft = l.draft(text, lines, top, bottom)
		s.Working = strings.Contains(strings.Join(lines[bottom:], " "), "esc to ")
		lines = lines[:top]
		if !l.dialogIsBlocked(lines) {
			l.readConversation(&s, lines)
			return s
		}
	}
	dialog, top := l.ReadDialog(lines)
	if dialog == nil {
		return agentcli.Screen{}
	}
	l.readConversation(&s, lines[:top])
	s.Dialog = dialog
	s.Working = false
	s.Error = ""
	return s
}

// findInput finds the two rules around the input line.
func (l Layout) findInput(lines []string) (top, bottom int, found bool) {
	const footerLines = 8
	bottom = LastIndex(lines, IsBorder)
	top = LastIndex(lines[:max(bottom, 0)], IsBorder)
	if top < 0 || len(lines)-bottom > footerLines || !hasCursor(lines[top+1], l.Cursor) {
		return 0, 0, false
	}
	if slices.ContainsFunc(lines[bottom+1:], AtMargin) {
		return 0, 0, false
	}
	dialog, _ := l.ReadDialog(lines[bottom:])
	return top, bottom, dialog == nil
}

func hasCursor(line, cursor string) bool { return strings.HasPrefix(strings.TrimSpace(line), cursor) }

// A dim input line is a placeholder or a suggestion. The cursor may cover its first letter.
var dimInput = agentcli.Pattern(
	`^(\x1b\[[\d;]*m)*[^\x1b ](\x1b\[[\d;]*m| )*?((\x1b\[7m).(\x1b\[[\d;]*m)*?)?\x1b\[(0;)?2m`)

func (l Layout) draft(text string, lines []string, top, bottom int) string {
	input := strings.Join(lines[top+1:bottom], "\n")
	input = strings.TrimSpace(strings.TrimLeft(input, l.Cursor))
	coloured := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")[top+1]
	if dimInput().MatchString(coloured) {
		return ""
	}
	hasColours := strings.Contains(text, "\x1b[")
	if !hasColours && l.Placeholder().MatchString(input) {
		return ""
	}
	return input
}

func (l Layout) dialogIsBlocked(above []string) bool {
	const noticeLines = 6
	notice := agentcli.Squash(strings.Join(above[max(0, len(above)-noticeLines):], ""))
	return l.BlockedByDraft != "" && strings.Contains(notice, agentcli.Squash(l.BlockedByDraft))
}

// readConversation splits the lines into blocks, each led by a mark in the first column.
func (l Layout) readConversation(s *agentcli.Screen, lines []string) {
	const bannerIndent = "          "
	var block *string // the text that an unmarked line continues
	skipping := false
	for _, line := range lines {
		mark, rest, _ := strings.Cut(line, " ")
		if line == "" || utf8.RuneCountInString(mark) == 1 {
			skipping = false
		}
		if l.Spinner().MatchString(line) {
			s.Working = true
		}
		if l.Transient().MatchString(line) || block == nil && strings.HasPrefix(line, bannerIndent) {
			skipping = true
		}
		if skipping {
			block = nil
			continue
		}
		s.History += agentcli.Squash(line)
		switch {
		case slices.Contains(l.MessageMarks, mark):
			s.LastMessage, s.Error = rest, ""
			block = &s.LastMessage
		case slices.Contains(l.ErrorMarks, mark):
			s.Error = rest
			block = &s.Error
		case mark == l.Cursor:
			s.LastMessage, s.Error = "", ""
			block = nil
		case block != nil:
			*block += "\n" + strings.TrimPrefix(line, "  ")
		}
	}
	if l.PinsPrompt && len(lines) > 0 && strings.HasPrefix(lines[0], l.Cursor+" ") {
		s.History = strings.TrimPrefix(s.History, agentcli.Squash(lines[0]))
	}
	if s.LastMessage == "" && s.Error == "" {
		s.LastMessage = l.endOfLongMessage(lines)
	}
	s.LastMessage = strings.TrimSpace(s.LastMessage)
	s.Error = oneLine(s.Error)
}

// endOfLongMessage returns what is left of a message whose start has scrolled away.
func (l Layout) endOfLongMessage(lines []string) string {
	isTransient := l.Transient().MatchString
	if slices.ContainsFunc(lines, func(line string) bool { return AtMargin(line) && !isTransient(line) }) {
		return ""
	}
	var text string
	for _, line := range lines[:max(0, slices.IndexFunc(lines, isTransient))] {
		text += strings.TrimPrefix(line, "  ") + "\n"
	}
	return text
}
