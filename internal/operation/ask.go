package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/duty/clerk"
)

// Question is something to put to the user.
type Question struct {
	Text string
	// Options are each written as "Label", or as "Label=text to send".
	Options []string
	Facts   []desk.Fact
	// From names who asks, if not the caller. Key identifies the occurrence, in place of its wording.
	From, Key string
	// The ask links to Project, and is withdrawn when Task or Thread closes.
	Project, Task, Thread string
}

// Ask files a question, or returns the open ask that is the same.
var Ask = Op[Question, desk.Ask]{
	Name: "ask", Effect: ChangesVault, Approval: Never,
	Check:    func(context.Context, *Caller, Question) error { return nil }, // it never waits
	Describe: func(_ *Caller, q Question) Sentence { return says("Ask you: %s", q.Text) },
	Do: func(_ context.Context, c *Caller, q Question) (desk.Ask, vault.Change, error) {
		r := clerk.Request{
			Question: q.Text, Facts: q.Facts, From: q.From, Occurrence: q.Key, Project: q.Project, Task: q.Task,
			Thread: q.Thread, Terminal: c.Terminal, Source: c.Source(), Quotes: c.quotes,
		}
		for _, option := range q.Options {
			r.Options = append(r.Options, parseOption(option))
		}
		if r.Source != "" {
			r.Facts = append(slices.Clone(r.Facts), outsideWarning(r.Source))
		}
		return c.Clerk.Ask(c.Actor, r)
	},
}

// parseOption reads "Yes=Ship it". The sign in a comparison such as "Seats >= 10" is only text.
func parseOption(option string) desk.Option {
	label, sends, found := strings.Cut(option, "=")
	if found && (strings.HasPrefix(sends, "=") || strings.HasSuffix(label, "<") || strings.HasSuffix(label, ">") ||
		strings.HasSuffix(label, " !")) {
		return desk.Option{Label: option}
	}
	return desk.Option{Label: label, Sends: sends}
}

func outsideWarning(source string) desk.Fact {
	return desk.Fact{
		Label: "Take care",
		Text:  "It had read text from outside (" + source + "), which may have led it to this.",
	}
}

type askArgs struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty" jsonschema:"each a label, or label=text to send"`
	Facts    string   `json:"facts,omitempty" jsonschema:"what the user needs to know to decide"`
	Project  string   `json:"project,omitempty"`
	Task     string   `json:"task,omitempty" jsonschema:"withdraw the ask when the task with this id closes"`
	Thread   string   `json:"thread,omitempty" jsonschema:"or this thread"`
}

func askTool() Tool {
	const description = "Leave a direct question in the user's inbox, to be answered later from a phone. " +
		"If the user is here, ask them instead."
	return defineTool("ask", description, func(a askArgs) (call, error) {
		q := Question{Text: a.Question, Options: a.Options, Project: a.Project, Task: a.Task, Thread: a.Thread}
		if a.Facts != "" {
			q.Facts = []desk.Fact{{Label: "Where it stands", Text: a.Facts}}
		}
		return bind(Ask, q, func(filed desk.Ask) string { return "Asked as " + filed.ID + "." }), nil
	})
}

// ShowAsk returns the ask with an id, open or closed.
var ShowAsk = query("ask show", func(_ context.Context, c *Caller, id string) (desk.Note, error) {
	n, err := c.Clerk.Desk.Find(id)
	if c.isModel {
		c.Distrust(n.Source)
	}
	return n, err
})

// GivenAnswer is the user's answer to the ask with an id.
type GivenAnswer struct {
	ID     string
	Answer desk.Answer
}

// Answer carries out an answer. An agent or a model can only pass on the answer to a plain question.
var Answer = Op[GivenAnswer, desk.Note]{
	Name: "answer", Effect: ChangesVault,
	Check: func(_ context.Context, c *Caller, in GivenAnswer) error {
		return c.Clerk.CheckRelay(in.ID, in.Answer)
	},
	Describe: func(c *Caller, in GivenAnswer) Sentence {
		n, _ := c.Clerk.Desk.Find(in.ID) // it has been checked
		return says("Answer “%s” with: %s", markdown.Clip(n.Question, 300), n.Text(in.Answer))
	},
	Do: func(ctx context.Context, c *Caller, in GivenAnswer) (desk.Note, vault.Change, error) {
		if c.isModel || c.InAgentShell {
			return c.Clerk.Relay(ctx, c.Actor, in.ID, in.Answer)
		}
		return c.Clerk.Answer(ctx, c.Actor, in.ID, in.Answer)
	},
}

type answerArgs struct {
	ID     string `json:"id"`
	Option int    `json:"option,omitempty" jsonschema:"from 1"`
	Reply  string `json:"reply,omitempty" jsonschema:"the user's words"`
}

func answerTool() Tool {
	const description = "Record the answer that the user just gave to an open ask. " +
		"With only an id, it shows the ask and any answer."
	return defineTool("answer", description, func(a answerArgs) (call, error) {
		answer := desk.Answer{Option: a.Option, Reply: a.Reply}
		if answer.Empty() {
			return bind(ShowAsk, a.ID, func(n desk.Note) string { return n.Describe() }), nil
		}
		outcome := func(n desk.Note) string { return fmt.Sprintf("%s is %s: %s", n.ID, n.Status, n.Answer) }
		return bind(Answer, GivenAnswer{a.ID, answer}, outcome), nil
	})
}

// Delay is an ask's id and a time such as "2h" or "tomorrow".
type Delay struct{ ID, Until string }

// Snooze hides an ask until later.
var Snooze = Op[Delay, desk.Note]{
	Name: "snooze", Effect: ChangesVault,
	Check: func(_ context.Context, c *Caller, in Delay) error {
		_, err := dates.ParseTime(in.Until, c.Vault.Now())
		return err
	},
	Describe: func(_ *Caller, in Delay) Sentence { return says("Snooze ask %s until %s", in.ID, in.Until) },
	Do: func(_ context.Context, c *Caller, in Delay) (desk.Note, vault.Change, error) {
		until, err := dates.ParseTime(in.Until, c.Vault.Now())
		if err != nil {
			return desk.Note{}, vault.Change{}, BadInput{err}
		}
		return c.Clerk.Snooze(c.Actor, in.ID, until)
	},
}
