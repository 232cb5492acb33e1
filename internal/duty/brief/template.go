package brief

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// DefaultTemplate is the page's layout until the user edits their copy.
const DefaultTemplate = `---
max_lines: 30
---
%% The layout of the daily brief. Reorder, rename or delete sections, or add text of your own. %%
# {{date}}
{{wayfinding}}

## Moved
{{moved}}

## Today
{{today}}

## Drifting
{{drifting}}

## Questions
{{asks}}
`

const (
	defaultMaxLines = 30
	mostOutside     = 15
)

// The placeholders that stand alone on a line and become a list.
const (
	movedList    = "moved"
	todayList    = "today"
	driftingList = "drifting"
	asksList     = "asks"
)

type template struct {
	lines    []string
	maxLines int
}

// CheckTemplate says what is wrong with the user's template, if anything.
func (b Briefer) CheckTemplate() error {
	_, err := loadTemplate(b.Memory.Vault)
	return err
}

// loadTemplate always returns a usable template. An error says what was wrong
// with the user's.
func loadTemplate(v *vault.Vault) (template, error) {
	p := v.Layout.Files.BriefTemplate
	text, err := v.Read(p)
	if err == nil {
		var t template
		t, err = parseTemplate(p, text)
		if err == nil {
			return t, nil
		}
	}
	t, _ := parseTemplate(p, DefaultTemplate)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	}
	return t, fmt.Errorf("%w (the standard layout was used)", err)
}

func parseTemplate(p, text string) (template, error) {
	doc := markdown.Parse(text)
	props, err := doc.Properties()
	if err != nil {
		return template{}, vault.AsProblem(p, err)
	}
	t := template{maxLines: defaultMaxLines}
	least := 1 // the page's closing marker
	for i := doc.Body; i < len(doc.Lines); i++ {
		l := doc.Lines[i]
		line := l.Text
		if strings.TrimSpace(line) != l.Visible(0) {
			line = l.Visible(0)
			if line == "" {
				continue
			}
		}
		line, err = normalise(line)
		if err != nil {
			return template{}, &vault.Problem{Path: p, Line: i + 1, What: err.Error(),
				Fix: "use {{date}} or {{wayfinding}} anywhere, and {{moved}}, {{today}}, {{drifting}} or {{asks}} " +
					"on a line of its own"}
		}
		if line != "" {
			least++
		}
		t.lines = append(t.lines, line)
	}
	t.lines = strings.Split(strings.Trim(strings.Join(t.lines, "\n"), "\n"), "\n")
	if limit := props.Get("max_lines"); limit != "" {
		t.maxLines, _ = strconv.Atoi(limit)
	}
	if t.maxLines < least {
		line := 1 + max(0, slices.IndexFunc(doc.Lines, func(l markdown.Line) bool {
			return strings.Contains(l.Text, "max_lines")
		}))
		return template{}, &vault.Problem{
			Path: p,
			Line: line,
			What: "max_lines leaves no room for these sections",
			Fix:  fmt.Sprintf("set it to a number, %d or more", least),
		}
	}
	return t, nil
}

// normalise checks a line's placeholders, and spells them one way.
func normalise(line string) (string, error) {
	var out string
	for rest := strings.TrimRight(line, " \t"); ; {
		before, after, found := strings.Cut(rest, "{{")
		name, after, closed := strings.Cut(after, "}}")
		if !found || !closed {
			return out + rest, nil
		}
		name = strings.ToLower(strings.TrimSpace(name))
		switch name {
		case "date", "wayfinding":
		case movedList, todayList, driftingList, asksList:
			if strings.Trim(out+before+after, " \t-*") != "" {
				return "", fmt.Errorf("{{%s}} shares its line with other text", name)
			}
			return "{{" + name + "}}", nil
		default:
			return "", fmt.Errorf("{{%s}} is not a placeholder", name)
		}
		out = out + before + "{{" + name + "}}"
		rest = after
	}
}

// section is a list and the number of lines that it may take.
type section struct {
	items []string
	empty string
	room  int
}

func (t template) fill(b Brief, hasBaseline bool) []string {
	lists := map[string]section{
		"{{moved}}":    {items: b.Moved, empty: "Nothing since the last brief."},
		"{{today}}":    {items: b.Today, empty: "Nothing is due."},
		"{{drifting}}": {items: b.Drifting, empty: "Nothing is drifting."},
		"{{asks}}":     {items: b.Asks, empty: "No open questions."},
	}
	if b.incomplete {
		lists["{{today}}"] = section{
			items: b.Today,
			empty: "Not known: some notes could not be read, and the others have no task for today.",
		}
	}
	if !hasBaseline {
		lists["{{moved}}"] = section{empty: "This is the first brief."}
	}
	lines := t.lines
	if len(lines)+1 > t.maxLines {
		lines = slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return l == "" })
	}
	sections := make([]*section, len(lines))
	for i, line := range lines {
		if s, ok := lists[line]; ok {
			s.room = 1
			sections[i] = &s
		}
	}
	// The day's meetings come on top of the limit, so that they hide no task.
	for i, line := range lines {
		if line == "{{today}}" {
			sections[i].room += min(b.outside, mostOutside)
		}
	}
	// Spare lines go round the sections, so that no long list crowds out another.
	for spare, grew := t.maxLines-len(lines)-1, true; grew; {
		grew = false
		for _, s := range slices.Backward(sections) {
			if s != nil && spare > 0 && s.room < len(s.items) {
				s.room++
				spare--
				grew = true
			}
		}
	}
	inline := strings.NewReplacer("{{date}}", b.Date.Long(), "{{wayfinding}}", b.Wayfinding)
	var out []string
	for i, line := range lines {
		if sections[i] != nil {
			out = append(out, sections[i].lines()...)
		} else {
			out = append(out, inline.Replace(line))
		}
	}
	return out
}

func (s section) lines() []string {
	if len(s.items) == 0 {
		return []string{s.empty}
	}
	shown := len(s.items)
	if shown > s.room {
		shown = max(1, s.room-1)
	}
	var lines []string
	for _, item := range s.items[:shown] {
		lines = append(lines, "- "+item)
	}
	switch more := len(s.items) - shown; {
	case more == 0:
	case s.room == 1:
		lines[0] += fmt.Sprintf(" (and %d more)", more)
	default:
		lines = append(lines, fmt.Sprintf("- …and %d more", more))
	}
	return lines
}
