// Package prose cuts notes and queries into words and passages, the same way for
// both.
package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Word is a word without its letter case and accents. In a script that has no
// spaces it is a pair of characters. Offsets index the text.
type Word struct {
	Text       string
	Start, End int
}

// IsPair reports whether the word is in a script that has no spaces.
func (w Word) IsPair() bool {
	r, _ := utf8.DecodeRuneInString(w.Text)
	return classOf(r) == unspaced
}

type class int

const (
	gap class = iota
	spaced
	unspaced
	mark // belongs to the character before it
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer,
	unicode.Myanmar,
}

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' {
			return spaced
		}
		return gap
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		if r >= 0xe00 && (unicode.In(r, unspacedScripts...) || strings.ContainsRune("ーｰﾞﾟ", r)) {
			return unspaced
		}
		return spaced
	case unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r), r == '\u00ad':
		return mark
	}
	return gap
}

// Words yields the words of a text in order.
func Words(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for at := 0; at < len(text); {
			kind, end := run(text, at)
			switch {
			case kind == spaced && !yield(Word{fold(text[at:end]), at, end}):
				return
			case kind == unspaced && !pairs(text, at, end, yield):
				return
			}
			at = end
		}
	}
}

// run finds the end of the characters of one class that start at an offset.
func run(text string, at int) (kind class, end int) {
	for i, r := range text[at:] {
		if c := classOf(r); i == 0 {
			kind = c
		} else if c != kind && c != mark {
			end = at + i
			// C++ and C# are not C.
			if rest := text[end:]; kind == spaced && i == 1 && strings.HasPrefix(rest, "++") {
				end += 2
			} else if kind == spaced && i == 1 && rest[0] == '#' && (len(rest) == 1 || classOf(rune(rest[1])) == gap) {
				end++
			}
			return kind, end
		}
	}
	return kind, len(text)
}

// pairs yields each character of a run with the next, or a lone one by itself.
func pairs(text string, start, end int, yield func(Word) bool) bool {
	var last Word
	count := 0
	for at := start; at < end; count++ {
		size := max(1, norm.NFKC.NextBoundaryInString(text[at:end], true))
		char := Word{norm.NFKC.String(text[at : at+size]), at, at + size}
		if count > 0 && !yield(Word{last.Text + char.Text, last.Start, char.End}) {
			return false
		}
		last, at = char, char.End
	}
	return count > 1 || yield(last)
}

// Letters that have no accent to take off.
var plainLetters = strings.NewReplacer("ł", "l", "ø", "o", "đ", "d", "ð", "d", "ħ", "h", "ı", "i", "ß", "ss", "æ", "ae",
	"œ", "oe", "þ", "th", "ς", "σ")

func fold(word string) string {
	ascii := true
	for i := 0; i < len(word) && ascii; i++ {
		ascii = word[i] < utf8.RuneSelf
	}
	if ascii {
		return strings.ToLower(word)
	}
	// Marks from U+0900 up are vowels, not accents.
	return plainLetters.Replace(strings.Map(func(r rune) rune {
		if r < 0x900 && unicode.Is(unicode.Mn, r) || r == '\u00ad' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word)))
}

// Phrase is a run of words to find as they stand.
type Phrase []string

// NewPhrase reads the words of a text.
func NewPhrase(text string) Phrase {
	var p Phrase
	for w := range Words(text) {
		p = append(p, w.Text)
	}
	return p
}

// Find yields each place in a text that holds the phrase.
func (p Phrase) Find(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if len(p) == 0 {
			return
		}
		lone := len(p) == 1 && Word{Text: p[0]}.IsPair()
		recent := make([]Word, len(p))
		n := 0
		for w := range Words(text) {
			recent[n%len(p)] = w
			n++
			same := n >= len(p)
			for i := len(p) - 1; same && i >= 0; i-- {
				same = recent[(n+i)%len(p)].Text == p[i] || lone && strings.Contains(w.Text, p[0])
			}
			if same && !yield(recent[n%len(p)].Start, w.End) {
				return
			}
		}
	}
}

// In reports whether a text holds the phrase.
func (p Phrase) In(text string) bool {
	for range p.Find(text) {
		return true
	}
	return false
}
