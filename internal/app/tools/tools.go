// Package tools offers the vault's operations to models: an agent over MCP, or
// a run of chief's own. A model gets these and never a file or a shell.
package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/quotes"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/duty/approval"
	"chief/internal/duty/brief"
	"chief/internal/duty/clerk"
	"chief/internal/duty/dossier"
	"chief/internal/duty/fleet"
	"chief/internal/duty/meeting"
	"chief/internal/duty/primer"
	"chief/internal/duty/skill"
	"chief/internal/duty/source"
)

// Box is what the tools work on. Memory must be on a confined vault.
type Box struct {
	Memory    memory.Memory
	Clerk     *clerk.Clerk
	Dossiers  dossier.Compiler
	Briefer   brief.Briefer
	Skills    skill.Library
	Approvals approval.Keeper
	Fleet     *fleet.Fleet
	Sources   source.Sources
	Own       source.Own
	Meetings  meeting.Processor
	Context   func() primer.Context
}

// Session is one model's use of the tools. It is safe for several goroutines.
type Session struct {
	Box
	Actor string
	// Terminal tells apart two sessions that ask the same thing.
	Terminal string
	// Approves, if set, can approve an action at once: the user is there, or the
	// machine's config grants it.
	Approves func(desk.Action) (approved, decided bool)

	// Words are the user's own, in this turn. A change that only quotes them needs no approval.
	Words string
	// Approval is the ask that holds what an earlier call of the same session proposed.
	Approval string

	// Reading is what the model has been shown.
	Reading quotes.Reading

	quotes  []string // the private notes that the call under way repeats
	mu      sync.Mutex
	changes []vault.Change
	held    []desk.Action
}

// Tool is an operation with its description for a model.
type Tool struct {
	model.Tool
	ReadOnly bool

	run func(*Session, json.RawMessage) (string, error)
	// preview, if set, makes the tool wait for approval.
	preview func(*Session, json.RawMessage) (desk.Action, error)
	// harmless, if set, says that a call is safe even after outside text has been read.
	harmless func(*Session, json.RawMessage) (bool, error)
	// needs, if set, says whether there is anything for the tool to work on.
	needs func(Box) bool
}

// decoding gives a function its arguments as a struct.
func decoding[In, Out any](run func(*Session, In) (Out, error)) func(*Session, json.RawMessage) (Out, error) {
	return func(s *Session, args json.RawMessage) (out Out, err error) {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(args))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil && len(bytes.TrimSpace(args)) > 0 {
			return out, fmt.Errorf("the arguments do not fit the tool's schema (%w); nothing was done", err)
		}
		return run(s, in)
	}
}

// define takes a tool's schema from the fields of its input.
func define[In any](name, description string, run func(*Session, In) (string, error)) Tool {
	return Tool{Tool: model.Tool{Name: name, Description: description, Schema: model.SchemaOf[In]()}, run: decoding(run)}
}

func readOnly(t Tool) Tool {
	t.ReadOnly = true
	return t
}

// All lists the tools.
var All = sync.OnceValue(func() []Tool {
	return slices.Concat(readTools(), writeTools(), pageTools(), deskTools(), skillTools(), fleetTools(), sourceTools())
})

// Names lists their names.
func Names() []string {
	var names []string
	for _, t := range All() {
		names = append(names, t.Name)
	}
	return names
}

func (s *Session) find(name string) (Tool, error) {
	named := func(t Tool) bool { return t.Name == name }
	if i := slices.IndexFunc(All(), named); i >= 0 {
		return All()[i], nil
	} else if own := s.own(); slices.ContainsFunc(own, named) {
		return own[slices.IndexFunc(own, named)], nil
	}
	return Tool{}, fmt.Errorf("there is no tool named %q", name)
}

// Outside stands, in a skill's list, for all the user's own tools that only read.
const Outside = "outside"

// Available lists the named tools, or with no names all, that have something to work on.
func (s *Session) Available(names []string) (tools []Tool) {
	wanted := func(t Tool) bool { return len(names) == 0 || slices.Contains(names, t.Name) }
	for _, t := range All() {
		if wanted(t) && (t.needs == nil || t.needs(s.Box)) {
			tools = append(tools, t)
		}
	}
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(Names(), name) }) {
		tools = append(tools, slices.DeleteFunc(s.own(), func(t Tool) bool { return !wanted(t) && (!t.ReadOnly || !slices.Contains(names, Outside)) })...)
	}
	return tools
}

// Offer describes those tools for a model.
func (s *Session) Offer(names []string) (offered []model.Tool) {
	for _, t := range s.Available(names) {
		offered = append(offered, t.Tool)
	}
	return offered
}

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

// Call runs a tool, or holds it for approval. An error is a sentence for the model.
func (s *Session) Call(name string, args json.RawMessage) (string, error) {
	t, err := s.find(name)
	if err != nil {
		return "", err
	} else if !t.ReadOnly {
		args = withoutSecrets(args)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	action, waits, err := s.screen(t, args)
	if err != nil {
		return "", err
	} else if !waits {
		return s.runQuoting(t, args)
	}
	action.Tool, action.Args = name, args
	if s.Approves != nil {
		if approved, decided := s.Approves(action); approved {
			return s.runQuoting(t, args)
		} else if decided {
			return "", errors.New("the user declined it")
		}
	}
	if len(s.held) == approval.Most {
		return "", errors.New("too much waits for approval already; leave the rest for another run")
	}
	if !slices.ContainsFunc(s.held, func(a desk.Action) bool { return a.Tool == name && bytes.Equal(a.Args, args) }) {
		s.held = append(s.held, action)
	}
	return "Not done yet: it waits for the user's approval in their inbox.", nil
}

// Do carries out an action that the user has approved.
func (s *Session) Do(a desk.Action) error {
	t, err := s.find(a.Tool)
	if err == nil {
		_, err = s.runQuoting(t, a.Args)
	}
	return err
}

// Finish files one approval for all that was held, and returns the session's changes.
func (s *Session) Finish() ([]vault.Change, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Memory.Vault.EndRun()
	if len(s.changes) > 0 {
		s.Clerk.Tidy(0) // asks about what has closed; the next tick sees to any that this cannot
	}
	if len(s.held) == 0 {
		return s.changes, nil
	}
	if s.Approval != "" {
		s.held = slices.CompactFunc(append(s.Approvals.Reclaim(s.Approval, approval.Most-len(s.held)), s.held...), func(a, b desk.Action) bool {
			return a.Tool == b.Tool && bytes.Equal(a.Args, b.Args)
		})
	}
	ask := desk.Ask{Question: "Approve what " + s.Actor + " proposes?", Source: s.Memory.Source}
	var shown strings.Builder
	for _, action := range s.held {
		shown.WriteString(action.Label + "\n" + action.Detail + "\n" + textOf(action.Args))
	}
	ask.Quotes = s.Quotes(shown.String())
	if ask.Source != "" {
		ask.Facts = []desk.Fact{{Label: "Take care", Text: "It had read text from outside (" + ask.Source + "), which may have led it to this."}}
	}
	ask, change, err := s.Approvals.Request(s.Actor, ask, s.held)
	if s.held, s.Approval = nil, ask.ID; change.Made() {
		s.changes = append(s.changes, change)
	}
	return s.changes, err
}

// Abandon undoes the changes of a run that failed, and returns them with their undos.
func (s *Session) Abandon() ([]vault.Change, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Memory.Vault.RollBack(s.changes)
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
	return fmt.Sprintf("%s\nSaved in %s as change %s.", text, append(change.Paths(), "the log")[0], change.ID), nil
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
