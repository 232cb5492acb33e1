package config

import (
	"chief/internal/connector/messenger"
	"chief/internal/connector/slack"
	"chief/internal/connector/telegram"
)

// ChatTables are the chats' tables in the machine's config. A new kind of chat is added here, and only here.
type ChatTables struct {
	Telegram telegram.Config `toml:"telegram,omitempty"`
	Slack    slack.Config    `toml:"slack,omitempty"`
}

// Chats returns every kind of chat by its name, paired or not.
func (t *ChatTables) Chats() map[string]messenger.Account {
	return map[string]messenger.Account{
		telegram.Name: &t.Telegram,
		slack.Name:    &t.Slack,
	}
}
