package web

import (
	"bytes"
	"html/template"
	"slices"

	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"chief/internal/brain/markdown"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The parser has no rule for HTML, so a tag stays text.
var converter = sync.OnceValue(func() goldmark.Markdown {
	p := util.Prioritized
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(p(parser.NewSetextHeadingParser(), 1), p(parser.NewThematicBreakParser(), 2),
			p(parser.NewListParser(), 3), p(parser.NewListItemParser(), 4),
			p(parser.NewCodeBlockParser(), 5), p(parser.NewATXHeadingParser(), 6), p(parser.NewFencedCodeBlockParser(),
				7), p(parser.NewBlockquoteParser(), 8), p(parser.NewParagraphParser(), 9)),
		parser.WithInlineParsers(p(parser.NewCodeSpanParser(), 100), p(wikilinks{}, 100),
			p(parser.NewLinkParser(), 200), p(parser.NewAutoLinkParser(), 300), p(parser.NewEmphasisParser(), 500)),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.TaskList, extension.Linkify, extension.Footnote,
		),
		goldmark.WithRendererOptions(html.WithHardWraps()))
})

type wikilinks struct{}

func (wikilinks) Trigger() []byte { return []byte("![") }

func (wikilinks) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	rest, embed := bytes.CutPrefix(line[:min(len(line), 1000)], []byte("!"))
	rest, opens := bytes.CutPrefix(rest, []byte("[["))
	inside, after, closes := strings.Cut(string(rest), "]]")
	if !opens || !closes || inside == "" || inside[0] == ' ' {
		return nil
	}
	block.Advance(min(len(line), 1000) - len(after))
	target, label, _ := strings.Cut(strings.ReplaceAll(inside, `\|`, "|"), "|")
	link := ast.NewLink()
	link.Destination = []byte(strings.NewReplacer("%", "%25", ":", "%3A", "//", "/").Replace(target))
	link.AppendChild(link,
		ast.NewString([]byte(cmp.Or(label,
			strings.Replace(strings.TrimPrefix(path.Base(target), "#"), "#", " › ", 1)))))
	if embed {
		return ast.NewImage(link)
	}
	return link
}

var imageTypes = map[string]string{
	".png":  "image/png",
	".jpg":  "image/jpeg",
	".jpeg": "image/jpeg",
	".gif":  "image/gif",
	".webp": "image/webp",
}

func anchor(heading string) string {
	return "h-" + strings.ReplaceAll(markdown.Words(heading), " ", "-")
}

// inVault returns where a link in a note leads, unless that is the web.
func inVault(from string, destination []byte) (address string, local bool) {
	target := string(destination)
	if scheme, _, found := strings.Cut(target, ":"); found && !strings.ContainsAny(scheme, "/#") ||
		strings.HasPrefix(target, "//") {
		return target, false
	}
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	return "/go?" + url.Values{"from": {from}, "to": {target}}.Encode(), true
}

// toHTML renders a note's markdown. Only an image in the vault is shown; another becomes a link.
func toHTML(from, source string) template.HTML {
	for line := range strings.Lines(source) {
		if strings.Count(line, "](")+strings.Count(line, ">") > 500 { // the parser would take seconds
			return template.HTML("<pre>" + template.HTMLEscapeString(source) + "</pre>")
		}
	}
	data := []byte(source)
	root := converter().Parser().Parse(text.NewReader(data))
	var images []*ast.Image
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading: // below the page's own
			n.Level = min(6, n.Level+1)
			n.SetAttributeString("id", []byte(anchor(string(n.Lines().Value(data)))))
		case *ast.Link:
			address, _ := inVault(from, n.Destination)
			n.Destination = []byte(address)
		case *ast.Image:
			images = append(images, n)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range images {
		address, local := inVault(from, image.Destination)
		if shown := local && imageTypes[strings.ToLower(path.Ext(string(image.Destination)))] != ""; shown {
			image.Destination = []byte(address)
			continue
		}
		link := ast.NewLink()
		link.Destination = []byte(address)
		link.AppendChild(link, ast.NewString(image.Destination))
		if image.Parent() != nil {
			image.Parent().ReplaceChild(image.Parent(), image, link)
		}
	}
	var out strings.Builder
	_ = converter().Renderer().Render(&out, data, root) // a builder takes anything
	return template.HTML(out.String())
}

var linkInText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[\[([^\s\[\]|][^\[\]|]*)(?:\|[^\[\]]*)?\]\]`)
})

// withLinks makes the wikilinks of plain text work. It hides no word, as the text may be a command.
func withLinks(plain string) template.HTML {
	var out string
	done := 0
	for _, at := range linkInText().FindAllStringSubmatchIndex(plain, -1) {
		out += fmt.Sprintf(`%s<a href="/go?to=%s">%s</a>`,
			template.HTMLEscapeString(plain[done:at[0]]), url.QueryEscape(plain[at[2]:at[3]]),
			template.HTMLEscapeString(plain[at[0]+2:at[1]-2]))
		done = at[1]
	}
	return template.HTML(out + template.HTMLEscapeString(plain[done:]))
}

var callout = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^((?:> ?)+)\[!(\w+)\][+-]?`) })

var obsidianMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`==[^\s=](?:[^=]*[^\s=])?==| \^[\w-]+$`)
})

// withoutMarks sets a line's highlights in bold, and drops its block id.
func withoutMarks(l markdown.Line) string {
	text := l.Text
	for _, at := range slices.Backward(obsidianMarks().FindAllStringIndex(l.Prose, -1)) {
		var shown string
		if text[at[0]] == '=' {
			shown = "**" + text[at[0]+2:at[1]-2] + "**"
		}
		text = text[:at[0]] + shown + text[at[1]:]
	}
	return text
}

// readable is a note's body without its comments, and with a callout's title in bold.
func readable(doc *markdown.Doc) string {
	var lines []string
	for _, l := range doc.Lines[doc.Body:] {
		if found := callout().FindStringSubmatch(l.Prose); found != nil {
			lines = append(lines, found[1]+"**"+cmp.Or(strings.TrimSpace(l.Text[len(found[0]):]), found[2])+"**")
		} else if shown := l.Visible(0); shown == strings.TrimSpace(l.Text) {
			lines = append(lines, withoutMarks(l))
		} else {
			lines = append(lines, l.Text[:len(l.Text)-len(strings.TrimLeft(l.Text, " \t"))]+shown)
		}
	}
	return strings.Join(lines, "\n")
}

var marks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|\s)#{1,6} |\*\*|%%.*?%%|!\[\[([^\[\]|]*)[^\[\]]*\]\]|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]*)\]\([^()]*\)`)
})

// plain is a passage without its commonest marks.
func plain(snippet string) string {
	return markdown.Unescape(marks().ReplaceAllString(snippet, "$1$2$3$4"))
}
