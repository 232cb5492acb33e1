package claude

import (
	"slices"
	"strings"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/tui"
)

const cursor = "❯"

var layout = tui.Layout{
	Agent:          name,
	Cursor:         cursor,
	MessageMarks:   []string{"●", "⏺"},
	ErrorMarks:     []string{"∷"},
	Placeholder:    agentcli.Pattern(`^(Send a message to try again|Press up to edit queued messages|Try "[^"]*")$`),
	Spinner:        agentcli.Pattern(`^[·✢✳✶✻✽*] (\S+…|.*retrying in)`),
	Transient:      agentcli.Pattern(`^[·✢✳✶✻✽*] |^\s*(⎿\s+)?Tip:|^\s*tmux \S+ off|/effort$|ctrl\+y to paste`),
	BlockedByDraft: "Send or clear your message",
	ReadDialog:     readDialog,
}

// ReadScreen implements agentcli.Terminal.
func (Agent) ReadScreen(text string) agentcli.Screen {
	s := layout.Read(text)
	said := s.LastMessage
	switch {
	case strings.Contains(said, "⎿  Interrupted"), strings.Contains(said, "⎿  Rejected"):
		s.LastMessage, s.Error = "", "" // the user stopped it
	case strings.HasPrefix(said, "API Error"), strings.Contains(said, "⎿  API Error"):
		s.LastMessage = ""
		if s.Dialog == nil {
			s.Error = said
		}
	}
	return s
}

func readDialog(lines []string) (*agentcli.Dialog, int) {
	lines, help := tui.CutHelp(lines)
	if !strings.Contains(help, "esc") && !strings.Contains(help, "send or clear") {
		return nil, 0
	}
	parts, found := tui.Split(lines, cursor)
	if !found {
		return nil, 0
	}
	border := tui.LastIndex(parts.Above, tui.IsBorder)
	body := parts.Above[border+1:]
	d := &agentcli.Dialog{
		Kind:    agentcli.Permission,
		Clipped: border < 0 || parts.Elided || tui.HasElision(body),
		Writing: strings.Contains(help, "to edit in"),
	}
	text := readText(body, d.Clipped)
	d.Command = text.Command()
	readQuestion(d, text.Paragraphs, d.Clipped && border <= 0)
	if !parts.ReadOptions(d, tui.DetailBelow) {
		return nil, 0
	}
	// The page that reviews the answers has no option for the user's own words.
	if d.Kind != agentcli.Permission && d.Options[0].Label == "Submit answers" {
		d.Question = "Submit these answers? " + d.Question
		d.Options[len(d.Options)-1].Other = false
	}
	return d, max(border, 0)
}

// readText takes what is between dashed rules as the command.
func readText(lines []string, clipped bool) tui.Text {
	var text tui.Text
	// With its top cut off, a dialog can start inside those rules.
	inCommand := clipped && strings.Count("\n"+strings.Join(lines, "\n"), "\n╌")%2 == 1
	for _, line := range lines {
		switch {
		case tui.IsRule(line, "╌"):
			inCommand = !inCommand
			text.AddProse("")
		case inCommand:
			text.AddCommand(line)
		default:
			text.AddProse(line)
		}
	}
	return text
}

var questionTitle = agentcli.Pattern(`^Ask( ·|  )`)

func readQuestion(d *agentcli.Dialog, paragraphs []string, topIsCut bool) {
	if len(paragraphs) == 0 {
		d.Question = tui.NoQuestion
		return
	}
	if title := questionTitle().FindString(paragraphs[0]); title != "" && d.Command == "" {
		d.Kind = agentcli.Choice
		d.Question = strings.TrimSpace(strings.TrimPrefix(paragraphs[0], title))
		if len(paragraphs) > 1 {
			d.Question = strings.TrimSpace(strings.Join(paragraphs[1:], " "))
		}
		return
	}
	at := max(0, tui.LastIndex(paragraphs, func(p string) bool { return strings.HasSuffix(p, "?") }))
	question := paragraphs[at]
	if topIsCut && !strings.HasPrefix(question, "Do you want") {
		tui.SetQuestion(d, tui.ClippedQuestion, paragraphs)
		return
	}
	tui.SetQuestion(d, question, slices.Delete(paragraphs, at, at+1))
}
