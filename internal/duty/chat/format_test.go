package chat

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"chief/internal/brain/desk"
	"chief/internal/connector/messenger"

	"pgregory.net/rapid"
)

func TestMarkdownBecomesSpans(t *testing.T) {
	for text, want := range map[string]string{
		"# Day\n- **Due:** [[notes/a|A]] \\[x\\]":     "bold(Day\n)(• )bold(Due:)( A [x])",
		"__init__ a*b*c <a@b.c> <b>x</b> @all":        "(__init__ a*b*c <a@b.c> <b>x</b> )code(@all)",
		"[safe](https://x.io) `a **b**`":              "(safe (https://x.io) )code(a **b**)",
		"Run\n```sh\n[[ -f \\* ]] && **x**\n```\nnow": "(Run\n)pre([[ -f \\* ]] && **x**\n)(now)",
	} {
		var got string
		for _, s := range spans(text) {
			got += fmt.Sprintf("%s(%s)", s.Style, s.Text)
		}
		if got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestSplittingLosesNothingAndKeepsToTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			text += strings.Repeat(rapid.SampledFrom([]string{"word ", "😀", "x", "**b** ", "line\n", "`c`,"}).Draw(t,
				"piece"), rapid.IntRange(1, 2000).Draw(t, "times"))
		}
		var whole string
		for _, m := range messages(spans(text)) {
			whole += m.Text()
			if messenger.Length(m.Text()) > room || len(m.Spans) > messenger.MaxSpans-3 || !utf8.ValidString(m.Text()) {
				t.Fatalf("a part has %d units in %d spans", messenger.Length(m.Text()), len(m.Spans))
			}
		}
		if strings.TrimSpace(whole) != strings.TrimSpace(messenger.Message{Spans: spans(text)}.Text()) {
			t.Fatal("the parts differ from the whole")
		}
	})
}

func TestAnOutcomeMentionsNobody(t *testing.T) {
	m := closed(desk.Note{}, sent{}, "✓ Ask @dana")
	if last := m.Spans[len(m.Spans)-1]; last != (messenger.Span{Text: "@dana", Style: messenger.Code}) {
		t.Errorf("it ends with %+v", last)
	}
}
