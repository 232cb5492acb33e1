// Package tools offers the vault's operations to models: an agent over MCP, or
// a run of chief's own. A model gets these and never a file or a shell.
package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/clerk"
	"chief/internal/duty/dossier"
	"chief/internal/duty/primer"
)

// Box is what the tools work on. Memory must be on a confined vault.
type Box struct {
	Memory   memory.Memory
	Clerk    *clerk.Clerk
	Dossiers dossier.Compiler
	Context  func() primer.Context
}

// Session is one model's use of the tools. It is safe for several goroutines.
type Session struct {
	Box
	Actor string
	// Terminal tells apart two sessions that ask the same thing.
	Terminal string

	mu      sync.Mutex
	changes []vault.Change
}

// Tool is an operation with its description for a model.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
	ReadOnly          bool

	run func(*Session, json.RawMessage) (string, error)
}

// define takes a tool's schema from the fields of its input.
func define[In any](name, description string, run func(*Session, In) (string, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // a fault in the struct's tags
	}
	for _, property := range schema.Properties {
		if len(property.Types) > 0 { // some servers refuse ["null", "array"]
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	text, _ := json.Marshal(schema)
	return Tool{Name: name, Description: description, Schema: text, run: func(s *Session, args json.RawMessage) (string, error) {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(args))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil && len(bytes.TrimSpace(args)) > 0 {
			return "", fmt.Errorf("the arguments do not fit the schema of %s (%w); nothing was done", name, err)
		}
		return run(s, in)
	}}
}

func readOnly(t Tool) Tool {
	t.ReadOnly = true
	return t
}

// All lists the tools.
var All = sync.OnceValue(func() []Tool { return slices.Concat(readTools(), writeTools(), deskTools()) })

// Call runs a tool. An error is a sentence for the model.
func (s *Session) Call(name string, args json.RawMessage) (string, error) {
	i := slices.IndexFunc(All(), func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return "", fmt.Errorf("there is no tool named %q", name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return All()[i].run(s, args)
}

// saved tells the model what an operation left.
func (s *Session) saved(text string, change vault.Change, err error) (string, error) {
	switch {
	case err != nil:
		return "", err
	case !change.Made():
		return text + "\nAlready so; nothing was changed.", nil
	}
	s.changes = append(s.changes, change)
	return fmt.Sprintf("%s\nSaved in %s as change %s.", text, change.Paths()[0], change.ID), nil
}

func lines[T any](items []T, none string, line func(T) string) string {
	const most = 100
	if len(items) == 0 {
		return none
	}
	var text string
	for _, item := range items[:min(most, len(items))] {
		text += "- " + line(item) + "\n"
	}
	if more := len(items) - most; more > 0 {
		text += fmt.Sprintf("…and %d more; narrow it with search.\n", more)
	}
	return text
}
