package tools

import (
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
)

// Distrust notes that the model has read outside text. From then on its notes and tasks
// are marked, and its other changes wait for approval.
func (s *Session) Distrust(source string) {
	s.Memory.Source = cmp.Or(s.Memory.Source, source)
}

// Source names the first outside text that the model has read, if it has.
func (s *Session) Source() string { return s.Memory.Source }

// harmless marks a tool whose writes are marked, or reach no later session.
func harmless(t Tool) Tool {
	t.harmless = func(*Session, json.RawMessage) (bool, error) { return true, nil }
	return t
}

func harmlessIf[In any](t Tool, safe func(*Session, In) bool) Tool {
	t.harmless = decoding(func(s *Session, in In) (bool, error) { return safe(s, in), nil })
	return t
}

// screen says whether a call must wait for the user, and how to show it to them.
func (s *Session) screen(t Tool, args json.RawMessage) (action desk.Action, waits bool, err error) {
	switch {
	case t.preview != nil:
		action, err = t.preview(s, args)
		return action, true, err
	case t.Name == "task" && s.movesMarked(args):
	case t.ReadOnly || s.Source() == "" || s.quotesUser(args):
		return action, false, nil
	case t.harmless != nil:
		if safe, err := t.harmless(s, args); safe || err != nil {
			return action, false, err
		}
	}
	action = desk.Action{Label: "Use the tool " + t.Name, Detail: string(args)}
	var in taskInput
	if json.Unmarshal(args, &in) == nil && t.Name == "task" && in.ID != "" {
		target, err := s.Memory.FindTask(in.ID)
		action.Label += ", on: " + markdown.Clip(target.Text, 200)
		return action, true, err
	}
	return action, true, nil
}

// quotesUser reports whether a call records a whole sentence of the user's, and no other
// text. A part of one could say the opposite.
func (s *Session) quotesUser(args json.RawMessage) (quotes bool) {
	var values map[string]string
	if s.Words == "" || json.Unmarshal(args, &values) != nil {
		return false
	}
	var sentences []string
	for _, sentence := range regexp.MustCompile(`[.!?]+(\s+|$)|\n`).Split(s.Words, -1) {
		sentences = append(sentences, markdown.Words(sentence))
	}
	for key, value := range values {
		switch words := markdown.Words(value); {
		case value == "" || slices.Contains([]string{"action", "state", "horizon", "bucket", "due", "group"}, key):
		case words != "" && (slices.Contains(sentences, words) || words == markdown.Words(s.Words)):
			quotes = true
		case key != "name" || !prose.NewPhrase(value).In(s.Words):
			return false
		}
	}
	return quotes
}

// movesMarked reports whether a call would accept a task from outside, as only the user may.
func (s *Session) movesMarked(args json.RawMessage) bool {
	var in taskInput
	if json.Unmarshal(args, &in) != nil || in.Action != "move" {
		return false
	}
	t, _ := s.Memory.FindTask(in.ID) // the tool says so
	return t.Source != ""
}

// guarded keeps outside text from a model that has read none.
func (s *Session) guarded(hits []search.Hit) []search.Hit {
	if s.Source() != "" {
		return hits
	}
	return s.Dossiers.Guarded(hits)
}

// SourceOf names the outside text that a whole note may hold.
func (s *Session) SourceOf(p string) string {
	l := s.Memory.Vault.Layout
	tasks, _ := s.Memory.Tasks(false)
	marked := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Source != "" })
	switch {
	case marked >= 0 && (p == tasks[marked].Path || vault.Within(p, l.Folders.Daily) || l.IsLog(p)):
		return tasks[marked].Source
	case len(s.Sources.Calendars) > 0 && (vault.Within(p, l.Folders.Daily) || l.IsLog(p)):
		return "calendar"
	}
	return s.Memory.SourceOf(p)
}
