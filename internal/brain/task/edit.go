package task

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

// Format returns the text of a new open task, to follow a list marker.
func Format(text string, day dates.Day) string {
	line := "[ ] " + markdown.Escape(text)
	if day == "" {
		return line
	}
	return strings.TrimPrefix(SetDue(markdown.Parse("- "+line), Task{Line: 1}, day), "- ")
}

// Complete ticks a task of d. A recurring task gets its next occurrence on the
// line above, as the Tasks plug-in does.
func Complete(d *markdown.Doc, t Task, today dates.Day) (string, error) {
	it, _ := d.Item(t.Line - 1)
	fields, fault := scanFields(d.Lines[it.Line], it.TextAt)
	line := d.Lines[it.Line].Text
	ticked := line
	if slices.ContainsFunc(fields, func(f field) bool { return f.emoji }) && !strings.Contains(line, "✅") {
		ticked = addField(line, fields, "✅ "+string(today))
	}
	ticked = d.WithBox(it, 'x')[:it.BoxAt+1] + ticked[it.BoxAt+len(string(it.Box)):]
	if t.Repeat == "" {
		return d.Splice(it.Line, it.Line+1, ticked), nil
	}
	if fault != nil {
		return "", fmt.Errorf("cannot work out when it repeats: %w", fault)
	}
	shift, err := daysToNext(t, today)
	if err != nil {
		return "", err
	}
	for _, f := range slices.Backward(fields) {
		switch f.kind {
		case due, scheduled, start:
			line = line[:f.dayAt] + string(f.day.Add(shift)) + line[f.dayEnd:]
		case created:
			line = line[:f.dayAt] + string(today) + line[f.dayEnd:]
		case id, blockID, closed:
			line = strings.TrimRight(line[:f.start], " ") + " " + strings.TrimLeft(line[f.end:], " ")
		}
	}
	next := line[:it.BoxAt] + " " + line[it.BoxAt+len(string(it.Box)):]
	return d.Splice(it.Line, it.Line+1, strings.TrimRight(next, " "), ticked), nil
}

// SetDue changes or adds the due date of a task of d.
func SetDue(d *markdown.Doc, t Task, day dates.Day) string {
	it, _ := d.Item(t.Line - 1)
	fields, _ := scanFields(d.Lines[it.Line], it.TextAt)
	line := d.Lines[it.Line].Text
	for _, f := range slices.Backward(fields) {
		if f.kind == due {
			return d.Splice(it.Line, it.Line+1, line[:f.dayAt]+string(day)+line[f.dayEnd:])
		}
	}
	return d.Splice(it.Line, it.Line+1, addField(line, fields, "📅 "+string(day)))
}

// addField appends to the line, but before a block id, which must stay last.
func addField(line string, fields []field, text string) string {
	at := len(strings.TrimRight(line, " \t"))
	if n := len(fields); n > 0 && fields[n-1].kind == blockID {
		at = fields[n-1].start
	}
	return line[:at] + " " + text + line[at:]
}

// seal ties a mark to a task's words, so that an edit lifts it.
func seal(text string) string {
	return fmt.Sprintf("-%x", sha256.Sum256([]byte(markdown.Key(text))))[:5]
}

// Mark adds to a new task's line that its text came from outside.
func Mark(line string, t Task, from string) string {
	// First, so that nothing in the text can hide it.
	return "[ ] [unreviewed:: " + from + seal(t.Text) + "] " + strings.TrimPrefix(line, "[ ] ")
}

// Unmark returns the line of a task of d without that mark.
func Unmark(d *markdown.Doc, t Task) string {
	it, _ := d.Item(t.Line - 1)
	fields, _ := scanFields(d.Lines[it.Line], it.TextAt)
	line := d.Lines[it.Line].Text
	for _, f := range slices.Backward(fields) {
		if f.kind == source {
			line = line[:f.start] + strings.TrimLeft(line[f.end:], " ")
		}
	}
	return line
}

// otherMarks matches comments, and the fields of plug-ins that chief does not read.
var otherMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%%.*?%%|<!--.*?-->|\[[\w -]+::(?:[^\[\]]|\[\[.*?\]\])*\]|\([\w -]+::[^()]*\)|` +
		`[⛔🏁]\x{FE0F}? *\S+|⏰ *[\d-]+(?: [\d:]+)?|@+\w*[({][^)}]*[)}]|\(@[^)]*\)`)
})

// SetText rewords a task of d. Its dates, other fields, comments and tags stay, but not a mark of outside text.
func SetText(d *markdown.Doc, t Task, text string) string {
	it, _ := d.Item(t.Line - 1)
	line := d.Lines[it.Line].Text
	parts := []string{markdown.Escape(text)}
	for word := range strings.FieldsSeq(t.Text) {
		isTag := strings.HasPrefix(word, "#") && strings.Trim(word, "#0123456789") != ""
		if isTag && !slices.Contains(strings.Fields(text), word) {
			parts = append(parts, word)
		}
	}
	fields, _ := scanFields(d.Lines[it.Line], it.TextAt)
	from := it.TextAt
	for _, f := range fields {
		parts = append(parts, otherMarks().FindAllString(line[from:f.start], -1)...)
		from = f.end
		if f.kind != source {
			parts = append(parts, strings.TrimSpace(line[f.start:f.end]))
		}
	}
	parts = append(parts, otherMarks().FindAllString(line[from:], -1)...)
	return d.Splice(it.Line, it.Line+1, line[:it.TextAt]+strings.Join(parts, " "))
}

// Reopen unticks a task of d, and takes off the date on which it was closed.
func Reopen(d *markdown.Doc, t Task) string {
	it, _ := d.Item(t.Line - 1)
	line := d.Lines[it.Line].Text
	fields, _ := scanFields(d.Lines[it.Line], it.TextAt)
	for _, f := range slices.Backward(fields) {
		if f.kind == closed {
			line = strings.TrimRight(line[:f.start], " ") + " " + strings.TrimLeft(line[f.end:], " ")
		}
	}
	line = line[:it.BoxAt] + " " + line[it.BoxAt+len(string(it.Box)):]
	return d.Splice(it.Line, it.Line+1, strings.TrimRight(line, " "))
}
