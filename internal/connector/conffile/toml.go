package conffile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const bom = "\ufeff"

// Decode reads a TOML file as editors save it.
func Decode[T any](text string) (T, error) {
	var value T
	return value, toml.Unmarshal([]byte(strings.TrimPrefix(text, bom)), &value)
}

// SetTable gives a table these values, in place of any that it had.
func SetTable[T any](text string, key []string, values T) (string, error) {
	var body strings.Builder
	if err := toml.NewEncoder(&body).SetTablesInline(true).Encode(values); err != nil {
		return "", err
	}
	parts := make([]string, len(key))
	for i, part := range key {
		line, _ := toml.Marshal(map[string]int{part: 0})
		parts[i] = strings.TrimSuffix(string(line), " = 0\n")
	}
	header := "[" + strings.Join(parts, ".") + "]"
	table := header + "\n" + body.String()
	eol := lineEnd(text)
	table = strings.ReplaceAll(table, "\n", eol)
	if strings.Contains(eol+text, eol+table) {
		return text, nil
	}
	text, err := RemoveTable(text, key)
	if err != nil {
		return "", err
	}
	if text != "" {
		text += eol
	}
	if _, err := Decode[map[string]any](text + table); err != nil {
		return "", fmt.Errorf("cannot add %s (%w); add it by hand:\n%s", header, err, table)
	}
	return text + table, nil
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// RemoveTable takes out a table and those under it. Comments after its last value stay.
func RemoveTable(text string, key []string) (string, error) {
	body := strings.TrimPrefix(text, bom)
	var parser unstable.Parser
	parser.Reset([]byte(body))
	var spans [][2]int
	inside := false
	for parser.NextExpression() {
		node := parser.Expression()
		var name []string
		end := int(node.Raw.Offset + node.Raw.Length)
		for part := node.Key(); part.Next(); {
			name = append(name, string(part.Node().Data))
			end = max(end, int(part.Node().Raw.Offset))
		}
		if node.Kind != unstable.KeyValue {
			inside = len(name) >= len(key) && slices.Equal(name[:len(key)], key)
			if inside {
				spans = append(spans, [2]int{strings.LastIndexByte(body[:end], '\n') + 1})
			}
		}
		if inside {
			rest, _, _ := strings.Cut(body[end:], "\n")
			spans[len(spans)-1][1] = min(len(body), end+len(rest)+1)
		}
	}
	if err := parser.Error(); err != nil {
		return "", fmt.Errorf("it is not valid TOML (%w)", err)
	}
	mark := text[:len(text)-len(body)]
	eol := lineEnd(text)
	for _, span := range slices.Backward(spans) {
		above := body[:span[0]]
		below := body[span[1]:]
		if below == "" || strings.HasSuffix(above, eol+eol) {
			above = strings.TrimSuffix(above, eol)
		}
		body = above + below
	}
	return mark + body, nil
}
