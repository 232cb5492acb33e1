package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
)

// OneLine collapses white space and control characters to single spaces.
func OneLine(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\ufffd"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff'
	}), " ")
}

// Escape makes text safe as one line of a note. Links, emphasis and code spans
// still work. It cannot start a block, tick a box, open a comment, embed an
// image, become HTML or run as a plug-in's script. Unescape reverses it.
func Escape(text string) string { return escapeStart(escapeInline(OneLine(text), true)) }

// EscapeAll is Escape with backticks escaped too.
func EscapeAll(text string) string { return escapeStart(escapeInline(OneLine(text), false)) }

func escapeInline(s string, keepCode bool) string {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '`' {
			end, closed := codeSpanEnd(s, i)
			if closed && keepCode && !isScript(s[i:end]) {
				b.WriteString(s[i:end])
			} else {
				end = i + backticks(s[i:])
				b.WriteString(strings.Repeat("\\`", end-i))
			}
			i = end - 1
			continue
		}
		if needsEscape(s, i) {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// isScript spots code spans that Dataview or Templater would run.
func isScript(span string) bool {
	code := strings.TrimLeft(span, "` ")
	return strings.HasPrefix(code, "=") || strings.HasPrefix(code, "$=") || strings.Contains(code, "<%")
}

func needsEscape(s string, i int) bool {
	var prev, next byte
	if i > 0 {
		prev = s[i-1]
	}
	if i+1 < len(s) {
		next = s[i+1]
	}
	switch s[i] {
	case '\\':
		return next == 0 || util.IsPunct(next)
	case '<':
		return next != ' ' && next != '=' && !util.IsNumeric(next)
	case '[':
		return prev == '!'
	case '%':
		return prev == '%' || next == '%' || prev == '<'
	case '#':
		// Closing hashes would vanish from a heading.
		return prev == ' ' && strings.TrimLeft(s[i:], "#") == ""
	}
	return false
}

// escapeStart stops the text from opening a block or a checkbox.
func escapeStart(s string) string {
	if m := marker(s); m != "" {
		return s[:len(m)-1] + `\` + s[len(m)-1:]
	}
	hashes := strings.TrimLeft(s, "#")
	_, size := utf8.DecodeRuneInString(s[min(1, len(s)):])
	switch {
	case s == "":
	case s[0] == '#' && (hashes == "" || hashes[0] == ' '),
		s[0] == '>',
		s[0] == '[' && (strings.HasPrefix(s[1+size:], "]") || strings.Contains(s, "]:")),
		strings.HasPrefix(s, "~~"), strings.HasPrefix(s, "$$"),
		strings.Trim(s, "-=*_ ") == "":
		return `\` + s
	}
	return s
}

// Unescape returns the text that a line of markdown stands for.
func Unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) && util.IsPunct(s[i+1]):
			i++
			b.WriteByte(s[i])
		case s[i] == '`':
			end, _ := codeSpanEnd(s, i)
			b.WriteString(s[i:end])
			i = end - 1
		default:
			b.WriteByte(s[i])
		}
	}
	return b.String()
}

// Code wraps one line of text in a code span, whatever backticks it holds.
func Code(text string) string {
	fence := fenceFor(text, 1)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence + text + fence
}

// CutCode splits off the code span that s starts with.
func CutCode(s string) (code, rest string, ok bool) {
	width := backticks(s)
	if width == 0 {
		return "", s, false
	}
	end, closed := codeSpanEnd(s, 0)
	if !closed {
		return "", s, false
	}
	return strings.TrimSpace(s[width : end-width]), s[end:], true
}

// Fence wraps text in a code block that nothing in it can close.
func Fence(info, text string) []string {
	fence := fenceFor(text, 3)
	return append(append([]string{fence + info}, strings.Split(text, "\n")...), fence)
}

func fenceFor(text string, least int) string {
	for i := 0; i < len(text); i++ {
		n := backticks(text[i:])
		least = max(least, n+1)
		i += n
	}
	return strings.Repeat("`", least)
}

// Clip shortens text to at most n characters, marking the cut.
func Clip(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	cut := string([]rune(text)[:n-1])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)*3/4 {
		cut = cut[:space]
	}
	return strings.TrimSpace(cut) + "…"
}

// Link returns a wikilink to the note at path, shown as label.
func Link(path, label string) string {
	target := strings.TrimSuffix(path, ".md")
	if strings.ContainsAny(target, "[]|#^`<%\r\n") {
		return Code(OneLine(path))
	}
	if label == "" || label == target {
		return "[[" + target + "]]"
	}
	return "[[" + target + "|" + label + "]]"
}
