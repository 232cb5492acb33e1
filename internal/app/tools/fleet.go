package tools

import (
	"context"
	"fmt"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/duty/fleet"
)

func fleetTools() []Tool {
	message := define("message", "Propose a message to a Director or standalone terminal. It waits for the user's approval.", (*Session).message)
	message.preview = decoding(func(s *Session, in messageInput) (desk.Action, error) {
		name, err := s.Fleet.CheckReach(context.Background(), in.To)
		return desk.Action{Label: "Send this to " + name, Detail: in.Text}, err
	})
	return []Tool{readOnly(define("terminals", "List the coding agents in the user's terminals.", (*Session).terminals)), message}
}

func (s *Session) terminals(struct{}) (string, error) {
	all, err := s.Fleet.List(context.Background())
	return lines(all, "None.", func(t fleet.Terminal) string {
		return fmt.Sprintf("%s (%s; project %q): %s for %s", t.Name, t.Role, t.Project, t.State, t.Age(s.Memory.Vault.Now()))
	}), err
}

type messageInput struct {
	To   string `json:"to"`
	Text string `json:"text"`
}

func (s *Session) message(in messageInput) (string, error) {
	return s.Fleet.Send(context.Background(), fleet.Caller{Chief: true}, vault.NewID(10), in.To, in.Text)
}
