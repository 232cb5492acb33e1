package codex

import (
	"slices"
	"strings"

	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/tui"
	"chief/internal/connector/terminal"
)

const cursor = "›"

var layout = tui.Layout{
	Agent:        name,
	Cursor:       cursor,
	MessageMarks: []string{"•"},
	ErrorMarks:   []string{"■"},
	Placeholder:  agentcli.Pattern(`^Ask Codex to do anything$`),
	Spinner:      agentcli.Pattern(`^[◦•] Working \(`),
	Transient:    agentcli.Pattern(`^◦ |^\s*(▸ )?Worked for|^\s*(└\s+)?Tip:|^\s*▸ Running`),
	PinsPrompt:   true,
	ReadDialog:   readDialog,
}

// ReadScreen implements agentcli.Terminal.
func (Agent) ReadScreen(text string) agentcli.Screen {
	s := layout.Read(text)
	if strings.HasPrefix(s.Error, "Conversation interrupted") {
		s.LastMessage, s.Error = "", "" // the user stopped it
	}
	return s
}

// Keys implements agentcli.Terminal.
func (a Agent) Keys(d *agentcli.Dialog) agentcli.DialogKeys {
	keys := a.Defaults.Keys(d)
	keys.OpenNote = terminal.Tab
	keys.DigitChooses = !strings.HasPrefix(d.Question, "Hooks need review") // there it only moves the cursor
	return keys
}

var (
	permissionTitle = agentcli.Pattern(`^\s*(Would you like to (run|make|grant)|Folder access$|Hooks need review$)`)
	questionTitle   = agentcli.Pattern(`^\s*Question \d+/\d+( \(\d+ unanswered\))?`)
)

func readDialog(lines []string) (*agentcli.Dialog, int) {
	lines, help := tui.CutHelp(lines)
	if !strings.Contains(help, "esc") {
		return nil, 0
	}
	d := &agentcli.Dialog{Kind: agentcli.Permission, Writing: strings.Contains(help, "clear notes")}
	if d.Writing {
		lines = withoutNoteField(lines)
	}
	parts, found := tui.Split(lines, cursor)
	if !found || !strings.Contains(strings.Join(parts.Options, ""), cursor) {
		return nil, 0
	}
	// The agent's own words can look like anything, so the kind is told by the keys.
	if strings.Contains(help, "submit") && strings.Contains(help, "notes") {
		d.Kind = agentcli.Choice
	}
	start, titled := findStart(parts.Above, d.Kind)
	body := parts.Above[start:]
	d.Clipped = !titled && start == 0 || parts.Elided || tui.HasElision(body)
	top := start
	if !titled {
		top = 0
	}
	text := readText(body)
	d.Command = strings.TrimPrefix(text.Command(), "$ ")
	readQuestion(d, text.Paragraphs, d.Clipped && top == 0)
	if !parts.ReadOptions(d, tui.DetailBeside) {
		return nil, 0
	}
	return d, top
}

// withoutNoteField drops the field that opens between two rules below the options.
func withoutNoteField(lines []string) []string {
	for range 2 {
		lines = lines[:max(0, tui.LastIndex(lines, tui.IsSolidRule))]
	}
	return lines
}

// findStart finds a dialog's first line, as there is no border. For a permission that
// is the first that could be, so that nothing which would run is left out.
func findStart(lines []string, kind agentcli.DialogKind) (start int, titled bool) {
	start = tui.LastIndex(lines, tui.AtMargin) + 1
	var title int
	if kind == agentcli.Choice {
		title = tui.LastIndex(lines[start:], questionTitle().MatchString)
	} else {
		isRunning := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "▸ ") }
		start += slices.IndexFunc(lines[start:], isRunning) + 1
		title = slices.IndexFunc(lines[start:], permissionTitle().MatchString)
	}
	if title < 0 {
		return start, false
	}
	return start + title, true
}

// readText takes everything from the first "$ " as the command.
func readText(lines []string) tui.Text {
	var text tui.Text
	inCommand := false
	for _, line := range lines {
		inCommand = inCommand || strings.HasPrefix(strings.TrimLeft(line, " │"), "$ ")
		if inCommand {
			text.AddCommand(line)
		} else {
			text.AddProse(line)
		}
	}
	return text
}

func readQuestion(d *agentcli.Dialog, paragraphs []string, topIsCut bool) {
	switch {
	case len(paragraphs) == 0:
		d.Question = tui.NoQuestion
	case d.Kind == agentcli.Choice && questionTitle().MatchString(paragraphs[0]):
		d.Question = strings.TrimSpace(questionTitle().ReplaceAllString(strings.Join(paragraphs, " "), ""))
	case topIsCut && !permissionTitle().MatchString(paragraphs[0]):
		tui.SetQuestion(d, tui.ClippedQuestion, paragraphs)
	default:
		tui.SetQuestion(d, paragraphs[0], paragraphs[1:])
	}
}
