package markdown

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The bytes that stand in for masked text in Line.Prose.
const (
	maskHidden = 0 // comments and frontmatter
	maskCode   = 1
)

// Only block structure is needed. HTML blocks are left out because Obsidian
// still finds code and tasks inside them.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// mask blanks out everything before body, and the code and comments after it.
func mask(src string, body int) string {
	b := []byte(src)
	if strings.Contains(src, "\r") {
		for i, c := range b {
			if c == '\r' && (i+1 == len(b) || b[i+1] != '\n') {
				b[i] = '\n'
			}
		}
	}
	fill(b[:body], maskHidden)
	if containsAny(src[body:], "```", "~~~", "    ", "\t") {
		maskCodeBlocks(b[body:])
	}
	if containsAny(src[body:], "`", "%%", "<!--") {
		maskInline(b[body:])
	}
	return string(b)
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

func fill(b []byte, with byte) {
	for i, c := range b {
		if c != '\n' {
			b[i] = with
		}
	}
}

func maskCodeBlocks(b []byte) {
	root := blockParser().Parse(text.NewReader(b))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && (n.Kind() == ast.KindCodeBlock || n.Kind() == ast.KindFencedCodeBlock) {
			for i := range n.Lines().Len() {
				line := n.Lines().At(i)
				fill(b[line.Start:line.Stop], maskCode)
			}
		}
		return ast.WalkContinue, nil
	})
}

func maskInline(b []byte) {
	prose := string(b)
	unclosedHTML := false
	for i := 0; i < len(b); {
		end := i + 1
		switch {
		case b[i] == '\\' && end < len(b) && util.IsPunct(b[end]):
			end++
		case b[i] == '`':
			var closed bool
			end, closed = codeSpanEnd(prose, i)
			if closed {
				fill(b[i:end], maskCode)
			}
		case b[i] == '%' && strings.HasPrefix(prose[i:], "%%"):
			end, _ = maskComment(b, i, "%%", "%%")
		case b[i] == '<' && !unclosedHTML && strings.HasPrefix(prose[i:], "<!--"):
			end, unclosedHTML = maskComment(b, i, "<!--", "-->")
		}
		i = end
	}
}

// maskComment hides the comment that opens at i. One that is never closed hides
// the rest of the note if it starts a line, and is plain text otherwise.
func maskComment(b []byte, i int, opener, closer string) (end int, unclosed bool) {
	end = i + len(opener)
	n := bytes.Index(b[end:], []byte(closer))
	switch {
	case n >= 0:
		end += n + len(closer)
	case i == 0 || b[i-1] == '\n':
		end = len(b)
	default:
		return end, true
	}
	fill(b[i:end], maskHidden)
	return end, n < 0
}

// codeSpanEnd returns the end of the code span that opens at i, or the end of
// the opening backticks when nothing on the line closes it.
func codeSpanEnd(s string, i int) (end int, closed bool) {
	width := backticks(s[i:])
	for j := i + width; j < len(s) && s[j] != '\n'; j++ {
		if s[j] == '`' {
			n := backticks(s[j:])
			if n == width {
				return j + n, true
			}
			j += n - 1
		}
	}
	return i + width, false
}

func backticks(s string) int { return len(s) - len(strings.TrimLeft(s, "`")) }
