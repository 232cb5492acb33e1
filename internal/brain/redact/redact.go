// Package redact hides the credentials in a text.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Masked stands in for a secret.
const Masked = "[secret]"

// span is the place of a secret in a text, in bytes.
type span struct{ start, end int }

// Keys hides only what is certainly a credential, so it is safe on the user's own words.
func Keys(text string) string { return hide(text, findKeys(text)) }

// KeysIn lists what Keys would hide, in the order of the text.
func KeysIn(text string) []string {
	var keys []string
	for _, s := range findKeys(text) {
		keys = append(keys, text[s.start:s.end])
	}
	return keys
}

var authorization = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:Bearer|Basic) +([\w.~+/=-]{16,})`)
})

// All hides whatever looks like a credential, as before text goes to a model.
func All(text string) string {
	text = Keys(text)
	text = hide(text, findURLPasswords(text))
	headers := slices.DeleteFunc(findGroups(authorization(), text), func(s span) bool {
		return !isGibberish(text[s.start:s.end])
	})
	text = hide(text, headers)
	return hide(text, findNamedSecrets(text))
}

var commandPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const value = `("[^"]*"|'[^']*'|\S+)`
	return []*regexp.Regexp{
		regexp.MustCompile(`\b[A-Za-z_]\w*=` + value),
		regexp.MustCompile(`\s-[pa] ?("[^"]*"|'[^']*'|[^\s/~.-]\S*)`),
		regexp.MustCompile(`(?i)\s--?[\w-]*(?:pass|token|secret|key|auth)[\w-]*[= ]` + value),
		regexp.MustCompile(`(?:-H|--header|-d|--data[\w-]*) ` + value),
		regexp.MustCompile(`://[^\s/?]+[/?]([^\s"']+)`),
	}
})

// Command hides every part of a command line where a credential can stand, whatever it looks like.
func Command(line string) string {
	line = All(line)
	for _, pattern := range commandPatterns() {
		line = hide(line, findGroups(pattern, line))
	}
	return line
}

// findGroups returns the first group of each match.
func findGroups(pattern *regexp.Regexp, text string) []span {
	var found []span
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		found = append(found, span{at[2], at[3]})
	}
	return found
}

// hide masks spans that are in order and do not overlap.
func hide(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range secrets {
		out.WriteString(text[done:s.start])
		out.WriteString(Masked)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// isGibberish tells "hunter22" from the "short-lived" in "the token is short-lived".
func isGibberish(word string) bool {
	word = strings.TrimRight(word, ".!?;:)")
	capitals := 0
	for _, r := range word {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	if capitals > 2 && strings.ContainsFunc(word, unicode.IsLower) {
		return true
	}
	// Length says nothing in a script that is written without spaces.
	if len(word) >= 24 && !strings.ContainsFunc(word, isNotASCII) {
		return true
	}
	return strings.ContainsAny(word, "0123456789!@#$%^") && strings.ContainsFunc(word, unicode.IsLetter)
}

func isNotASCII(r rune) bool { return r >= utf8.RuneSelf }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isWordByte(c byte) bool { return isAlphanumeric(c) || c == '_' }

// skip returns the end of the run of accepted bytes that starts at a place.
func skip(text string, at int, accept func(byte) bool) int {
	for at < len(text) && accept(text[at]) {
		at++
	}
	return at
}

// skipBack returns the start of the run of accepted bytes that ends at a place.
func skipBack(text string, at int, accept func(byte) bool) int {
	for at > 0 && accept(text[at-1]) {
		at--
	}
	return at
}

// isEscapedSpace reports whether a text starts with a line break or tab as JSON writes it.
func isEscapedSpace(text string) bool {
	return len(text) > 1 && text[0] == '\\' && strings.IndexByte("nrt", text[1]) >= 0
}
