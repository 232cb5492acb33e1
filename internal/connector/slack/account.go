package slack

import (
	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
)

// Name is the chat's name in the config and in routines.
const Name = "slack"

// Transport returns the app.
func (c *Config) Transport() messenger.Transport { return &App{Config: *c} }

// Pairing returns the owner.
func (c *Config) Pairing() messenger.Pairing { return messenger.Pairing{Owner: c.Owner} }

// SetPairing keeps the owner.
func (c *Config) SetPairing(p messenger.Pairing) { c.Owner = p.Owner }

// UseOnRunner replaces the bot's token. A runner opens no socket, so it needs no other.
func (c *Config) UseOnRunner(token func() secret.Ref) {
	if c.Token != "" {
		c.Token = token()
		c.AppToken = ""
	}
}
