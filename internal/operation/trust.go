package operation

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"chief/internal/brain/markdown"
	"chief/internal/brain/prose"
	"chief/internal/brain/search"
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// mustWait reports whether a model's call needs the user's approval.
func (s *Session) mustWait(c call, args json.RawMessage) bool {
	rule := c.approval(s.Caller)
	if rule == AfterOutsideText {
		return s.Source() != "" && !s.quotesUser(args)
	}
	return rule == Always
}

var sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?]+(\s+|$)|\n`) })

// quotesUser reports whether a call records a whole sentence of the user's, and no other
// text. A part of one could say the opposite.
func (s *Session) quotesUser(args json.RawMessage) bool {
	var values map[string]string
	if s.Words == "" || json.Unmarshal(args, &values) != nil {
		return false
	}
	sentences := []string{markdown.Words(s.Words)}
	for _, sentence := range sentenceEnd().Split(s.Words, -1) {
		sentences = append(sentences, markdown.Words(sentence))
	}
	quoted := false
	for key, value := range values {
		words := markdown.Words(value)
		switch {
		case value == "" || slices.Contains(choiceKeys, key):
		case words != "" && slices.Contains(sentences, words):
			quoted = true
		case key != "name" || !prose.NewPhrase(value).In(s.Words):
			return false
		}
	}
	return quoted
}

// guarded keeps outside text from a model that has read none.
func (c *Caller) guarded(hits []search.Hit) []search.Hit {
	if !c.isModel || c.Source() != "" {
		return hits
	}
	return c.dossiers().Guarded(hits)
}

// SourceOf names the outside text that a whole note may hold.
func (s *Services) SourceOf(p string) string {
	l := s.Vault.Layout
	tasks, _ := s.Memory.Tasks(false)
	marked := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Source != "" })
	isCompiled := vault.Within(p, l.Folders.Daily) || l.IsLog(p)
	if i := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Source != "" && t.Path == p }); i >= 0 {
		return tasks[i].Source
	}
	switch {
	case isCompiled && marked >= 0:
		return tasks[marked].Source
	case isCompiled && len(s.Sources.Calendars) > 0:
		return "calendar"
	}
	return s.Memory.SourceOf(p)
}
