package telegram

import (
	"strconv"

	"chief/internal/connector/messenger"
	"chief/internal/connector/secret"
)

// Name is the chat's name in the config and in routines.
const Name = "telegram"

// Transport returns the bot.
func (c *Config) Transport() messenger.Transport { return &Bot{Config: *c} }

// Pairing returns the owner and the bot's name.
func (c *Config) Pairing() messenger.Pairing {
	if c.Owner == 0 {
		return messenger.Pairing{}
	}
	return messenger.Pairing{Owner: strconv.FormatInt(c.Owner, 10), Bot: c.Bot}
}

// SetPairing keeps both.
func (c *Config) SetPairing(p messenger.Pairing) {
	c.Bot = p.Bot
	c.Owner, _ = strconv.ParseInt(p.Owner, 10, 64) // the transport wrote it
}

// UseOnRunner replaces the token.
func (c *Config) UseOnRunner(token func() secret.Ref) {
	if c.Token != "" {
		c.Token = token()
	}
}
