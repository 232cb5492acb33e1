package tui

import (
	"slices"
	"strings"

	"chief/internal/connector/agentcli"
)

var (
	keyHelp = agentcli.Pattern(
		`(?i)^\s*(esc|enter|tab|space|↑/↓|←/→|press enter|send or clear|ctrl\+\w)\b|^\s*[↑←·]`)
	elided = agentcli.Pattern(`\[… \d+ lines\]|… \+\d+ lines|\d+ more lines|\d+ lines hidden`)
)

// CutHelp splits off the help on keys that ends a dialog, and gives it in lower case.
// It is "" if there is none.
func CutHelp(lines []string) (above []string, help string) {
	const helpLines = 6
	for i := max(0, len(lines)-helpLines); i < len(lines); i++ {
		if !startsHelp(lines, i) {
			continue
		}
		if slices.ContainsFunc(lines[i:], AtMargin) {
			break // a shell's prompt below an old dialog
		}
		return lines[:i], strings.ToLower(oneLine(strings.Join(lines[i:], " ")))
	}
	return lines, ""
}

func startsHelp(lines []string, i int) bool {
	if !keyHelp().MatchString(lines[i]) {
		return false
	}
	setApart := i == 0 || lines[i-1] == "" || IsSolidRule(lines[i-1])
	return setApart || strings.Contains(lines[i], "Press enter to") || strings.Contains(lines[i], "tab to a")
}

// Parts is a dialog without its help.
type Parts struct {
	// Above is all that comes before the options, the conversation included.
	Above, Options []string
	// Elided is set if the agent says that it has left out lines after the options.
	Elided bool

	cursor   string
	numbered bool
}

// Split finds the options that end the lines. It fails if another cursor marks them.
func Split(lines []string, cursor string) (Parts, bool) {
	p := Parts{cursor: cursor}
	if last := len(lines) - 1; last >= 0 && elided().MatchString(lines[last]) {
		lines = lines[:last]
		p.Elided = true
	}
	first := LastIndex(lines, func(line string) bool { return parseOption(line).number == 1 })
	if first >= 0 && first > LastIndex(lines, IsSolidRule) {
		p.Above = lines[:first]
		p.Options = lines[first:]
		p.numbered = true
		return p, !slices.ContainsFunc(p.Options, func(line string) bool {
			marked := parseOption(line).cursor
			return marked != "" && marked != cursor
		})
	}
	// With no numbers, the options are the last run of lines, if the cursor is on one.
	end := LastIndex(lines, func(line string) bool { return line != "" }) + 1
	first = LastIndex(lines[:end], func(line string) bool { return line == "" }) + 1
	p.Above = lines[:first]
	p.Options = lines[first:end]
	return p, slices.ContainsFunc(p.Options, func(line string) bool { return hasCursor(line, cursor) })
}

// HasElision reports whether the agent says that it has left some lines out.
func HasElision(lines []string) bool { return slices.ContainsFunc(lines, elided().MatchString) }

// Text is what a dialog says above its options.
type Text struct {
	Paragraphs []string
	command    []string
	open       bool
}

func unframed(line string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "│"), " ")
}

// AddProse continues a paragraph. A blank line ends it.
func (t *Text) AddProse(line string) {
	line = unframed(line)
	switch {
	case line == "":
		t.open = false
	case t.open:
		t.Paragraphs[len(t.Paragraphs)-1] += " " + line
	default:
		t.Paragraphs = append(t.Paragraphs, line)
		t.open = true
	}
}

// AddCommand continues what the dialog would run or write.
func (t *Text) AddCommand(line string) { t.command = append(t.command, unframed(line)) }

// Command returns what the dialog would run or write.
func (t *Text) Command() string { return strings.TrimSpace(strings.Join(t.command, "\n")) }

// The questions that stand in for one that is not on screen.
const (
	NoQuestion      = "Which option?"
	ClippedQuestion = "Allow this?"
)

// SetQuestion sets a dialog's question, and makes the rest and its command the detail.
func SetQuestion(d *agentcli.Dialog, question string, rest []string) {
	d.Question = question
	d.Detail = strings.TrimSpace(strings.Join(rest, "\n") + "\n" + d.Command)
}
