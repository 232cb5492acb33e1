package tui

import (
	"slices"
	"strings"
)

// IsRule reports whether a line is drawn with one mark, at any indent.
func IsRule(line, mark string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), strings.Repeat(mark, 8))
}

// IsSolidRule reports whether a line is a solid rule, at any indent.
func IsSolidRule(line string) bool { return IsRule(line, "─") }

// IsBorder reports whether a line is a solid rule that starts in the first column.
func IsBorder(line string) bool { return AtMargin(line) && IsSolidRule(line) }

// AtMargin tells a shell's output from an agent's footer, which is indented.
func AtMargin(line string) bool { return line != "" && line[0] != ' ' }

// LastIndex returns the index of the last line that matches, or -1.
func LastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
