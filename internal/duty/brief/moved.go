package brief

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/prose"
	"chief/internal/brain/vault"
)

const journalLines = 500

// move is something in the vault that is news if the last brief did not see it.
type move struct {
	mark   string
	line   func() string // only news is worded, which spares reading the archive
	note   *index.Note   // set instead of line for a note's content
	of     string        // it is news only about something that the last brief saw
	day    dates.Day     // it is no news long after this
	isTask bool
	isEnd  bool // something was answered, decided or finished
}

func threadMark(t memory.Thread) string {
	return mark("thread", markdown.Key(t.String()), string(t.State))
}

// moves lists everything that can be news, the weightiest first.
func (b Briefer) moves(f facts) []move {
	var all []move
	twins := map[string]int{}
	add := func(line func() string, parts ...string) {
		m := mark(parts...)
		twins[m]++
		if twins[m] > 1 {
			m = mark(m, strconv.Itoa(twins[m]))
		}
		all = append(all, move{mark: m, line: line})
	}
	say := func(label, path, text string, more ...string) {
		add(func() string { return label + ": " + f.words(path, text) }, append(more, label, markdown.Key(text))...)
	}
	for _, id := range slices.Backward(f.archived) {
		add(func() string { return b.answered(f, id) }, "ask", id)
	}
	for _, d := range f.decisions {
		say("Decided", f.layout.Files.Decisions, memory.Labelled(d.Under, d.Title), string(d.Date))
	}
	for _, g := range f.goals {
		if g.Done {
			say("Goal reached", g.Path, g.Text)
		}
	}
	for _, t := range f.tasks {
		if t.Cancelled {
			say("Dropped", t.Path, t.Text)
		} else if t.Done {
			say("Done", t.Path, t.Text)
		}
	}
	for i := range all {
		all[i].isEnd = true
	}
	for _, t := range f.threads {
		all = append(all, move{mark: threadMark(t), line: func() string {
			return stateLabel(t.State) + ": " + f.threadWords(t.String())
		}})
	}
	for _, p := range f.prefs {
		say("Preference", f.layout.Files.Preferences, p.Meaning())
	}
	for _, e := range f.journal {
		say("Journal", e.Path, memory.Labelled(e.Under, e.Text), string(e.Date))
		all[len(all)-1].day = e.Date
	}
	for _, t := range f.tasks {
		// Done tasks are marked too, so that reopening one does not make it new.
		add(func() string {
			if t.Done {
				return ""
			}
			return "New task: " + f.words(t.Path, t.Text)
		}, "task", markdown.Key(t.Text))
		all[len(all)-1].isTask = true
		if known := all[len(all)-1].mark; t.Due != "" && !t.Done {
			add(func() string {
				return "Now due " + string(t.Due) + ": " + f.words(t.Path, t.Text)
			}, "due", markdown.Key(t.Text), string(t.Due))
			all[len(all)-1].of = known
		}
	}
	for i, n := range f.notes {
		if b.isPlainNote(n.Path) {
			all = append(all, move{mark: n.Sum[:min(10, len(n.Sum))], note: &f.notes[i]})
		}
	}
	return all
}

func stateLabel(s memory.State) string {
	switch s {
	case memory.Blocked:
		return "Blocked"
	case memory.Attention:
		return "Needs attention"
	default:
		return "In flight"
	}
}

// isPlainNote leaves out the chief's own pages, and the notes whose changes are
// reported item by item.
func (b Briefer) isPlainNote(p string) bool {
	l := b.Memory.Vault.Layout
	isPage := vault.Within(p, l.Folders.Daily) && strings.Index(vault.Stem(p), "--") == len("20060102")
	return !isPage && !vault.Within(p, l.Folders.Desk) && !vault.Within(p, l.Folders.Journal) &&
		!slices.Contains([]string{
			l.Files.Todos, vault.PrivateName(l.Files.Todos), l.Files.Context, l.Files.Decisions, l.Files.Preferences,
		}, p)
}

func (b Briefer) answered(f facts, id string) string {
	n, _, err := b.Desk.Archived(id)
	if err != nil || n.Status != desk.Delivered || n.From == vault.Chief && n.Type != desk.Question {
		return ""
	}
	if f.hidden[n.Path] {
		return "Answered: a question that is not synced"
	}
	// Without its question mark, since it is no longer being asked.
	return fmt.Sprintf("Answered: %s → %s", short(strings.TrimRight(n.Question, "?？ ")), short(n.Answer))
}

func moved(f facts, moves []move, last snapshot) []string {
	lines := []string{}
	var edited []string
	gone := last.tasks
	ends := 0
	unnamed := 0
	for _, m := range moves {
		if m.isTask && last.marks[m.mark] {
			gone--
		}
		if last.marks[m.mark] || m.of != "" && !last.marks[m.of] || m.day != "" && m.day < last.day.Add(-7) {
			continue
		}
		if m.note != nil {
			if m.note.Sum != "" && f.hidden[m.note.Path] {
				unnamed++
			} else if m.note.Sum != "" {
				edited = append(edited, noteLink(m.note.Path))
			}
		} else if line := m.line(); line != "" {
			lines = append(lines, line)
			if m.isEnd {
				ends = len(lines)
			}
		}
	}
	var closed []string
	for _, old := range last.threads {
		if !f.threadsUnread && !slices.ContainsFunc(f.threads, func(t memory.Thread) bool { return t.Is(old.Name) }) {
			closed = append(closed, "Closed: "+f.threadWords(old.Name))
		}
	}
	// Closed threads rank with finished tasks, ahead of what is merely new.
	lines = slices.Insert(lines, ends, closed...)
	if gone > 0 {
		lines = append(lines, "Deleted or reworded: "+prose.Count(gone, "task"))
	}
	if fewer := last.notes - len(slices.DeleteFunc(slices.Clone(moves), func(m move) bool {
		return m.note == nil
	})); fewer > 0 {
		lines = append(lines, "Deleted: "+prose.Count(fewer, "note"))
	}
	const named = 5
	if len(edited) > named {
		edited = append(edited[:named], fmt.Sprintf("and %d more", len(edited)-named))
	}
	if unnamed > 0 {
		edited = append(edited, prose.Count(unnamed, "private note"))
	}
	if len(edited) > 0 {
		lines = append(lines, "Edited: "+strings.Join(edited, ", "))
	}
	return lines
}
