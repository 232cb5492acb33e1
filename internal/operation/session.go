package operation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"chief/internal/brain/desk"
	"chief/internal/brain/memory"
	"chief/internal/brain/quotes"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/duty/approval"
)

// Session is one model's use of the tools: an agent over MCP, or a run of chief's own. A model gets
// these, and never a file or a shell. It is safe for several goroutines.
type Session struct {
	*Caller
	// Granted means that the machine's config approves all that this run does.
	Granted bool
	// Confirm, if set, asks a user who is there.
	Confirm func(desk.Action) bool
	// Words are the user's own, in this turn. A change that only quotes them needs no approval.
	Words string
	// Approval is the ask that holds what an earlier call of the same session proposed.
	Approval string
	// Reading is what the model has been shown.
	Reading quotes.Reading

	mu      sync.Mutex
	changes []vault.Change
	held    []desk.Action
}

// NewSession returns the tools for one model.
func (s *Services) NewSession(actor string) *Session {
	return &Session{Caller: s.For(memory.Author{Actor: actor, IsModel: true})}
}

// NewRun is NewSession for a run that ends with Finish or Abandon.
func (s *Services) NewRun(actor string) *Session {
	run := s.NewSession(actor)
	run.Memory.Vault = run.Memory.Vault.ForRun()
	return run
}

func (s *Session) find(ctx context.Context, name string) (Tool, error) {
	named := func(t Tool) bool { return t.Name == name }
	if i := slices.IndexFunc(Tools(), named); i >= 0 {
		return Tools()[i], nil
	}
	own := s.ownTools(ctx)
	if i := slices.IndexFunc(own, named); i >= 0 {
		return own[i], nil
	}
	return Tool{}, fmt.Errorf("there is no tool named %q", name)
}

// OutsideTools stands, in a skill's list, for all the user's own tools that only read.
const OutsideTools = "outside"

// Available lists the named tools, or with no names all, that have something to work on.
func (s *Session) Available(ctx context.Context, names []string) (tools []Tool) {
	wanted := func(t Tool) bool { return len(names) == 0 || slices.Contains(names, t.Name) }
	for _, t := range Tools() {
		if wanted(t) && (t.needs == nil || t.needs(s.Services)) {
			tools = append(tools, t)
		}
	}
	isOwn := func(name string) bool { return !slices.Contains(ToolNames(), name) }
	if len(names) > 0 && !slices.ContainsFunc(names, isOwn) {
		return tools // listing the user's own would start their servers
	}
	for _, t := range s.ownTools(ctx) {
		if wanted(t) || t.ReadOnly && slices.Contains(names, OutsideTools) {
			tools = append(tools, t)
		}
	}
	return tools
}

// Offer describes those tools for a model.
func (s *Session) Offer(ctx context.Context, names []string) (offered []model.Tool) {
	for _, t := range s.Available(ctx, names) {
		offered = append(offered, t.Tool)
	}
	return offered
}

// Call runs a tool, or holds it for approval. An error is a sentence for the model.
func (s *Session) Call(ctx context.Context, name string, args json.RawMessage) (string, error) {
	t, err := s.find(ctx, name)
	if err != nil {
		return "", err
	}
	if !t.ReadOnly {
		args = withoutSecrets(args)
	}
	c, err := t.route(args)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.mustWait(c, args) {
		return s.run(ctx, c, args)
	}
	action, err := actionFor(ctx, s.Caller, name, args, c)
	if err != nil {
		return "", err
	}
	switch {
	case s.Granted || slices.Contains(s.GrantedTools, name):
	case s.Confirm == nil:
		return s.hold(action)
	case !s.Confirm(action):
		return "", errors.New("the user declined it")
	}
	return s.run(ctx, c, args)
}

// actionFor checks a call, and returns it as an approval stores and shows it.
func actionFor(ctx context.Context, caller *Caller, tool string, args json.RawMessage, c call) (desk.Action, error) {
	if err := c.check(ctx, caller); err != nil {
		return desk.Action{}, err
	}
	sentence := c.describe(caller)
	return desk.Action{
		Tool:   tool,
		Args:   args,
		Label:  sentence.Text,
		Detail: sentence.Detail,
		Target: sentence.Target,
		Edits:  sentence.Edits,
	}, nil
}

func (s *Session) hold(action desk.Action) (string, error) {
	if len(s.held) == approval.Most {
		return "", errors.New("too much waits for approval already; leave the rest for another run")
	}
	s.held = withAction(s.held, action)
	return "Not done yet: it waits for the user's approval in their inbox.", nil
}

func withAction(actions []desk.Action, a desk.Action) []desk.Action {
	isSame := func(b desk.Action) bool { return a.Tool == b.Tool && bytes.Equal(a.Args, b.Args) }
	if slices.ContainsFunc(actions, isSame) {
		return actions
	}
	return append(actions, a)
}

// run carries a call out, and tells the model what it left.
func (s *Session) run(ctx context.Context, c call, args json.RawMessage) (string, error) {
	caller := *s.Caller
	if c.effect() != Reads {
		// The words of a private note may end up only in private notes.
		caller.quotes = s.Quotes(textOf(args))
		caller.Memory = caller.Memory.Quoting(caller.quotes...)
	}
	reply, change, err := c.run(ctx, &caller)
	s.Distrust(caller.Source())
	s.Shown(reply)
	switch {
	case err != nil:
		return "", err
	case change.Made():
		s.changes = append(s.changes, change)
		return fmt.Sprintf("%s\nSaved in %s as change %s.", reply, append(change.Paths(), "the log")[0], change.ID), nil
	case c.effect() == ChangesVault:
		return reply + "\nThat is saved already, so nothing was changed.", nil
	}
	return reply, nil
}

// DoApproved carries out an action that the user has approved.
func (s *Services) DoApproved(ctx context.Context, actor string, a desk.Action) error {
	session := s.NewSession(actor)
	t, err := session.find(ctx, a.Tool)
	if err != nil {
		return err
	}
	c, err := t.route(a.Args)
	if err != nil {
		return err
	}
	if a.Target != "" && c.describe(session.Caller).Target != a.Target {
		return fmt.Errorf("“%s” has changed or gone since this was proposed, so nothing was done", a.Target)
	}
	_, err = session.run(ctx, c, a.Args)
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
	var actions []desk.Action
	if s.Approval != "" {
		actions = s.Approvals.Reclaim(s.Approval, approval.Most-len(s.held))
	}
	for _, a := range s.held {
		actions = withAction(actions, a)
	}
	ask, change, err := s.Approvals.Request(s.Actor, s.approvalAsk(actions), actions)
	s.held, s.Approval = nil, ask.ID
	if change.Made() {
		s.changes = append(s.changes, change)
	}
	return s.changes, err
}

func (s *Session) approvalAsk(actions []desk.Action) desk.Ask {
	var shown strings.Builder
	for _, a := range actions {
		shown.WriteString(a.Label + "\n" + a.Detail + "\n")
	}
	ask := desk.Ask{
		Question: "Approve what " + s.Actor + " proposes?",
		Source:   s.Source(),
		Quotes:   s.Quotes(shown.String()),
	}
	if ask.Source != "" {
		ask.Facts = []desk.Fact{outsideWarning(ask.Source)}
	}
	return ask
}

// Abandon undoes the changes of a run that failed, and returns them with their undos.
func (s *Session) Abandon() ([]vault.Change, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Memory.Vault.Unconfined().RollBack(s.changes)
}
