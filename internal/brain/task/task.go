// Package task reads and edits checkbox lines, in the forms of Obsidian Tasks,
// Dataview and plain `due:`.
package task

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

// Task is one checkbox.
type Task struct {
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	Path      string    `json:"path"`
	Line      int       `json:"line"`
	Done      bool      `json:"done"` // also true when cancelled
	Cancelled bool      `json:"cancelled"`
	Due       dates.Day `json:"due"`
	Scheduled dates.Day `json:"scheduled"`
	Start     dates.Day `json:"start"`
	Repeat    string    `json:"repeat"`
	Parent    string    `json:"parent"`
	// Source names the outside text that it came from, until the user accepts or edits it.
	Source string `json:"source,omitempty"`
	// Manager names the task manager that holds it, if no note does.
	Manager string `json:"manager,omitempty"`
	Started bool   `json:"-"`       // as its manager says
	Section string `json:"section"` // the headings above it, joined by " > "
}

// Under reports whether the task stands below a heading with this title.
func (t Task) Under(title string) bool {
	return slices.ContainsFunc(strings.Split(t.Section, " > "), func(heading string) bool {
		return markdown.Words(heading) == markdown.Words(title)
	})
}

// Parse returns a note's tasks, and the open tasks' dates that it could not read.
func Parse(path string, d *markdown.Doc) ([]Task, []markdown.SyntaxError) {
	var tasks []Task
	var faults []markdown.SyntaxError
	for i := d.Body; i < len(d.Lines); i++ {
		if !strings.Contains(d.Lines[i].Prose, "]") {
			continue
		}
		it, ok := d.Item(i)
		if !ok || it.Box == 0 {
			continue
		}
		t, err := read(d.Lines[i], it)
		if t.Text == "" {
			continue
		}
		if err != nil && !t.Done {
			faults = append(faults, markdown.SyntaxError{Line: i + 1, What: err.Error()})
		}
		t.Path = path
		tasks = append(tasks, t)
	}
	if len(tasks) > 0 {
		setSections(tasks, d.Sections())
		setIDs(tasks)
	}
	return tasks, faults
}

func read(line markdown.Line, it markdown.Item) (Task, error) {
	t := Task{Line: it.Line + 1, Cancelled: it.Box == '-'}
	t.Done = it.Ticked() || t.Cancelled
	fields, err := scanFields(line, it.TextAt)
	for _, f := range fields {
		switch f.kind {
		case due:
			t.Due = f.day
		case scheduled:
			t.Scheduled = f.day
		case start:
			t.Start = f.day
		case repeat:
			t.Repeat = f.value
		case parent:
			t.Parent = f.value
		case id:
			t.ID = f.value
		case source:
			t.Source = f.value
		}
	}
	t.Text = title(line, it.TextAt, fields)
	if from, sealed := strings.CutSuffix(t.Source, seal(t.Text)); sealed {
		t.Source = from
	} else {
		t.Source = ""
	}
	return t, err
}

// title is the task's text without its fields.
func title(line markdown.Line, from int, fields []field) string {
	var b strings.Builder
	for _, f := range fields {
		b.WriteString(markdown.Line{Text: line.Text[:f.start], Prose: line.Prose[:f.start]}.Visible(from) + " ")
		from = f.end
	}
	text := markdown.OneLine(b.String() + line.Visible(from))
	if len(fields) > 0 {
		text = strings.TrimRight(text, " ,;—–")
		text = strings.TrimSuffix(text, " -")
	}
	if bold, ok := strings.CutPrefix(text, "**"); ok && strings.Index(bold, "**") == len(bold)-2 && len(bold) > 2 {
		text = bold[:len(bold)-2]
	}
	return markdown.Unescape(text)
}

func setSections(tasks []Task, sections []markdown.Section) {
	var above []markdown.Section
	var trail string
	for i := range tasks {
		for len(sections) > 0 && sections[0].Line < tasks[i].Line {
			above = slices.DeleteFunc(above, func(s markdown.Section) bool { return s.Level >= sections[0].Level })
			above = append(above, sections[0])
			sections = sections[1:]
			titles := make([]string, len(above))
			for j, s := range above {
				titles[j] = s.Title
			}
			trail = strings.Join(titles, " > ")
		}
		tasks[i].Section = trail
		if !tasks[i].Under("Inbox") { // moving it on accepts it
			tasks[i].Source = ""
		}
	}
}

// setIDs derives ids from the path and text, so that none is written into a note
// and an id survives ticking, a new date and a move within the note. Tasks with
// the same text get new ids when one comes, goes or moves: a stale id must find
// nothing rather than the wrong task.
func setIDs(tasks []Task) {
	key := func(t Task) string {
		if t.Repeat != "" {
			return "repeat" + string(t.reference()) + "\x00" + markdown.Key(t.Text)
		}
		return "\x00" + markdown.Key(t.Text)
	}
	twins := map[string]int{}
	seen := map[string]int{}
	for _, t := range tasks {
		twins[key(t)]++
	}
	for i, t := range tasks {
		identity := key(t)
		seen[identity]++
		if twins[identity] > 1 {
			identity = fmt.Sprint(identity, t.Section, seen[identity], twins[identity])
		}
		if t.ID == "" {
			sum := sha256.Sum256([]byte(markdown.Key(t.Path) + "\x00" + identity))
			tasks[i].ID = strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5])[:7])
		}
	}
}

// reference is the date that a recurrence counts from.
func (t Task) reference() dates.Day {
	for _, day := range []dates.Day{t.Due, t.Scheduled, t.Start} {
		if day != "" {
			return day
		}
	}
	return ""
}
