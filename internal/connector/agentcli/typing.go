package agentcli

import (
	"strings"
	"unicode"
)

// Printable drops what must not be pasted: an escape could end the paste early, and
// some agents hold back a message with invisible marks in it.
func Printable(words string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		isControl := unicode.IsControl(r) && r != '\n' && r != '\t'
		if isControl || strings.ContainsRune("\u200b\u2060\ufeff\u034f", r) {
			return -1
		}
		return r
	}, words))
}

// AsText returns what to paste into an input field. A space at the start keeps words
// from being a command, and one at the end keeps Enter from going to a completion.
func AsText(words string) string {
	words = Printable(words)
	fields := strings.Fields(words)
	if len(fields) == 0 {
		return ""
	}
	if strings.ContainsAny(words[:1], "!/#&?") {
		words = " " + words
	}
	if strings.ContainsAny(fields[len(fields)-1], `@$\/:#`) {
		words += " "
	}
	return words
}
