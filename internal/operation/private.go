package operation

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/redact"
)

// Shown notes a text that the model is given besides its tools' results.
func (s *Session) Shown(text string) { s.Reading.Add(text) }

// Quotes names the private notes that a text of the model's repeats.
func (s *Session) Quotes(text string) []string {
	return s.Reading.Sources(s.Vault, text, s.Words)
}

// textOf returns the values of a call's arguments, but for those that only choose what it does.
func textOf(args json.RawMessage) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(args, &values) // the tool refuses them
	var text strings.Builder
	for key, value := range values {
		if slices.Contains(choiceKeys, key) || key == "id" || key == "page" {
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

// choiceKeys are the arguments that pick from a list, and so carry nobody's words.
var choiceKeys = []string{"action", "state", "horizon", "bucket", "due", "group"}

var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// withoutSecrets masks each string of a call's arguments.
func withoutSecrets(args json.RawMessage) json.RawMessage {
	return jsonString().ReplaceAllFunc(args, func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) == nil && redact.All(text) != text {
			quoted, _ = json.Marshal(redact.All(text))
		}
		return quoted
	})
}
