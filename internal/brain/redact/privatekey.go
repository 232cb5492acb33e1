package redact

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// keyLine is the least run of base64 that is taken for a line of a key.
	keyLine = 20
	// widestMargin is the most that may stand between two lines of a key: indentation, quote marks and so on.
	widestMargin = 200
)

// marker is the first or the last line of a private key.
type marker struct {
	span
	begins bool
}

// findPrivateKeys finds each key in PEM or PGP armour, however its lines are quoted, and
// even if one end is cut off.
func findPrivateKeys(text string) []span {
	markers := findMarkers(text)
	var found []span
	for i := 0; i < len(markers); i++ {
		m := markers[i]
		previous := 0
		next := len(text)
		if i > 0 {
			previous = markers[i-1].end
		}
		if i+1 < len(markers) {
			next = markers[i+1].start
		}
		switch {
		case !m.begins:
			length := bodyBefore(text[min(previous, m.start):m.start])
			if length > 0 {
				found = append(found, span{m.start - length, m.end})
			}
		case next < m.end: // two markers share their dashes
		case next < len(text) && !markers[i+1].begins && isKeyBody(text[m.end:next]):
			i++
			found = append(found, span{m.start, markers[i].end})
		default:
			length := bodyAfter(text[m.end:next])
			if length > 0 {
				found = append(found, span{m.start, m.end + length})
			}
		}
	}
	return found
}

func findMarkers(text string) []marker {
	const dashes = "-----"
	isLabel := func(c byte) bool { return c == ' ' || 'A' <= c && c <= 'Z' || isDigit(c) }
	var markers []marker
	end := 0
	for words := range occurrences(text, "PRIVATE KEY") {
		if words.start < end {
			continue
		}
		start := skipBack(text, words.start, isLabel)
		end = skip(text, words.end, isLabel)
		if !strings.HasSuffix(text[:start], dashes) || !strings.HasPrefix(text[end:], dashes) {
			continue
		}
		begins := strings.HasPrefix(text[start:], "BEGIN ")
		if begins || strings.HasPrefix(text[start:], "END ") {
			markers = append(markers, marker{span{start - len(dashes), end + len(dashes)}, begins})
		}
	}
	return markers
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }

// escapeLength returns the length of the JSON escape that a text starts with, or 0.
func escapeLength(text string) int {
	switch {
	case len(text) < 2 || text[0] != '\\':
		return 0
	case text[1] == 'u':
		return min(len(`\u003e`), len(text))
	case strings.IndexByte("nrtbf/", text[1]) >= 0:
		return 2
	}
	return 0
}

// nextRun returns the next run of base64, which is empty at the end of the text.
func nextRun(text string, at int) span {
	for at < len(text) && !isBase64(text[at]) {
		at += max(1, escapeLength(text[at:]))
	}
	return span{at, skip(text, at, isBase64)}
}

// isKeyBody tells what stands between a key's markers from a sentence that names both.
func isKeyBody(body string) bool {
	if strings.Contains(body, `":`) { // the markers are in different fields of some JSON
		return false
	}
	inRuns, inLines := 0, 0
	for run := nextRun(body, 0); run.start < len(body); run = nextRun(body, run.end) {
		length := run.end - run.start
		inRuns += length
		if length >= keyLine {
			inLines += length
		}
	}
	hasSpaces := strings.Contains(strings.TrimSpace(body), " ")
	return inRuns > 0 && (!hasSpaces || inLines*2 >= inRuns)
}

var armourHeaders = []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"}

// bodyAfter returns the length of the key's lines at the start of a text.
func bodyAfter(text string) int {
	end := 0  // of the key so far
	from := 0 // of the margin before the next line
	for run := nextRun(text, 0); run.start < len(text); run = nextRun(text, run.end) {
		word := text[run.start:run.end]
		margin := text[from:run.start]
		rest := text[run.end:]
		isHeader := slices.ContainsFunc(armourHeaders, func(header string) bool {
			return strings.HasPrefix(text[run.start:], header)
		})
		leavesString := strings.Contains(margin, `"`) && strings.ContainsAny(margin, "{}[]:")
		switch {
		case len(margin) > widestMargin || leavesString || strings.HasPrefix(rest, `":`):
			return end
		case isHeader:
			run.end = skip(text, run.end, func(c byte) bool { return c != '\n' && c != '\\' && c != '"' })
			from = run.end
		case len(word) >= keyLine:
			end, from = run.end, run.end
		case word == "br" || !strings.ContainsFunc(word, unicode.IsLetter): // <br>, or a line's number
		case isShortKeyLine(word, margin, rest):
			end, from = run.end, run.end
		default:
			return end
		}
	}
	return end
}

// isShortKeyLine tells a line that was cut or wrapped from the words that follow a key.
func isShortKeyLine(word, margin, rest string) bool {
	if strings.Count(margin, "\n")+strings.Count(margin, `\n`) > 1 {
		return false
	}
	endsLine := rest == "" || strings.IndexByte("\r\n\\\"'`.", rest[0]) >= 0 || strings.HasPrefix(rest, "…")
	isPlainWord := !strings.ContainsFunc(word[1:], func(r rune) bool { return !unicode.IsLower(r) })
	return endsLine && !isPlainWord
}

// bodyBefore returns the length of the key's lines at the end of a text, as on a screen whose
// top has scrolled away.
func bodyBefore(text string) int {
	const fullLine = 40
	start := len(text) // of the key so far
	hasShortLine := false
	for at := len(text); ; {
		end := skipBack(text, at, func(c byte) bool { return !isBase64(c) })
		margin := text[end:at]
		at = skipBack(text, end, isBase64)
		if at == end || len(margin) > widestMargin || strings.Contains(margin, `"`) {
			break
		}
		word := span{at, end}
		if at > 0 {
			word.start = max(at, at-1+escapeLength(text[at-1:end]))
		}
		length := word.end - word.start
		if length >= fullLine {
			start = word.start
			continue
		}
		if length == 0 {
			continue
		}
		// Only the last line is short.
		if hasShortLine || start < len(text) {
			break
		}
		hasShortLine = true
	}
	return len(text) - start
}
