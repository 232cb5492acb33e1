package markdown

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

func TestDefuseKeepsOrdinaryMarkdown(t *testing.T) {
	text := "## Plan\n\n1. **Call** [[Dana]] about `a<b>`\n   - soon\n\n> Quoted\n\n| a | b |\n|---|---|\n\n---\n" +
		"```go\nif a <b {}\n```"
	if got := EscapeActiveMarkup(text); got != text {
		t.Errorf("got\n%s", got)
	}
}

func TestDefusedTextIsInert(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\r", " ", "    ", "- ", "> ", "# ", "`", "```", "~~~", "dataviewjs", "|", "\n|-|-|\n", `\`, "[x] ",
		"<img src=x>", "![a](http://x)", "<%", "a",
	}
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM))
	rapid.Check(t, func(t *rapid.T) {
		note := EscapeActiveMarkup(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "pieces"), ""))
		var html strings.Builder
		if err := renderer.Convert([]byte(note), &html); err != nil {
			t.Fatal(err)
		}
		for _, live := range []string{"<img", "raw HTML omitted", "<input", "language-dataviewjs"} {
			if strings.Contains(html.String(), live) || strings.Contains(note, "<%") {
				t.Fatalf("%q renders as %q", note, &html)
			}
		}
	})
}
