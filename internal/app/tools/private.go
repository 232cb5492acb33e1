package tools

import (
	"encoding/json"
	"slices"
	"strings"
)

// Shown notes a text that the model is given besides its tools' results.
func (s *Session) Shown(text string) { s.Reading.Add(text) }

// Quotes names the private notes that a text of the model's repeats.
func (s *Session) Quotes(text string) []string {
	return s.Reading.Sources(s.Clerk.Vault, text, s.Words)
}

// runQuoting runs a tool so that the words of a private note end up only in private notes.
func (s *Session) runQuoting(t Tool, args json.RawMessage) (string, error) {
	if !t.ReadOnly {
		v := s.Memory.Vault
		defer func() { s.Memory.Vault, s.quotes = v, nil }()
		s.quotes = s.Quotes(textOf(args))
		s.Memory.Vault = v.Quoting(s.quotes...)
	}
	result, err := t.run(s, args)
	s.Shown(result)
	return result, err
}

// textOf returns the values of a call's arguments, but for those that only choose what it does.
func textOf(args json.RawMessage) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(args, &values) // the tool refuses them
	var text strings.Builder
	for key, value := range values {
		if slices.Contains(choiceKeys, key) {
			continue
		}
		for _, quoted := range jsonString().FindAll(value, -1) {
			var plain string
			_ = json.Unmarshal(quoted, &plain)
			text.WriteString(plain + "\n")
		}
	}
	return text.String()
}

var choiceKeys = []string{"action", "state", "horizon", "bucket", "due", "group", "id", "page"}
