package agentcli

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// DialogKind says what answering a dialog does.
type DialogKind string

// The kinds. A dialog that is not known to be a mere question counts as a permission.
const (
	Permission DialogKind = "permission"
	Choice     DialogKind = "choice"
	Checklist  DialogKind = "checklist"
)

// Dialog is a question that takes over the keys.
type Dialog struct {
	Kind     DialogKind `json:"kind"`
	Question string     `json:"question"`
	// Detail is the rest of its text, and Command is the part that it would run or write.
	Detail  string   `json:"detail,omitempty"`
	Command string   `json:"command,omitempty"`
	Options []Option `json:"options"`
	// Clipped is set when some of it is not on screen.
	Clipped bool `json:"clipped,omitempty"`
	// Writing is set while a field for the user's own words is open.
	Writing bool `json:"writing,omitempty"`

	agent string
	top   int
}

// Option is a line of a dialog. Number is 0 if it has none.
type Option struct {
	Number   int    `json:"number,omitempty"`
	Label    string `json:"label"`
	Detail   string `json:"detail,omitempty"`
	Selected bool   `json:"selected,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	// Other is set for the one that takes the user's own words.
	Other bool `json:"other,omitempty"`
}

// Identity is the same for one dialog wherever its cursor is.
func (d *Dialog) Identity() string {
	if d == nil {
		return ""
	}
	text := d.Question + d.Detail
	for _, o := range d.Options {
		if !o.Other {
			text += o.Label
		}
	}
	return Squash(text)
}

var (
	numbered = lazy(`^(\s*([❯›])?\s*(\d{1,2})\. (\[(.)\] )?)(.*)$`)
	keyHelp  = lazy(`(?i)^\s*(esc|enter|tab|space|↑/↓|←/→|press enter|send or clear|ctrl\+\w)\b|^\s*[↑←·]`)
	shortcut = lazy(` \((\w|esc|shift\+tab)\)$`)
	elided   = lazy(`\[… \d+ lines\]|… \+\d+ lines|\d+ more lines|\d+ lines hidden`)
	columns  = lazy(`\S {2,}\S`)
)

// readDialog reads the dialog that ends a screen, if one does.
func readDialog(lines []string) *Dialog {
	const helpLines = 6
	end := len(lines)
	for i := max(0, len(lines)-helpLines); i < len(lines); i++ {
		if keyHelp().MatchString(lines[i]) && (i == 0 || lines[i-1] == "" || isRule(lines[i-1], "─") || strings.Contains(lines[i], "Press enter to") || strings.Contains(lines[i], "tab to a")) {
			end = i
			break
		}
	}
	help := strings.ToLower(strings.Join(strings.Fields(strings.Join(lines[end:], " ")), " "))
	// A shell's prompt below an old dialog is not help.
	if !strings.Contains(help, "esc") && !strings.Contains(help, "send or clear") || slices.ContainsFunc(lines[end:], atMargin) {
		return nil
	}
	d := &Dialog{Kind: Permission, agent: Claude, Writing: strings.Contains(help, "clear notes") || strings.Contains(help, "to edit in")}
	if lines = lines[:end]; strings.Contains(help, "clear notes") {
		lines = lines[:max(0, lastIndex(lines[:max(0, lastIndex(lines, func(l string) bool { return isRule(l, "─") }))], func(l string) bool { return isRule(l, "─") }))]
	}
	if last := len(lines) - 1; last >= 0 && elided().MatchString(lines[last]) {
		lines, d.Clipped = lines[:last], true
	}
	first := lastIndex(lines, func(line string) bool {
		m := numbered().FindStringSubmatch(line)
		return m != nil && m[3] == "1"
	})
	if border := lastIndex(lines, func(l string) bool { return isRule(l, "─") }); first < border || first < 0 {
		first = d.readUnnumbered(lines)
	}
	if first < 0 {
		return nil
	}
	if strings.Contains(strings.Join(lines[first:], ""), "›") {
		d.agent = Codex
	}
	// The agent's own words can look like anything, so Codex's kind is told by its keys.
	if d.agent == Codex && strings.Contains(help, "submit") && strings.Contains(help, "notes") {
		d.Kind = Choice
	}
	d.readHead(lines[:first])
	if d.Options == nil {
		d.readOptions(lines[first:])
	}
	if len(d.Options) < 2 {
		return nil
	}
	return d
}

// readUnnumbered reads the last run of lines as options, if a cursor is on one.
func (d *Dialog) readUnnumbered(lines []string) int {
	end := lastIndex(lines, func(l string) bool { return l != "" }) + 1
	first := lastIndex(lines[:end], func(l string) bool { return l == "" }) + 1
	for _, line := range lines[first:end] {
		d.Options = append(d.Options, Option{Label: strings.TrimLeft(line, " ❯›"), Selected: agentOf(line) != ""})
	}
	if !slices.ContainsFunc(d.Options, func(o Option) bool { return o.Selected }) {
		return -1
	}
	return first
}

// codexTop finds a dialog's first line. For a permission that is the first that could be,
// so that nothing which would run is left out. With none, top is -1.
func (d *Dialog) codexTop(lines []string) (start, top int) {
	start = lastIndex(lines, atMargin) + 1
	if running := slices.IndexFunc(lines[start:], func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), "▸ ") }); running >= 0 && d.Kind == Permission {
		start += running + 1
	}
	if top = slices.IndexFunc(lines[start:], codexStart().MatchString); d.Kind == Choice {
		top = lastIndex(lines[start:], func(l string) bool { return questionTitle().MatchString(strings.TrimSpace(l)) })
	}
	if top < 0 {
		return start, -1
	}
	return start + top, start + top
}

func (d *Dialog) readHead(lines []string) {
	// Claude Code draws a border. Codex's starts with a phrase of its own.
	d.top = lastIndex(lines, func(l string) bool { return strings.HasPrefix(l, "─") && isRule(l, "─") })
	start := d.top + 1
	if d.agent == Codex {
		start, d.top = d.codexTop(lines)
	}
	d.Clipped, d.top = d.Clipped || d.top < 0 && start == 0 || slices.ContainsFunc(lines[start:], elided().MatchString), max(d.top, 0)
	var paragraphs, command []string
	// With its top cut off, a dialog starts inside its box.
	open, boxed := false, d.Clipped && strings.Count("\n"+strings.Join(lines[start:], "\n"), "\n╌")%2 == 1
	for _, line := range lines[start:] {
		text := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "│"), " ")
		switch {
		case isRule(line, "╌"):
			open, boxed = false, !boxed
		case boxed, d.agent == Codex && (command != nil || strings.HasPrefix(text, "$ ")):
			command = append(command, text)
		case text == "":
			open = false
		case open:
			paragraphs[len(paragraphs)-1] += " " + text
		default:
			open, paragraphs = true, append(paragraphs, text)
		}
	}
	d.Command = strings.TrimSpace(strings.Join(command, "\n"))
	if d.agent == Codex {
		d.Command = strings.TrimPrefix(d.Command, "$ ")
	}
	d.readParagraphs(paragraphs)
}

var (
	codexStart    = lazy(`^\s*(Would you like to (run|make|grant)|Folder access$|Hooks need review$)`)
	questionTitle = lazy(`^(Ask( ·|  )|Question \d+/\d+( \(\d+ unanswered\))?)`)
)

func (d *Dialog) readParagraphs(paragraphs []string) {
	if len(paragraphs) == 0 {
		d.Question = "Which option?"
		return
	}
	if title := questionTitle().FindString(paragraphs[0]); title != "" && (d.Kind == Choice || d.agent == Claude && d.Command == "" && strings.HasPrefix(title, "Ask")) {
		if paragraphs[0] = strings.TrimPrefix(paragraphs[0], title); d.agent == Claude && len(paragraphs) > 1 {
			paragraphs = paragraphs[1:]
		}
		d.Kind, d.Question = Choice, strings.TrimSpace(strings.Join(paragraphs, " "))
		return
	}
	at := max(0, lastIndex(paragraphs, func(p string) bool { return strings.HasSuffix(p, "?") }))
	if d.agent == Codex {
		at = 0
	}
	if d.Clipped && d.top == 0 && !codexStart().MatchString(paragraphs[at]) && !strings.HasPrefix(paragraphs[at], "Do you want") {
		paragraphs, at = append([]string{"Allow this?"}, paragraphs...), 0
	}
	d.Question = paragraphs[at]
	d.Detail = strings.TrimSpace(strings.Join(slices.Delete(paragraphs, at, at+1), "\n") + "\n" + d.Command)
}

func (d *Dialog) readOptions(lines []string) {
	detailAt := 0 // the column of Codex's descriptions
	for _, line := range lines {
		m := numbered().FindStringSubmatch(line)
		if m != nil && m[3] == strconv.Itoa(len(d.Options)+1) {
			o := Option{Number: len(d.Options) + 1, Label: m[6], Selected: m[2] != "", Checked: m[4] != "" && m[5] != " "}
			if gap := columns().FindStringIndex(o.Label); gap != nil && d.Kind == Choice && d.agent == Codex {
				_, size := utf8.DecodeLastRuneInString(o.Label[:gap[1]])
				detailAt = len([]rune(m[1] + o.Label[:gap[1]-size]))
				o.Label, o.Detail = strings.TrimSpace(o.Label[:gap[1]-size]), o.Label[gap[1]-size:]
			}
			if d.Options = append(d.Options, o); m[4] != "" && d.Kind == Choice {
				d.Kind = Checklist
			}
			continue
		}
		o, runes := &d.Options[len(d.Options)-1], []rune(line)
		switch {
		case d.Kind == Permission:
			o.Label += " " + line
		case d.agent == Codex && detailAt > 0:
			o.Label, o.Detail = o.Label+" "+string(runes[:min(detailAt, len(runes))]), o.Detail+" "+string(runes[min(detailAt, len(runes)):])
		default:
			o.Detail += " " + line
		}
	}
	for i := range d.Options {
		o := &d.Options[i]
		o.Label, o.Detail = strings.Join(strings.Fields(o.Label), " "), strings.Join(strings.Fields(o.Detail), " ")
		if d.Kind == Permission {
			o.Label = shortcut().ReplaceAllString(o.Label, "")
		}
	}
	// The last is for the user's own words, except on the page that reviews the answers.
	if last := &d.Options[len(d.Options)-1]; d.Kind != Permission && d.Options[0].Label == "Submit answers" {
		d.Question = "Submit these answers? " + d.Question
	} else if d.Kind != Permission {
		last.Other = true
	}
}
