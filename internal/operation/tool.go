package operation

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

// Tool offers one or more operations to a model. It parses the arguments, and words the result.
type Tool struct {
	model.Tool
	ReadOnly bool
	// route picks the operation that some arguments ask for.
	route func(args json.RawMessage) (call, error)
	// needs, if set, says whether there is anything for the tool to work on.
	needs func(*Services) bool
}

// Tools lists chief's own tools. A new one is a line here.
var Tools = sync.OnceValue(func() []Tool {
	return []Tool{
		contextTool(),
		searchTool(),
		readTool(),
		noteTool(),
		editTool(),
		moveTool(),
		journalTool(),
		taskTool(),
		remindTool(),
		threadTool(),
		decisionTool(),
		preferenceTool(),
		goalTool(),
		personTool(),
		projectTool(),
		pageTool(),
		aboutTool(),
		askTool(),
		answerTool(),
		skillTool(),
		proposeTool(),
		terminalsTool(),
		messageTool(),
		agendaTool(),
		mailTool(),
		draftTool(),
		archiveTool(),
		meetingsTool(),
	}
})

// ToolNames lists their names.
func ToolNames() []string {
	var names []string
	for _, t := range Tools() {
		names = append(names, t.Name)
	}
	return names
}

// defineTool takes a tool's schema from the fields of its arguments.
func defineTool[Args any](name, description string, route func(Args) (call, error)) Tool {
	return Tool{
		Tool: model.Tool{Name: name, Description: description, Schema: model.SchemaOf[Args]()},
		route: func(raw json.RawMessage) (call, error) {
			var args Args
			decoder := json.NewDecoder(bytes.NewReader(raw))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&args); err != nil && len(bytes.TrimSpace(raw)) > 0 {
				return nil, fmt.Errorf("the arguments do not fit the tool's schema (%w); nothing was done", err)
			}
			return route(args)
		},
	}
}

// offer is defineTool for one operation whose input is the tool's arguments.
func offer[In, Out any](op Op[In, Out], description string, reply func(Out) string) Tool {
	t := defineTool(op.Name, description, func(in In) (call, error) { return bind(op, in, reply), nil })
	t.ReadOnly = op.Effect == Reads
	return t
}

func (t Tool) readOnly() Tool {
	t.ReadOnly = true
	return t
}

func (t Tool) needing(needs func(*Services) bool) Tool {
	t.needs = needs
	return t
}

// call is an operation with its input.
type call interface {
	effect() Effect
	approval(c *Caller) Approval
	check(ctx context.Context, c *Caller) error
	describe(c *Caller) Sentence
	run(ctx context.Context, c *Caller) (reply string, change vault.Change, err error)
}

type boundCall[In, Out any] struct {
	op    Op[In, Out]
	in    In
	reply func(Out) string
}

// bind makes a call, whose result is worded for a model by reply.
func bind[In, Out any](op Op[In, Out], in In, reply func(Out) string) call {
	return boundCall[In, Out]{op, in, reply}
}

func (b boundCall[In, Out]) effect() Effect              { return b.op.Effect }
func (b boundCall[In, Out]) approval(c *Caller) Approval { return b.op.approval(c, b.in) }
func (b boundCall[In, Out]) describe(c *Caller) Sentence { return b.op.Describe(c, b.in) }

func (b boundCall[In, Out]) check(ctx context.Context, c *Caller) error {
	return b.op.check(ctx, c, b.in)
}

func (b boundCall[In, Out]) run(ctx context.Context, c *Caller) (string, vault.Change, error) {
	out, change, err := b.op.Run(ctx, c, b.in)
	if err != nil {
		return "", change, err
	}
	return b.reply(out), change, nil
}

func asIs(text string) string { return text }

// saying is the reply of an operation that has no result.
func saying(text string) func(None) string { return func(None) string { return text } }

// pageChars keeps one result from filling a model's context.
const pageChars = 20_000

// listOf words a list for a model.
func listOf[T any](none string, line func(T) string) func([]T) string {
	const most = 100
	return func(items []T) string {
		if len(items) == 0 {
			return none
		}
		var text strings.Builder
		for _, item := range items[:min(most, len(items))] {
			text.WriteString("- " + line(item) + "\n")
		}
		if more := len(items) - most; more > 0 {
			fmt.Fprintf(&text, "…and %d more; narrow it with search.\n", more)
		}
		return text.String()
	}
}

func withFaults(text string, faults []error) string {
	for _, fault := range faults {
		text += "\nDo not take this as complete: " + fault.Error()
	}
	return text
}

func listIfGiven(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}
