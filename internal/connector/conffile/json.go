package conffile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a settings file being edited. A path is the keys that lead to a value.
type JSON struct {
	root          hujson.Value
	bom, eol, tab string
}

// ParseJSON reads a file's text. An empty one is an empty object.
func ParseJSON(text string) (*JSON, error) {
	body := strings.TrimPrefix(text, bom)
	j := &JSON{bom: text[:len(text)-len(body)], eol: lineEnd(text), tab: "  "}
	if strings.TrimSpace(body) == "" {
		body = "{}\n"
	} else if _, second, ok := strings.Cut(body, "{"+j.eol); ok && strings.IndexAny(second, " \t") == 0 {
		j.tab = second[:len(second)-len(strings.TrimLeft(second, " \t"))]
	}
	var err error
	j.root, err = hujson.Parse([]byte(body))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	return j, nil
}

func (j *JSON) String() string { return j.bom + j.root.String() }

func (j *JSON) find(path []string) *hujson.Value {
	var pointer string
	for _, key := range path {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return j.root.Find(pointer)
}

// Get returns the value at a path as standard JSON, or nil.
func (j *JSON) Get(path ...string) json.RawMessage {
	found := j.find(path)
	if found == nil {
		return nil
	}
	value := found.Clone()
	value.Minimize()
	return value.Pack()
}

// Depth counts how many keys of a path exist.
func (j *JSON) Depth(path []string) int {
	n := 0
	for n < len(path) && j.find(path[:n+1]) != nil {
		n++
	}
	return n
}

func (j *JSON) newLine(depth int) hujson.Extra {
	return hujson.Extra(j.eol + strings.Repeat(j.tab, depth))
}

func (j *JSON) format(value json.RawMessage, depth int) (hujson.Value, error) {
	var text bytes.Buffer
	if err := json.Indent(&text, value, strings.Repeat(j.tab, depth), j.tab); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(j.eol)))
}

// Set puts a value at a path, adding the objects that lead to it.
func (j *JSON) Set(path []string, value json.RawMessage) error {
	formatted, err := j.format(value, len(path))
	if err != nil {
		return err
	}
	if old := j.find(path); old != nil {
		old.Value = formatted.Value
		return nil
	}
	above := path[:len(path)-1]
	if j.find(above) == nil {
		if err := j.Set(above, json.RawMessage("{}")); err != nil {
			return err
		}
	}
	object, ok := j.find(above).Value.(*hujson.Object)
	if !ok {
		return fmt.Errorf("%q is not an object", strings.Join(above, "."))
	}
	if len(object.Members)+len(object.AfterExtra) == 0 {
		object.AfterExtra = j.newLine(len(above))
	}
	formatted.BeforeExtra = hujson.Extra(" ")
	name := hujson.Value{BeforeExtra: j.newLine(len(path)), Value: hujson.String(path[len(above)])}
	object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: formatted})
	return nil
}

// Append adds an item to the list at a path.
func (j *JSON) Append(path []string, item json.RawMessage) error {
	formatted, err := j.format(item, len(path)+1)
	if err == nil && j.find(path) == nil {
		err = j.Set(path, json.RawMessage("[]"))
	}
	if err != nil {
		return err
	}
	list, ok := j.find(path).Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	if len(list.Elements)+len(list.AfterExtra) == 0 {
		list.AfterExtra = j.newLine(len(path))
	}
	formatted.BeforeExtra = j.newLine(len(path) + 1)
	list.Elements = append(list.Elements, formatted)
	return nil
}

// Remove takes out the member or item at a path. It then takes out the containers
// that this leaves empty, except the outermost keep.
func (j *JSON) Remove(path []string, keep int) {
	value := j.find(path)
	above := path[:len(path)-1]
	if value == nil {
		return
	}
	var left int
	var closing *hujson.Extra
	switch parent := j.find(above).Value.(type) {
	case *hujson.Object:
		parent.Members = slices.DeleteFunc(parent.Members, func(m hujson.ObjectMember) bool {
			return m.Name.Value.(hujson.Literal).String() == path[len(above)]
		})
		left = len(parent.Members)
		closing = &parent.AfterExtra
	case *hujson.Array:
		for i := range parent.Elements {
			if &parent.Elements[i] == value {
				parent.Elements = slices.Delete(parent.Elements, i, i+1)
				break
			}
		}
		left = len(parent.Elements)
		closing = &parent.AfterExtra
	}
	if left == 0 && len(above) > keep {
		j.Remove(above, keep)
	} else if left == 0 && bytes.Equal(*closing, j.newLine(len(above))) {
		*closing = nil
	}
}
