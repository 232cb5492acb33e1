package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A password can hold any character, so it is what surrounds a value that says where it ends.

// longestQuoted bounds the search for a closing quote, or for the @ of a URL.
const longestQuoted = 1024

// cursor moves forward through a text, and knows whether it is in a double-quoted string. In
// one, a value stops at the closing quote and never splits an escape, so JSON stays valid.
type cursor struct {
	text     string
	at       int
	inString bool
}

func (c *cursor) moveTo(place int) {
	for ; c.at < place; c.at++ {
		switch c.text[c.at] {
		case '\\':
			c.at++
		case '"':
			c.inString = !c.inString
		case '\n':
			c.inString = false
		}
	}
}

// endsString reports whether the string that the cursor is in closes at a place.
func (c *cursor) endsString(at int) bool {
	if !c.inString || c.text[at] != '"' {
		return false
	}
	return at+1 == len(c.text) || strings.IndexByte(" \t\r\n,:}]).;>", c.text[at+1]) >= 0
}

// step returns the place after the character or escape at a place.
func (c *cursor) step(at int) int {
	if c.text[at] == '\\' && at+1 < len(c.text) && c.text[at+1] != '\n' && c.text[at+1] != '\r' {
		at++
	}
	_, size := utf8.DecodeRuneInString(c.text[at:])
	return at + size
}

// wordEnd returns where an unquoted value ends, looking no further than limit.
func (c *cursor) wordEnd(at, limit int) int {
	for at < min(limit, len(c.text)) {
		r, _ := utf8.DecodeRuneInString(c.text[at:])
		if unicode.IsSpace(r) || c.endsString(at) || c.inString && isEscapedSpace(c.text[at:]) {
			break
		}
		at = c.step(at)
	}
	return at
}

var quotePairs = [][2]string{{`"`, `"`}, {`\"`, `\"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"«", "»"}}

// quoteAt returns the pair of quotes that opens at a place, or two empty strings.
func (c *cursor) quoteAt(at int) (opening, closing string) {
	for _, pair := range quotePairs {
		if strings.HasPrefix(c.text[at:], pair[0]) && !c.endsString(at) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}

// quoteEnd returns where a quoted value closes, if it does so on its line.
func (c *cursor) quoteEnd(start int, closing string) (end int, found bool) {
	limit := min(start+longestQuoted, len(c.text))
	for at := start; at < limit && c.text[at] != '\n'; at = c.step(at) {
		rest, isQuote := strings.CutPrefix(c.text[at:], closing)
		if isQuote && canFollowQuote(rest) {
			return at, true
		}
		if c.endsString(at) {
			break
		}
		// JSON inside a JSON string writes a quote in a value as \\\".
		if closing == `\"` && strings.HasPrefix(c.text[at:], `\\\`) {
			at += 2
		}
	}
	return 0, false
}

// canFollowQuote tells a closing quote from the one in 'it's'.
func canFollowQuote(rest string) bool {
	if rest == "" || isEscapedSpace(rest) || strings.HasPrefix(rest, `\"`) {
		return true
	}
	return strings.IndexByte(" \t\r\n,;:.?!)]}>&|/*\"`", rest[0]) >= 0
}

// trimPunctuation takes off the end of a word what belongs to the sentence around it.
func trimPunctuation(word string) string {
	const most = 4 // as in `).
	for range most {
		last, size := utf8.DecodeLastRuneInString(word)
		rest := word[:len(word)-size]
		if !belongsToSentence(last, rest) || strings.HasSuffix(rest, `\`) {
			break
		}
		word = rest
	}
	return word
}

func belongsToSentence(last rune, before string) bool {
	bracket := strings.IndexRune(")]}>", last)
	if bracket >= 0 {
		return strings.Count(before, "([{<"[bracket:bracket+1]) <= strings.Count(before, string(last))
	}
	return strings.ContainsRune(".,;'`\"”’»。", last)
}
