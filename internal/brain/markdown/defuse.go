package markdown

import (
	"slices"
	"strings"
)

// Plug-ins run a code block by its language, so only these keep theirs.
var inertLanguages = strings.Fields("bash c cpp css diff go html java js json kotlin markdown md python ruby rust " +
	"sh shell sql swift text toml ts yaml")

// EscapeActiveMarkup makes many lines of markdown from elsewhere safe in a note. Headings,
// lists, quotes, tables and code blocks still work; see Escape for what does not.
func EscapeActiveMarkup(text string) string {
	var out []string
	lines := SplitLines(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", ""))
	for i := 0; i < len(lines); i++ {
		line := strings.TrimLeft(lines[i].Text, " \t")
		lead := lines[i].Text[:len(lines[i].Text)-len(line)]
		language := strings.TrimLeft(line, "`~")
		fence := line[:len(line)-len(language)]
		if len(fence) < 3 || strings.Contains(language, "`") {
			out = append(out, escapeActiveLine(lines[i].Text))
			continue
		}
		var code []string
		for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i].Text), fence); i++ {
			// Templater runs its tags even in code.
			code = append(code, strings.ReplaceAll(strings.TrimPrefix(lines[i].Text, lead), "<%", "< %"))
		}
		language = strings.TrimSpace(language)
		if !slices.Contains(inertLanguages, language) {
			language = "text"
		}
		out = append(out, Fence(language, strings.Join(code, "\n"))...)
	}
	return strings.Join(out, "\n")
}

func escapeActiveLine(line string) string {
	rest := strings.TrimLeft(line, " \t>")
	for marker(rest) != "" {
		rest = strings.TrimLeft(rest[len(marker(rest)):], " \t>")
	}
	if title := strings.TrimLeft(rest, "#"); strings.HasPrefix(title, " ") {
		rest = title[1:]
	}
	lead := line[:len(line)-len(rest)]
	switch {
	case strings.Trim(rest, "-*_ ") == "":
		return line
	case strings.Contains(rest, "|") && (strings.Contains(rest, "<") || strings.Contains(rest, "![")):
		return lead + EscapeAll(rest) // a table's cells can split a code span
	}
	return lead + Escape(rest)
}
