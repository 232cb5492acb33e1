package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// findKeys finds the services' own formats, which nothing else looks like. It is run on whole
// files, so each format is looked for by a literal, and a regexp sees only the word there.
func findKeys(text string) []span {
	found := slices.Concat(findPrivateKeys(text), findTokens(text), findTelegramTokens(text), findSlackHooks(text))
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, s := range found {
		last := len(merged) - 1
		if last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
			continue
		}
		merged = append(merged, s)
	}
	return merged
}

// tokenFormat is a token that starts with one of some prefixes.
type tokenFormat struct {
	prefixes []string
	rest     string // a regexp
	// vague is set where ordinary names share the prefix, so that only gibberish counts.
	vague bool
}

var tokenFormats = []tokenFormat{
	{
		prefixes: []string{
			"sk-ant-", "sk-proj-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_",
			"ghs_", "ghr_", "github_pat_", "glpat-", "xapp-", "AIza", "ya29.", "SG.",
		},
		rest: `[\w.-]{12,}`,
	},
	{prefixes: []string{"xox"}, rest: `[a-z]-[\w.-]{12,}`},
	{
		prefixes: []string{"sk-", "npm_", "hf_", "ntn_", "secret_", "gsk_", "xai-", "pypi-", "dop_v1_", "lin_api_"},
		rest:     `[\w-]{20,}`,
		vague:    true,
	},
	{prefixes: []string{"AKIA", "ASIA"}, rest: `[A-Z0-9]{16}`},
	{prefixes: []string{"eyJ"}, rest: `[\w-]{8,}\.[\w-]{8,}\.[\w-]*`},
}

// shortestToken is the length of the shortest match of any format.
const shortestToken = 15

// tokenFinder is tokenFormats made ready for searching.
type tokenFinder struct {
	mayStart [1 << 16]bool    // by the hash of a prefix
	prefixes [256][]string    // by their first byte
	patterns []*regexp.Regexp // one for each format
}

var tokens = sync.OnceValue(func() *tokenFinder {
	finder := &tokenFinder{}
	for _, format := range tokenFormats {
		var quoted []string
		for _, prefix := range format.prefixes {
			finder.mayStart[hashAt(prefix, 0)] = true
			finder.prefixes[prefix[0]] = append(finder.prefixes[prefix[0]], prefix)
			quoted = append(quoted, regexp.QuoteMeta(prefix))
		}
		pattern := regexp.MustCompile(`\b(?:` + strings.Join(quoted, "|") + `)` + format.rest)
		finder.patterns = append(finder.patterns, pattern)
	}
	return finder
})

// hashAt stands for the three bytes at a place, which rule out nearly every place in a text.
func hashAt(text string, at int) uint16 {
	return uint16(text[at])<<10 ^ uint16(text[at+1])<<5 ^ uint16(text[at+2])
}

func findTokens(text string) []span {
	finder := tokens()
	var found []span
	for at := 0; at+shortestToken <= len(text); at++ {
		if !finder.mayStart[hashAt(text, at)] || !startsWord(text, at) || !finder.hasPrefix(text[at:]) {
			continue
		}
		end := skip(text, at, func(c byte) bool { return isWordByte(c) || c == '.' || c == '-' })
		for _, s := range finder.inWord(text[at:end]) {
			found = append(found, span{at + s.start, at + s.end})
		}
		at = end
	}
	return found
}

// startsWord also accepts a word that follows the \n of a JSON string.
func startsWord(text string, at int) bool {
	return at == 0 || !isWordByte(text[at-1]) || at > 1 && isEscapedSpace(text[at-2:])
}

func (f *tokenFinder) hasPrefix(text string) bool {
	return slices.ContainsFunc(f.prefixes[text[0]], func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (f *tokenFinder) inWord(word string) []span {
	if len(word) < shortestToken {
		return nil
	}
	var found []span
	for i, format := range tokenFormats {
		if !slices.ContainsFunc(format.prefixes, func(prefix string) bool { return strings.Contains(word, prefix) }) {
			continue
		}
		for _, at := range f.patterns[i].FindAllStringIndex(word, -1) {
			if !format.vague || isGibberish(word[at[0]:at[1]]) {
				found = append(found, span{at[0], at[1]})
			}
		}
	}
	return found
}

// occurrences yields each place where a literal stands.
func occurrences(text, literal string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], literal)
			if at < 0 {
				return
			}
			from += at + len(literal)
			if !yield(span{from - len(literal), from}) {
				return
			}
		}
	}
}

// findTelegramTokens finds a bot's number of 8 to 10 digits, ":A", and 34 or more characters.
func findTelegramTokens(text string) []span {
	var found []span
	for middle := range occurrences(text, ":A") {
		start := max(skipBack(text, middle.start, isDigit), middle.start-10)
		end := skip(text, middle.end, func(c byte) bool { return isWordByte(c) || c == '-' })
		if middle.start-start >= 8 && end-middle.end >= 34 {
			found = append(found, span{start, end})
		}
	}
	return found
}

func findSlackHooks(text string) []span {
	var found []span
	// The search is fastest when the literal's first byte is rare.
	for address := range occurrences(text, "ks.slack.com/services/") {
		end := skip(text, address.end, func(c byte) bool { return isWordByte(c) || c == '/' })
		if end > address.end && strings.HasSuffix(text[:address.start], "hoo") {
			found = append(found, span{address.end, end})
		}
	}
	return found
}
