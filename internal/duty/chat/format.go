package chat

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/connector/messenger"
)

// A link's last part is its label. Bash's [[ is followed by a space, and stays.
var wikilink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!?\[\[(?:[^\s\[\]|][^\[\]|]*\|)?([^\s\[\]|][^\[\]|]*)\]\]`)
})

// Only these marks are read. A lone * or _ stays as typed, so that no name or sum is mangled.
var inline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\[[:punct:]]|` + "`+" + `|\*\*([^\s*](?:[^*]*[^\s*])?)\*\*|` + wikilink().String() +
		`|!?\[([^\[\]]*)\]\((\w+:(?:[^\s()]|\([^\s()]*\))+)\)`)
})

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w@])(@\w+)`) })

type writer struct{ spans []messenger.Span }

func (w *writer) put(text string, style messenger.Style) {
	if last := len(w.spans) - 1; last >= 0 && w.spans[last].Style == style {
		w.spans[last].Text += text
	} else if text != "" {
		w.spans = append(w.spans, messenger.Span{Text: text, Style: style})
	}
}

// add sets an @name as code, where Telegram does not make it a mention.
func (w *writer) add(text string, style messenger.Style) {
	done := 0
	if style == "" || style == messenger.Bold {
		for _, at := range mention().FindAllStringSubmatchIndex(text, -1) {
			w.put(text[done:at[2]], style)
			w.put(text[at[2]:at[3]], messenger.Code)
			done = at[3]
		}
	}
	w.put(text[done:], style)
}

func spans(text string) []messenger.Span {
	var w writer
	w.markdown(text)
	return w.spans
}

func (w *writer) markdown(text string) {
	fence := ""
	for line := range strings.Lines(strings.TrimSpace(redact.Keys(strings.ToValidUTF8(text, "\ufffd")))) {
		bare := strings.TrimSpace(line)
		switch title := strings.TrimLeft(line, "#"); {
		case fence != "" && strings.HasPrefix(bare, fence) && strings.Trim(bare, "`") == "":
			fence = ""
		case fence != "":
			w.add(line, messenger.Block)
		case strings.HasPrefix(bare, "```") && !strings.Contains(strings.TrimLeft(bare, "`"), "`"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, "`"))]
		case strings.HasPrefix(bare, "<!-- chief:"):
		case title != line && strings.HasPrefix(title, " "):
			w.inline(title[1:], messenger.Bold)
		case strings.HasPrefix(bare, "- "):
			indent, item, _ := strings.Cut(line, "- ")
			for box, mark := range map[string]string{"[ ] ": "☐ ", "[x] ": "☑ "} {
				if rest, isTask := strings.CutPrefix(item, box); isTask {
					item = mark + rest
				}
			}
			w.inline(indent+"• "+item, "")
		default:
			w.inline(line, "")
		}
	}
}

func (w *writer) inline(line string, style messenger.Style) {
	var plain string
	styled := func(write func()) {
		w.add(plain, style)
		plain = ""
		write()
	}
	for at := inline().FindStringSubmatchIndex(line); at != nil; at = inline().FindStringSubmatchIndex(line) {
		found := line[at[0]:at[1]]
		rest := line[at[1]:]
		plain += line[:at[0]]
		switch code, after, isCode := markdown.CutCode(line[at[0]:]); {
		case found[0] == '\\':
			plain += found[1:]
		case found[0] == '`' && isCode:
			rest = after
			styled(func() { w.add(code, messenger.Code) })
		case at[2] >= 0:
			styled(func() { w.inline(line[at[2]:at[3]], messenger.Bold) })
		case strings.HasSuffix(found, "|Answer]]"): // a brief's link to an ask, which comes by itself
		case at[4] >= 0:
			plain += line[at[4]:at[5]]
		case at[6] >= 0: // the address shows, so that no link can hide where it leads
			plain += line[at[6]:at[7]] + " (" + line[at[8]:at[9]] + ")"
		default:
			plain += found
		}
		line = rest
	}
	w.add(plain+line, style)
}

// room leaves space in each message for an outcome or the mark of a repeat.
const room = messenger.MaxText - 500

// split cuts between paragraphs, lines or words, in that order of liking.
func split(all []messenger.Span) (parts [][]messenger.Span) {
	all = slices.Clone(all)
	for len(all) > 0 {
		text := messenger.Message{Spans: all[:min(len(all), messenger.MaxSpans-3)]}.Text()
		end := len(text)
		size := 0
		for i, r := range text {
			size += utf16.RuneLen(r)
			if size > room {
				end = i
				break
			}
		}
		if end < len(text) || len(all) > messenger.MaxSpans-3 {
			for _, gap := range []string{"\n\n", "\n", " "} {
				if at := strings.LastIndex(text[:end], gap); at > end/2 {
					end = at + len(gap)
					break
				}
			}
		}
		var part []messenger.Span
		for len(all) > 0 && end >= len(all[0].Text) {
			part = append(part, all[0])
			end -= len(all[0].Text)
			all = all[1:]
		}
		if end > 0 {
			part = append(part, messenger.Span{Text: all[0].Text[:end], Style: all[0].Style})
			all[0].Text = all[0].Text[end:]
		}
		if strings.TrimSpace(messenger.Message{Spans: part}.Text()) != "" {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return [][]messenger.Span{{{Text: "(empty)"}}}
	}
	return parts
}

func messages(all []messenger.Span) (out []messenger.Message) {
	for _, part := range split(all) {
		out = append(out, messenger.Message{Spans: part})
	}
	return out
}
