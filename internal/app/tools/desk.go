package tools

import (
	"context"
	"fmt"

	"chief/internal/brain/desk"
	"chief/internal/duty/clerk"
)

func deskTools() []Tool {
	return []Tool{
		harmless(define("ask", "Leave a direct question in the user's inbox, to be answered later from a phone. If the user is here, ask them instead.", (*Session).ask)),
		harmlessIf(define("answer", "Record the answer that the user just gave to an open ask. With only an id, it shows the ask and any answer.", (*Session).answer),
			func(_ *Session, in answerInput) bool { return in == answerInput{ID: in.ID} }),
	}
}

type askInput struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
	Facts    string   `json:"facts,omitempty" jsonschema:"what the user needs to know to decide"`
	Project  string   `json:"project,omitempty"`
	Task     string   `json:"task,omitempty" jsonschema:"withdraw the ask when the task with this id closes"`
	Thread   string   `json:"thread,omitempty" jsonschema:"or this thread"`
}

func (s *Session) ask(in askInput) (string, error) {
	r := clerk.Request{Question: in.Question, Project: in.Project, Task: in.Task, Thread: in.Thread, Terminal: s.Terminal, Source: s.Source(), Quotes: s.quotes}
	for _, option := range in.Options {
		r.Options = append(r.Options, desk.Option{Label: option})
	}
	if in.Facts != "" {
		r.Facts = []desk.Fact{{Label: "Where it stands", Text: in.Facts}}
	}
	ask, change, err := s.Clerk.Ask(s.Actor, r)
	return s.saved("Asked as "+ask.ID+".", change, err)
}

type answerInput struct {
	ID     string `json:"id"`
	Option int    `json:"option,omitempty" jsonschema:"from 1"`
	Reply  string `json:"reply,omitempty" jsonschema:"the user's words"`
}

func (s *Session) answer(in answerInput) (string, error) {
	if in.Option == 0 && in.Reply == "" {
		n, err := s.Clerk.Desk.Find(in.ID)
		s.Distrust(n.Source)
		return n.Describe(), err
	}
	n, change, err := s.Clerk.Relay(context.Background(), s.Actor, in.ID, desk.Answer{Option: in.Option, Reply: in.Reply})
	return s.saved(fmt.Sprintf("%s is %s: %s", n.ID, n.Status, n.Answer), change, err)
}
