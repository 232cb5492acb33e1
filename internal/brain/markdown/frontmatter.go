package markdown

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// maxFrontmatter bounds the YAML parser, whose time grows faster than its input.
const maxFrontmatter = 64 << 10

// frontmatter holds the line indexes of the two fences.
type frontmatter struct {
	open, close int
	unclosed    bool
}

// SyntaxError is a fault at a line of a note. Line counts from one.
type SyntaxError struct {
	Line int
	What string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.What) }

// ErrUnclosed marks frontmatter with no closing fence, as in a half-written file.
var ErrUnclosed = &SyntaxError{Line: 1, What: "the frontmatter has no closing ---"}

func (d *Doc) findFrontmatter() {
	open := 0
	for open < len(d.Lines) && d.Lines[open].Blank() {
		open++
	}
	if open == len(d.Lines) || !isFence(d.Lines[open].Text) {
		return
	}
	hasKey := open+1 < len(d.Lines) && propertyKey(d.Lines[open+1].Text) != ""
	if open > 0 && !hasKey {
		return
	}
	for i := open + 1; i < len(d.Lines); i++ {
		if isFence(d.Lines[i].Text) {
			d.front = frontmatter{open: open, close: i}
			d.Body = i + 1
			return
		}
	}
	d.front.unclosed = hasKey || open+2 >= len(d.Lines)
}

func isFence(line string) bool { return strings.TrimRight(line, " \t") == "---" }

// propertyKey returns the lower-case key that a top-level YAML line sets.
func propertyKey(line string) string {
	key, _, found := strings.Cut(line, ":")
	if !found || key == "" || strings.ContainsAny(key[:1], " \t-#") {
		return ""
	}
	return strings.ToLower(strings.Trim(key, `"' `))
}

// Properties are a note's frontmatter by lower-case key, or as outer.inner. Every value is kept as
// the text that was typed, so an id such as 007 is not read as a number.
type Properties map[string][]string

// Get returns the first value of key, or "".
func (p Properties) Get(key string) string {
	if values := p[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}

// Properties parses the frontmatter. A fault is a *SyntaxError.
func (d *Doc) Properties() (Properties, error) {
	if d.front.unclosed {
		return nil, ErrUnclosed
	}
	props := Properties{}
	if d.Body == 0 {
		return props, nil
	}
	first := d.front.open + 2
	src := strings.Join(d.Texts(d.front.open+1, d.front.close), "\n")
	if len(src) > maxFrontmatter {
		return nil, &SyntaxError{first, "the frontmatter is over 64 KB"}
	}
	file, err := parser.ParseBytes([]byte(src), 0, parser.AllowDuplicateMapKey())
	if err != nil {
		line := first
		what := err.Error()
		if fault, ok := errors.AsType[yaml.Error](err); ok && fault.GetToken() != nil {
			line = first + fault.GetToken().Position.Line - 1
			what = fault.GetMessage()
		}
		return nil, &SyntaxError{line, "the frontmatter is not valid YAML (" + what + ")"}
	}
	if len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return props, nil
	}
	mapping, ok := file.Docs[0].Body.(*ast.MappingNode)
	if !ok {
		return nil, &SyntaxError{first, "the frontmatter is not a list of `key: value` lines"}
	}
	for _, pair := range mapping.Values {
		key := strings.ToLower(pair.Key.GetToken().Value)
		props[key] = values(pair.Value)
		if nested, ok := pair.Value.(*ast.MappingNode); ok {
			for _, inner := range nested.Values {
				props[key+"."+strings.ToLower(inner.Key.GetToken().Value)] = values(inner.Value)
			}
		}
	}
	return props, nil
}

// PropertyLine returns the line that sets a key at any depth, or else the first.
func (d *Doc) PropertyLine(key string) int {
	return 1 + max(0, slices.IndexFunc(d.Lines[:d.Body], func(l Line) bool {
		return key != "" && propertyKey(strings.TrimSpace(l.Text)) == key
	}))
}

func values(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.SequenceNode:
		// YAML reads an unquoted [[Ann]] as a list in a list.
		if len(n.Values) == 1 && n.IsFlowStyle {
			if inner, ok := n.Values[0].(*ast.SequenceNode); ok && len(inner.Values) > 0 &&
				inner.Values[0].Type() != ast.SequenceType {
				return []string{"[[" + strings.Join(values(inner), ", ") + "]]"}
			}
		}
		var all []string
		for _, item := range n.Values {
			all = append(all, values(item)...)
		}
		return all
	case *ast.NullNode:
		return nil
	case *ast.LiteralNode:
		return []string{strings.TrimRight(n.Value.Value, "\n")}
	case ast.ScalarNode:
		if text := n.GetToken().Value; text != "" {
			return []string{text}
		}
	}
	return nil
}

// Property is a key to write. With no values the key is removed.
type Property struct {
	Key    string
	Values []string
	List   bool
}

// Prop is a single-valued Property. An empty value removes the key.
func Prop(key, value string) Property {
	if value == "" {
		return Property{Key: key}
	}
	return Property{Key: key, Values: []string{value}}
}

func (p Property) lines() []string {
	switch {
	case len(p.Values) == 0:
		return nil
	case !p.List:
		return []string{p.Key + ": " + scalar(p.Values[0])}
	}
	lines := []string{p.Key + ":"}
	for _, v := range p.Values {
		lines = append(lines, "  - "+scalar(v))
	}
	return lines
}

var (
	plainScalar = regexp.MustCompile(`^([A-Za-z]([\w@./-]| [\w@./-])*|\d{4}-\d\d-\d\d(T[\d:]+\d)?)$`)
	yamlKeyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

func scalar(s string) string {
	if plainScalar.MatchString(s) && !yamlKeyword.MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}

// SetProperties rewrites only the lines of the given keys, adding frontmatter
// if there is none. It refuses frontmatter that does not parse.
func SetProperties(src string, props ...Property) (string, error) {
	if _, err := Parse(src).Properties(); err != nil {
		return "", err
	}
	for _, p := range props {
		src = Parse(src).setProperty(p)
	}
	if _, err := Parse(src).Properties(); err != nil {
		return "", &SyntaxError{1, "the frontmatter is not written as one `key: value` a line"}
	}
	return src, nil
}

func (d *Doc) setProperty(p Property) string {
	if d.Body == 0 {
		if len(p.Values) == 0 {
			return d.Src
		}
		return d.Splice(0, 0, append(append([]string{"---"}, p.lines()...), "---")...)
	}
	for i := d.front.open + 1; i < d.front.close; i++ {
		if propertyKey(d.Lines[i].Text) != p.Key {
			continue
		}
		end := i + 1
		for j := end; j < d.front.close && propertyKey(d.Lines[j].Text) == ""; j++ {
			if !d.Lines[j].Blank() && !strings.HasPrefix(d.Lines[j].Text, "#") {
				end = j + 1
			}
		}
		return d.Splice(i, end, p.lines()...)
	}
	return d.Splice(d.front.close, d.front.close, p.lines()...)
}

// Frontmatter renders a new frontmatter block.
func Frontmatter(props ...Property) string {
	lines := []string{"---"}
	for _, p := range props {
		lines = append(lines, p.lines()...)
	}
	return strings.Join(lines, "\n") + "\n---\n"
}
