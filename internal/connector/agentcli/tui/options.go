package tui

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"chief/internal/connector/agentcli"
)

var (
	numbered  = agentcli.Pattern(`^(\s*([^\x00-\x7f])?\s*(\d{1,2})\. (\[(.)\] )?)(.*)$`)
	shortcut  = agentcli.Pattern(` \((\w|esc|shift\+tab)\)$`)
	columnGap = agentcli.Pattern(`\S {2,}`)
)

// optionLine is the first line of a numbered option. Number is 0 for any other line.
type optionLine struct {
	number int
	// prefix is all that comes before the label, and box is what its checkbox holds.
	prefix, cursor, box, label string
}

func parseOption(line string) optionLine {
	m := numbered().FindStringSubmatch(line)
	if m == nil {
		return optionLine{}
	}
	number, _ := strconv.Atoi(m[3]) // the pattern allows only digits
	return optionLine{number: number, prefix: m[1], cursor: m[2], box: m[5], label: m[6]}
}

// DetailPlace says where a dialog describes the options of a choice.
type DetailPlace int

// The places.
const (
	DetailBelow DetailPlace = iota
	DetailBeside
)

// ReadOptions fills in the options of a dialog whose kind is known. A choice with
// checkboxes becomes a checklist. It reports whether there are enough for a dialog.
func (p Parts) ReadOptions(d *agentcli.Dialog, details DetailPlace) bool {
	if !p.numbered {
		for _, line := range p.Options {
			label := strings.TrimLeft(line, " "+p.cursor)
			d.Options = append(d.Options, agentcli.Option{Label: label, Selected: hasCursor(line, p.cursor)})
		}
		return len(d.Options) > 1
	}
	p.readNumbered(d, details)
	for i := range d.Options {
		o := &d.Options[i]
		o.Label = oneLine(o.Label)
		o.Detail = oneLine(o.Detail)
		if d.Kind == agentcli.Permission {
			o.Label = shortcut().ReplaceAllString(o.Label, "")
		}
	}
	// The last option of a question is for the user's own words.
	d.Options[len(d.Options)-1].Other = d.Kind != agentcli.Permission
	return len(d.Options) > 1
}

func (p Parts) readNumbered(d *agentcli.Dialog, details DetailPlace) {
	detailColumn := 0
	for _, line := range p.Options {
		first := parseOption(line)
		if first.number != len(d.Options)+1 {
			continueOption(d, line, detailColumn)
			continue
		}
		o := agentcli.Option{
			Number:   first.number,
			Label:    first.label,
			Selected: first.cursor != "",
			Checked:  strings.TrimSpace(first.box) != "",
		}
		gap := columnGap().FindStringIndex(first.label)
		if gap != nil && d.Kind == agentcli.Choice && details == DetailBeside {
			o.Label = first.label[:gap[1]]
			o.Detail = first.label[gap[1]:]
			detailColumn = utf8.RuneCountInString(first.prefix + o.Label)
		}
		if first.box != "" && d.Kind == agentcli.Choice {
			d.Kind = agentcli.Checklist
		}
		d.Options = append(d.Options, o)
	}
}

// continueOption adds a wrapped line to the last option.
func continueOption(d *agentcli.Dialog, line string, detailColumn int) {
	o := &d.Options[len(d.Options)-1]
	if d.Kind == agentcli.Permission {
		o.Label += " " + line
		return
	}
	runes := []rune(line)
	split := min(detailColumn, len(runes))
	o.Label += " " + string(runes[:split])
	o.Detail += " " + string(runes[split:])
}
