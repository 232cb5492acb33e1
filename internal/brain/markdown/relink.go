package markdown

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// linkTarget matches the file of a wikilink, of a markdown link with or without angle brackets,
// or of a reference link.
var linkTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[\[([^\[\]|#\\]+)[^\[\]]*\]\]|\]\(<([^<>#:]+)[^<>]*>|\]\(((?:[^()\s#:]|\([^()\s]*\))+)[#\s)]` +
		`|^\[[^\]^]+\]: +([^\s#:<]+)(?:[#\s]|$)`)
})

// Relink returns a note's text with the files of its links replaced. Headings and labels stay, and so do
// code and comments. The replacement is told whether a link is a wikilink, and returns "" to leave it.
func (d *Doc) Relink(replace func(target string, isWikilink bool) string) string {
	var out strings.Builder
	done := 0
	_, generated := d.Generated()
	for i, line := range d.Lines {
		prose := line.Prose
		if i < d.Body {
			prose = line.Text
		}
		if generated[i] {
			continue
		}
		for _, match := range linkTarget().FindAllStringSubmatchIndex(prose, -1) {
			from, to, replacement := relinked(line.Text, match, replace)
			if replacement == "" {
				continue
			}
			if quote := strings.LastIndexAny(line.Text[:from], `'"`); i < d.Body && quote >= 0 &&
				line.Text[quote] == '\'' {
				replacement = strings.ReplaceAll(replacement, "'", "''") // as YAML writes it in single quotes
			}
			out.WriteString(d.Src[done:d.Offset(i)+from] + replacement)
			done = d.Offset(i) + to
		}
	}
	return out.String() + d.Src[done:]
}

func relinked(line string, match []int, replace func(string, bool) string) (from, to int, replacement string) {
	if from, to := match[2], match[3]; from >= 0 {
		return from, to, replace(strings.TrimSpace(line[from:to]), true)
	}
	if from, to := match[4], match[5]; from >= 0 {
		return from, to, replace(line[from:to], false)
	}
	from, to = max(match[6], match[8]), max(match[7], match[9])
	target, err := url.PathUnescape(line[from:to])
	if err != nil {
		target = line[from:to]
	}
	encoder := strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29")
	return from, to, encoder.Replace(replace(target, false))
}
