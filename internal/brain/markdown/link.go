package markdown

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// Ref is a link from a note to a file of the vault.
type Ref struct {
	Target  string // as written; "" for the note itself
	Heading string // or ^block
	Embed   bool
	Line    int // from 1
}

// Refs lists the wikilinks, embeds and markdown links of the frontmatter and the
// body. Those in code, in comments and in a generated brief are not links.
func (d *Doc) Refs(props Properties) []Ref {
	var refs []Ref
	for _, key := range slices.Sorted(maps.Keys(props)) {
		for _, value := range props[key] {
			if strings.Contains(value, "[") {
				refs = appendRefs(refs, value, d.PropertyLine(key))
			}
		}
	}
	_, generated := d.Generated()
	for i := d.Body; i < len(d.Lines); i++ {
		if !generated[i] {
			refs = appendRefs(refs, d.Lines[i].Prose, i+1)
		}
	}
	return refs
}

func appendRefs(refs []Ref, text string, line int) []Ref {
	for at := 0; ; {
		n := strings.IndexByte(text[at:], ']')
		if n < 0 {
			return refs
		}
		end := at + n
		var target string
		open := strings.LastIndex(text[at:end], "[[")
		if open >= 0 && strings.HasPrefix(text[end:], "]]") {
			target, _, _ = strings.Cut(text[at+open+2:end], "|")
			target = strings.TrimSuffix(target, `\`) // a table escapes the bar
			open += at
		} else {
			open = opening(text, end)
			if open >= 0 {
				target = destination(text[end+2:])
			}
		}
		before := text[:max(open, 0)]
		at = end + 1
		if strings.TrimSpace(target) == "" || strings.HasSuffix(before, `\`) ||
			strings.ContainsAny(target, "\x00\x01") {
			continue
		}
		file, heading, _ := strings.Cut(target, "#")
		refs = append(refs, Ref{
			strings.TrimSpace(file), strings.TrimSpace(heading), strings.HasSuffix(before, "!"), line,
		})
	}
}

// opening finds the [ of a markdown link whose label ends at end, or -1.
func opening(text string, end int) int {
	const longestLabel = 1000
	if !strings.HasPrefix(text[end:], "](") {
		return -1
	}
	for i, depth := end, 0; i >= max(0, end-longestLabel); i-- {
		switch text[i] {
		case ']':
			depth++
		case '[':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// destination reads the path of a markdown link; a web address gives "".
func destination(s string) string {
	var end, depth int
	if rest, angled := strings.CutPrefix(s, "<"); angled {
		s = rest
		end = strings.IndexByte(rest, '>')
	} else {
		end = strings.IndexFunc(s, func(r rune) bool {
			switch r {
			case '(':
				depth++
			case ')':
				depth--
			}
			return depth < 0 || r == ' '
		})
		if end >= 0 && s[end] == ' ' && !strings.ContainsAny(s[end+1:min(end+2, len(s))], `"')`) {
			return ""
		}
	}
	if end < 0 {
		return ""
	}
	if scheme, _, found := strings.Cut(s[:end], ":"); found && !strings.ContainsAny(scheme, "/#") ||
		strings.HasPrefix(s, "//") {
		return ""
	}
	if decoded, err := url.PathUnescape(s[:end]); err == nil {
		return decoded
	}
	return s[:end]
}

// Tags lists the tags of the frontmatter and the body, without their #.
func (d *Doc) Tags(props Properties) []string {
	var tags []string
	for _, value := range slices.Concat(props["tags"], props["tag"]) {
		tags = append(tags, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' || r == '#' })...)
	}
	for _, line := range d.Lines[d.Body:] {
		if !strings.Contains(line.Prose, "#") {
			continue
		}
		for word := range strings.FieldsSeq(line.Prose) {
			tag, marked := strings.CutPrefix(word, "#")
			if end := strings.IndexFunc(tag, endsTag); end >= 0 {
				tag = tag[:end]
			}
			if marked && strings.Trim(tag, "0123456789") != "" {
				tags = append(tags, tag)
			}
		}
	}
	return tags
}

func endsTag(r rune) bool {
	return !strings.ContainsRune("_-/", r) && (r < ' ' || unicode.IsPunct(r) || r < 0x80 && unicode.IsSymbol(r))
}
