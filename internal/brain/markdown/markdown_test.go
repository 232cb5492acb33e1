package markdown

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"
)

func TestPropertiesAsObsidianWritesThem(t *testing.T) {
	for _, c := range []struct {
		src, key string
		want     []string
	}{
		{"---\nid: 007\n---\n", "id", []string{"007"}},
		{"\ufeff---\r\nID: \"a7\"\r\n---\r\n", "id", []string{"a7"}},
		{"\n\n---\nid: a7\n---\n", "id", []string{"a7"}},
		{"---\nproject: [[Ann]]\n---\n", "project", []string{"[[Ann]]"}},
		{"---\naliases:\n  - \n  - Bo\n---\n", "aliases", []string{"Bo"}},
		{"---\ntags: [a, b]\n---\n", "tags", []string{"a", "b"}},
		{"---\n---\n", "id", nil},
	} {
		props, err := Parse(c.src).Properties()
		if err != nil || !slices.Equal(props[c.key], c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.src, props[c.key], err, c.want)
		}
	}
}

func TestBrokenFrontmatterNamesItsLine(t *testing.T) {
	_, err := Parse("---\na: 1\nb: \"open\n---\n").Properties()
	if fault, ok := errors.AsType[*SyntaxError](err); !ok || fault.Line != 3 {
		t.Errorf("got %v, want a fault at line 3", err)
	}
	if _, err := Parse("---\nid: a7\ntype: q").Properties(); !errors.Is(err, ErrUnclosed) {
		t.Errorf("half a file gave %v", err)
	}
}

func TestSetPropertiesTouchesOnlyItsLines(t *testing.T) {
	src := "\ufeff---\r\n# mine\r\nb:   'x'\r\nstatus: old\r\ntags:\r\n  - a\r\n---\r\nBody"
	got, err := SetProperties(src, Prop("status", "new"), Prop("tags", ""), Prop("note", "a: b"))
	if want := "\ufeff---\r\n# mine\r\nb:   'x'\r\nstatus: new\r\nnote: \"a: b\"\r\n---\r\nBody"; got != want ||
		err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := SetProperties("---\na: [\n---\n", Prop("b", "c")); err == nil {
		t.Error("broken frontmatter was edited")
	}
}

func TestAddItemFollowsTheList(t *testing.T) {
	for src, want := range map[string]string{
		"## A\n1. one\n2. two\n\n## B\n":  "## A\n1. one\n2. two\n3. new\n\n## B\n",
		"## A\r\n* one\r\n\t* nested":     "## A\r\n* one\r\n\t* nested\r\n* new\r\n",
		"## A\n\n## B\n- other\n":         "## A\n\n- new\n\n## B\n- other\n",
		"## 📥 a\nText.\n\n### Sub\n- x\n": "## 📥 a\nText.\n\n- new\n\n### Sub\n- x\n",
	} {
		doc := Parse(src)
		section, _ := doc.Section("A")
		if got, err := doc.AddItem(section, "new"); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", src, got, err, want)
		}
	}
	doc := Parse("## A\n```\nnever closed\n")
	if _, err := doc.AddItem(doc.Sections()[0], "new"); !errors.Is(err, ErrSwallowed) {
		t.Errorf("an item inside an open code block gave %v", err)
	}
}

func hostile() *rapid.Generator[string] {
	pieces := []string{
		"- [x] ", "[x] ", "# ", "\n", "\r", "`", "``", "```", "%%", "<!--", "-->", "<img src=x>",
		"![a](http://e/a.png)", "![[a]]",
		"\\", "---", "> ", "1. ", "**Reply:** ", "<%", "$=", "[a]: b", " ", "a", "é", "日本", "\x00", "\x1b[2J", "!", "[",
		"]", "#",
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(s []string) string {
		return strings.Join(s, "")
	})
}

// A second parser, with HTML and task lists on, judges what the text becomes.
func TestEscapedTextStaysText(t *testing.T) {
	judge := goldmark.New(goldmark.WithExtensions(extension.TaskList)).Parser()
	rapid.Check(t, func(t *rapid.T) {
		raw := hostile().Draw(t, "text")
		line := Escape(raw)
		if got := Unescape(line); got != OneLine(raw) {
			t.Fatalf("%q came back as %q", line, got)
		}
		src := "- " + line + "\n- next\n"
		if _, ok := Parse(src).Item(1); !ok {
			t.Fatalf("%q hides the next line", line)
		}
		_ = ast.Walk(judge.Parse(text.NewReader([]byte(src))), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			switch n.Kind() {
			case ast.KindImage, ast.KindRawHTML, ast.KindHTMLBlock, ast.KindHeading, ast.KindFencedCodeBlock,
				ast.KindBlockquote, east.KindTaskCheckBox:
				t.Fatalf("%q became %s", line, n.Kind())
			}
			return ast.WalkContinue, nil
		})
	})
}

func TestPropertyValuesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(hostile(), rapid.StringN(1, 20, -1)).Draw(t, "value")
		props, err := Parse(Frontmatter(Prop("a", value), Prop("b", "kept"))).Properties()
		if err != nil || props.Get("a") != value || props.Get("b") != "kept" || len(props) != 2 {
			t.Fatalf("got %q, %v", props, err)
		}
	})
}
